import json
import random
import subprocess
import sys

import numpy as np
import pytest
import torch

import sentwise
from sentwise import InputError, Item, SentwiseError
from sentwise.inference.folder import ModelFolder
from sentwise.inference.runner import Runner
from sentwise.training.choosing import choose_recipe
from sentwise.training.classify import hold_out
from sentwise.training.encoders import start_model

WORDS = {"up": ["rising", "improved", "greatly"], "down": ["fell", "lower", "little"]}


def make_items(count, seed, pairs=False):
    """A pair's label is that of its second text. The first has a word of either label."""
    rng = random.Random(seed)
    items = []
    for _ in range(count):
        label, other = rng.choice([*WORDS]), rng.choice([*WORDS])
        text, decoy = (
            f"{rng.choice(['risk', 'pain', 'weight', 'sleep'])} {rng.choice(WORDS[name])}."
            for name in (label, other)
        )
        texts = {"text": decoy, "text2": text} if pairs else {"text": text}
        items.append(Item(**texts, label=label))
    return items


@pytest.fixture(scope="module")
def train_classifier(train_tiny):
    def run(out, data, **changes):
        settings = {"task": "classify", "dev": None, "batch_size": 8, "dropout": 0}
        return train_tiny(out, data, **settings | changes)

    return run


@pytest.fixture(scope="module")
def pair_model(train_classifier, make_encoder, tmp_path_factory):
    folder = tmp_path_factory.mktemp("classifiers") / "pairs"
    settings = {"recipe": "paper", "encoder": make_encoder(spread=0.1), "layers": 1, "epochs": 8}
    train_classifier(folder, make_items(200, 0, pairs=True), **settings)
    return folder


def test_a_pair_model_learns_which_text_is_the_second(pair_model):
    model = sentwise.load(pair_model)
    assert (model.task, model.labels) == ("classify", ("down", "up"))
    assert model.classify(("pain fell", "risk rising")).label == "up"
    assert model.classify(("risk rising", "pain fell")).label == "down"
    scores = sentwise.evaluate(make_items(50, 1, pairs=True), model)
    assert scores.items == 50
    assert scores.accuracy > 0.95


def test_the_folder_remembers_to_remove_punctuation(pair_model):
    model = sentwise.load(pair_model)
    marked, bare = model.classify_all(
        [("pain... fell!", "“risk”.rising"), ("pain fell", "risk rising")]
    )
    assert marked.confidence == bare.confidence
    assert marked.text == "pain... fell!"
    assert "without its punctuation" in (pair_model / "README.md").read_text()


def test_classifying_imports_no_torch(pair_model):
    code = (
        "import sys, sentwise; sentwise.load(sys.argv[1]).classify(('a', 'b'));"
        "sys.exit('torch' in sys.modules)"
    )
    subprocess.run([sys.executable, "-c", code, pair_model], check=True)


@pytest.mark.parametrize("family", ["bert", "roberta", "distilbert", "mpnet", "modernbert"])
def test_the_three_passes_agree_on_a_pair(make_encoder, family):
    recipe = choose_recipe("classify", "default", {"encoder": make_encoder(family, spread=0.2)})
    model, packer = start_model(recipe, ["a", "b"], pairs=True)
    window, is_cut = packer.item(["risk fell " * 150, "pain was lower"], False)
    assert is_cut
    assert len(window.ids) == model.anatomy.longest
    with torch.no_grad():
        plain, packed = model.eval().plain(window), model([window])
    graph = Runner(model.graph(packer.settings.tokens, "fp32").serialise()).logits([window])
    np.testing.assert_allclose(packed, plain, atol=1e-4)
    np.testing.assert_allclose(graph, plain, atol=1e-4)


def test_the_paper_recipe_is_the_tasks_own():
    paper = choose_recipe("classify", "paper", {})
    assert (paper.batch_size, paper.epochs, paper.classify.remove_punctuation) == (64, 15, True)
    assert not choose_recipe("classify", "default", {}).classify.remove_punctuation
    assert choose_recipe("roles", "paper", {}).classify is None


def test_a_tenth_of_each_label_is_held_out_whatever_the_order():
    items = [Item(text=f"text {n}", label="rare" if n < 30 else "usual") for n in range(200)]
    train, dev = hold_out([*items, Item(text="alone", label="single")])
    assert sorted(item.label for item in dev) == ["rare"] * 3 + ["usual"] * 17
    assert len(train) == 181
    assert hold_out(items[::-1])[1] == dev[::-1]
    assert hold_out(items * 2)[1] == dev * 2


def test_the_command_takes_named_columns_and_says_what_it_cut(cli, make_encoder, tmp_path):
    rows = [f"{item.label},{item.text}" for item in make_items(30, 0)]
    table = tmp_path / "own.csv"
    table.write_text("\n".join(["verdict,remark", *rows, "up," + "risk " * 300]))
    flags = ["--task", "classify", "--text-column", "remark", "--label-column", "verdict"]
    flags += ["--encoder", make_encoder(), "--epochs", 1, "--threads", 1]
    result = cli("train", table, "--dev", table, "--out", tmp_path / "m", *flags)
    assert result.exit_code == 0
    assert "1 in train and 1 in dev have over 200 tokens" in result.stderr
    assert not ModelFolder.open(tmp_path / "m").manifest.pairs
    # This is the field by which a release without the task refuses the folder.
    assert json.loads((tmp_path / "m/sentwise.json").read_text())["task"] == "classify"


@pytest.mark.parametrize(
    ("changes", "cause"),
    [
        (
            {"dev": [Item(text="a", label="flat")]},
            "item 1: the training data lacks the label 'flat'",
        ),
        ({"dev": [Item(text="a", text2="b", label="up")]}, "this is a pair"),
        ({"dev": [Item(text="a")]}, "the record has no label"),
        ({"crf": True}, "not for classify"),
        ({"teachers": ["builtin"]}, "not for classify"),
        ({"task": "roles"}, "needs dev data"),
    ],
)
def test_what_cannot_be_learned_is_refused(train_classifier, tmp_path, changes, cause):
    with pytest.raises(SentwiseError, match=cause):
        train_classifier(tmp_path / "m", make_items(20, 0), **changes)


def test_one_label_is_too_few(train_classifier, tmp_path):
    with pytest.raises(InputError, match="at least two labels"):
        train_classifier(tmp_path / "m", [Item(text=text, label="up") for text in "abc"])
