"""The built-in model, as it ships."""

import csv
import re
from pathlib import Path

import pytest

import sentwise
from sentwise.document import ROLES

ROOT = Path(__file__).parents[1]
EXAMPLE = ROOT / "examples" / "abstract.txt"


@pytest.fixture(scope="module")
def model():
    return sentwise.load()


def test_the_packaged_models_stay_within_30_megabytes():
    folder = Path(sentwise.__file__).parent / "builtin"
    assert sum(path.stat().st_size for path in folder.iterdir()) <= 30_000_000


def test_the_readme_shows_what_the_example_really_gives(model):
    shown = re.findall(r"^  (\w+)\?? {2,}[A-Z]", (ROOT / "README.md").read_text(), re.MULTILINE)
    assert model.labels == ROLES
    assert [sentence.label for sentence in model.label(EXAMPLE.read_text()).sentences] == shown


def test_a_copyright_line_is_other(model):
    document = model.label(EXAMPLE.read_text() + " © 2024 The Authors. All rights reserved.")
    assert [sentence.label for sentence in document.sentences[-2:]] == ["conclusion", "other"]


@pytest.mark.parametrize(
    ("name", "rename", "floor"),
    [
        ("biorc800/train.jsonl", {}, 0.89),
        ("csabstruct/test.jsonl", {"conclusion": "result"}, 0.80),
        ("cs-abstracts/dev.jsonl", {}, 0.70),
    ],
)
def test_accuracy_on_real_abstracts(name, rename, floor, model, shared):
    assert sentwise.evaluate(shared / "data/roles" / name, model, rename=rename).accuracy >= floor


def test_training_can_start_from_it(corpus, train_tiny, tmp_path):
    few = list(sentwise.read(corpus / "train.jsonl"))[:8]
    still = {"learning_rate": 1e-9, "head_learning_rate": 1e-9, "freeze_embeddings": True}
    model = train_tiny(tmp_path / "model", few, encoder="builtin", epochs=1, **still)
    labels = [sentence.label for sentence in model.label(EXAMPLE.read_text()).sentences]
    assert (labels[0], labels[2], labels[3]) == ("background", "method", "result")


def test_a_summary_in_a_sheet_or_ris_has_its_sentences_and_scores(model, tmp_path):
    summary = model.summarize(EXAMPLE.read_text(), sentences=2)
    chosen = " ".join(sentence.text for sentence in summary.sentences)
    assert len(summary.sentences) == 2
    for name in ("out.csv", "out.ris"):
        sentwise.write([summary], tmp_path / name, labels=())
    [row] = csv.DictReader((tmp_path / "out.csv").read_text("utf-8-sig").splitlines())
    assert (row["sentences"], row.get("abstract")) == (chosen, None)
    assert f"N1  - Summary: {chosen}" in (tmp_path / "out.ris").read_text()
    sentwise.write([summary], tmp_path / "rows.csv", labels=(), rows="sentences")
    assert str(summary.sentences[0].score) in (tmp_path / "rows.csv").read_text()
