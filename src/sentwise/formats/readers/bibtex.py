"""BibTeX, parsed one entry at a time so that a large file streams."""

from __future__ import annotations

import logging
import re
from collections.abc import Iterator

from bibtexparser import model
from bibtexparser.splitter import Splitter

from sentwise.document import Document
from sentwise.formats.readers import limits
from sentwise.formats.readers.citation import citation, one_line, split_keywords
from sentwise.formats.readers.latex import to_text
from sentwise.formats.readers.layout import from_abstract
from sentwise.formats.readers.source import Records, Source

_START = re.compile(r"[ \t]*@\w+[ \t]*[{(]")
_VALUE_MARK = re.compile(r'\\.|[{}"#]')


def read(source: Source) -> Records:
    # Each fault is reported as an InputError, so the parser's log must not reach the terminal.
    for library in ("bibtexparser", "pylatexenc"):
        if not (logger := logging.getLogger(library)).handlers:
            logger.addHandler(logging.NullHandler())
    strings: dict[str, str] = {}
    count = 0
    for line, chunk in _chunks(source):
        for block in Splitter(chunk).split().blocks:
            origin = source.origin("line", line + (block.start_line or 0))
            # Scopus repeats fields and keys, which harms nothing.
            if isinstance(block, model.DuplicateFieldKeyBlock | model.DuplicateBlockKeyBlock):
                block = block.ignore_error_block or block
            if isinstance(block, model.String):
                strings[block.key.lower()] = _value(block.value, strings)
            elif isinstance(block, model.Entry):
                count += 1
                document = _document(block, strings)
                document.id, document._origin = block.key or str(count), origin
                yield document
            elif isinstance(block, model.ParsingFailedBlock):
                count += 1
                yield origin.error("the entry is cut off, or lacks a brace, a quote or a comma")


def _chunks(source: Source) -> Iterator[tuple[int, str]]:
    """The text from each line that starts an entry up to the next, with that line's number."""
    lines: list[str] = []
    first, size = 1, 0
    for number, line in source.lines():
        if _START.match(line):
            yield first, "".join(lines)
            lines, first, size = [], number, 0
        # A whole line of comment may hide an entry, or one field of it.
        is_comment = re.match(r"\s*%+\s*(?:@|[\w-]+\s*=)", line)
        lines.append("\n" if is_comment else line)
        size += len(line)
        if size > limits.MAX_RECORD:
            raise source.origin("line", first).error(limits.TOO_LARGE)
    yield first, "".join(lines)


def _value(raw: str, strings: dict[str, str]) -> str:
    """A field's value without its braces or quotes, and with @string names filled in."""
    parts = []
    depth = start = 0
    quoted = False
    for mark in _VALUE_MARK.finditer(raw):
        depth += (mark[0] == "{") - (mark[0] == "}")
        quoted ^= mark[0] == '"' and not depth
        if mark[0] == "#" and not depth and not quoted:
            parts.append(raw[start : mark.start()].strip())
            start = mark.end()
    parts.append(raw[start:].strip())
    # The bound stops names that double each other from filling the memory.
    return "".join(
        part[1:-1] if part.startswith(("{", '"')) else strings.get(part.lower(), part)[:1000]
        for part in parts
    )


def _document(entry: model.Entry, strings: dict[str, str]) -> Document:
    fields: dict[str, str] = {}
    for field in entry.fields:
        key = field.key.lower()
        fields[key] = fields.get(key) or _value(str(field.value), strings)

    def take(*keys: str) -> str:
        return next((fields.pop(key) for key in keys if fields.get(key)), "")

    paragraphs = re.split(r"\n[ \t]*\n", take("abstract"))
    document = from_abstract("\n\n".join(filter(None, map(_text, paragraphs))))
    document.title = _text(take("title"))
    # An "and" inside braces is part of an organisation's name.
    authors = re.split(r" (?:and|AND) (?![^{}]{0,200}\}(?: and |$))", _bare(take("author")))
    document.meta = citation(
        authors=map(_text, authors),
        year=take("year", "date"),
        doi=_verbatim(take("doi")),
        journal=_text(take("journal", "journaltitle", "booktitle")),
        volume=_text(take("volume")),
        issue=_text(take("number", "issue")),
        pages=[*re.split(r"\s*[-–]+\s*", _text(take("pages")))],
        pmid=_verbatim(take("pmid", "pubmed_id")),
        url=_verbatim(take("url")),
        keywords=split_keywords(_text(take("keywords", "author_keywords"))),
    )
    for key, value in fields.items():
        if value:
            document.meta.setdefault(key, _verbatim(value) if key == "file" else _text(value))
    return document


def _bare(value: str) -> str:
    """Web of Science puts a second pair of braces round a whole list of names."""
    value = one_line(value)
    inner = value[1:-1]
    return inner if value.startswith("{") and "{" not in inner and "," in inner else value


def _text(latex: str) -> str:
    return one_line(to_text(latex))


def _verbatim(value: str) -> str:
    return re.sub(r"\\url|[{}]|\\(?=[_%&#])", "", value).strip()
