"""evaluate_summaries(): ROUGE of a model's summaries, beside the first sentences and an oracle."""

from __future__ import annotations

import os
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from itertools import chain, pairwise
from statistics import fmean
from typing import TYPE_CHECKING, Any, NamedTuple

from sentwise.document import Document
from sentwise.errors import SentwiseError
from sentwise.evaluation.comparison import bootstrap_interval
from sentwise.evaluation.papers import papers_of
from sentwise.evaluation.scoring import loaded
from sentwise.evaluation.tables import aligned, counted
from sentwise.formats.sources import Source
from sentwise.summaries.paper import NO_REFERENCE, Bigram, Paper, reference_of
from sentwise.summaries.rouge import SentenceRouge, Words, rouge_lsum, rouge_n, words_of
from sentwise.summaries.selection import Length
from sentwise.text.segment import segment

if TYPE_CHECKING:
    from sentwise.inference.model import Model

_HEADER = ("Summary", "ROUGE-1", "ROUGE-2", "ROUGE-Lsum", "Per-sentence ROUGE-L")


class Rouge(NamedTuple):
    """F-measures from 0 to 1, with stemming."""

    rouge1: float
    rouge2: float
    rouge_lsum: float
    sentence_rouge_l: float
    """The mean over the chosen sentences, which is the figure of Cohan et al. (Table 4)."""

    @classmethod
    def of(cls, summary: Sequence[Words], reference: Sequence[Words]) -> Rouge:
        return cls(
            rouge_n(summary, reference, 1),
            rouge_n(summary, reference, 2),
            rouge_lsum(summary, reference),
            fmean(map(SentenceRouge(reference), summary)) if summary else 0.0,
        )

    @classmethod
    def mean(cls, scores: Iterable[Rouge]) -> Rouge:
        return cls(*map(fmean, zip(*scores, strict=True)))


@dataclass(frozen=True, kw_only=True)
class SummaryScores:
    """Means over documents. Prints as a table."""

    documents: int
    model: Rouge
    first: Rouge
    """Of the document's first sentences."""
    oracle: Rouge
    """Of sentences chosen with the reference in sight, each for the best ROUGE-2 so far."""
    against: Rouge | None
    interval: tuple[float, float] | None
    """95%, over documents, for the model's ROUGE-2 less that of `against`, or else of `first`."""
    _length: Length

    def to_dict(self) -> dict[str, Any]:
        """What `sentwise evaluate --json` prints."""
        rows = {name: getattr(self, name) for name in ("model", "against", "first", "oracle")}
        return {
            "documents": self.documents,
            "words" if self._length.in_words else "sentences": self._length.limit,
            **{name: row._asdict() for name, row in rows.items() if row},
            "interval": self.interval and list(self.interval),
        }

    def save(self, output: str | os.PathLike[str]) -> None:
        """Write a report (.html) or the JSON (.json), whole or not at all."""
        from sentwise.evaluation.saving import save
        from sentwise.report.table import table_page

        save(
            self.to_dict(),
            output,
            lambda: table_page("Summary scores", self._notes(), self._table()),
        )

    def __str__(self) -> str:
        opening, *rest = self._notes()
        return "\n\n".join([opening, aligned(self._table()), *rest])

    def _table(self) -> list[Sequence[str]]:
        rows = {
            "Model": self.model,
            "Second model": self.against,
            "First sentences": self.first,
            "Oracle": self.oracle,
        }
        return [
            _HEADER,
            *((name, *(f"{100 * x:.1f}" for x in row)) for name, row in rows.items() if row),
        ]

    def _notes(self) -> list[str]:
        length = counted(self._length.limit, "word" if self._length.in_words else "sentence")
        notes = [f"Scored summaries of {length} for {counted(self.documents, 'document')}."]
        if self.interval:
            low, high = (100 * end for end in self.interval)
            other = "the second model" if self.against else "the first sentences"
            notes.append(f"ROUGE-2 less that of {other}: {low:+.1f} to {high:+.1f} (95% interval).")
        return notes


def evaluate_summaries(
    gold: Source,
    model: Model | str | os.PathLike[str] | None = None,
    *,
    against: Model | str | os.PathLike[str] | None = None,
    sentences: int | None = None,
    words: int | None = None,
    ignore_abstract: bool = False,
    allow_repeats: bool = False,
    text_column: str | None = None,
) -> SummaryScores:
    """Score a model on files or documents that each have a `summary` or `highlights`.

    The arguments are those of `evaluate` and of `Model.summarize`.
    """
    length = Length.of(sentences, words)
    papers = [segment(paper) for paper in papers_of(gold, text_column)]
    if not papers:
        raise SentwiseError("there is nothing to score: the input has no records")
    references = [reference_of(paper) for paper in papers]
    for paper, reference in zip(papers, references, strict=True):
        if not reference:
            raise paper._origin.error(NO_REFERENCE)
    runs = [
        loaded(each).summarize_all(
            papers,
            sentences=sentences,
            words=words,
            ignore_abstract=ignore_abstract,
            allow_repeats=allow_repeats,
        )
        for each in ([model] if against is None else [model, against])
    ]

    def scored(summaries: Iterable[Sequence[Words]]) -> list[Rouge]:
        return list(map(Rouge.of, summaries, references))

    ours, *others = (scored([words_of(s.text) for s in d.sentences] for d in run) for run in runs)
    first = scored(first_sentences(paper, length) for paper in papers)
    best = scored(oracle(*pair, length) for pair in zip(papers, references, strict=True))
    gaps = [a.rouge2 - b.rouge2 for a, b in zip(ours, [*others, first][0], strict=True)]
    return SummaryScores(
        documents=len(papers),
        model=Rouge.mean(ours),
        first=Rouge.mean(first),
        oracle=Rouge.mean(best),
        against=Rouge.mean(others[0]) if others else None,
        interval=bootstrap_interval(gaps, range(len(gaps))),
        _length=length,
    )


def first_sentences(paper: Document, length: Length) -> list[Words]:
    chosen: list[Words] = []
    room = length.limit
    for sentence in paper.sentences:
        room -= length.size_of(sentence.text)
        if room < 0:
            break
        chosen.append(words_of(sentence.text))
    return chosen


def oracle(paper: Document, reference: Sequence[Words], length: Length) -> list[Words]:
    """Greedy, over the sentences that a model may choose, and as many as it must."""
    candidates = Paper.of(paper, use_abstract=False)
    missing: Counter[Bigram] = Counter(pairwise(chain(*reference)))
    shared, total, room = 0, missing.total(), length.limit
    useful = [Counter(b for b in pairwise(words) if b in missing) for words in candidates.words]
    sizes = [length.size_of(sentence.text) for sentence in candidates.sentences]
    left, chosen = list(range(len(sizes))), []

    def rouge_with(number: int) -> float:
        gain = (useful[number] & missing).total()
        return (shared + gain) / (1 + total + len(candidates.words[number]))

    while left := [number for number in left if sizes[number] <= room]:
        best = max(left, key=rouge_with)
        shared += (useful[best] & missing).total()
        missing -= useful[best]
        total, room = total + len(candidates.words[best]), room - sizes[best]
        chosen.append(best)
        left.remove(best)
    return [candidates.words[number] for number in sorted(chosen)]
