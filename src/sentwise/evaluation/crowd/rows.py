"""The rows of a CSV, TSV or JSON Lines file, with columns known by their usual names."""

from __future__ import annotations

import csv
from collections.abc import Iterator
from functools import lru_cache
from typing import Any, NamedTuple

from sentwise.document import Origin
from sentwise.errors import InputError
from sentwise.formats.readers import delimited, limits
from sentwise.formats.readers.dialects import Dialect
from sentwise.formats.readers.inputs import Input, opened, unreadable
from sentwise.formats.readers.json_values import DECODER, parse_failure, safe_text, wrong_type
from sentwise.formats.readers.names import find, listed, plain
from sentwise.formats.readers.source import Options, Source
from sentwise.formats.readers.streams import Lookahead, unpacked

# Without case, spaces or punctuation, and the likeliest first.
_NAMES = {
    "worker": "workerid worker annotatorid annotator raterid rater coderid coder contributorid "
    "contributor userid user",
    "document": "documentid docid document doc abstractid paperid articleid pmid abstract id",
    "number": "sentencenumber sentenceno sentencenum sentenceindex sentenceidx sentenceid "
    "sentnum sentno sentidx sentindex sentid number position index",
    "text": "sentencetext senttext text",
    "label": "label vote answer annotation judgment judgement role category gold goldlabel",
}


class Row(NamedTuple):
    fields: dict[str, Any]
    origin: Origin

    def has(self, role: str) -> bool:
        return role in _columns(tuple(self.fields))

    def get(self, role: str) -> str:
        """The cell of a role such as "worker". It may be empty, but its column must exist."""
        column = _columns(tuple(self.fields)).get(role)
        if column is None:
            raise self.origin.error(
                f'there is no "{role}" column among {listed([*map(safe_text, self.fields)])}. '
                'A vote has "worker", "document", "number", "text" and "label"'
            )
        value = self.fields[column]
        if value is None or value != value:
            return ""
        if type(value) not in (str, int, float):
            raise self.origin.error(str(wrong_type(f'"{column}"', "a string or a number", value)))
        return safe_text(str(value)).strip()

    def need(self, role: str) -> str:
        if value := self.get(role):
            return value
        raise self.origin.error(f"the {role} is empty")

    def number(self) -> int:
        # pandas writes 3 as 3.0 in a column that has a gap.
        digits = self.need("number").removesuffix(".0")
        if not digits.isdecimal() or len(digits) > 18:
            cause = f"the sentence's number must be a whole number, not {digits[:40]!r}"
            raise self.origin.error(cause)
        return int(digits)


@lru_cache(maxsize=64)
def _columns(header: tuple[str, ...]) -> dict[str, str]:
    names = [plain(name) for name in header]
    found = {role: find(names, candidates) for role, candidates in _NAMES.items()}
    # "sentence" is the number beside a column of text, and else the text.
    spare = "text" if found["text"] is None else "number"
    if found[spare] is None:
        found[spare] = find(names, "sentence sent")
    return {role: header[index] for role, index in found.items() if index is not None}


def read_rows(file: Input) -> Iterator[Row]:
    try:
        with opened(file) as read_bytes:
            source = Source(file.name, unpacked(file.name, Lookahead(read_bytes)), Options())
            start = source.head_text.lstrip()
            if "\0" in start or start.startswith("["):
                raise InputError(file.name, "this is not CSV, TSV or JSON Lines")
            yield from _json_rows(source) if start.startswith("{") else _table_rows(source)
    except OSError as error:
        raise unreadable(file.name, error) from None


def _json_rows(source: Source) -> Iterator[Row]:
    for number, line in source.lines():
        if line.strip():
            origin = source.origin("line", number)
            try:
                fields = DECODER.decode(line)
            except (ValueError, RecursionError) as error:
                raise origin.error(parse_failure(error)) from None
            if not isinstance(fields, dict):
                raise origin.error(str(wrong_type("a row", "an object", fields)))
            yield Row(fields, origin)


def _table_rows(source: Source) -> Iterator[Row]:
    first = source.head_text.lstrip().partition("\n")[0]
    delimiter = max("\t,;|", key=first.count)
    csv.field_size_limit(max(csv.field_size_limit(), limits.MAX_RECORD))
    header: list[str] = []
    for row in delimited._rows(source, Dialect(delimiter, 1, f"{delimiter} " in first)):
        if isinstance(row, InputError):
            raise row
        cells = [cell.strip() for cell in row.cells]
        header = header or (cells if any(cells) else [])
        # Batches that were joined end to end repeat their header.
        if not any(cells) or cells == header:
            continue
        if len(cells) < len(header) or any(cells[len(header) :]):
            cause = f"the row has {len(cells)} cells, but the header has {len(header)}"
            raise row.origin.error(cause)
        yield Row(dict(zip(header, cells, strict=False)), row.origin)
