import pytest
from hypothesis import given
from hypothesis import strategies as st

from sentwise import Document, SentwiseError
from sentwise.summaries.paper import Paper
from sentwise.summaries.selection import Length, select

TEXTS = [
    "Daily walks made falls less common in the homes.",
    "Daily walks made falls less common in the homes, we found.",
    "The cost of each walk was small.",
    "It rained.",
]
PAPER = Paper.of(Document.from_sentences(TEXTS))
SCORES = [0.8, 0.7, 0.3, 0.9]


def test_a_sentence_that_repeats_a_chosen_one_gives_way():
    assert select(PAPER, SCORES, Length(2), avoid_repeats=True) == [0, 2]
    assert select(PAPER, SCORES, Length(2), avoid_repeats=False) == [0, 1]


def test_a_fragment_is_chosen_only_when_nothing_else_is_left():
    assert select(PAPER, SCORES, Length(3), avoid_repeats=True) == [0, 1, 2]
    assert select(PAPER, SCORES, Length(9), avoid_repeats=True) == [0, 1, 2, 3]


@given(st.lists(st.floats(0, 1), min_size=4, max_size=4), st.integers(1, 32), st.booleans())
def test_as_many_sentences_as_fit_the_words_are_chosen(scores, words, avoid_repeats):
    chosen = select(PAPER, scores, Length.of(None, words), avoid_repeats=avoid_repeats)
    sizes = [len(text.split()) for text in TEXTS]
    room = words - sum(sizes[number] for number in chosen)
    assert room >= 0
    assert all(size > room for number, size in enumerate(sizes) if number not in chosen)


@pytest.mark.parametrize("length", [(0, None), (None, -1), (2.5, None), (True, None), (3, 50)])
def test_a_wrong_length_is_refused(length):
    with pytest.raises(SentwiseError):
        Length.of(*length)
