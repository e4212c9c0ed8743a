"""JSON Lines: one record a line."""

from __future__ import annotations

from sentwise.formats.readers.json_records import Values, documents, unwrapped
from sentwise.formats.readers.json_values import DECODER, parse_failure
from sentwise.formats.readers.source import Records, Source


def read(source: Source) -> Records:
    return documents(source, _values(source))


def _values(source: Source) -> Values:
    for number, line in source.lines():
        if not line.strip():
            continue
        origin = source.origin("line", number)
        try:
            value = DECODER.decode(line)
        except (ValueError, RecursionError) as error:
            yield origin, origin.error(parse_failure(error))
        else:
            for record in unwrapped(value):
                yield origin, record
