"""Which of a paper's sentences may stand in its summary."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import pairwise

from sentwise.document import Document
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
_LONGEST_ASIDE = 8
_FEWEST_WORDS, _MOST_WORDS = 6, 90


def find_candidates(document: Document, sections: Sequence[Section]) -> dict[int, bool]:
    """The index of each sentence that may be chosen, and whether it is only a last resort.

    Reference lists, captions, running heads, titles and scraps of tables are left out, and a
    repeated sentence counts once.
    """
    texts = [" ".join(sentence.text.split()) for sentence in document.sentences]
    asides = set(_asides(document, texts))
    unended = Counter(_without_numbers(text) for text in texts if not _ENDED.search(text[-16:]))
    candidates: dict[int, bool] = {}
    seen = set()
    for index, (text, section) in enumerate(zip(texts, sections, strict=True)):
        ended = bool(_ENDED.search(text[-16:]))
        is_running_head = not ended and len(text) < 150 and unended[_without_numbers(text)] > 1
        if (
            index in asides
            or section.kind == REFERENCES
            or (is_running_head and len(unended) + (unended.total() < len(texts)) > 1)
            or _is_scrap(document.sentences[index].text, ended)
            or is_title(text)
            or text == document.sentences[index].section
            or _VENUE.search(text[:400])
            or text.casefold() in seen
        ):
            continue
        seen.add(text.casefold())
        whole = ended and not text.partition(" ")[0].islower()
        fits = _FEWEST_WORDS <= text.count(" ") + 1 <= _MOST_WORDS
        candidates[index] = not (whole and fits) or section.kind == BACK_MATTER
    return candidates


def _without_numbers(text: str) -> str:
    return re.sub(r"[\d\s]+", "", text)


def _is_scrap(text: str, ended: bool) -> bool:
    """Cells of a table, or a formula: too few of its pieces are words."""
    pieces = text.split()
    words = sum(1 for piece in pieces if _LETTERS.search(piece))
    if not words or text.count("|") + text.count("\t") > (5 if ended else 1):
        return True
    is_number = "".join("n" if re.fullmatch(r"[-+±(]?[\d.]+%?\)?", p) else "w" for p in pieces)
    return "nnnn" in is_number or words <= len(pieces) * (0.3 if ended else 0.6)


def _asides(document: Document, texts: Sequence[str]) -> Iterator[int]:
    """Captions and entries of a reference list, each to the end of its paragraph."""
    gap = "\n\n" if "\n\n" in document.text else "\n"
    breaks = {0, len(texts)} | {
        index
        for index, (above, below) in enumerate(pairwise(document.sentences), 1)
        if gap in document.text[above.end : below.start]
    }
    for index, text in enumerate(texts):
        opening = _CAPTION.match(text) or _ENTRY.match(text[:300])
        if not opening:
            continue
        ends = (end for end in range(index + 1, index + _LONGEST_ASIDE + 1) if end in breaks)
        end = next(ends, None) if index in breaks and len(breaks) > 2 else None
        # "Figure 2." may have been split from its words.
        alone = not _LETTERS.search(text, opening.end())
        yield from range(index, max(end or 0, index + 1 + alone))
