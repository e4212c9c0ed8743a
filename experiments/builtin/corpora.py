"""The text that the built-in model learns from, and the sets that measure it."""

from __future__ import annotations

import csv
import gzip
import json
import random
import re
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from typing import Any

import sentwise
from sentwise import Document, Sentence
from sentwise.document import ROLES
from sentwise.text.headings import allowed_roles
from sentwise.text.splitting import split

# BioRC800's names for the built-in roles, where they differ by more than case.
PLURALS = {"methods": "method", "results": "result", "conclusions": "conclusion"}
# Where the two labels differ, the share of a unanimous crowd; it falls with their confidence.
CROWD_SHARE = 0.6


def _records(path: Path) -> Iterator[dict[str, Any]]:
    with gzip.open(path, "rt", encoding="utf-8") as lines:
        yield from map(json.loads, lines)


def _sentences(text: str) -> list[str]:
    return [text[start:end] for start, end in split(text)]


def _with_roles(sentence: Sentence, roles: tuple[str, ...]) -> Sentence:
    return replace(sentence, label=None, allowed=roles)


def structured(data: Path) -> list[Document]:
    """Abstracts without their headings, each sentence with the roles that its heading allows."""
    documents = []
    for path in sorted((data / "roles/structured-abstracts").glob("*.jsonl.gz")):
        for record in _records(path):
            sections = record["sections"]
            limits = allowed_roles([section["heading"] for section in sections])
            pairs = [
                (text, roles)
                for section, roles in zip(sections, limits, strict=True)
                for text in _sentences(section["text"])
            ]
            document = Document.from_sentences(
                (text for text, _ in pairs), id=record["id"], meta={"source": record["source"]}
            )
            for sentence, (_, roles) in zip(document.sentences, pairs, strict=True):
                sentence.allowed = roles
            documents.append(document)
    random.Random(0).shuffle(documents)
    return documents


def csabstruct(data: Path, part: str) -> list[Document]:
    """CSAbstruct, whose `result` also covers `conclusion`."""
    documents = list(sentwise.read(data / f"roles/csabstruct/{part}.jsonl"))
    for document in documents:
        document.sentences = [
            _with_roles(s, ("result", "conclusion")) if s.label == "result" else s
            for s in document.sentences
        ]
    return documents


def biorc800(data: Path, part: str) -> list[Document]:
    documents = list(sentwise.read(data / f"roles/biorc800/{part}.jsonl"))
    for document in documents:
        document.sentences = [
            _with_roles(s, tuple(PLURALS.get(name.lower(), name.lower()) for name in s.gold))
            for s in document.sentences
        ]
    return documents


def cs_abstracts(data: Path) -> list[Document]:
    return list(sentwise.read(data / "roles/cs-abstracts/dev.jsonl"))


def model_labelled(data: Path) -> list[Document]:
    """Computing abstracts with the roles in `model-labels.tsv`: CSAbstruct's and ScisummNet's."""
    papers = _records(data / "summaries/scisummnet/train.jsonl.gz")
    texts = {
        "csabstruct": [[s.text for s in d.sentences] for d in csabstruct(data, "train")],
        "scisummnet": [_sentences(paper["abstract"]) for paper in papers],
    }
    documents = []
    with Path(__file__).with_name("model-labels.tsv").open() as file:
        for row in csv.DictReader(file, delimiter="\t"):
            sentences = texts[row["source"]][int(row["line"]) - 1]
            # The roles fit the splitter that they were made with.
            if len(sentences) == len(row["roles"]):
                document = Document.from_sentences(sentences, meta={"source": row["source"]})
                for sentence, letter in zip(document.sentences, row["roles"], strict=True):
                    sentence.label = ROLES["BOMRCX".index(letter)]
                documents.append(document)
    return documents


def unseen(documents: list[Document], measured: list[Document]) -> list[Document]:
    """The documents that share no long sentence with `measured`."""

    def keys(document: Document) -> set[str]:
        return {re.sub(r"\W", "", s.text.lower()) for s in document.sentences if len(s.text) > 60}

    known = set().union(*map(keys, measured))
    return [document for document in documents if known.isdisjoint(keys(document))]


def computing(data: Path) -> list[Document]:
    """The computing abstracts, each sentence's target a blend of the crowd's and the model's."""
    crowd = {document.text: document for document in csabstruct(data, "train")}
    # Four of CSAbstruct's training abstracts also stand in cs-abstracts, which measures the model.
    documents = unseen(model_labelled(data), cs_abstracts(data))
    for document in documents:
        if document.text not in crowd:
            continue
        for sentence, voted in zip(document.sentences, crowd[document.text].sentences, strict=True):
            if sentence.label not in voted.gold:
                share = CROWD_SHARE * voted.weight
                sentence.probabilities = {voted.gold[0]: share, sentence.gold[0]: 1 - share}
                sentence.label = None
    return documents


def spliced(documents: list[Document], count: int) -> list[Document]:
    """New abstracts for a teacher to label: one's start and another's end, with gaps."""
    rng = random.Random(0)
    made = []
    for _ in range(count):
        first, second = ([s.text for s in d.sentences] for d in rng.sample(documents, 2))
        cut = rng.random()
        texts = first[: round(cut * len(first))] + second[round(cut * len(second)) :]
        made.append(Document.from_sentences([t for t in texts if rng.random() > 0.15] or first))
    return made


def paper_excerpts(data: Path) -> list[Document]:
    """Stretches of ScisummNet's introductions and conclusions, which read much like abstracts."""
    excerpts = []
    for paper in _records(data / "summaries/scisummnet/train.jsonl.gz"):
        prose = [text for text in paper["sentences"] if 50 < len(text) < 350]
        excerpts += [prose[3:10], prose[10:17], prose[-10:-3]]
    return [Document.from_sentences(texts) for texts in excerpts if texts]
