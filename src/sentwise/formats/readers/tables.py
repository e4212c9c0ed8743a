"""Makes documents of a table's rows, whether they come from CSV or a workbook."""

from __future__ import annotations

import re
from collections.abc import Iterator
from itertools import chain, islice

from sentwise.document import Document
from sentwise.errors import InputError
from sentwise.formats.readers.citation import one_line
from sentwise.formats.readers.columns import Columns, Row
from sentwise.formats.readers.layout import from_abstract
from sentwise.formats.readers.sentence_sheets import SentenceSheet
from sentwise.formats.readers.source import Records, Source

_SAMPLE_ROWS = 200

Rows = Iterator[Row | InputError]


class Table:
    """A header and the rows below it: one row a record, or one row a sentence."""

    def __init__(self, source: Source, header: Row, rows: Rows, from_workbook: bool) -> None:
        self._source = source
        self._header = [cell.strip() for cell in header.cells]
        self._rows = rows
        self._from_workbook = from_workbook
        self.columns = Columns(header.cells)
        # Our CSV writer puts an apostrophe before a cell that looks like a formula.
        self._guarded = not from_workbook and self.columns.roles["sentence"] is not None
        if self._guarded:
            self.columns = Columns([_unguard(cell) for cell in header.cells])

    def documents(self, first_number: int = 1) -> Records:
        rest = self._filled_rows()
        sample = list(islice(rest, _SAMPLE_ROWS))
        cells = [row.cells for row in sample if isinstance(row, Row)]
        if sample and not cells:
            yield from (row for row in chain(sample, rest) if isinstance(row, InputError))
            return
        options = self._source.options
        text = self.columns.choose_text(self._source.name, cells, options.text_column, options.part)
        rows = (self._aligned(row, text) for row in chain(sample, rest))
        if text is not None:
            sheet = SentenceSheet(self.columns, text)
            if sheet.fits(cells, options.labelled):
                yield from sheet.documents(rows)
                return
        for number, row in enumerate(rows, first_number):
            yield self._document(row, text, number) if isinstance(row, Row) else row

    def _filled_rows(self) -> Rows:
        """The rows that are not empty, each as wide as the header."""
        width = len(self._header)
        try:
            for row in self._rows:
                if isinstance(row, InputError):
                    yield row
                    continue
                cells = row.cells + [""] * (width - len(row.cells))
                bare = [cell.strip() for cell in cells]
                # Exports that were joined end to end repeat their header.
                if any(bare) and bare[:width] != self._header:
                    cells = [*map(_unguard, cells)] if self._guarded else cells
                    extra = tuple(cells[width:]) if any(bare[width:]) else ()
                    yield Row(cells[:width], row.origin, extra)
        except InputError as error:
            # It waits its turn behind the rows that were read ahead.
            yield error

    def _aligned(self, row: Row | InputError, text: int | None) -> Row | InputError:
        """A row with too many cells is an error, unless its text is plainly in its place."""
        if isinstance(row, InputError) or not row.extra or self._from_workbook:
            return row
        width = len(row.cells)
        # Scopus varies its number of funding columns, so joined exports have such rows.
        if text is not None and text == self.columns.roles["abstract"] and width >= 10:
            abstract, *after = *row.cells[text:], *row.extra
            is_whole = abstract.count(" ") >= 10 or "no abstract" in abstract.lower()
            if is_whole and not after[0].startswith(" "):
                cells = row.cells[: text + 1] + [""] * (width - text - 1)
                return Row(cells, row.origin, tuple(after))
        cause = f"the row has {width + len(row.extra)} cells, but the header has {width}"
        return row.origin.error(f"{cause}; a cell with the delimiter in it needs quotes")

    def _document(self, row: Row, text: int | None, number: int) -> Document:
        columns = self.columns
        content = "" if text is None else row.cells[text].strip()
        is_abstract = text == columns.roles["abstract"]
        document = from_abstract(content) if is_abstract else Document(text=content)
        document.id = columns.cell(row.cells, "id") or str(number)
        document.title = one_line(columns.cell(row.cells, "title"))
        # A column such as "EID" or "Key" gives the id, but is also the user's to keep.
        plain_id = columns.roles["id"] if columns.roles["id"] == columns.find("id") else None
        document.meta = columns.meta(row.cells, (text, columns.roles["title"], plain_id))
        if row.extra:
            document.meta["extra_cells"] = [cell.strip() for cell in row.extra if cell.strip()]
        document._origin = row.origin
        return document


def _unguard(cell: str) -> str:
    return cell[1:] if cell.startswith("'") and re.match(r"'+[=+\-@\t\r\n]", cell) else cell
