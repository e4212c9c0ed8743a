import pytest
from hypothesis import given
from hypothesis import strategies as st

from sentwise.text.windows import WindowSettings, pack

START, SEPARATOR = -1, -2


def windows(lengths, **settings):
    """Each token of sentence n is n."""
    sentences = [[number] * length for number, length in enumerate(lengths)]
    return list(pack(sentences, WindowSettings(**settings), start=START, separator=SEPARATOR))


def test_each_sentence_is_followed_by_a_separator():
    [window] = windows([2, 0, 1])
    assert window.ids.tolist() == [START, 0, 0, SEPARATOR, SEPARATOR, 2, SEPARATOR]
    assert window.rows.tolist() == [3, 4, 6]


@given(
    lengths=st.lists(st.integers(0, 12) | st.integers(0, 90), max_size=60),
    method=st.sampled_from(["overlap", "halve"]),
    overlap=st.integers(0, 20),
)
def test_every_sentence_is_labelled_once_at_its_own_separator(lengths, method, overlap):
    packed = windows(lengths, method=method, tokens=40, overlap=overlap)
    assert [number for window in packed for number in window.sentences] == [*range(len(lengths))]
    for window in packed:
        assert len(window.ids) <= 40
        for number, row in zip(window.sentences, window.rows, strict=True):
            size = min(lengths[number], 38)
            assert window.ids[row - size : row + 1].tolist() == [number] * size + [SEPARATOR]


def test_a_sentence_is_read_where_it_has_most_context():
    packed = windows([9] * 20, tokens=81, overlap=40)
    assert [sorted(set(w.ids.tolist()))[2] for w in packed] == [0, 4, 8, 12]
    assert [w.sentences for w in packed] == [range(6), range(6, 10), range(10, 14), range(14, 20)]


def test_halving_follows_the_paper():
    assert [len(w.sentences) for w in windows([3] * 25, method="halve")] == [6, 6, 6, 7]


@pytest.mark.parametrize("pattern", [[0], [30], [3000], [0] * 100 + [3000], [250, 1]])
def test_the_work_is_proportional_to_the_document(pattern):
    lengths = (pattern * 2000)[:2000]
    tokens = sum(min(length, 256) + 1 for length in lengths)
    assert sum(len(window.ids) for window in windows(lengths)) < 2 * tokens
