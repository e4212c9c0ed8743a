"""JSON Lines: one record a line."""

from __future__ import annotations

from sentwise.formats.readers.json_records import to_document
from sentwise.formats.readers.json_values import DECODER, parse_failure
from sentwise.formats.readers.source import Records, Source


def read(source: Source) -> Records:
    count = 0
    for number, line in source.lines():
        if not line.strip():
            continue
        count += 1
        origin = source.origin("line", number)
        try:
            value = DECODER.decode(line)
        except (ValueError, RecursionError) as error:
            yield origin.error(parse_failure(error))
        else:
            yield to_document(value, count, origin)
