"""Makes documents of a table's rows, whether they come from CSV or a workbook."""

from __future__ import annotations

import re
from collections.abc import Iterator
from itertools import chain

from sentwise.document import Document
from sentwise.errors import InputError
from sentwise.formats.readers.citation import one_line
from sentwise.formats.readers.columns import Columns, Row
from sentwise.formats.readers.layout import from_abstract
from sentwise.formats.readers.sentence_sheets import SentenceSheet
from sentwise.formats.readers.source import Records, Source

_SAMPLE_ROWS = 200


class Table:
    """A header and the rows below it: one row a record, or one row a sentence."""

    def __init__(
        self,
        source: Source,
        header: Row,
        rows: Iterator[Row | InputError],
        from_workbook: bool = False,
    ) -> None:
        self._source = source
        self._header = [cell.strip() for cell in header.cells]
        self.columns = Columns(header.cells)
        self._from_workbook = from_workbook
        # Our CSV writer puts an apostrophe before a cell that looks like a formula.
        self._guarded = not from_workbook and self.columns.roles["sentence"] is not None
        if self._guarded:
            self.columns = Columns([_unguard(cell) for cell in header.cells])
        self._rows = rows

    def documents(self, first_number: int = 1) -> Records:
        rows = self._checked_rows()
        sample = [row for _, row in zip(range(_SAMPLE_ROWS), rows, strict=False)]
        cells = [row.cells for row in sample if isinstance(row, Row)]
        if sample and not cells:
            yield from (row for row in chain(sample, rows) if isinstance(row, InputError))
            return
        options = self._source.options
        text = self.columns.choose_text(self._source.name, cells, options.text_column, options.part)
        if text is not None:
            sheet = SentenceSheet(self.columns, text)
            if sheet.fits(cells, options.labelled):
                yield from sheet.documents(chain(sample, rows))
                return
        for number, row in enumerate(chain(sample, rows), first_number):
            yield self._document(row, text, number) if isinstance(row, Row) else row

    def _checked_rows(self) -> Iterator[Row | InputError]:
        """The rows that are not empty, each as wide as the header."""
        width = len(self._header)
        try:
            for row in self._rows:
                if isinstance(row, InputError):
                    yield row
                    continue
                cells = row.cells[:width] + [""] * (width - len(row.cells))
                if any(cell.strip() for cell in row.cells[width:]):
                    cause = f"the row has {len(row.cells)} cells, but the header has {width}"
                    if self._from_workbook:
                        cause = f"column {len(row.cells)} has a value, but no name in the header"
                    yield row.origin.error(cause)
                # Exports that were joined end to end repeat their header.
                elif any(bare := [cell.strip() for cell in cells]) and bare != self._header:
                    yield Row([*map(_unguard, cells)] if self._guarded else cells, row.origin)
        except InputError as error:
            # It waits its turn behind the rows that were read ahead.
            yield error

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
        document._origin = row.origin
        return document


def _unguard(cell: str) -> str:
    return cell[1:] if cell.startswith("'") and re.match(r"'+[=+\-@\t\r\n]", cell) else cell
