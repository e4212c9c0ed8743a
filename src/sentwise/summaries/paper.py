"""A document as the summariser sees it: its candidates, their words and its abstract."""

from __future__ import annotations

from dataclasses import dataclass, replace
from functools import cached_property
from itertools import pairwise

from sentwise.document import Document, Sentence
from sentwise.summaries.candidates import find_candidates
from sentwise.summaries.rouge import Words, words_of
from sentwise.summaries.sections import Section, sections_of
from sentwise.text.segment import segment

Bigram = tuple[str, str]

NO_REFERENCE = 'the record has no "summary" or "highlights" with words in the Latin alphabet'
# Each sentence is compared with all of the abstract, so this keeps the time linear.
_MOST_ABSTRACT_SENTENCES = 100


@dataclass(frozen=True, kw_only=True)
class Paper:
    """Each list has an item for each candidate, in the document's order."""

    document: Document
    indices: list[int]
    """Where the candidates stand among the document's sentences."""
    sentences: list[Sentence]
    last_resort: list[bool]
    sections: list[Section]
    words: list[Words]
    bigrams: list[tuple[Bigram, ...]]
    """Without repeats. Not sets, whose order would make sums differ from run to run."""
    abstract: list[Words]
    abstract_scores: list[float] | None
    """AbstractROUGE, where the file gives it in place of the abstract."""

    @classmethod
    def of(cls, document: Document, *, use_abstract: bool = True) -> Paper:
        document = segment(document)
        sections = sections_of(document)
        candidates = find_candidates(document, sections)
        sentences = [candidate.sentence for candidate in candidates.values()]
        words: list[Words] = [words_of(sentence.text) for sentence in sentences]
        abstract = _sentences_in(document, "abstract") if use_abstract else []
        given = given_scores(document, "abstract_scores") if use_abstract else None
        return cls(
            document=document,
            indices=list(candidates),
            sentences=sentences,
            last_resort=[candidate.is_last_resort for candidate in candidates.values()],
            sections=[sections[index] for index in candidates],
            words=words,
            bigrams=[tuple(dict.fromkeys(pairwise(sentence))) for sentence in words],
            abstract=abstract[:_MOST_ABSTRACT_SENTENCES],
            abstract_scores=given and [given[index] for index in candidates],
        )

    @cached_property
    def abstract_bigrams(self) -> frozenset[Bigram]:
        return bigrams_in(self.abstract)

    def without_abstract(self) -> Paper:
        return replace(self, abstract=[], abstract_scores=None)


def bigrams_in(sentences: list[Words]) -> frozenset[Bigram]:
    return frozenset(bigram for sentence in sentences for bigram in pairwise(sentence))


def reference_of(document: Document) -> list[Words]:
    """The sentences of the summary that a person wrote; none if the document has none."""
    return _sentences_in(document, "summary") or _sentences_in(document, "highlights")


def given_scores(document: Document, field: str) -> list[float] | None:
    """A number for each sentence, as in the files of Cohan et al."""
    scores = document.meta.get(field)
    if scores is None:
        return None
    if not (
        isinstance(scores, list)
        and len(scores) == len(document.sentences)
        and all(type(score) in (int, float) and 0 <= score <= 1 for score in scores)
    ):
        raise document._origin.error(f'"{field}" must give each sentence a number from 0 to 1')
    return scores


def _sentences_in(document: Document, field: str) -> list[Words]:
    """A field of `meta` in any letter case, which holds a text or a list of sentences."""
    named = (value for key, value in document.meta.items() if str(key).lower() == field)
    value: object = next(filter(None, named), [])
    if isinstance(value, str):
        value = [sentence.text for sentence in segment(Document(text=value)).sentences]
    if not (isinstance(value, list | tuple) and all(isinstance(item, str) for item in value)):
        raise document._origin.error(f'"{field}" must be a text or a list of sentences')
    return [words for text in value if (words := words_of(text))]
