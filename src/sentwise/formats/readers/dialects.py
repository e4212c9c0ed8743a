"""Tells delimited text from prose, and finds its delimiter and header."""

from __future__ import annotations

import csv
import io
from itertools import islice
from typing import NamedTuple

from sentwise.errors import InputError
from sentwise.formats.readers.headers import MAX_ROWS_ABOVE, find_header, known_names
from sentwise.formats.readers.source import Source

ONE_COLUMN = "\x1f"
"""A delimiter that never occurs, so that an unquoted comma stays in its cell."""


class Dialect(NamedTuple):
    delimiter: str
    header_line: int
    padded: bool
    """Whether a space follows each delimiter, as in a file typed by hand."""


def find_dialect(source: Source) -> Dialect | None:
    """How to read `source` as a table, or None if it is no table."""
    candidates = []
    headless = False
    for delimiter in ("\t", ",", ";", "|", ONE_COLUMN):
        if delimiter != ONE_COLUMN and delimiter not in source.head_text:
            continue
        lines, rows = _first_rows(source, delimiter)
        index = find_header(rows, source.options.text_column)
        if index is None:
            headless = headless or (delimiter != "\t" and _is_grid(source, rows, delimiter))
            continue
        line = source.head_text.split("\n", lines[index])[lines[index] - 1]
        padded = line.count(f"{delimiter} ") >= max(1, len(rows[index]) - 1)
        if _is_table(source, rows, index, delimiter, padded):
            known = known_names(rows[index], source.options.text_column)
            rank = (known, -lines[index], len(rows[index]))
            candidates.append((rank, Dialect(delimiter, lines[index], padded)))
    if headless and not candidates:
        cause = 'the table has no header row; add one that names the text column "abstract"'
        raise InputError(source.name, cause)
    return max(candidates)[1] if candidates else None


def _first_rows(source: Source, delimiter: str) -> tuple[list[int], list[list[str]]]:
    """The first rows that are whole and not empty, and the line on which each starts."""
    reader = csv.reader(io.StringIO(source.head_text), delimiter=delimiter, skipinitialspace=True)
    lines, rows = [], []
    start = 1
    for row in islice(reader, 4 * MAX_ROWS_ABOVE):
        if any(cell.strip() for cell in row):
            lines.append(start)
            rows.append(row)
        start = reader.line_num + 1
    keep = len(rows) if source.head_is_all else max(1, len(rows) - 1)
    return lines[:keep], rows[:keep]


def _is_table(
    source: Source, rows: list[list[str]], index: int, delimiter: str, padded: bool
) -> bool:
    header, body = rows[index], rows[index + 1 :]
    known = known_names(header, source.options.text_column)
    named_as_table = source.suffix in (".csv", ".tsv")
    if delimiter == ONE_COLUMN:
        # Prose under the line "Abstract" looks just the same, unless its rows are quoted.
        quoted = bool(body) and source.head_text.count('"\n"') >= max(1, len(body) - 1)
        asked = named_as_table or bool(source.options.text_column)
        return known == 1 and (asked or (quoted and index == 0))
    if len(header) < 2:
        return False
    is_pair = delimiter == "\t" and len(header) == 2 and header[0].lower() != "id"
    if is_pair and " " in header[1] and not known_names(header[1:], source.options.text_column):
        return False  # A label and its sentence, even if the label is "title".
    fitting = sum(len(row) >= len(header) and not any(row[len(header) :]) for row in body)
    share = fitting / len(body) if body else 1
    if named_as_table:
        return known > 0 or (bool(body) and share > 0.5 and not (padded and len(body) < 2))
    if padded:  # As in a line of prose: "title, abstract, and keywords".
        return known > 1 and bool(body) and share == 1 and all(c.count(" ") < 1 for c in header)
    if known > 1 and known * 4 > len(header):
        return index == 0 or share >= 0.5
    if known:
        return share >= 0.8 and (bool(body) or known > 2)
    short = all(cell.count(" ") < 3 and not cell.endswith((".", ":")) for cell in header)
    return index == 0 and short and len(body) > 1 and share == 1


def _is_grid(source: Source, rows: list[list[str]], delimiter: str) -> bool:
    widths = {len(row) for row in rows}
    is_tight = f"{delimiter} " not in source.head_text.partition('"')[0][:40]
    even = len(rows) > 1 and len(widths) == 1 and widths != {1}
    return source.suffix == ".csv" and even and is_tight
