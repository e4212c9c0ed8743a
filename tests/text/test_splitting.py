import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from sentwise.text.splitting import split


def sentences(text):
    return [text[start:end] for start, end in split(text)]


@pytest.mark.parametrize(
    "marked",
    [
        "Okafor et al. (2020) saw none. |Lind et al. Table 2 differs.",
        "It was first seen by Okafor et al. |We saw it too.",
        "Mice got 5 mg i.v. twice. |Rats got it i.p. |Both groups lived.",
        "We grew B. subtilis and L. casei-K7. |S. mutans died.",
        "See Fig. 4 and ref. 12. |Growth slowed (P = .03).",
        "All took vitamin K. |Bleeding fell.",
        "It was proved by E. Noether and J. L. Doob.",
        "Cells divided. |c-myc rose. |α-actin fell. |mTOR did not. |48 wells were lost.",
        "Drug vs. Placebo was tested, e.g. In Lyon, i. e. France.",
        "It held for 30 s. |12 runs failed.",
        "The U.K. Biobank is in the U.K. |It is large.",
        "It was known (Lee, A. (1990) Bone. Miner 3, 1). |We agree.",
        "A bracket (never closed. |It ends here.",
        "Aims: 1. To count falls. |2. To stop them.",
        "Sleep improved.|Mood did not (n = 4).|We stopped.",
        "We used ASP.NET and Node.js at www.example.Org today.",
        "Reports differ.[1-3] |Trials are few.4,5 |We ran one.² |It failed.",
        "Does it last? |“It does.” |Nobody knows!",
        "One line is\r\nWrapped here\r\n\r\n|A new paragraph\n \n|another",
        "Two findings\n|• Falls are common\n|• Mats help",
        "all is in lower case. |it still splits, e.g. here.",
        "© 2031 Example B.V. All rights reserved.",
        "跌倒很常见。|我们做了试验。",
        "A lone \ud800 half. |A \x00 too.",
    ],
)
def test_breaks_fall_at_the_bars(marked):
    assert sentences(marked.replace("|", "")) == [part.strip() for part in marked.split("|")]


PIECES = [*'.?!()[]"。 \n\r\t\u2029\x1c\x00\ud800•©1', "A", "We", "et al", "word", "e.g"]


@given(st.text() | st.lists(st.sampled_from(PIECES), max_size=40).map("".join))
def test_spans_are_ordered_and_trimmed_and_lose_nothing(text):
    edges = [edge for span in split(text) for edge in span]
    assert edges == sorted(edges)
    assert all(sentence and sentence == sentence.strip() for sentence in sentences(text))
    assert "".join("".join(sentences(text)).split()) == "".join(text.split())


@pytest.mark.parametrize("unit", [".", "(", ")", "a", "a.", "[1", "?!"])
def test_a_long_run_is_one_sentence(unit):
    assert split(unit * 20_000) == [(0, len(unit) * 20_000)]


def records(path):
    return [json.loads(line) for line in path.read_text(encoding="utf-8").splitlines()]


def test_every_shared_case_is_right(shared):
    cases = records(shared / "cases/sentences.jsonl")
    assert [sentences(case["text"]) for case in cases] == [case["sentences"] for case in cases]


def test_nineteen_in_twenty_genia_abstracts_are_exactly_right(shared):
    gold = [record["sentences"] for record in records(shared / "data/splitting/genia-400.jsonl")]
    assert sum(sentences(" ".join(one)) == one for one in gold) >= 0.95 * len(gold)
