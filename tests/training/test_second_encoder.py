import numpy as np
import pytest
import safetensors.numpy
import torch

import sentwise
from sentwise import SentwiseError
from sentwise.inference.folder import ModelFolder
from sentwise.inference.runner import Runner
from sentwise.training import second_encoder
from sentwise.training.encoders import load_torch_model


@pytest.fixture(scope="module")
def two_encoders(train_tiny, make_encoder, tmp_path_factory):
    out = tmp_path_factory.mktemp("two") / "model"
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(second_encoder, "AUTO_ENCODER", str(make_encoder("mpnet")))
        first = {"encoder": make_encoder("modernbert"), "layers": 2}
        windows = {"tokens": 128, "overlap": 32}
        train_tiny(out, recipe="best", epochs=10, dropout=0, windows=windows, **first)
    return out


def test_each_encoder_learns_the_labels_and_the_export_averages_them(two_encoders, corpus):
    folder = ModelFolder.open(two_encoders)
    model, packer = load_torch_model(folder), folder.packer()
    documents = list(sentwise.read(corpus / "dev.jsonl"))
    texts = ([s.text for s in document.sentences] for document in documents)
    windows = [
        window for sentences in texts for window in packer.windows(packer.tokenize(sentences))
    ]
    gold = [folder.manifest.labels.index(s.label) for d in documents for s in d.sentences]
    with torch.no_grad():
        first, second = model.logits_by_member(windows).numpy()
    assert min(np.mean(logits.argmax(1) == gold) for logits in (first, second)) > 0.8
    exported = Runner.open(folder, "cpu").logits(windows)
    assert np.abs(exported - (first + second) / 2).mean() < np.abs(first - second).mean() / 10


def test_the_card_names_the_second_encoder_without_its_path(two_encoders, make_encoder):
    card = (two_encoders / "README.md").read_text()
    assert f"| `second_encoder` | {make_encoder('mpnet').name} |" in card


def test_the_second_encoder_learns_at_the_encoders_rate(train_tiny, make_encoder, tmp_path):
    train_tiny(tmp_path / "model", second_encoder=make_encoder(), learning_rate=1e-9, epochs=1)
    before = safetensors.numpy.load_file(make_encoder() / "model.safetensors")
    after = safetensors.numpy.load_file(tmp_path / "model" / "model.safetensors")
    name = "encoder.layer.0.output.dense.weight"
    assert np.allclose(after[f"second.encoder.{name}"], before[name], atol=1e-6)


def test_a_new_model_starts_from_the_first_encoder_alone(two_encoders, train_tiny, tmp_path):
    train_tiny(tmp_path / "small", encoder=two_encoders, teachers=[two_encoders], epochs=1)
    model = load_torch_model(ModelFolder.open(tmp_path / "small"))
    assert (len(model.members), len(model.anatomy.layers)) == (1, 2)


@pytest.mark.parametrize(
    ("name", "changes", "cause"),
    [
        ("./nowhere", {}, "no such encoder folder"),
        ("builtin", {}, "its vocabulary differs"),
        ("builtin", {"crf": True}, "without a CRF"),
        (None, {}, "it reads 198 tokens at most"),
    ],
)
def test_one_that_does_not_fit_is_an_error_if_named_and_a_warning_if_auto(
    name, changes, cause, train_tiny, make_encoder, tmp_path, monkeypatch, capsys
):
    name = name or str(make_encoder("roberta"))
    with pytest.raises(SentwiseError, match=cause):
        train_tiny(tmp_path / "model", second_encoder=name, **changes)
    monkeypatch.setattr(second_encoder, "AUTO_ENCODER", name)
    train_tiny(tmp_path / "model", recipe="best", epochs=1, quiet=False, **changes)
    assert cause in capsys.readouterr().err.partition("without a second encoder")[2]
    assert "second_encoder" not in (tmp_path / "model" / "README.md").read_text()


def test_other_tasks_refuse_a_named_one(train_tiny, make_encoder, tmp_path):
    with pytest.raises(SentwiseError, match="for the task roles, not for summary"):
        train_tiny(tmp_path / "model", task="summary", second_encoder=make_encoder())
