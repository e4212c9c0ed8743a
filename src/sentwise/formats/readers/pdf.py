"""A PDF with a text layer, as running text: its abstract or its body."""

from __future__ import annotations

import re
from collections import Counter
from itertools import pairwise
from statistics import median
from typing import NamedTuple

from sentwise.document import Origin
from sentwise.formats.readers.citation import citation
from sentwise.formats.readers.layout import Layout
from sentwise.formats.readers.pdf_lines import Line, read_lines
from sentwise.formats.readers.source import Records, Source

_NUMBER = r"(?:\d{1,2}(?:\.\d{1,2})*\.?|[IVX]{1,4}\.)\s+"
_SECTION = re.compile(
    rf"(?:{_NUMBER})?(?=[A-Z])(?i:abstract|summary|introduction|background|related work|objectives?"
    r"|aims?|purpose|(?:(?:materials?|patients) and )?methods?|methodology|experiments|findings"
    r"|results(?: and discussion)?|discussion|conclusions?|references|bibliography"
    r"|literature cited|acknowledge?ments?):?"
)
_ABSTRACT = re.compile(
    r"A ?(?i:b ?s ?t ?r ?a ?c ?t)(?:\s*[:.—–-]\s*|\s+(?=[A-Z])|$)|S(?i:ummary):?$"
)
_AFTER_ABSTRACT = re.compile(
    r"(?:Key ?[Ww]ords|KEY ?WORDS|Index Terms|CCS C(?i:oncepts)|Citation:|Categories and Subject)"
)
_REFERENCES = re.compile(rf"(?i)(?:{_NUMBER})?(?:references|bibliography|literature cited):?")
_ROW = re.compile(r"(?: [\d.,%()±–-]+){2}$")  # A table's row ends in figures.
_LONGEST_ABSTRACT = 5000


class _Block(NamedTuple):
    text: str
    is_title: bool
    first: Line


def read(source: Source) -> Records:
    lines, stored_title = read_lines(source)
    blocks = _blocks(lines)
    start, end = _find_abstract(blocks)
    references = [i for i, b in enumerate(blocks) if b.is_title and _REFERENCES.fullmatch(b.text)]
    body = blocks[end : references[-1] if references else None]
    if end and body and _AFTER_ABSTRACT.match(body[0].text) and len(body[0].text) < 400:
        del body[0]  # The keywords belong to neither part.
    abstract, layout = Layout(), Layout()
    for block in blocks[start:end]:
        text = _ABSTRACT.sub("", block.text, 1) if block is blocks[start] else block.text
        (abstract.heading if block.is_title else abstract.paragraph)(text)
    if start == end or (source.options.part == "body" and body):
        for block in body if source.options.part == "body" and body else blocks:
            (layout.section if block.is_title else layout.paragraph)(block.text)
    document = (layout or abstract).document()
    document.id, document._origin = source.file_name, Origin(source.name)
    document.title = _title(blocks, stored_title)
    first_page = " ".join(line.text for line in lines if line.page == 0)
    if doi := re.search(r"(?i)doi(?:\.org/|:? ?)(10\.\d+/\S*\w)", first_page):
        document.meta = citation(doi=doi[1])
    if layout and abstract:
        document.meta["abstract"] = abstract.document().text
    yield document


def _blocks(lines: list[Line]) -> list[_Block]:
    """Paragraphs and titles."""
    sizes: Counter[float] = Counter()
    for line in lines:
        sizes[round(line.size, 1)] += len(line.text)
    body_size = sizes.most_common(1)[0][0]
    steps = [(a.bottom - b.bottom) / a.size for a, b in pairwise(lines) if a.bottom > b.bottom + 2]
    spacing = sorted(steps)[len(steps) // 3] if steps else 1
    width = median(line.right - line.left for line in lines)
    groups = [[lines[0]]]
    for above, line in pairwise(lines):
        if _breaks(above, line, spacing, width):
            groups.append([])
        groups[-1].append(line)
    words = set(re.findall(r"\w+(?:-\w+)*", " ".join(line.text for line in lines).lower()))
    blocks = []
    for group in groups:
        text = _join(group, words)
        short = len(group) <= 2 and len(text) < 120 and text[0].isalnum() and text[-1] not in ".,;"
        stands_out = group[0].size > body_size * 1.12 or re.match(rf"{_NUMBER}[A-Z][A-Za-z]", text)
        is_title = _SECTION.fullmatch(text) or (short and stands_out and not _ROW.search(text))
        blocks.append(_Block(text, bool(is_title), group[0]))
    return blocks


def _breaks(above: Line, line: Line, spacing: float, width: float) -> bool:
    """Whether a new paragraph starts at `line`."""
    if _SECTION.fullmatch(above.text) or _SECTION.fullmatch(line.text):
        return True
    if _ABSTRACT.match(line.text) or _AFTER_ABSTRACT.match(line.text):
        return True
    finished = above.text[-1] in ".?!"
    step = above.bottom - line.bottom
    resized = abs(above.size - line.size) > 0.12 * above.size
    if (line.text[0].islower() and not finished) or (abs(step) < 2 and line.page == above.page):
        return False
    if resized or (line.page == above.page and step > 1.3 * spacing * above.size):
        return True
    indented = 0.6 * line.size < line.left - above.left < 5 * line.size
    return finished and (indented or above.right - above.left < 0.7 * width)


def _join(lines: list[Line], words: set[str]) -> str:
    """One paragraph. The rest of the document says which hyphens belong to their words."""
    parts = [lines[0].text]
    for line in lines[1:]:
        head = re.search(r"([\w-]*\w)-$", parts[-1][-60:])
        tail = re.match(r"\w{1,2}-\w|\w+", line.text)  # As in "time-of-flight".
        if not (head and tail) or tail[0] in ("and", "or"):  # As in "pre- and postnatal".
            parts.append(" ")
        elif _is_one_word(head[1].lower(), tail[0], words):
            parts[-1] = parts[-1][:-1]
        parts.append(line.text)
    return "".join(parts)


def _is_one_word(head: str, tail: str, words: set[str]) -> bool:
    if (head + tail).lower() in words:
        return True
    if f"{head}-{tail}".lower() in words or head in ("self", "non", "well", "cross", "double"):
        return False
    return head.isalpha() and tail.isalpha() and tail.islower() and tail not in ("based", "up")


def _find_abstract(blocks: list[_Block]) -> tuple[int, int]:
    """The range of blocks that holds the abstract; empty if there is none."""
    early = [i for i, block in enumerate(blocks) if block.first.page < 3]
    start = next((i for i in early if _ABSTRACT.match(blocks[i].text)), None)
    if start is None:
        return 0, 0
    headings: list[str] = []
    first_paragraph = None
    size = 0
    for index in range(start, len(blocks)):
        block = blocks[index]
        name = block.text.lower().rstrip(":")
        if first_paragraph is not None and (
            _AFTER_ABSTRACT.match(block.text) or (block.is_title and _opens_body(name, headings))
        ):
            return start, index
        if not block.is_title and _ABSTRACT.sub("", block.text, 1):
            first_paragraph = index if first_paragraph is None else first_paragraph
        elif index > start:
            headings.append(name)
        size += len(block.text)
        if size > _LONGEST_ABSTRACT and first_paragraph is not None:
            return start, first_paragraph + 1
    return (0, 0) if first_paragraph is None else (start, len(blocks))


def _opens_body(title: str, headings: list[str]) -> bool:
    """Whether a title ends the abstract, and is not one more of its own `headings`."""
    return (
        not headings
        or title in (*headings, "introduction", "background")
        or headings[-1].startswith("conclusion")
        or bool(re.match(_NUMBER, title.upper()))
    )


def _title(blocks: list[_Block], stored: str) -> str:
    """The stored title if the first page shows it, or else the largest print there."""
    page = [block for block in blocks if block.first.page == blocks[0].first.page]
    stored = " ".join(stored.split())
    if " " in stored and stored.lower() in " ".join(block.text for block in page).lower():
        return stored
    candidates = [b for b in page if 10 < len(b.text) < 300 and not _SECTION.fullmatch(b.text)]
    largest = max(candidates, key=lambda block: round(block.first.size), default=None)
    usual = max(page, key=lambda block: len(block.text)).first.size
    return largest.text if largest and largest.first.size > 1.12 * usual else ""
