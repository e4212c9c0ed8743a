from pytest import approx

from sentwise.evaluation.crowd.agreement import agreement_of


def test_agreement_equals_that_worked_out_on_paper():
    # Of 7 votes that have a partner, 5 are a and 2 are b, so chance is (20 + 2) / 42.
    observed, chance = (2 + 1 + 0) / 7, 22 / 42
    expected = (observed, (observed - chance) / (1 - chance))
    assert agreement_of(["aa", "aab", "ab", "b", ""]) == approx(expected)


def test_agreement_is_undefined_without_pairs_and_alpha_without_variety():
    assert agreement_of(["a", "b"]) is None
    assert agreement_of(["aa", "aaa"]) == (1, None)
