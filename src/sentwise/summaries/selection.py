"""Choose a summary's sentences from their scores."""

from __future__ import annotations

import heapq
from collections.abc import Collection, Sequence
from numbers import Integral
from typing import NamedTuple

from sentwise.errors import SentwiseError
from sentwise.summaries.paper import Bigram, Paper

DEFAULT_SENTENCES = 10
# What a sentence shares with the abstract is nearly all of its worth.
_ABSTRACT_WEIGHT = 15


class Length(NamedTuple):
    limit: int = DEFAULT_SENTENCES
    in_words: bool = False

    @classmethod
    def of(cls, sentences: int | None, words: int | None) -> Length:
        if sentences is not None and words is not None:
            raise SentwiseError("a summary's length is given in sentences or in words, not both")
        limit = sentences if words is None else words
        if limit is None:
            return cls()
        if isinstance(limit, bool) or not isinstance(limit, Integral) or limit < 1:
            unit = "sentences" if words is None else "words"
            raise SentwiseError(f"{unit} must be a whole number of at least 1, not {limit!r}")
        return cls(int(limit), in_words=words is not None)

    def size_of(self, sentence: str) -> int:
        return len(sentence.split()) if self.in_words else 1


def select(
    paper: Paper, scores: Sequence[float], length: Length, *, avoid_repeats: bool
) -> list[int]:
    """The numbers of the chosen candidates, in order.

    With `avoid_repeats`, a score counts by the share of the sentence's word pairs that are new.
    Without it, the best scores are taken (Cohan et al., section 4.1).
    """
    covered: set[Bigram] = set()

    def weight(bigrams: Collection[Bigram]) -> int:
        in_abstract = len(paper.abstract_bigrams.intersection(bigrams))
        return len(bigrams) + (_ABSTRACT_WEIGHT - 1) * in_abstract

    def rank(number: int) -> tuple[bool, float, int]:
        own = paper.bigrams[number]
        new = 1 - weight(covered.intersection(own)) / (weight(own) or 1) if avoid_repeats else 1
        return paper.last_resort[number], -scores[number] * new, number

    # A sentence only loses worth as others are chosen, so only the best needs a new look.
    queue = sorted(map(rank, range(len(scores))))
    chosen, room = [], length.limit
    while queue and room:
        number = heapq.heappop(queue)[-1]
        size = length.size_of(paper.sentences[number].text)
        if size > room:
            continue
        current = rank(number)
        if queue and current > queue[0]:
            heapq.heappush(queue, current)
            continue
        chosen.append(number)
        covered.update(paper.bigrams[number])
        room -= size
    return sorted(chosen)
