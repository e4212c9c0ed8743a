"""Precision, recall, F1 and calibration, from a list of verdicts."""

from __future__ import annotations

import math
from collections import Counter
from collections.abc import Sequence
from statistics import fmean
from typing import NamedTuple

from sentwise.evaluation.verdicts import Verdict

CALIBRATION_BINS = 15

Confusion = dict[str, dict[str, int]]
"""Sentences by gold label, then by predicted label."""


class LabelScores(NamedTuple):
    precision: float
    recall: float
    f1: float
    support: int


class Bin(NamedTuple):
    """The sentences whose confidence is above `low` and at most `high`."""

    low: float
    high: float
    sentences: int
    confidence: float
    accuracy: float


def confusion_of(verdicts: Sequence[Verdict], labels: Sequence[str]) -> Confusion:
    """The matrix over those of `labels` that are true or predicted at least once."""
    counts = Counter((verdict.truth, verdict.predicted) for verdict in verdicts)
    met = {label for pair in counts for label in pair}
    labels = [label for label in labels if label in met]
    return {gold: {predicted: counts[gold, predicted] for predicted in labels} for gold in labels}


def label_scores(confusion: Confusion) -> dict[str, LabelScores]:
    """A ratio with nothing to divide by is 0."""
    scores = {}
    for label, row in confusion.items():
        right, support = row[label], sum(row.values())
        predicted = sum(other[label] for other in confusion.values())
        scores[label] = LabelScores(
            precision=right / predicted if predicted else 0.0,
            recall=right / support if support else 0.0,
            f1=2 * right / (predicted + support),
            support=support,
        )
    return scores


def reliability_of(verdicts: Sequence[Verdict]) -> list[Bin]:
    """The equal-width bins of confidence that hold a sentence."""
    groups: dict[int, list[Verdict]] = {}
    for verdict in verdicts:
        groups.setdefault(math.ceil(verdict.confidence * CALIBRATION_BINS), []).append(verdict)
    return [
        Bin(
            low=(number - 1) / CALIBRATION_BINS,
            high=number / CALIBRATION_BINS,
            sentences=len(group),
            confidence=fmean(verdict.confidence for verdict in group),
            accuracy=fmean(verdict.right for verdict in group),
        )
        for number, group in sorted(groups.items())
    ]


def calibration_error(bins: Sequence[Bin]) -> float:
    """Expected calibration error: the gap between confidence and accuracy, averaged over bins."""
    return fmean([abs(b.confidence - b.accuracy) for b in bins], [b.sentences for b in bins])
