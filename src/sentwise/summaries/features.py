"""What the summary head knows of a sentence beside its vector.

A model folder names its feature set, and its weights fit that set alone. To change what a
column means, add a set under a new name.
"""

from __future__ import annotations

import math
import re
from collections import Counter
from collections.abc import Callable, Iterator
from itertools import chain, groupby, pairwise

import numpy as np
from numpy.typing import ArrayLike, NDArray

from sentwise.summaries.paper import Bigram, Paper
from sentwise.summaries.rouge import SentenceRouge, words_of

Columns = Iterator[ArrayLike]

FUNCTION_WORDS = frozenset(
    words_of(
        """a about al all also an and any are as at be been between both but by can could do does
        e each eg et for from g had has have i ie if in into is it its may more most no not of on
        one only or other our s so some such than that the their then there these they this those
        to two was we were what when where which while who will with would"""
    )
)
_SECTION_KINDS = ("introduction", "related", "method", "result", "discussion", "conclusion")
_CUES = (
    r"(?i)\b(?:we|our)\b",
    r"(?i)\b(?:this|present|current) (?:paper|study|work|article|report)\b|\bhere,? we\b",
    r"(?i)\b(?:table|fig|figure|section|equation|appendix)s?\b",
    r"\bet al\b|\b(?:19|20)\d\d[a-z]?[);\]]|\[\d",
)
_PARTS = 5


def features_of(paper: Paper, *, about_document: bool) -> NDArray[np.float32]:
    """The columns that need no abstract."""
    groups = (_place, _form, _centrality) if about_document else ()
    return _matrix(paper, groups)


def abstract_features_of(paper: Paper, *, about_document: bool) -> NDArray[np.float32]:
    """The columns that do need it. They are zero for a paper that has none."""
    return _matrix(paper, (_abstract_rouge, _overlap) if about_document else (_abstract_rouge,))


def centrality(paper: Paper) -> list[float]:
    """The cosine of each sentence's TF-IDF vector to the sum of them all."""
    spread = Counter(chain.from_iterable(dict.fromkeys(words) for words in paper.words))
    rarity = {word: math.log((1 + len(paper.words)) / count) for word, count in spread.items()}
    vectors = []
    centre: dict[str, float] = dict.fromkeys(spread, 0.0)
    for words in paper.words:
        vector = {word: count * rarity[word] for word, count in Counter(words).items()}
        length = math.hypot(*vector.values())
        vectors.append({word: value / length for word, value in vector.items()})
        for word, value in vectors[-1].items():
            centre[word] += value
    length = math.hypot(*centre.values()) or 1
    return [sum(centre[word] * value for word, value in v.items()) / length for v in vectors]


def _matrix(paper: Paper, groups: tuple[Callable[[Paper], Columns], ...]) -> NDArray[np.float32]:
    columns = [np.asarray(column, np.float32) for group in groups for column in group(paper)]
    return np.stack(columns, axis=1) if columns else np.zeros((len(paper.words), 0), np.float32)


def _place(paper: Paper) -> Columns:
    """Nearness to each end of the paper and of the section, and the section's kind."""
    before = np.arange(len(paper.words))
    yield before / len(before)
    for distance in (before, before[::-1]):
        yield np.exp(-distance / 4)
        yield np.exp(-distance / 25)
    sizes = [len(list(run)) for _, run in groupby(paper.sections)]
    yield np.exp(-np.concatenate([np.arange(size) for size in sizes]) / 2)
    yield np.exp(-np.concatenate([np.arange(size)[::-1] for size in sizes]) / 4)
    for kind in _SECTION_KINDS:
        yield [section.kind == kind for section in paper.sections]


def _form(paper: Paper) -> Columns:
    """Length, numbers, and signs of who speaks of what."""
    yield np.log1p([min(len(words), 80) for words in paper.words]) - 3
    yield [sum(map(str.isdigit, words)) / (1 + len(words)) for words in paper.words]
    for cue in map(re.compile, _CUES):
        yield [bool(cue.search(sentence.text)) for sentence in paper.sentences]


def _centrality(paper: Paper) -> Columns:
    """How much of the title and of the paper's own recurring wording a sentence has."""
    title = words_of(paper.document.title)
    topic, phrases = set(title) - FUNCTION_WORDS, set(pairwise(title))
    yield [len(topic.intersection(words)) / (1 + len(topic)) for words in paper.words]
    yield _standard([len(phrases.intersection(own)) / (4 + len(own)) for own in paper.bigrams])
    yield _standard(centrality(paper))
    counts = Counter(chain.from_iterable(paper.bigrams))
    parts: dict[Bigram, set[int]] = {b: set() for b in counts if not FUNCTION_WORDS.issuperset(b)}
    for number, own in enumerate(paper.bigrams):
        for bigram in own:
            if bigram in parts:
                parts[bigram].add(number * _PARTS // len(paper.bigrams))
    for weights in (
        {bigram: math.log(count) for bigram, count in counts.items()},
        {b: math.log(count) for b, count in counts.items() if FUNCTION_WORDS.isdisjoint(b)},
        {bigram: math.log(len(found)) for bigram, found in parts.items()},
        # Authors say what matters both early and late.
        {bigram: 1.0 for bigram, found in parts.items() if {0, _PARTS - 1} <= found},
    ):
        sums = [sum(filter(None, map(weights.get, own))) / (4 + len(own)) for own in paper.bigrams]
        yield _standard(sums)


def _abstract_rouge(paper: Paper) -> Columns:
    """AbstractROUGE (Cohan et al., section 4.1), and whether there is an abstract."""
    yield [bool(paper.abstract or paper.abstract_scores)] * len(paper.words)
    yield 4 * np.array(paper.abstract_scores or [*map(SentenceRouge(paper.abstract), paper.words)])


def _overlap(paper: Paper) -> Columns:
    known = set(chain(*paper.abstract)) - FUNCTION_WORDS
    yield [4 * len(known.intersection(words)) / (1 + len(words)) for words in paper.words]
    phrases = paper.abstract_bigrams
    yield [4 * len(phrases.intersection(own)) / (1 + len(own)) for own in paper.bigrams]


def _standard(values: list[float]) -> NDArray[np.float64]:
    """Against the paper's other sentences, so that its length and its field cancel out."""
    column = np.array(values)
    standard = (column - column.mean()) / (column.std() + 1e-6)
    return np.asarray(standard.clip(-4, 6) / 2)
