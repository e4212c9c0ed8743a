import itertools

import numpy as np
import pytest
import torch

import sentwise
from sentwise import InputError, SentwiseError
from sentwise.inference.crf import log_marginals
from sentwise.inference.folder import ModelFolder
from sentwise.training.encoders import load_torch_model
from sentwise.training.sentence_model import crf_loss


@pytest.mark.parametrize("length", [1, 4])
def test_the_crf_agrees_with_brute_force(length):
    rng = np.random.default_rng(length)
    emissions, transitions = rng.normal(size=(length, 3)), rng.normal(size=(4, 4))
    paths = np.array(list(itertools.product(range(3), repeat=length)))
    bounded = np.pad(paths, ((0, 0), (1, 1)), constant_values=3)
    scores = emissions[range(length), paths].sum(1)
    scores += transitions[bounded[:, :-1], bounded[:, 1:]].sum(1)
    chances = np.exp(scores) / np.exp(scores).sum()

    marginals = [
        [chances[paths[:, at] == label].sum() for label in range(3)] for at in range(length)
    ]
    assert np.allclose(np.exp(log_marginals(emissions, transitions)), marginals)

    # One label, a set, an unlabelled sentence, one label.
    allowed = np.array([[0, 1, 0], [1, 0, 1], [0, 0, 0], [1, 0, 0]], bool)[:length]
    permitted = (allowed | ~allowed.any(1, keepdims=True))[range(length), paths].all(1)
    loss = crf_loss(*map(torch.from_numpy, (emissions, transitions, allowed)))
    assert loss.item() == pytest.approx(-np.log(chances[permitted].sum()))


@pytest.mark.parametrize(
    "changes",
    [
        {"recipe": "bert-transformer"},
        {"recipe": "bert-transformer-crf"},
        {"recipe": "hsln", "epochs": 3},
        {"crf": True, "context_layer": True, "windows": {"marker": "start"}},
    ],
    ids=str,
)
def test_each_architecture_learns_and_labels_a_long_document(
    changes, corpus, make_encoder, train_tiny, tmp_path
):
    model = train_tiny(
        tmp_path / "model",
        **{"encoder": make_encoder("modernbert"), "epochs": 10, "dropout": 0} | changes,
    )
    assert sentwise.evaluate(corpus / "dev.jsonl", model).accuracy > 0.85
    assert len(model.label(["", "word " * 3000, *[""] * 300]).sentences) == 302
    assert load_torch_model(ModelFolder.open(tmp_path / "model")).output.out_features == 3


def test_hsln_takes_word_vectors_from_a_file(corpus, train_tiny, tmp_path):
    words = ["Falls", "little", "costs", "we", "homes", "risk", "scores", "pain"]
    lines = [" ".join([word, *map(str, row)]) for word, row in zip(words, np.eye(8), strict=True)]
    vectors = tmp_path / "vectors.txt"
    vectors.write_text("\n".join(["8 8", *lines]))
    settings = {"recipe": "hsln", "word_vectors": str(vectors), "encoder": "./unused"}
    model = train_tiny(tmp_path / "model", epochs=3, **settings)
    assert sentwise.evaluate(corpus / "dev.jsonl", model).accuracy > 0.85
    vectors.write_text("\n".join([*lines, "short 1 2"]))
    with pytest.raises(InputError, match="line 9: expected a word and 8 numbers"):
        train_tiny(tmp_path / "model", **settings)


def test_settings_that_do_not_go_together_are_refused(train_tiny, tmp_path):
    with pytest.raises(SentwiseError, match=r'needs windows\.method = "halve"'):
        train_tiny(tmp_path / "model", architecture="apart")


def test_dev_documents_that_stand_in_train_get_a_warning(corpus, train_tiny, tmp_path, capsys):
    train_tiny(tmp_path / "model", dev=corpus / "train.jsonl", epochs=1, quiet=False)
    assert "80 of the dev documents also stand in train" in capsys.readouterr().err
