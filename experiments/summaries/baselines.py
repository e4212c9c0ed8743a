"""Summarisers that need no model. Each gives the numbers of ten sentences."""

from __future__ import annotations

import re
from collections.abc import Sequence

from sentwise import Document
from sentwise.summaries.features import centrality
from sentwise.summaries.paper import Paper
from sentwise.summaries.rouge import SentenceRouge

SENTENCES = 10


def abstract_rouge(document: Document) -> list[int]:
    paper = Paper.of(document)
    return _best(paper, list(map(SentenceRouge(paper.abstract), paper.words)))


def abstract_overlap(document: Document) -> list[int]:
    """By the share of a sentence's word pairs that the abstract has."""
    paper = Paper.of(document)
    shared = paper.abstract_bigrams.intersection
    return _best(paper, [len(shared(own)) / (len(own) or 1) for own in paper.bigrams])


def tfidf_centrality(document: Document) -> list[int]:
    paper = Paper.of(document)
    return _best(paper, centrality(paper))


class _Words:
    """In place of sumy's tokenizer, which needs a download."""

    def to_words(self, text: str) -> list[str]:
        return re.findall(r"[^\W\d_]+", text)


def lexrank(document: Document) -> list[int]:
    """sumy's, with its stemmer and stop words, on all the sentences."""
    from sumy.models.dom import ObjectDocumentModel, Paragraph, Sentence
    from sumy.nlp.stemmers import Stemmer
    from sumy.summarizers.lex_rank import LexRankSummarizer
    from sumy.utils import get_stop_words

    summariser = LexRankSummarizer(Stemmer("english"))
    summariser.stop_words = get_stop_words("english")
    sentences = [Sentence(sentence.text, _Words()) for sentence in document.sentences]
    numbers = {id(sentence): number for number, sentence in enumerate(sentences)}
    chosen = summariser(ObjectDocumentModel([Paragraph(sentences)]), SENTENCES)
    return [numbers[id(sentence)] for sentence in chosen]


def _best(paper: Paper, scores: Sequence[float]) -> list[int]:
    """Among the sentences that the model may choose, so that junk costs a baseline nothing."""
    order = sorted(range(len(scores)), key=lambda n: (paper.last_resort[n], -scores[n]))
    return sorted(paper.indices[number] for number in order[:SENTENCES])
