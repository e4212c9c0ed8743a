"""The text that the built-in model learns from, and the sets that measure it."""

from __future__ import annotations

import gzip
import json
import random
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from typing import Any

import sentwise
from sentwise import Document, Sentence
from sentwise.text.headings import allowed_roles
from sentwise.text.splitting import split

# BioRC800's names for the built-in roles, where they differ by more than case.
PLURALS = {"methods": "method", "results": "result", "conclusions": "conclusion"}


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
