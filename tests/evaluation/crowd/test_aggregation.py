import csv
import json

import pytest

from sentwise import InputError, SentwiseError
from sentwise.evaluation.crowd import aggregate
from sentwise.formats.readers import read_labelled

HEADER = ["worker", "document", "number", "text", "label"]
QUESTIONS = [f"Question {number}." for number in range(4)]
# The right answer is always "a", so the accuracies are 1, 0.75, 0.75 and 0.5.
ANSWERS = {"w1": "aaaa", "w2": "aaab", "w3": "baaa", "w4": "abab"}
EXAM = [
    (worker, "exam", number, QUESTIONS[number], label)
    for worker, labels in ANSWERS.items()
    for number, label in enumerate(labels)
]


def cast(document, number, text=None, **labels):
    text = text or f"Sentence {number} of {document}."
    return [(worker, document, number, text, label) for worker, label in labels.items()]


def outcomes(document):
    return [(sentence.label, sentence.weight) for sentence in document.sentences]


@pytest.fixture
def gold(tmp_path):
    path = tmp_path / "questions.jsonl"
    path.write_text(json.dumps({"sentences": QUESTIONS, "labels": list("aaaa")}))
    return path


@pytest.fixture
def votes(tmp_path):
    def write(rows, header=HEADER, delimiter=",", encoding="utf-8"):
        path = tmp_path / "votes.csv"
        with path.open("w", newline="", encoding=encoding) as file:
            csv.writer(file, delimiter=delimiter).writerows([header, *EXAM, *rows])
        return path

    return write


def test_qualified_votes_are_weighted_by_accuracy_and_train_reads_them(votes, gold, tmp_path):
    rows = cast("d", 2, w1="a", w2="b", w3="b", w4="a") + cast("d", 1, w1="b", w2="a", w4="a")
    result = aggregate(votes(rows), gold, tmp_path / "out.jsonl")
    (document,) = read_labelled(tmp_path / "out.jsonl")
    assert result.accuracies == {"w1": 1, "w2": 0.75, "w3": 0.75, "w4": 0.5}
    assert (document.id, document.text) == ("d", "Sentence 1 of d. Sentence 2 of d.")
    assert outcomes(document) == [("b", round(1 / 1.75, 4)), ("b", 1.5 / 2.5)]
    assert result.agreement.pairwise == pytest.approx(1 / 5)
    assert "Left out 2 votes by the others: w4 (50%)" in str(result)
    assert "Left out 1 document of test questions" in str(result)
    assert result.warnings == []


def test_the_bar_can_move(votes, gold):
    path = votes(cast("d", 1, w1="b", w2="a", w4="a"))
    assert outcomes(aggregate(path, gold, min_accuracy=0.5).documents[0])[0][0] == "a"


def test_all_that_is_left_out_or_doubtful_is_reported(votes, gold):
    rows = [
        *cast("d", 1, w2="b", w3="A", w1=""),
        *cast("d", 1, w2="a"),
        *cast("d", 2, w4="a", w5="a"),
        *cast("d", 4, w1="b"),
        *cast("lost", 1, w4="a"),
    ]
    result = aggregate(votes(rows), gold)
    (document,) = result.documents
    assert outcomes(document) == [("a", 0.5), (None, 0), ("b", 1)]
    assert "w5 (untested)" in str(result)
    signs = ["read as 'a'", "no label", "Repeated", "gap", "Ties", "unlabelled", "one vote", "Doc"]
    for sign, warning in zip(signs, result.warnings, strict=True):
        assert sign in warning and ": 1 (the first in " in warning


@pytest.mark.parametrize(
    ("header", "delimiter", "encoding"),
    [
        (["_worker_id", "Doc ID", "sentence", "text", "Answer"], "\t", "utf-16"),
        (["Annotator", "abstract_id", "sentence_index", "sentence", "vote"], ";", "cp1252"),
    ],
)
def test_usual_spellings_and_encodings_are_read(votes, gold, header, delimiter, encoding):
    text = 'A "café"; open, late.'
    path = votes(cast("d", 0, text, w1="b"), header, delimiter, encoding)
    assert aggregate(path, gold).documents[0].text == text


@pytest.mark.parametrize("header", ["document,number,label", "doc_id,sentence,gold"])
def test_votes_may_be_json_lines_and_questions_a_table_without_text(tmp_path, header):
    votes, gold = tmp_path / "votes.jsonl", tmp_path / "questions.csv"
    rows = [*EXAM, *cast(7, 0, w1="a", w2="b")]
    votes.write_text("\n".join(json.dumps(dict(zip(HEADER, row, strict=True))) for row in rows))
    gold.write_text(f"{header}\nexam,1,a\nexam,3,a|b\nexam,9,a\n")
    result = aggregate(votes, gold)
    assert result.accuracies == {"w1": 1, "w2": 1, "w3": 1, "w4": 0.5}
    assert [document.id for document in result.documents] == ["exam", "7"]
    assert outcomes(result.documents[0])[3] == ("a", 1)
    assert "nobody answered: 1" in result.warnings[0]


@pytest.mark.parametrize(
    ("row", "cause"),
    [
        (("w1", "d", "first", "Text.", "a"), "whole number"),
        (("", "d", 1, "Text.", "a"), "the worker is empty"),
        (("w1", "exam", 0, "Not the question.", "a"), "another text in .*line 2"),
        (("w1", "d", 1, "Text", " with a comma.", "a"), "6 cells"),
    ],
)
def test_a_bad_row_is_named(votes, gold, row, cause):
    with pytest.raises(InputError, match=f"votes.csv, line 18: .*{cause}"):
        aggregate(votes([row]), gold)


def test_a_missing_column_is_named(votes, gold):
    with pytest.raises(InputError, match='no "worker" column among "who"'):
        aggregate(votes([], ["who", *HEADER[1:]]), gold)


def test_a_repeated_text_is_placed_by_its_document_or_else_needs_an_id(votes, gold):
    path = votes(cast("d", 1, QUESTIONS[0], w1="b") + cast("d", 2, w1="a"))
    assert outcomes(aggregate(path, gold).documents[0]) == [("b", 1), ("a", 1)]
    question = {"sentences": QUESTIONS[:1], "labels": ["a"]}
    gold.write_text(json.dumps(question))
    with pytest.raises(InputError, match="more than once"):
        aggregate(path, gold)
    gold.write_text(json.dumps(question | {"id": "exam"}))
    assert outcomes(aggregate(path, gold).documents[1]) == [("b", 1), ("a", 1)]


@pytest.mark.parametrize(
    ("text", "label", "cause"),
    [("Unasked.", "a", "no vote answers"), (QUESTIONS[0], "z", "the best got 0%")],
)
def test_a_poll_in_which_nobody_qualifies_is_refused(votes, gold, text, label, cause):
    gold.write_text(json.dumps({"sentences": [text], "labels": [label]}))
    with pytest.raises(SentwiseError, match=cause):
        aggregate(votes(cast("d", 1, w1="a")), gold)


def test_the_split_is_seeded_and_tests_on_the_most_confident(cli, votes, gold, tmp_path):
    sure = {"d3", "d11"}
    names = [f"d{number}" for number in range(20)]
    path = votes([v for n in names for v in cast(n, 1, w1="a", w2="a" if n in sure else "b")])

    def split(seed):
        output = tmp_path / "out.jsonl"
        result = cli("aggregate", path, "--gold", gold, "-o", output, "--split", "--seed", seed)
        assert result.exit_code == 0 and "20 documents, 20 sentences" in result.stdout
        files = [tmp_path / f"out.{part}.jsonl" for part in ("train", "dev", "test")]
        return [{document.id for document in read_labelled(file)} for file in files]

    train, dev, test = split(0)
    assert (len(train), len(dev), test) == (15, 3, sure)
    assert train | dev | test == set(names)
    assert split(0) == [train, dev, test] != split(1)


def test_a_failure_replaces_no_file(votes, gold, tmp_path):
    path, output = votes([v for n in "xyz" for v in cast(n, 1, w1="a")]), tmp_path / "out.jsonl"
    output.write_text("old")
    (tmp_path / "out.test.jsonl").mkdir()
    with pytest.raises(SentwiseError, match="Cannot write"):
        aggregate(path, gold, output, split=True)
    with pytest.raises(SentwiseError, match="one of the inputs"):
        aggregate(path, gold, gold)
    assert output.read_text() == "old" and len(list(tmp_path.iterdir())) == 4
