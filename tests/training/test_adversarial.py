import numpy as np
import safetensors.numpy
import torch

from sentwise.training import adversarial


def test_each_window_is_nudged_uphill_by_its_share_of_a_tokens_length():
    table = torch.tensor([[3.0, 4.0], [0.0, 5.0], [1.0, 0.0], [9.0, 9.0]], requires_grad=True)
    seen = []

    def loss():
        # Two windows, and a spare row that nothing reads.
        seen.append(adversarial.nudged(table * 1, [2, 1]))
        return seen[-1][:3].square().sum() / 2

    value, (gradient,) = adversarial.gradients(loss, [table], 0.5)
    nudge = (seen[1] - seen[0]).detach()
    assert value == 25.5
    assert torch.allclose(nudge[:2], 0.5 * 5 * table[:2] / table[:2].norm())
    assert nudge[2:].tolist() == [[0.5, 0], [0, 0]]
    assert torch.allclose(gradient[:3], table[:3] + nudge[:3] / 2)
    assert adversarial.nudged(table, [4]) is table


def test_it_changes_what_is_learned_and_alike_on_two_streams(train_tiny, tmp_path):
    def learned(name, **settings):
        train_tiny(tmp_path / name, epochs=1, dropout=0, **settings)
        return safetensors.numpy.load_file(tmp_path / name / "model.safetensors")["hidden.weight"]

    one = learned("one", adversarial=0.5)
    assert np.allclose(one, learned("two", adversarial=0.5, threads=2), atol=1e-4)
    assert not np.allclose(one, learned("plain"), atol=1e-3)
