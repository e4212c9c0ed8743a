import math

import numpy as np
import pytest
import torch

from sentwise import Sentence
from sentwise.training.corpus import Targets
from sentwise.training.export import fit_temperature

LOGITS = torch.tensor([[0.5, 0.3, 0.2]]).log()


def targets(*sentences):
    return Targets.of([Sentence(text="", start=0, end=0, **fields) for fields in sentences], "abc")


@pytest.mark.parametrize(
    ("fields", "expected"),
    [
        ({"label": "b"}, -math.log(0.3)),
        ({"label": "b", "weight": 0.5}, -0.5 * math.log(0.3)),
        ({"allowed": ("a", "c")}, -math.log(0.7)),
        ({}, 0),
        ({"probabilities": {"a": 0.5, "b": 0.5}}, -0.5 * math.log(0.5 * 0.3)),
        ({"label": "c", "probabilities": {"a": 1}}, -0.75 * math.log(0.2) - 0.25 * math.log(0.5)),
    ],
)
def test_the_loss_of_each_kind_of_target(fields, expected):
    assert targets(fields).loss(LOGITS, teacher_share=0.25).item() == pytest.approx(expected)


def test_dev_accuracy_counts_each_sentence_by_its_weight():
    dev = targets({"label": "a", "weight": 3}, {"label": "b"}, {}, {"allowed": ("a", "b")})
    assert dev.accuracy(LOGITS.repeat(4, 1).numpy()) == pytest.approx(0.8)


def test_calibration_undoes_overconfidence():
    dev = targets(*[{"label": label} for label in "aaaaabbbcc" * 100])
    assert fit_temperature(np.tile(2 * LOGITS.numpy(), (1000, 1)), dev) == pytest.approx(2, abs=0.1)
