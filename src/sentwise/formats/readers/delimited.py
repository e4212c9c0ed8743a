"""CSV and TSV, as databases and spreadsheets write them."""

from __future__ import annotations

import csv
import re
from collections.abc import Iterator

from sentwise.errors import InputError
from sentwise.formats.readers import limits
from sentwise.formats.readers.columns import Row
from sentwise.formats.readers.dialects import Dialect, find_dialect
from sentwise.formats.readers.source import Records, Source
from sentwise.formats.readers.tables import Table


def read(source: Source) -> Records:
    dialect = find_dialect(source)
    assert dialect, "detection chose this reader by finding a dialect"
    # The csv module has only this process-wide setting for its limit of 131,072 characters.
    csv.field_size_limit(max(csv.field_size_limit(), limits.MAX_RECORD))
    rows = _rows(source, dialect)
    header = next(rows)
    if isinstance(header, InputError):
        raise header
    yield from Table(source, header, rows, from_workbook=False).documents()


def _rows(source: Source, dialect: Dialect) -> Iterator[Row | InputError]:
    """The header, then every row below it."""
    lines = source.lines()
    width = 0
    for number, line in lines:
        if number < dialect.header_line:
            continue
        origin = source.origin("line", number)
        raw = [line]
        if '"' not in line or (dialect.delimiter == "\t" and _is_unquoted(line, width)):
            cells = line.rstrip("\n").split(dialect.delimiter)
        else:
            cells = _parse(_continued(raw, lines, source, number), dialect)
        width = width or len(cells)
        if not raw[-1]:
            yield origin.error("a quote is never closed, or the file is cut off")
        elif len(raw) > 1 and not _is_well_quoted(raw, dialect):
            yield origin.error(f"a stray quote joins this line to the next {len(raw) - 1}")
        elif len(cells) < width and len(cells) > 1 and not raw[-1].endswith("\n"):
            yield origin.error(
                f"the file is cut off: its last row has {len(cells)} of {width} cells"
            )
        else:
            yield Row(cells, origin)


def _parse(lines: Iterator[str], dialect: Dialect, strict: bool = False) -> list[str]:
    padded = dialect.padded
    return next(
        csv.reader(lines, delimiter=dialect.delimiter, skipinitialspace=padded, strict=strict)
    )


def _continued(
    raw: list[str], lines: Iterator[tuple[int, str]], source: Source, number: int
) -> Iterator[str]:
    """A row's lines, for as long as the parser asks. `raw` gets each, and "" if they run out."""
    size = len(raw[0])
    yield raw[0]
    for _, line in lines:
        size += len(line)
        if size > limits.MAX_RECORD:
            raise source.origin("line", number).error(f"{limits.TOO_LARGE}; is a quote left open?")
        raw.append(line)
        yield line
    raw.append("")


def _is_well_quoted(raw: list[str], dialect: Dialect) -> bool:
    try:
        _parse((re.sub(r'" +$', '"', line) for line in raw), dialect, strict=True)
    except csv.Error:
        return False
    return True


def _is_unquoted(line: str, width: int) -> bool:
    """Whether the quotes in a tab-separated line are text, as in: "Big data" in medicine."""
    cells = line.rstrip("\n").split("\t")
    if len(cells) < width:
        return False
    for number, cell in enumerate(cells, 1):
        if cell.startswith('"'):
            inner = cell[1:].replace('""', "")
            if '"' in inner[:-1] or ('"' not in inner and len(cells) == width and number < width):
                return True
    return False
