import itertools
import json
import shutil
import subprocess
import sys

import pytest

import sentwise
from sentwise import InputError

TEXT = (
    "😀 We enrolled adults in the north here. Risk fell by half here in winter.\n\n"
    "We measured weight at night in winter. Pain was lower last year at night."
)


@pytest.fixture(scope="module")
def model(both):
    return sentwise.load(both)


def test_a_summary_is_the_documents_own_sentences_in_order(model):
    summary = model.summarize(TEXT, sentences=2)
    assert summary.text == TEXT
    assert [TEXT[s.start : s.end] for s in summary.sentences] == [
        "Risk fell by half here in winter.",
        "Pain was lower last year at night.",
    ]
    assert set(summary.to_dict()["sentences"][0]) == {"text", "start", "end", "score"}


@pytest.mark.parametrize(
    ("text", "expected"),
    [("", []), ("Falls", ["Falls"]), ("Pain was lower. " * 30, ["Pain was lower."]), ("1 2 3", [])],
)
def test_a_document_with_too_few_sentences_gives_them_all(model, text, expected):
    assert [sentence.text for sentence in model.summarize(text).sentences] == expected


def test_an_abstract_counts_as_a_keyword_or_in_meta_unless_it_is_ignored(model):
    abstract = "We measured weight at night in winter."
    document = sentwise.Document(text=TEXT, meta={"abstract": abstract})
    guided, plain = model.summarize(document).sentences, model.summarize(TEXT).sentences
    assert guided == model.summarize(TEXT, abstract=abstract).sentences != plain
    assert guided[2].score > plain[2].score
    assert model.summarize(document, ignore_abstract=True).sentences == plain


def test_many_documents_are_summarised_lazily(model):
    assert next(model.summarize_all(itertools.repeat(TEXT))) == model.summarize(TEXT)


def test_a_model_without_a_head_says_how_to_get_one(labeller):
    with pytest.raises(InputError, match="train --task summary"):
        sentwise.load(labeller).summarize_all([])


@pytest.mark.parametrize(
    ("file", "old", "new", "cause"),
    [
        ("summary.npz", b"hidden", b"hodden", "checksum"),
        ("sentwise.json", b'"document"', b'"later"', "Upgrade Sentwise"),
    ],
)
def test_a_head_that_cannot_be_used_stops_summaries_but_not_labels(
    file, old, new, cause, both, tmp_path
):
    path = shutil.copytree(both, tmp_path / "m") / file
    path.write_bytes(path.read_bytes().replace(old, new))
    model = sentwise.load(path.parent)
    assert model.label("Pain was lower here.").sentences[0].label == "result"
    with pytest.raises(InputError, match=cause):
        model.summarize(TEXT)


def test_labelling_loads_no_summary_code_and_summarising_no_torch(both):
    script = f"""
import sys, sentwise, sentwise.cli
model = sentwise.load({str(both)!r})
model.label("Pain was lower.")
assert "sentwise.summaries" not in sys.modules
model.summarize("Pain was lower.")
assert not {{"torch", "nltk", "pydantic"}} & set(sys.modules)
"""
    subprocess.run([sys.executable, "-c", script], check=True)


def test_the_command_writes_records_that_can_be_read_again(cli, both, papers, tmp_path):
    output = tmp_path / "out.jsonl"
    result = cli("summarize", papers / "dev.jsonl", "-m", both, "--words", 16, "-o", output)
    assert "6 summarised (12 sentences)" in result.stderr
    records = [json.loads(line) for line in output.read_text().splitlines()]
    assert [document.to_dict() for document in sentwise.read(output)] == records


@pytest.mark.parametrize("flags", [("--sentences", 0), ("--sentences", 2, "--words", 9)])
def test_a_wrong_length_is_a_wrong_call(cli, both, flags):
    assert cli("summarize", "-", "-m", both, *flags, stdin=TEXT).exit_code == 2


def test_evaluate_sees_that_the_gold_is_summaries(cli, both, papers):
    scores = json.loads(cli("evaluate", papers / "dev.jsonl", "-m", both, "--json").stdout)
    assert (scores["documents"], scores["sentences"]) == (6, 10)
    assert scores["oracle"]["rouge2"] > scores["first"]["rouge2"]


def test_evaluate_scores_the_model_the_first_sentences_and_the_oracle(cli, both, tmp_path):
    gold, page = tmp_path / "gold.jsonl", tmp_path / "scores.html"
    reference = "We measured weight at night in winter."
    gold.write_text(json.dumps({"text": TEXT, "summary": reference}))
    result = cli("evaluate", gold, "-m", both, "--against", both, "--sentences", 1, "-o", page)
    rows = {line[:15].strip(): line[15:].split() for line in result.stdout.splitlines()}
    assert rows["Oracle"] == ["100.0"] * 4
    assert rows["First sentences"] == ["28.6", "0.0", "28.6", "28.6"]
    assert rows["Model"] == rows["Second model"] != rows["Oracle"]
    assert "<td>28.6</td>" in page.read_text()


def test_evaluate_names_a_record_without_a_summary(cli, both, corpus):
    result = cli("evaluate", corpus / "dev.jsonl", "-m", both, "--task", "summary")
    assert result.exit_code == 1
    assert 'line 1: the record has no "summary"' in result.stderr
