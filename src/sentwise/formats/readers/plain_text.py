"""Plain text: one file is one document, word for word."""

from __future__ import annotations

import io

from sentwise.document import Document, Origin
from sentwise.errors import InputError
from sentwise.formats.readers import limits
from sentwise.formats.readers.source import BINARY, Records, Source


def read(source: Source) -> Records:
    content = io.StringIO()
    for number, line in source.lines():
        if "\0" in line:
            raise source.origin("line", number).error(BINARY)
        content.write(line)
        if content.tell() > limits.MAX_RECORD:
            raise InputError(source.name, f"read as one plain text, {limits.TOO_LARGE}")
    text = content.getvalue()
    if text.strip() or source.suffix in (".txt", ".md"):
        yield Document(text=text, id=source.file_name, _origin=Origin(source.name))
    elif source.suffix not in ("", ".jsonl", ".ndjson"):
        # An empty pipe or shard just has no records, but an empty export has failed.
        raise InputError(source.name, "the file is empty")
