import numpy as np
from pytest import approx

from sentwise import evaluate
from sentwise.evaluation.comparison import bootstrap_interval


def test_disagreements_are_counted_and_listed_by_who_is_right(scripted, labelled):
    gold = [
        labelled(("a", "a:1 a:1"), ("a", "a:1 b:0.6"), ("a", "a:1 b:0.9"), id="one"),
        labelled(("a", "b:1 a:1"), ("a", "b:1 c:1"), ("a", "b:1 b:1"), ("a|b", "a:1 b:1")),
    ]
    scores = evaluate(gold, scripted("abc"), against=scripted("cba", word=1))
    record = scores.to_dict()["comparison"]
    assert record["counts"] == {"only_first": 2, "only_second": 1, "neither": 1, "both": 1}
    assert (record["second_accuracy"], record["difference"]) == approx((3 / 7, 1 / 7))
    # Two documents are drawn as the first twice, the second twice, or one of each.
    assert record["interval"] == approx([-1 / 4, 2 / 3])
    listed = record["disagreements"]["only_first"]
    assert [(item["id"], item["sentence"]) for item in listed] == [("one", 3), ("one", 2)]
    assert listed[0]["second"] == {"label": "b", "confidence": 0.9}
    assert "document one, sentence 3: gold a, first a, second b" in str(scores)
    assert "cannot tell the two apart" in str(scores)


def test_models_that_spell_a_label_differently_still_agree(scripted, labelled):
    gold = [labelled(("a", "a:1 A:1"), ("a", "b:1 B:1"))]
    scores = evaluate(gold, scripted("ab"), against=scripted("AB", word=1))
    assert sum(scores.comparison.counts.values()) == 0
    assert scores.comparison.interval is None


def test_the_interval_is_seeded_and_matches_a_plain_bootstrap_over_documents():
    rng = np.random.default_rng(1)
    sizes = rng.integers(1, 20, 150)
    # A document's sentences all go one way, which a bootstrap over sentences would miss.
    signs = rng.choice([-1, 0, 1], 150, p=[0.2, 0.4, 0.4])
    gains, documents = np.repeat(signs, sizes), np.repeat(np.arange(150), sizes)
    draws = rng.integers(0, 150, (5000, 150))
    plain = np.quantile((signs * sizes)[draws].sum(1) / sizes[draws].sum(1), [0.025, 0.975])
    interval = bootstrap_interval(gains, documents)
    assert interval == approx(tuple(plain), abs=0.01)
    assert interval == bootstrap_interval(gains, documents)
