import json

import pytest
from pytest import approx

from sentwise import InputError, SentwiseError, evaluate


@pytest.fixture
def worked(scripted, labelled):
    gold = [
        labelled(("a", "a:0.9"), ("a", "a:0.9"), ("a", "b:0.9"), ("a", "c:0.5")),
        labelled(("b", "b:0.9"), ("b", "b:0.5")),
    ]
    return evaluate(gold, scripted("abcd"))


def test_f1_scores_equal_those_worked_out_on_paper(worked):
    assert worked.confusion == {
        "a": {"a": 2, "b": 1, "c": 1},
        "b": {"a": 0, "b": 2, "c": 0},
        "c": {"a": 0, "b": 0, "c": 0},
    }
    assert worked.per_label["a"] == approx((1, 1 / 2, 2 / 3, 4))
    assert worked.per_label["b"] == approx((2 / 3, 1, 4 / 5, 2))
    assert worked.per_label["c"] == (0, 0, 0, 0)
    assert worked.accuracy == worked.micro_f1 == approx(4 / 6)
    assert worked.macro_f1 == approx((2 / 3 + 4 / 5 + 0) / 3)
    assert worked.weighted_f1 == approx((4 * 2 / 3 + 2 * 4 / 5) / 6)


def test_calibration_error_weighs_each_bin_by_its_size(worked):
    assert worked.reliability[0] == approx((7 / 15, 8 / 15, 2, 0.5, 0.5))
    assert worked.reliability[1] == approx((13 / 15, 14 / 15, 4, 0.9, 0.75))
    assert worked.calibration_error == approx(4 / 6 * 0.15)


def test_gaps_in_different_bins_do_not_cancel(scripted, labelled):
    scores = evaluate([labelled(("a", "a:0.55"), ("a", "b:1"))], scripted("ab"))
    assert scores.calibration_error == approx((0.45 + 1) / 2)
    assert scores.reliability[-1].high == 1


def test_the_table_and_the_json_give_the_scores(worked):
    rows = [line.split() for line in str(worked).splitlines()]
    assert ["Macro", "F1", "48.9%"] in rows
    assert ["a", "100.0%", "50.0%", "66.7%", "4"] in rows
    assert ["a", "2", "1", "1"] in rows
    assert json.loads(json.dumps(worked.to_dict()))["per_label"]["b"]["support"] == 2


def test_any_of_several_gold_labels_is_right_and_else_the_first_counts(scripted, labelled):
    scores = evaluate([labelled(("a|b", "b:0.9"), ("b|a", "c:0.9"))], scripted("abc"))
    assert scores.confusion == {"b": {"b": 1, "c": 1}, "c": {"b": 0, "c": 0}}


def test_unlabelled_sentences_are_counted_and_weights_ignored(scripted, labelled):
    document = labelled(("a", "a:0.9"), ("", "b:0.9"), ("a", "b:0.9"))
    document.sentences[0].weight = 0.1
    scores = evaluate([document, labelled()], scripted("ab"))
    assert (scores.sentences, scores.unlabelled, scores.accuracy) == (2, 1, 0.5)
    assert "Left out 1 sentence with no gold label" in str(scores)


def test_gold_with_no_labels_is_refused(scripted, labelled):
    with pytest.raises(SentwiseError, match="nothing to score"):
        evaluate([labelled(("", "a:0.9"))], scripted("ab"))


def test_gold_labels_match_without_case_or_plural_and_the_table_says_so(scripted, labelled):
    gold = [labelled(("METHODS", "method:0.9"), ("Result", "result:0.9"), ("result", "result:1"))]
    scores = evaluate(gold, scripted(["method", "result"]))
    assert scores.accuracy == 1
    assert scores.matched == {"METHODS": "method", "Result": "result"}
    assert "METHODS as method" in str(scores)


def test_an_exact_match_wins_and_an_ambiguous_one_is_refused(scripted, labelled):
    model = scripted(["Fact", "fact", "facts"])
    assert evaluate([labelled(("fact", "Fact:1"), ("FACTS", "facts:1"))], model).accuracy == 0.5
    with pytest.raises(InputError, match="'FACT'"):
        evaluate([labelled(("FACT", "fact:1"))], model)


def test_a_gold_label_that_the_model_lacks_names_the_place_and_the_fix(scripted, tmp_path):
    path = tmp_path / "gold.jsonl"
    lines = [{"sentences": ["a:1", "a:1"], "labels": ["a", label]} for label in ("b", "my aim")]
    path.write_text("\n".join(map(json.dumps, lines)))
    with pytest.raises(InputError, match=r"gold.jsonl, line 2: sentence 2 .*--map 'my aim=LABEL'"):
        evaluate(path, scripted("ab"))


def test_a_rename_comes_after_the_choice_and_joins_confidence(scripted, labelled):
    gold = [labelled(("b", "c:0.8"), ("C", "b:0.8"), ("a", "a:0.4"))]
    scores = evaluate(gold, scripted("abc"), rename={"c": "b"})
    assert scores.confusion == {"a": {"a": 1, "b": 0}, "b": {"a": 0, "b": 2}}
    assert [part.confidence for part in scores.reliability] == approx([0.4, 0.9])


@pytest.mark.parametrize("old", ["AIMS", "aim"])
def test_a_rename_admits_a_label_that_only_the_gold_has(scripted, labelled, old):
    assert evaluate([labelled(("AIMS", "b:1"))], scripted("ab"), rename={old: "B"}).accuracy == 1


def test_a_rename_to_an_unknown_label_is_refused(scripted, labelled):
    with pytest.raises(InputError, match="renamed to 'z'"):
        evaluate([labelled(("y", "b:1"))], scripted("ab"), rename={"y": "z"})


def test_labels_cannot_steer_the_terminal(scripted, labelled):
    label = "\x1b[2J"
    assert "\x1b" not in str(evaluate([labelled((label, "a:1"))], scripted(["a", label])))
