"""Write output records as JSON Lines, plain or gzipped, or as one JSON array."""

from __future__ import annotations

import json

from sentwise.document import Document
from sentwise.formats.writers.base import Writer

_encode = json.JSONEncoder(ensure_ascii=False, allow_nan=False).encode


def json_line(document: Document) -> bytes:
    """The record as one line of strict JSON in UTF-8."""
    record = document.to_dict()
    try:
        line = _encode(record)
    except ValueError:  # JSON has no NaN or infinity, so they become null.
        line = _encode(json.loads(json.dumps(record), parse_constant=lambda _: None))
    if not line.isascii():
        # Legal in JSON, but many programs would end the line at them.
        line = line.replace("\u2028", r"\u2028").replace("\u2029", r"\u2029")
        line = line.replace("\x85", r"\u0085")
    # UTF-8 cannot hold a lone surrogate, and Python's escape for one is also JSON's.
    return line.encode("utf-8", "backslashreplace") + b"\n"


class JsonLinesWriter(Writer):
    def add(self, document: Document) -> None:
        self.file.write(json_line(document))


class GzipJsonLinesWriter(Writer):
    def start(self) -> None:
        import gzip

        # With no name and no time in the header, equal records give equal bytes.
        self._gzip = gzip.GzipFile("", "wb", compresslevel=4, fileobj=self.file, mtime=0)

    def add(self, document: Document) -> None:
        self._gzip.write(json_line(document))

    def finish(self) -> None:
        self._gzip.close()


class JsonArrayWriter(Writer):
    def start(self) -> None:
        self.file.write(b"[")
        self._separator = b"\n"

    def add(self, document: Document) -> None:
        self.file.write(self._separator + json_line(document)[:-1])
        self._separator = b",\n"

    def finish(self) -> None:
        self.file.write(b"\n]\n")
