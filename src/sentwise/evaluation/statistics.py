"""What a corpus holds (Cohan et al., Tables 1 and 2), and which documents stand in another."""

from __future__ import annotations

import unicodedata
from collections import Counter
from collections.abc import Iterable, Sequence
from statistics import fmean, pstdev

from sentwise.document import Document
from sentwise.evaluation.tables import aligned, counted


def describe(documents: Iterable[Document]) -> str:
    """A few lines of plain text: sizes, lengths with their standard deviations, and labels."""
    documents = list(documents)
    sentences = [sentence for document in documents for sentence in document.sentences]
    lines = [f"{counted(len(documents), 'document')}, {counted(len(sentences), 'sentence')}"]
    if not sentences:
        return lines[0]
    lines += [
        f"Sentences a document: {_spread([len(document.sentences) for document in documents])}",
        f"Words a sentence: {_spread([len(sentence.text.split()) for sentence in sentences])}",
    ]
    golds = [sentence.gold for sentence in sentences]
    counts = Counter(gold[0] for gold in golds if len(gold) == 1).most_common()
    counts += [
        ("(several labels)", sum(len(gold) > 1 for gold in golds)),
        ("(no label)", golds.count(())),
    ]
    table = aligned((name, f"{n:,}", f"{n / len(sentences):.1%}") for name, n in counts if n)
    return "\n".join([*lines, *(f"  {row}" for row in table.splitlines())])


def _spread(values: Sequence[int]) -> str:
    return f"{fmean(values):.1f} (sd {pstdev(values):.1f})"


def duplicates(documents: Iterable[Document], among: Iterable[Document]) -> list[Document]:
    """Those of `documents` whose text stands in `among`, but for case, space and punctuation."""
    known = {fingerprint(document.text) for document in among} - {""}
    return [document for document in documents if fingerprint(document.text) in known]


def fingerprint(text: str) -> str:
    """The letters and digits of a text, in one case."""
    return "".join(filter(str.isalnum, unicodedata.normalize("NFKC", text).casefold()))
