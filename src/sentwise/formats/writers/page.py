"""Write the reading page, one record at a time."""

from __future__ import annotations

from sentwise.document import Document
from sentwise.formats.writers.base import Writer
from sentwise.report import reading


class PageWriter(Writer):
    def start(self) -> None:
        self.file.write(reading.page_start(self.options.name, self.options.labels))

    def add(self, document: Document) -> None:
        self.file.write(reading.page_record(document))

    def finish(self) -> None:
        self.file.write(reading.page_end())
