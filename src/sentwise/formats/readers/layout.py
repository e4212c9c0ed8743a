"""Builds a document's text from the paragraphs and headings that markup shows."""

from __future__ import annotations

import re

from sentwise.document import Document, Title

_MARKUP = r"(?i)<jats:\w|<h[2-5]>|<br ?/?>|\A<p>"
_TAG = (
    r"(?i)<(/?)(?:jats:([\w-]+)|(h[2-5]|p|br|div|ul|ol|li|i|b|u|em|strong|sub|sup|inf|span))"
    r"""(?:\s+[\w:-]+=(?:"[^"<]*"|'[^'<]*'))*\s*/?>"""
)


class Layout:
    """Paragraphs with a blank line between them, and the spans of their headings."""

    def __init__(self) -> None:
        self._parts: list[str] = []
        self._titles: list[Title] = []
        self._length = 0
        self._after_heading = False

    def __bool__(self) -> bool:
        return self._length > 0

    def paragraph(self, text: str) -> None:
        if text := _squeeze(text):
            self._add(text, " " if self._after_heading else "\n\n")

    def heading(self, text: str) -> None:
        """A heading in an abstract, which opens the next paragraph: "METHODS: ..."."""
        text = _squeeze(text).rstrip(" :.")
        if text.lower() not in ("", "abstract", "unlabelled"):
            self._titles.append(Title(self._add(f"{text}:", "\n\n"), self._length))
            self._after_heading = True

    def section(self, text: str) -> None:
        """The title of a section in a full text, which is a paragraph of its own."""
        if text := _squeeze(text):
            self._titles.append(Title(self._add(text, "\n\n"), self._length, is_section=True))

    def _add(self, text: str, separator: str) -> int:
        """Returns where `text` starts."""
        self._parts.append(separator + text if self else text)
        self._length += len(self._parts[-1])
        self._after_heading = False
        return self._length - len(text)

    def document(self) -> Document:
        return Document(text="".join(self._parts), _titles=tuple(self._titles))


def _squeeze(text: str) -> str:
    # No-break and thin spaces are the author's, so they stay.
    return re.sub(r"[ \t\n\r]{2,}|[\t\n\r]", " ", text).strip()


def from_abstract(text: str) -> Document:
    """A document of an export's abstract, in which some databases leave HTML or JATS."""
    if "<" not in text or not re.search(_MARKUP, text):
        return Document(text=text)
    from html import unescape

    layout = Layout()
    pieces: list[str] = []
    position = 0
    for tag in re.finditer(_TAG, text):
        pieces.append(text[position : tag.start()])
        position = tag.end()
        name = (tag[2] or tag[3]).lower()
        is_heading = name in ("title", "h2", "h3", "h4", "h5")
        if is_heading or name in ("p", "br", "div", "li", "sec"):
            add = layout.heading if is_heading and tag[1] else layout.paragraph
            add(unescape("".join(pieces)))
            pieces = []
    layout.paragraph(unescape("".join(pieces) + text[position:]))
    return layout.document()
