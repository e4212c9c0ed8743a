import itertools
import json
import shutil

import numpy as np
import pytest

import sentwise
from sentwise import InputError, SentwiseError
from sentwise.inference.folder import ModelFolder


@pytest.fixture(scope="module")
def model(tiny_model):
    return sentwise.load(tiny_model, threads=2)


def labels(document):
    return [sentence.label for sentence in document.sentences]


def test_offsets_are_exact(model):
    document = model.label("  Falls are common 😀 here.\nWe enrolled adults at night. ")
    assert [document.text[s.start : s.end] for s in document.sentences] == [
        "Falls are common 😀 here.",
        "We enrolled adults at night.",
    ]


def test_awkward_sentences_each_get_one_label(model):
    sentences = ["word " * 3000, "", "A [SEP] and a [CLS].", "\ud800\x00", "Pain was lower here."]
    document = model.label(sentences)
    assert [sentence.text for sentence in document.sentences] == sentences
    assert set(labels(document)) <= set(model.labels)
    assert "long_sentence" in document.flags


def test_a_separator_in_the_text_is_text(tiny_model):
    packer = ModelFolder.open(tiny_model).packer()
    assert packer.separator not in packer.tokenize(["A [SEP] here."])[0]


def test_labels_do_not_depend_on_other_documents_or_threads(model, tiny_model, corpus):
    documents = list(sentwise.read(corpus / "train.jsonl"))
    alone = [sentwise.load(tiny_model, threads=1).label(document) for document in documents[:9]]
    assert list(model.label_all(documents))[:9] == alone
    assert list(model.label_all(documents[::-1]))[::-1][:9] == alone


def test_label_all_is_lazy(model):
    pulled = itertools.count()
    results = model.label_all(f"Falls are common {next(pulled)}." for _ in range(10_000))
    assert next(results).text == "Falls are common 0."
    assert next(pulled) < 50


def test_documents_before_a_failure_are_still_labelled(model):
    def documents():
        yield from ["Falls are common."] * 5
        raise InputError("export.ris", "cut off")

    seen = []
    with pytest.raises(InputError):
        seen.extend(model.label_all(documents()))
    assert len(seen) == 5


def test_a_heading_narrows_the_label_unless_ignored(model):
    text = "Background: Costs are rising here. Methods: Pain was lower here. Results: Risk fell."
    assert labels(model.label(text))[1] == "method"
    assert labels(model.label(text, ignore_headings=True))[1] == "result"


def test_text_that_is_not_english_is_flagged_and_not_confident(model, tiny_model, tmp_path):
    folder = shutil.copytree(tiny_model, tmp_path / "english")
    edit(folder, language="en")
    text = "Stürze sind in Pflegeheimen häufig, und wir haben die Wirkung von Licht auf die Zahl "
    document = sentwise.load(folder).label(text + "der Stürze in der Nacht untersucht.")
    assert document.flags == ("not_english",)
    assert document.sentences[0].confidence == 0.3333


def test_probabilities_agree_with_labels(model):
    sentences = ["Falls are common here.", "Pain was lower at night."]
    probabilities = model.probabilities(sentences)
    assert np.allclose(probabilities.sum(axis=1), 1)
    assert [model.labels[i] for i in probabilities.argmax(axis=1)] == labels(model.label(sentences))


def edit(folder, **changes):
    path = folder / "sentwise.json"
    path.write_text(json.dumps(json.loads(path.read_text()) | changes))


@pytest.mark.parametrize("name", ["sentwise.json", "tokenizer.json", "model.onnx"])
@pytest.mark.parametrize("damage", ["missing", "cut"])
def test_a_damaged_file_is_named(name, damage, tiny_model, tmp_path):
    path = shutil.copytree(tiny_model, tmp_path / "model") / name
    if damage == "missing":
        path.unlink()
    else:
        path.write_bytes(path.read_bytes()[:100])
    with pytest.raises(InputError, match=name):
        sentwise.load(path.parent)


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"format_version": 99}, "Upgrade Sentwise"),
        ({"labels": "abc"}, "damaged"),
        ({"labels": ["a", "b"]}, "damaged"),
        ({"separator_id": 10**6}, "damaged"),
        ({"windows": {"tokens": 1}}, "damaged"),
        ({"windows": {"tokens": 5000}}, "damaged"),
        ({"calibration": {}}, "lacks 'temperature'"),
    ],
)
def test_a_wrong_manifest_is_refused(changes, message, tiny_model, tmp_path):
    folder = shutil.copytree(tiny_model, tmp_path / "model")
    edit(folder, **changes)
    with pytest.raises(InputError, match=message):
        sentwise.load(folder).label(["Falls are common."] * 300)


def test_cuda_that_is_absent_is_explained(tiny_model, monkeypatch):
    monkeypatch.setattr("onnxruntime.get_available_providers", lambda: ["CPUExecutionProvider"])
    with pytest.raises(SentwiseError, match="onnxruntime-gpu"):
        sentwise.load(tiny_model, device="cuda")
