"""Write CSV and TSV that a spreadsheet opens as text, with no cell taken for a formula."""

from __future__ import annotations

import codecs
import csv
import re
from contextlib import closing

from sentwise.document import Document
from sentwise.formats.writers.base import Writer
from sentwise.formats.writers.sheet import EXCEL_ROWS, Cell, Sheet

# Text that already has apostrophes there gains one too, so that a reader can undo this exactly.
_FORMULA = re.compile(r"'*[=+\-@\t\r]")


class CsvWriter(Writer):
    dialect = "excel"

    def start(self) -> None:
        self._sheet = Sheet(self.options)

    def add(self, document: Document) -> None:
        self._sheet.add(document)

    def finish(self) -> None:
        with closing(self._sheet) as sheet:
            self.file.write(codecs.BOM_UTF8)  # Without it Excel assumes a legacy code page.
            table = csv.writer(codecs.getwriter("utf-8")(self.file), self.dialect)
            table.writerow(map(_defused, sheet.columns().values()))
            table.writerows(map(_defused, row) for row in sheet.rows())
        if problem := sheet.long_cells():
            self.options.warn(f"{problem} The file has all of the text, but Excel will break it.")
        if sheet.row_count >= EXCEL_ROWS:
            self.options.warn(
                f"The file has {sheet.row_count + 1:,} rows, and Excel opens only {EXCEL_ROWS:,}."
            )


class TsvWriter(CsvWriter):
    dialect = "excel-tab"


def _defused(cell: Cell) -> Cell:
    return f"'{cell}" if isinstance(cell, str) and _FORMULA.match(cell) else cell
