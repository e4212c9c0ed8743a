"""How far workers agree with one another."""

from __future__ import annotations

from collections import Counter
from collections.abc import Collection, Iterable
from typing import NamedTuple


class Agreement(NamedTuple):
    pairwise: float
    """The chance that a vote equals another vote on the same sentence."""
    alpha: float | None
    """Krippendorff's alpha: 1 is perfect and 0 is chance. None where all votes are one label."""


def agreement_of(sentences: Iterable[Collection[str]]) -> Agreement | None:
    """From the labels that each sentence got. None where no sentence has two votes."""
    totals: Counter[str] = Counter()
    agreeing = 0.0
    for labels in sentences:
        if len(labels) > 1:
            totals.update(labels)
            agreeing += _matching_pairs(Counter(labels)) / (len(labels) - 1)
    if not (votes := totals.total()):
        return None
    observed = agreeing / votes
    by_chance = _matching_pairs(totals) / (votes * (votes - 1))
    return Agreement(observed, (observed - by_chance) / (1 - by_chance) if by_chance < 1 else None)


def _matching_pairs(counts: Counter[str]) -> int:
    return sum(count * (count - 1) for count in counts.values())
