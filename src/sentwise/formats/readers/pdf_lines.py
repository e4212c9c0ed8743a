"""The lines of a PDF's text layer, with their places and without the running heads."""

from __future__ import annotations

import re
from collections import Counter
from statistics import median
from typing import Any, NamedTuple

import pypdfium2
import pypdfium2.raw as pdfium

from sentwise.errors import InputError
from sentwise.formats.readers import limits
from sentwise.formats.readers.source import Source

_PAGE_NUMBER = re.compile(r"(?i)[-–\s]*(?:page )?(?:\d{1,4}|[ivx]{1,5})(?: ?(?:of|/) ?\d+)?[-–\s]*")
_LIGATURES = str.maketrans({"ﬀ": "ff", "ﬁ": "fi", "ﬂ": "fl", "ﬃ": "ffi", "ﬄ": "ffl"})
# PDFium writes U+FFFE or U+0002 for a hyphen at the end of a line, and no line break after it.
_LINE = re.compile(r"[^\r\n\ufffe\x02]+[\ufffe\x02]?")


class Line(NamedTuple):
    text: str
    page: int
    left: float
    right: float
    bottom: float
    size: float


def read_lines(source: Source) -> tuple[list[Line], str]:
    """The lines in reading order, and the title in the file's properties."""
    content = source.whole()
    if b"%%EOF" not in content[-4096:]:
        raise InputError(source.name, "the PDF is cut off")
    pages: list[list[Line]] = []
    size = 0
    try:
        with pypdfium2.PdfDocument(content) as pdf:
            title = pdf.get_metadata_value("Title")
            for number, page in enumerate(pdf):
                pages.append(_page_lines(page.get_textpage(), number))
                page.close()
                size += sum(len(line.text) for line in pages[-1])
                if size > limits.MAX_RECORD:
                    raise InputError(source.name, limits.TOO_LARGE)
    except (pypdfium2.PdfiumError, UnicodeDecodeError) as error:
        locked = "password" in str(error).lower()
        cause = "the PDF needs a password" if locked else "the PDF is damaged"
        raise InputError(source.name, cause) from None
    lines = _without_margins(pages)
    # A scan may still have a stamp or a page number as text.
    if sum(char.isalpha() for line in lines for char in line.text) < 10 * len(pages) or not lines:
        cause = "the PDF has no text layer, so it is probably scanned; run OCR on it first"
        raise InputError(source.name, cause)
    return lines, title


def _page_lines(page: Any, number: int) -> list[Line]:
    text = page.get_text_range()
    lines = []
    # PDFium counts in UTF-16, so each character beyond it takes two places.
    for match in _LINE.finditer(re.sub("[\U00010000-\U0010ffff]", r"\g<0>\0", text)):
        words = re.sub("[\ufffe\x02\xad]$", "-", match[0].rstrip())
        words = " ".join(
            re.sub("[\x00-\x08\x0e-\x1f\xad]", "", words).translate(_LIGATURES).split()
        )
        if not words:
            continue
        start = match.end() - len(match[0].lstrip())
        end = match.start() + len(match[0].rstrip()) - 1
        first, middle, last = (_box(page, at) for at in (start, (start + end) // 2, end))
        # The median ignores a superscript, a bullet or a drop capital.
        bottom = sorted(box[1] for box in (first, middle, last))[1]
        size = sorted(box[3] - box[1] for box in (first, middle, last))[1]
        lines.append(Line(words, number, first[0], last[2], bottom, max(size, 1)))
    return lines


def _box(page: Any, text_index: int) -> tuple[float, float, float, float]:
    index = pdfium.FPDFText_GetCharIndexFromTextIndex(page, text_index)
    left, bottom, right, top = page.get_charbox(max(index, 0), loose=True)
    return left, bottom, right, top


def _without_margins(pages: list[list[Line]]) -> list[Line]:
    """Drops page numbers, and lines that recur at the same height at the edge of other pages."""
    edges = [_edge_lines(page) for page in pages]
    seen = Counter(key for edge in edges for key in {_likeness(line) for line in edge})
    often = 2 if len(pages) <= 6 else 3
    dropped = {
        line
        for edge in edges
        for line in edge
        if seen[_likeness(line)] >= often or _PAGE_NUMBER.fullmatch(line.text)
    }
    return [line for page in pages for line in page if line not in dropped]


def _edge_lines(page: list[Line]) -> list[Line]:
    """The one or two lines at the top and at the bottom that are set apart by space or size."""
    found: list[Line] = []
    usual_size = median(line.size for line in page) if page else 0
    downwards = sorted(page, key=lambda line: -line.bottom)
    for lines in (downwards, downwards[::-1]):
        for count in range(1, min(len(lines), 4)):
            if abs(lines[count].bottom - lines[count - 1].bottom) > 1.6 * lines[count - 1].size:
                found += lines[:count]
                break
        else:
            found += [line for line in lines[:1] if _could_be_margin(line, usual_size)]
    return found or (page if len(page) == 1 else [])


def _could_be_margin(line: Line, usual_size: float) -> bool:
    return line.size < 0.95 * usual_size or bool(_PAGE_NUMBER.fullmatch(line.text))


def _likeness(line: Line) -> tuple[str, int]:
    return re.sub(r"[\d\s]+", "", line.text), round(line.bottom / 6)
