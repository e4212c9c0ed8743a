import gzip
import itertools
import json
import re

import pytest
from hypothesis import given
from hypothesis import strategies as st
from nltk.stem.porter import PorterStemmer
from rouge_score.rouge_scorer import RougeScorer

from sentwise.summaries.rouge import SentenceRouge, rouge_lsum, rouge_n, words_of
from sentwise.summaries.stemming import stem

SCORER = RougeScorer(["rouge1", "rouge2", "rougeL", "rougeLsum"], use_stemmer=True)
WORDS = ["the", "Cats", "cat", "ran,", "running", "a", "naïve", "3.5", "—", "studies", "studied"]
sentences = st.lists(st.sampled_from(WORDS), max_size=9).map(" ".join)
texts = st.lists(sentences, max_size=4)

ENDINGS = """s es ies sses ss ed ied eed ing y e ll ational tional enci anci izer bli alli entli eli
ousli ization ation ator alism iveness fulness ousness aliti iviti biliti fulli logi icate ative
alize iciti ical ful ness al ance ence er ic able ible ant ement ment ent sion tion ion ou ism ate
iti ous ive ize ally ology"""
ROOTS = "d ag sky dy yy hop hopp fil fizz siz troubl relat gener fee agre control bio box new inn"


def differing_stems(words):
    porter = PorterStemmer()
    return [word for word in words if len(word) > 3 and stem(word) != porter.stem(word)]


def test_stems_are_those_of_rouge_score():
    parts = itertools.product(ROOTS.split(), ["", *ENDINGS.split()], ["", "s", "ed", "ly"])
    assert differing_stems(map("".join, parts)) == []


def test_stems_of_real_papers_are_those_of_rouge_score(shared):
    with gzip.open(shared / "data/summaries/scisummnet/dev.jsonl.gz") as lines:
        text = " ".join(" ".join(json.loads(line)["sentences"]) for line in lines)
    assert differing_stems(set(re.findall("[a-z0-9]+", text.lower()))) == []


@given(texts, texts)
def test_summary_scores_agree_with_rouge_score(summary, reference):
    expected = SCORER.score("\n".join(reference), "\n".join(summary))
    pair = [*map(words_of, summary)], [*map(words_of, reference)]
    assert [rouge_n(*pair, 1), rouge_n(*pair, 2), rouge_lsum(*pair)] == pytest.approx(
        [expected[name].fmeasure for name in ("rouge1", "rouge2", "rougeLsum")]
    )


@given(sentences, texts)
def test_a_sentence_scores_by_its_best_precision_and_best_recall(sentence, reference):
    each = [SCORER.score(target, sentence)["rougeL"] for target in reference]
    precision = max((score.precision for score in each), default=0)
    recall = max((score.recall for score in each), default=0)
    expected = precision and 2.44 * precision * recall / (recall + 1.44 * precision)
    score = SentenceRouge([*map(words_of, reference)])(words_of(sentence))
    assert score == pytest.approx(expected)
