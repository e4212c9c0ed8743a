"""Papers with their targets and features, and how good a model's summaries of them are."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from statistics import fmean
from typing import NamedTuple

import numpy as np

from sentwise.document import Document
from sentwise.summaries.head import Head, Matrix, head_inputs
from sentwise.summaries.paper import NO_REFERENCE, Paper, bigrams_in, given_scores, reference_of
from sentwise.summaries.rouge import SentenceRouge, Words, rouge_n
from sentwise.summaries.selection import Length, select
from sentwise.training.recipe import SummaryRecipe

_CLASS_SIZE = 20


class Rows(NamedTuple):
    """A row for each sentence."""

    features: Matrix
    abstract_features: Matrix
    targets: Matrix
    weights: Matrix
    """Zero for a sentence that is only context."""

    def part(self, sentences: range) -> Rows:
        return Rows(*(array[sentences.start : sentences.stop] for array in self))

    @classmethod
    def join(cls, parts: Sequence[Rows]) -> Rows:
        return cls(*map(np.concatenate, zip(*parts, strict=True)))


@dataclass(frozen=True)
class Lesson:
    paper: Paper
    reference: list[Words]
    """Empty where the file gives each sentence's score instead."""
    rows: Rows

    @classmethod
    def of(cls, document: Document, recipe: SummaryRecipe) -> Lesson | None:
        """None for a document with no sentence that could be chosen."""
        paper = Paper.of(document, use_abstract=recipe.features != "none")
        if not paper.indices:
            return None
        reference = reference_of(document)
        scores = np.array(_rouge(paper, reference, recipe), np.float32)
        weights = np.ones_like(scores)
        if recipe.target == "classes":
            scores, weights = two_classes(scores)
        return cls(paper, reference, Rows(*head_inputs(paper, recipe.features), scores, weights))


def _rouge(paper: Paper, reference: list[Words], recipe: SummaryRecipe) -> list[float]:
    if not reference:
        if given := given_scores(paper.document, "highlight_scores"):
            return [given[index] for index in paper.indices]
        raise paper.document._origin.error(NO_REFERENCE)
    if recipe.target == "rouge-2":
        wanted = bigrams_in(reference)
        return [len(wanted.intersection(own)) / (len(own) or 1) for own in paper.bigrams]
    return list(map(SentenceRouge(reference), paper.words))


def two_classes(scores: Matrix) -> tuple[Matrix, Matrix]:
    """Targets and weights of Collins et al.: the top 20 against the bottom 20 (section 3.2)."""
    order = np.argsort(-scores, kind="stable")
    size = max(1, min(_CLASS_SIZE, len(scores) // 2))
    targets, weights = np.zeros_like(scores), np.zeros_like(scores)
    targets[order[:size]] = weights[order[:size]] = weights[order[-size:]] = 1
    return targets, weights


class Dev(NamedTuple):
    lessons: Sequence[Lesson]
    recipe: SummaryRecipe

    @property
    def measure(self) -> str:
        has_references = all(lesson.reference for lesson in self.lessons)
        return "ROUGE-2" if has_references else "mean target"

    def scores(self, head: Head, vectors: Sequence[Matrix]) -> tuple[float, float]:
        """`measure` for ten sentences, with the papers' abstracts and without."""
        guided, unguided = [], []
        for lesson, rows in zip(self.lessons, vectors, strict=True):
            plain, abstract = lesson.rows.features, lesson.rows.abstract_features
            guided.append(self._score(lesson, lesson.paper, head.scores(rows, plain, abstract)))
            scores = head.scores(rows, plain, np.zeros_like(abstract))
            unguided.append(self._score(lesson, lesson.paper.without_abstract(), scores))
        return fmean(guided), fmean(unguided)

    def _score(self, lesson: Lesson, paper: Paper, scores: Matrix) -> float:
        avoid_repeats = self.recipe.selection == "coverage"
        chosen = select(paper, scores.tolist(), Length(), avoid_repeats=avoid_repeats)
        if self.measure == "ROUGE-2":
            return rouge_n([paper.words[number] for number in chosen], lesson.reference, 2)
        return float(lesson.rows.targets[chosen].mean())
