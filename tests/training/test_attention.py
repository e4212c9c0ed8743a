import numpy as np
import pytest
import torch
import transformers
from hypothesis import given
from hypothesis import strategies as st

from sentwise.text.windows import Window, WindowSettings, pack
from sentwise.training.attention import sentence_spans, strongest_attention

WINDOW = Window(ids=np.arange(2, 11), sentences=range(1), rows=np.array([8]))


def test_a_cell_is_the_maximum_over_heads_of_its_row_attending_to_its_column(make_encoder):
    encoder = transformers.AutoModel.from_pretrained(make_encoder(spread=0.2))
    [drawn] = strongest_attention(encoder, WINDOW, [2])
    with torch.no_grad():
        ids = torch.from_numpy(WINDOW.ids)[None]
        below = encoder(input_ids=ids, output_hidden_states=True).hidden_states[1][0]
        block = encoder.encoder.layer[1].attention.self
        query, key = (part(below).view(9, 2, 16) for part in (block.query, block.key))
        weights = (torch.einsum("ihd,jhd->hij", query, key) / 4).softmax(-1)
    np.testing.assert_allclose(drawn, weights.amax(0), atol=1e-5)


@pytest.mark.parametrize("family", ["roberta", "distilbert", "mpnet", "modernbert"])
def test_each_family_gives_a_map_a_layer(make_encoder, family):
    encoder = transformers.AutoModel.from_pretrained(make_encoder(family))
    maps = np.stack(strongest_attention(encoder, WINDOW, [1, 3]))
    assert maps.shape == (2, 9, 9)
    # Each of the two heads' rows sums to 1.
    assert ((maps.sum(2) > 0.999) & (maps.sum(2) < 2)).all()


@given(
    st.lists(st.integers(0, 14), min_size=1, max_size=20),
    st.sampled_from(["overlap", "halve"]),
    st.sampled_from(["separator", "start"]),
)
def test_spans_hold_each_sentence_of_a_window_and_its_markers(lengths, method, marker):
    settings = WindowSettings(
        method=method, marker=marker, tokens=32, overlap=16, sentence_tokens=9
    )
    sentences = [[index] * length for index, length in enumerate(lengths)]
    opening = [-1] if marker == "start" else []
    for window in pack(sentences, settings, start=-1, separator=-2):
        spans = sentence_spans(window, sentences, settings)
        assert set(window.sentences) <= set(spans)
        covered = [position for span in spans.values() for position in span]
        assert covered == list(range(1 - len(opening), len(window.ids)))
        for index, span in spans.items():
            assert window.ids[span].tolist() == [*opening, *sentences[index][:9], -2]
