"""Each fast path against transformers' own forward pass."""

import numpy as np
import pytest
import torch

from sentwise import SentwiseError
from sentwise.inference.runner import Runner
from sentwise.training import kernels, packed
from sentwise.training.corpus import Example
from sentwise.training.encoders import start_model
from sentwise.training.export import export
from sentwise.training.graph_builder import GraphBuilder, read_weights
from sentwise.training.hsln import Hsln
from sentwise.training.recipe import load_recipe
from sentwise.training.second_encoder import add_second_encoder

CASES = [
    *(
        (family, "default", {})
        for family in ("bert", "roberta", "distilbert", "mpnet", "modernbert")
    ),
    *((family, "bert-transformer", {}) for family in ("bert", "mpnet", "modernbert")),
    ("bert", "default", {"context_layer": True, "windows": {"marker": "start"}}),
    ("bert", "hsln", {"crf": False}),
    ("bert", "bert-transformer", {"pooling": "mean", "context_layer": False}),
    ("mpnet", "default", {"second_encoder": "mpnet"}),
]


@pytest.fixture(scope="module", params=CASES, ids=lambda case: "-".join((*case[:2], *case[2])))
def case(request, make_encoder):
    """A model whose every weight matters, windows of several lengths, and their plain logits."""
    family, name, changes = request.param
    torch.manual_seed(0)
    torch.set_num_threads(1)
    if second := changes.get("second_encoder"):
        changes = {"second_encoder": make_encoder(second)}
    recipe = load_recipe(
        name, encoder=str(make_encoder(family)), freeze_embeddings=False, **changes
    )
    model, packer = start_model(recipe, "abcd")
    add_second_encoder(model, packer, recipe, "abcd", print)
    with torch.no_grad():
        for parameter in model.parameters():
            parameter.add_(torch.randn_like(parameter) * (0.02 if name == "hsln" else 0.15))
    rng = np.random.default_rng(0)
    documents = [
        [rng.integers(2, 25, rng.integers(25)).tolist() for _ in range(n)] for n in (30, 1)
    ]
    windows = [window for sentences in documents for window in packer.windows(sentences)]
    expected = torch.cat([model.eval().plain(window) for window in windows])
    return model, windows, expected


def gradient(model, logits):
    parameters = list(model.parameters())
    parts = torch.autograd.grad(logits.square().sum(), parameters, retain_graph=True)
    return torch.cat([part.flatten() for part in parts])


def error(found, expected):
    found, expected = (torch.as_tensor(values).detach() for values in (found, expected))
    return float((found - expected).norm() / (expected - expected.mean(0)).norm())


@pytest.mark.parametrize(
    ("precision", "tolerance"), [(torch.float32, 1e-4), (torch.bfloat16, 0.05)]
)
@pytest.mark.parametrize("together", [False, True])
def test_the_packed_pass_gives_the_same_logits_and_gradients(
    case, precision, tolerance, together, monkeypatch
):
    monkeypatch.setattr(packed, "_padding_pays", lambda *_: together)
    model, windows, expected = case
    model.precision = precision
    logits = model(windows)
    assert error(logits, expected) < tolerance
    assert error(gradient(model, logits), gradient(model, expected)) < tolerance


@pytest.mark.parametrize(
    ("precision", "tolerance"), [("fp32", 1e-4), ("mixed", 0.2), ("int8", 0.2)]
)
def test_the_graph_gives_the_same_logits(case, precision, tolerance):
    model, windows, expected = case
    runner = Runner(model.graph(200, precision).serialise())
    assert error(runner.logits(windows), expected) < tolerance


def test_the_half_precision_graph_borrows_its_weights_from_the_int8_one(case, tmp_path):
    model, windows, expected = case
    int8 = model.graph(200, "int8").serialise()
    half = model.graph(200, "fp16")
    (tmp_path / "int8.onnx").write_bytes(int8)
    (tmp_path / "half.onnx").write_bytes(half.serialise(beside=("int8.onnx", int8)))
    assert (tmp_path / "half.onnx").stat().st_size < len(half.serialise()) - 500
    assert error(Runner(tmp_path / "half.onnx").logits(windows), expected) < 0.2


def test_torch_weights_are_rebuilt_from_int8(case):
    model, _, _ = case
    if isinstance(model, Hsln):
        pytest.skip("an HSLN folder always has its torch weights")
    rebuilt = read_weights(model.graph(200, "int8").serialise())
    for name, weight in model.state_dict().items():
        assert (rebuilt[name] - weight).abs().max() <= weight.abs().max() / 125, name


def test_int8_weights_that_train_on_keep_a_change_far_smaller_than_a_step():
    def through_int8(weight, **how):
        graph = GraphBuilder({"layer.weight": weight}, "int8")
        graph.linear("layer", "ids")
        return read_weights(graph.serialise(), **how)["layer.weight"]

    weight = torch.linspace(-0.02, 0.02, 500).repeat(500, 1)
    weight[:, 0] = 1
    start = through_int8(weight, to_train=True)
    tuned = torch.where(start < 0.9, start + 0.002, start)
    assert (through_int8(tuned) - start).mean() == pytest.approx(0.002, rel=0.1)


def test_an_export_that_differs_from_torch_is_refused(case, monkeypatch):
    model, windows, _ = case
    plain = model.plain
    monkeypatch.setattr(model, "plain", lambda window: -plain(window))
    with pytest.raises(SentwiseError, match="differs from the torch model"):
        export(model, [Example(windows[0], None)], 200, streams=None)


def test_dropout_drops_its_share_and_keeps_the_mean():
    kernels.seed_dropout(0)
    dropped = kernels.dropout(torch.ones(333, 301), 0.1)
    assert (dropped == 0).float().mean() == pytest.approx(0.1, abs=0.005)
    assert dropped.mean() == pytest.approx(1, abs=0.005)
