import numpy as np
import pytest
import torch

from sentwise.text.windows import WindowSettings, pack
from sentwise.training.pooling import pool

START, SEPARATOR = 100, 0


@pytest.mark.parametrize("marker", ["separator", "start"])
def test_a_sentence_gets_the_mean_of_its_own_tokens_in_any_window(marker):
    sentences = [[number] * (1 + number % 4) for number in range(1, 21)]
    settings = WindowSettings(tokens=24, overlap=10, marker=marker)
    windows = list(pack(sentences, settings, start=START, separator=SEPARATOR))
    assert len(windows) > 2
    for window in windows:
        pooled = pool(torch.from_numpy(window.ids).float()[:, None], window)[:, 0]
        for index, row, found in zip(window.sentences, window.rows, pooled, strict=True):
            has_start = marker == "start" or row == len(sentences[index]) + 1
            tokens = [*[START] * int(has_start), *sentences[index], SEPARATOR]
            assert found.item() == pytest.approx(window.ids[row] + np.mean(tokens))
