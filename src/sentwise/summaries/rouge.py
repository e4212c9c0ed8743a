"""ROUGE (Lin 2004) as `rouge-score` computes it with stemming, and the per-sentence kind."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import chain

from sentwise.summaries.stemming import stem

Words = Sequence[str]

_WORD = re.compile(r"[a-z0-9]+")
_BETA = 1.2


def words_of(text: str) -> list[str]:
    """The stems that ROUGE compares."""
    return [stem(word) for word in _WORD.findall(text.lower())]


def rouge_n(summary: Sequence[Words], reference: Sequence[Words], n: int) -> float:
    """F1 over the n-grams of two texts, each given as its sentences."""
    ours, theirs = (_grams([*chain(*text)], n) for text in (summary, reference))
    return _f1((ours & theirs).total(), ours.total(), theirs.total())


def rouge_lsum(summary: Sequence[Words], reference: Sequence[Words]) -> float:
    """F1 over the union of longest common subsequences (Lin, section 3.2)."""
    matched: Counter[str] = Counter()
    for target in reference:
        places = {place for sentence in summary for place in _common_places(target, sentence)}
        matched.update(target[place] for place in places)
    ours = Counter(chain(*summary))
    return _f1((matched & ours).total(), ours.total(), sum(map(len, reference)))


class SentenceRouge:
    """One sentence's ROUGE-L as Cohan et al. (section 4.1) take it from Collins et al.

    It is the F-measure, with beta 1.2, of the best precision and the best recall over the
    reference's sentences.
    """

    def __init__(self, reference: Sequence[Words]) -> None:
        # A bit for each word of the reference, and a gap that stops a carry after each sentence.
        self._places: dict[str, int] = {}
        self._sentences: list[tuple[int, int]] = []
        bit = 0
        for sentence in filter(None, reference):
            self._sentences.append((((1 << len(sentence)) - 1) << bit, len(sentence)))
            for word in sentence:
                self._places[word] = self._places.get(word, 0) | 1 << bit
                bit += 1
            bit += 1
        self._all = sum(mask for mask, _ in self._sentences)

    def __call__(self, sentence: Words) -> float:
        # Hyyrö's bit-parallel algorithm leaves a zero for each word of a common subsequence.
        row = self._all
        for places in filter(None, map(self._places.get, sentence)):
            matches = row & places
            row = ((row + matches) | (row - matches)) & self._all
        if row == self._all:
            return 0.0
        common = [(size - (row & mask).bit_count(), size) for mask, size in self._sentences]
        precision = max(common)[0] / len(sentence)
        recall = max(length / size for length, size in common)
        return (1 + _BETA**2) * precision * recall / (recall + _BETA**2 * precision)


def _grams(words: Words, n: int) -> Counter[tuple[str, ...]]:
    return Counter(zip(*(words[start:] for start in range(n)), strict=False))


def _f1(shared: int, ours: int, theirs: int) -> float:
    return 2 * shared / (ours + theirs) if shared else 0.0


def _common_places(target: Words, sentence: Words) -> Iterator[int]:
    """Where in `target` a longest common subsequence lies. Ties fall as in `rouge-score`."""
    table = [[0] * (len(sentence) + 1)]
    for word in target:
        above, row = table[-1], [0]
        for j, other in enumerate(sentence):
            row.append(above[j] + 1 if word == other else max(above[j + 1], row[j]))
        table.append(row)
    i, j = len(target), len(sentence)
    while i and j:
        if target[i - 1] == sentence[j - 1]:
            i, j = i - 1, j - 1
            yield i
        elif table[i][j - 1] > table[i - 1][j]:
            j -= 1
        else:
            i -= 1
