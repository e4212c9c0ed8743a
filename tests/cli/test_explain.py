import base64
import html
import json
import re
import shutil

import huggingface_hub.constants
import numpy as np
import pytest

import sentwise

SENTENCES = ["Falls are common here.", "We enrolled adults in winter.", "Pain was lower."]


@pytest.fixture(autouse=True)
def offline(monkeypatch):
    monkeypatch.setattr(huggingface_hub.constants, "HF_HUB_OFFLINE", True)


@pytest.fixture
def model(tiny_model, make_encoder, tmp_path, monkeypatch):
    """A copy to change, with the encoder that its card names in the current folder."""
    monkeypatch.chdir(tmp_path)
    shutil.copytree(make_encoder("modernbert"), make_encoder("modernbert").name)
    return shutil.copytree(tiny_model, tmp_path / "model")


@pytest.fixture
def explain(cli, model, tmp_path):
    def run(*flags, records=(SENTENCES,), model=model):
        source, output = tmp_path / "in.jsonl", tmp_path / "page.html"
        source.write_text("".join(json.dumps({"sentences": r}) + "\n" for r in records))
        output.unlink(missing_ok=True)
        result = cli("explain", source, "--model", model, "-o", output, *flags)
        assert output.exists() == (result.exit_code == 0)
        return result, output.read_text(encoding="utf-8") if output.exists() else ""

    return run


def maps(page):
    found = re.findall(r'in layer (\d+), (\w+) fine-tuning" data-levels="([^"]+)"', page)
    return {
        (int(layer), stage): np.frombuffer(base64.b64decode(levels), np.uint8).astype(int)
        for layer, stage, levels in found
    }


def notes(page):
    return [html.unescape(note) for note in re.findall(r'(?m)^<p class="note">(.*)</p>', page)]


def change_manifest(model, **changes):
    path = model / "sentwise.json"
    path.write_text(json.dumps(json.loads(path.read_text()) | changes))


def test_the_top_two_layers_are_drawn_before_and_after(explain):
    result, page = explain()
    drawn = maps(page)
    assert list(drawn) == [(2, "before"), (2, "after"), (3, "before"), (3, "after")]
    assert (drawn[3, "before"] != drawn[3, "after"]).any()
    assert "Warning" not in result.stderr


def test_before_and_layers_can_be_chosen(explain, tiny_model):
    drawn = maps(explain("--before", tiny_model, "--layers", "1")[1])
    assert list(drawn) == [(1, "before"), (1, "after")]
    assert (drawn[1, "before"] == drawn[1, "after"]).all()


def test_labels_are_the_models_own_with_and_without_context(explain, model):
    sentences = [*SENTENCES, "At night.", "We are lower.", "Scores are common."]
    labeller = sentwise.load(model)
    together = labeller.probabilities(sentences)
    expected = [
        (labeller.labels[row.argmax()], f"{row.max():.0%}")
        for index, text in enumerate(sentences)
        for row in (together[index], labeller.probabilities([text])[0])
    ]
    assert expected[::2] != expected[1::2]
    page = explain(records=[sentences])[1]
    assert re.findall(r'class="chip">(\w+)</bdi> (\d+%)', page) == expected


def test_the_builtin_model_is_rebuilt_from_int8_and_needs_no_card(
    explain, model, make_encoder, monkeypatch
):
    exact = maps(explain()[1])
    (model / "model.safetensors").unlink()
    (model / "README.md").unlink()
    monkeypatch.setattr("sentwise.inference.folder._locate", lambda name: model)
    monkeypatch.setattr(
        "sentwise.training.choosing.BUILTIN_ENCODER", str(make_encoder("modernbert"))
    )
    monkeypatch.setattr("sentwise.training.encoders._is_sentwise_model", lambda name: False)
    rebuilt = maps(explain(model="builtin")[1])
    assert (rebuilt[3, "before"] == exact[3, "before"]).all()
    assert np.abs(rebuilt[3, "after"] - exact[3, "after"]).mean() < 2


def swap_two_words(model, encoder):
    tokenizer = json.loads((encoder / "tokenizer.json").read_text())
    words = tokenizer["model"]["vocab"]
    words["falls"], words["pain"] = words["pain"], words["falls"]
    (encoder / "tokenizer.json").write_text(json.dumps(tokenizer))


def name_in_card(name):
    table = f"## Recipe\n\n| `encoder` | {name} |\n"
    return lambda model, encoder: (model / "README.md").write_text(table)


@pytest.mark.parametrize(
    ("spoil", "reason"),
    [
        (swap_two_words, "its vocabulary differs"),
        (name_in_card("not/cached"), "not/cached: not an encoder's folder"),
        (name_in_card("model"), "the fine-tuned model itself"),
        (name_in_card(""), "no Recipe table that names the encoder"),
        (lambda model, encoder: (model / "README.md").unlink(), "cannot be read"),
    ],
)
def test_without_its_encoder_after_is_drawn_alone_and_says_why(
    explain, model, make_encoder, spoil, reason
):
    spoil(model, model.parent / make_encoder("modernbert").name)
    result, page = explain()
    assert list(maps(page)) == [(2, "after"), (3, "after")]
    [note] = notes(page)
    assert reason in note
    assert note in result.stderr


def test_a_record_is_picked_and_further_ones_are_mentioned(explain):
    records = [SENTENCES, ["Costs are rising."]]
    result, page = explain(records=records)
    assert "the input has more" in result.stderr
    assert "Costs are rising." not in page
    result, page = explain("--record", 2, records=records)
    assert "the input has more" not in result.stderr
    assert "Costs are rising." in page


def test_a_long_document_shows_a_stated_window(explain):
    page = explain("--window", 2, records=[SENTENCES * 30])[1]
    shown = re.findall(r'id="sentence-(\d+)"', page)
    assert 1 < int(shown[0]) < int(shown[-1]) < 90
    assert f"window 2: sentences {shown[0]} to {shown[-1]} of 90" in notes(page)[0]
    assert 0 < page.count("Only context here") < len(shown)


def test_a_sentence_that_is_cut_is_mentioned(explain):
    result, _ = explain(records=[["We enrolled adults in the north " * 50]])
    assert "only the first 198 tokens of sentence 1" in result.stderr


@pytest.mark.parametrize(
    ("flags", "status", "message"),
    [
        (["--record", 3], 1, "there is no record 3; it has 2"),
        (["--record", 2], 1, "record 2: it has no text"),
        (["--window", 2], 1, "there is no window 2; the text has 1"),
        (["--layers", "0,2"], 1, "there is no layer 0; it has 1 to 3"),
        (["--layers", "4"], 1, "there is no layer 4"),
        (["--layers", "top"], 2, "'top' is not a list"),
        (["-o", "page.png"], 1, "must end in .html"),
    ],
)
def test_a_wrong_choice_gets_a_clear_error(explain, flags, status, message):
    result, _ = explain(*flags, records=[SENTENCES, []])
    assert result.exit_code == status
    assert message in result.stderr


@pytest.mark.parametrize("architecture", ["apart", "hsln"])
def test_a_model_with_no_joint_attention_is_refused(explain, model, architecture):
    change_manifest(model, architecture=architecture)
    result, _ = explain()
    assert result.exit_code == 1
    assert f'"{architecture}", encodes each sentence alone' in result.stderr


def test_a_model_with_no_role_labels_is_refused(explain, model):
    head = {"features": "none", "selection": "top"}
    change_manifest(model, task="summary", labels=[], summary=head)
    result, _ = explain()
    assert result.exit_code == 1
    assert "needs a model that labels sentences" in result.stderr
