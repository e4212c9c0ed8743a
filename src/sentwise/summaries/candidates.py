"""Which of a paper's sentences may stand in its summary."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from itertools import pairwise
from typing import NamedTuple

from sentwise.document import Document, Sentence
from sentwise.summaries.running_heads import running_heads, without_heads
from sentwise.summaries.sections import BACK_MATTER, REFERENCES, Section, is_title

_CAPTION = re.compile(
    r"[*_]*(?:Supplementa\w+ |Extended Data )?(?i:fig(?:ure|\.)?|table|tab\.|scheme|algorithm|box)"
    r" ?(?:[A-Z]?\d+(?:\.\d+)?[a-z]?|[IVX]+)(?:[*_]* ?(?:[:|—]|[.–-](?!\d)|$)|\s+(?=[A-Z][a-z ]))"
)
_NAME = r"[A-Z][\w'’-]+"
_YEAR = r"(?:19|20)\d\d"
# "[3] A. Doe", "3. Doe AB," or "Doe, A. (2004)": how an entry of a reference list opens.
_ENTRY = re.compile(
    rf"(?:\[\d+\]|\d+\.)\s+(?:(?:[A-Z]\.[ -]?){{1,3}} ?{_NAME}(?:,| and| et al|\.)"
    rf"|{_NAME},? (?:[A-Z]\.?){{1,3}}[,.(])"
    rf"|(?:{_NAME},? (?:[A-Z]\.? ?){{1,3}}(?:, |,? ?(?:&|and) )?){{1,12}}"
    rf"(?:et al\. )?\(?{_YEAR}[a-z]?\)?\.(?:\s|$)"
)
_VENUE = re.compile(
    rf"^In:? Proc(?:eedings|\.)|\b{_YEAR}(?: \w+)?; ?\d+(?:\(\d+\))?: ?\w?\d|^(?i:doi:|https?:)"
    r"|\d\(\d+\)[:,] ?\d+[-–]+\d+(?:, \d+)?\.$|, (?:pp\.|pages) \d+[-–]+\d+[^)]*$"
    r"|^(?:©|Copyright (?:©|\d))|All rights reserved|^Downloaded from"
)
_ENDED = re.compile(r"[.?!。？！][\"'”’)\]\d,–-]{0,12}$")
_LETTERS = re.compile(r"[^\W\d_]{2}")
# A caption or an entry that seems to have more sentences has run into the text after it.
_LONGEST_ASIDE = 12
_FEWEST_WORDS, _MOST_WORDS = 6, 90


class Candidate(NamedTuple):
    sentence: Sentence
    is_last_resort: bool
    """A fragment, a run-on, or part of the acknowledgements or an appendix."""


def find_candidates(document: Document, sections: Sequence[Section]) -> dict[int, Candidate]:
    """The sentences that may be chosen, by their index.

    Reference lists, captions, running heads, titles and scraps of tables are left out, and a
    repeated sentence counts once.
    """
    asides, heads = set(_asides(document)), running_heads(document)
    has_prose = any(_ENDED.search(s.text.rstrip()[-16:]) for s in document.sentences)
    candidates = {}
    seen = set()
    for index, section in enumerate(sections):
        sentence = without_heads(document.sentences[index], heads)
        if sentence is None or index in asides or section.kind == REFERENCES:
            continue
        text = " ".join(sentence.text.split())
        ended = bool(_ENDED.search(text[-16:]))
        if (
            text.casefold() in seen
            or _is_scrap(sentence.text, ended)
            or (not ended and has_prose and _is_mostly_names(text))
            or is_title(text)
            or text == sentence.section
            or _VENUE.search(text[:400])
        ):
            continue
        seen.add(text.casefold())
        whole = ended and not re.match(r"[a-z]+\b(?!-)", text)
        fits = _FEWEST_WORDS <= text.count(" ") + 1 <= _MOST_WORDS
        candidates[index] = Candidate(sentence, not (whole and fits) or section.kind == BACK_MATTER)
    return candidates


def _is_scrap(text: str, ended: bool) -> bool:
    """Cells of a table, or a formula: too few of its pieces are words."""
    pieces = text.split()
    words = sum(1 for piece in pieces if _LETTERS.search(piece))
    if not words or text.count("|") + text.count("\t") > (5 if ended else 1):
        return True
    is_number = "".join("n" if re.fullmatch(r"[-+±(]?[\d.]+%?\)?", p) else "w" for p in pieces)
    return "nnnn" in is_number or words <= len(pieces) * (0.3 if ended else 0.6)


def _is_mostly_names(text: str) -> bool:
    """Capitals and numbers open a table's cells, a title's words and authors' names."""
    rest = text.split()[1:]
    return sum(piece[0].isupper() or piece[0].isdigit() for piece in rest) >= 0.3 * len(rest)


def _asides(document: Document) -> Iterator[int]:
    """Captions and entries of a reference list, each to the end of its paragraph."""
    text, sentences = document.text, document.sentences
    gap = re.compile(r"\n\s*\n" if re.search(r"\n[^\S\n]*\n", text) else r"\n")
    breaks = {0, len(sentences)} | {
        index
        for index, (above, below) in enumerate(pairwise(sentences), 1)
        if gap.search(text, above.end, below.start)
    }
    for index, sentence in enumerate(sentences):
        own = " ".join(sentence.text[:300].split())
        # Initials end a sentence early, so an entry is looked for in the text.
        opening = _CAPTION.match(own) or _ENTRY.match(text[sentence.start : sentence.start + 300])
        if not opening:
            continue
        ends = (end for end in range(index + 1, index + _LONGEST_ASIDE + 1) if end in breaks)
        end = next(ends, None) if index in breaks and len(breaks) > 2 else None
        # "Figure 2." may have been split from its words.
        alone = not _LETTERS.search(own, opening.end())
        yield from range(index, end or index + 1 + alone)
