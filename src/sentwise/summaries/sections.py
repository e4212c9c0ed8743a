"""What kind of section each sentence of a paper stands in."""

from __future__ import annotations

import re
from functools import lru_cache
from typing import NamedTuple

from sentwise.document import Document

REFERENCES, BACK_MATTER = "references", "back matter"

_NUMBER = r"(?:\d{1,2}(?:\.\d{1,2})*\.?|[IVX]{1,4}\.)"
_LIST_TITLE = (
    r"references?(?: list| and notes| cited)?|bibliography|(?:literature|works) cited|cited works"
)
# The first that a title holds decides.
_KINDS = (
    (REFERENCES, rf"^(?:{_LIST_TITLE})\W*$"),
    (
        BACK_MATTER,
        r"^(?:acknowledg|appendi|funding\W*$|supplementa|supporting information|abbreviations"
        r"|author\S* contributions|(?:competing|conflicts? of|declaration of) interest"
        r"|pre-publication|data availability|disclosures?\W*$)",
    ),
    ("conclusion", r"conclu|^summary|final remarks"),
    ("result", r"^(?:\w+ )?(?:results?|findings|experiments|evaluation)\b"),
    ("discussion", r"discussion"),
    ("related", r"(?:related|previous|prior) (?:work|research)|literature review"),
    ("introduction", r"^introduction|^background\W*$"),
    ("method", r"^(?:\w+ and )?(?:methods?|methodology|materials)\b|^experimental (?:proc|set)"),
)
_TITLE_LINE = re.compile(
    rf"[#*\s]*(?:{_NUMBER}\s+)?(?=[A-Z])(?i:abstract|introduction|background|related work|summary"
    r"|(?:materials? and )?methods?|results(?: and discussion)?|discussion|acknowledge?ments?"
    rf"|conclusions?(?: and future work)?|appendix(?: \w)?|{_LIST_TITLE})[*:.]*[^\S\n]*(?:\n|$)"
)
_LONGEST_TITLE = 200


class Section(NamedTuple):
    number: int
    kind: str
    """Empty where no title tells."""


def sections_of(document: Document) -> list[Section]:
    """For each sentence its section, from markup or, in plain text, from lines like titles."""
    marked = [title for title in sorted(document._titles, reverse=True) if title.is_section]
    sections = []
    current, above = Section(0, ""), None
    for sentence in document.sentences:
        # A title straight above a subsection's own is on no sentence.
        titles = []
        while marked and marked[-1].start < sentence.start:
            start, end, _ = marked.pop()
            titles.append(document.text[start:end])
        # In a reference list, what looks like a heading is the likes of "Available:".
        named = sentence.section or (None if current.kind == REFERENCES else sentence.heading)
        if named and named != above and not titles:
            titles.append(named)
        above = named
        if line := _TITLE_LINE.match(sentence.text[:_LONGEST_TITLE]):
            titles.append(line[0])
        elif current.kind != REFERENCES and is_title(sentence.text):
            titles.append(sentence.text)
        for title in titles:
            current = Section(current.number + 1, _kind(title[:_LONGEST_TITLE], current.kind))
        sections.append(current)
    return sections


def is_title(text: str) -> bool:
    """Whether a sentence is only the title of a section."""
    if len(text) > _LONGEST_TITLE:
        return False
    numbered = re.fullmatch(rf"#+ .*|{_NUMBER}\s+[A-Z]\S*(?: \S+){{0,7}}(?<![.?!])", text)
    return bool(numbered or _TITLE_LINE.fullmatch(text))


@lru_cache(maxsize=1024)
def _kind(title: str, before: str) -> str:
    title = title.lstrip("#* ")
    words = re.sub(rf"^{_NUMBER}\s*", "", title).lower()
    for kind, pattern in _KINDS:
        if re.search(pattern, words):
            return kind
    # Any other title is taken for a subsection's, unless its number says otherwise.
    if re.match(r"\d+\.\d", title):
        return before
    opens_another = re.match(r"\d+\b|[IVX]+\.", title)
    return "" if opens_another or before in ("introduction", "related", REFERENCES) else before
