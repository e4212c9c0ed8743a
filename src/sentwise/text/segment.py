"""Turn a document's text into sentences under their headings, and say what roles those allow."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import groupby
from typing import NamedTuple

from sentwise.document import NO_TEXT, Document, Sentence
from sentwise.text.headings import allowed_roles
from sentwise.text.inline_headings import find_headings
from sentwise.text.notices import notice_length, notice_start
from sentwise.text.splitting import split

_OTHER = ("other",)
_PLACEHOLDER = re.compile(
    r"(?:abstract )?(?:n a|na|nan|none|null|unknown|(?:is )?(?:not |un)(?:available|provided)"
    r"|not applicable|missing)|no abstract(?: (?:is |was )?(?:available|provided|found))?"
    r"(?: for this \w+)?|(?:this \w+ (?:has no|does not have an)|without) abstract|abstract|"
)
_LONGEST_PLACEHOLDER = 80
_AFTER_TITLE = re.compile(r"[^\S\n]{0,3}[:：]|\.(?=\s)|\ [–—](?=\s)")


class _Divider(NamedTuple):
    start: int
    end: int
    words: str
    is_section: bool = False


def segment(document: Document) -> Document:
    """A copy of `document` with its sentences. Sentences that it already has are kept."""
    if document.sentences:
        return replace(document, sentences=[replace(s) for s in document.sentences])
    if _is_placeholder(document.text):
        flags = document.flags if NO_TEXT in document.flags else (*document.flags, NO_TEXT)
        return replace(document, sentences=[], flags=flags)
    return replace(document, sentences=list(_sentences(document.text, list(_dividers(document)))))


def role_limits(
    sentences: Sequence[Sentence], *, use_headings: bool = True
) -> list[tuple[str, ...]]:
    """For each sentence the roles that it may take; () for any."""
    runs = [(heading, list(run)) for heading, run in groupby(sentences, lambda s: s.heading)]
    allowed = iter(allowed_roles([heading for heading, _ in runs if heading]))
    limits: list[tuple[str, ...]] = []
    for heading, run in runs:
        roles = next(allowed) if heading and use_headings else ()
        # "Keywords: ..." above an abstract with no other heading does not govern all of it.
        if roles == _OTHER and not limits and len(run) > 1 and not any(h for h, _ in runs[1:]):
            roles = ()
        notice = notice_length([sentence.text for sentence in run])
        limits += [roles] * (len(run) - notice) + [_OTHER] * notice
    return limits


def _is_placeholder(text: str) -> bool:
    text = text.strip()
    if len(text) > _LONGEST_PLACEHOLDER:
        return False
    return bool(_PLACEHOLDER.fullmatch(" ".join(re.findall(r"\w+", text.lower()))))


def _dividers(document: Document) -> Iterator[_Divider]:
    """The titles that markup gave and the headings in the text between them, in order."""
    text = document.text
    position = 0
    above = None
    for title in sorted(document._titles):
        words = " ".join(text[title.start : title.end].split()).rstrip(" :：")
        if title.start < position or not words:
            continue
        yield from _inline_dividers(text, position, title.start, above)
        mark = _AFTER_TITLE.match(text, title.end)
        position = mark.end() if mark else min(title.end, len(text))
        words = words if title.is_section else words.rstrip(".") or words
        above = _Divider(title.start, position, words, title.is_section)
        yield above
    yield from _inline_dividers(text, position, len(text), above)


def _inline_dividers(text: str, start: int, end: int, above: _Divider | None) -> Iterator[_Divider]:
    """Markup knows best: under its headings only the likes of "Funding:" are looked for."""
    if above and above.is_section:
        return
    placed = above and allowed_roles([above.words])[0]
    for heading in find_headings(text[start:end]):
        if placed and heading.start < 3:  # it is the first words under the title
            continue
        if not placed or allowed_roles([heading.words]) == [_OTHER]:
            yield _Divider(start + heading.start, start + heading.end, heading.words)


def _sentences(text: str, dividers: list[_Divider]) -> Iterator[Sentence]:
    heading = section = None
    ends = [divider.start for divider in dividers] + [len(text)]
    for divider, end in zip([_Divider(0, 0, ""), *dividers], ends, strict=True):
        if divider.is_section:
            heading, section = None, divider.words
        else:
            heading = divider.words or None
        stretch = text[divider.end : end]
        notice = len(stretch) if section and end < len(text) else notice_start(stretch)
        spans = [(divider.end + a, divider.end + b) for a, b in split(stretch[:notice])]
        # A section's title directly above a subsection's is no empty heading.
        if not spans and divider.words and not (divider.is_section and end < len(text)):
            spans, heading = [_trim(text, divider.start, divider.end)], None
        for start, stop in spans:
            yield Sentence(
                text=text[start:stop], start=start, end=stop, heading=heading, section=section
            )
        if notice < len(stretch):
            start, stop = _trim(text, divider.end + notice, end)
            yield Sentence(text=text[start:stop], start=start, end=stop, section=section)


def _trim(text: str, start: int, end: int) -> tuple[int, int]:
    span = text[start:end]
    return end - len(span.lstrip()), start + len(span.rstrip())
