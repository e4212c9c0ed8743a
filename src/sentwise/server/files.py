"""Read a file that the page sent, and write one for it, with the command's readers and writers."""

from __future__ import annotations

import json
import tempfile
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import IO, Literal

from sentwise.document import Document
from sentwise.errors import InputError
from sentwise.formats.readers.detection import reader_for
from sentwise.formats.readers.source import Options, Records, Source
from sentwise.formats.readers.streams import Lookahead, unpacked
from sentwise.formats.writers import write
from sentwise.formats.writers.json_records import json_line
from sentwise.server.faults import too_large
from sentwise.server.titles import pack_titles, unpack_titles
from sentwise.text.segment import segment

_FAULTS_NAMED = 20


def read_upload(file: IO[bytes], name: str, options: Options, limit: int) -> bytes:
    """JSON of the file's records, and of the faults that made it skip any."""
    records: list[bytes] = []
    faults: list[InputError] = []
    size = skipped = 0
    for record in _with_last_fault(_records(file, name, options)):
        if isinstance(record, InputError):
            skipped += 1
            faults = [*faults, record][:_FAULTS_NAMED]
            continue
        # Split now: a record has no other place for the headings that the file's markup gave.
        records.append(
            json_line(segment(pack_titles(record) if options.part == "body" else record))
        )
        size += len(records[-1])
        if size > limit:
            raise too_large(f"{name}: its text, once read,", limit)
    if not records:
        raise faults[0] if faults else InputError(name, "the file has no records")
    named = json.dumps(list(map(str, faults))).encode()
    return b'{"documents": [%b], "skipped": %d, "faults": %b}' % (
        b",".join(records),
        skipped,
        named,
    )


def write_download(
    file: IO[bytes], extension: str, rows: Literal["records", "sentences"], labels: Sequence[str]
) -> tuple[bytes, list[str]]:
    """The JSON Lines in `file` in another format, and the writer's warnings."""

    def documents() -> Iterator[Document]:
        for record in _records(file, "records.jsonl", Options()):
            if isinstance(record, InputError):
                raise record
            yield unpack_titles(record)

    warnings: list[str] = []
    with tempfile.TemporaryDirectory(prefix="sentwise-") as folder:
        path = Path(folder, f"Results.{extension}")
        write(documents(), path, labels=labels, rows=rows, on_warning=warnings.append)
        return path.read_bytes(), [text.replace(str(path), path.name) for text in warnings]


def _records(file: IO[bytes], name: str, options: Options) -> Records:
    source = Source(name, unpacked(name, Lookahead(file.read)), options)
    yield from reader_for(source)(source)


def _with_last_fault(records: Records) -> Records:
    """The records before a fault that ends the reading are still worth showing."""
    try:
        yield from records
    except InputError as error:
        yield error
