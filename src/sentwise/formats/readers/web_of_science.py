"""Web of Science's tagged format. Its tab-separated one is read as a table."""

from __future__ import annotations

import re

from sentwise.document import Document
from sentwise.formats.readers.citation import citation, one_line
from sentwise.formats.readers.source import Records, Source
from sentwise.formats.readers.tagged import Entry, entries

# FN, VR and EF frame the file and belong to no record.
_TAG = re.compile(r"(?!FN|VR|EF)([A-Z][A-Z0-9])(?: |$)")


def read(source: Source) -> Records:
    for entry in entries(source, _TAG, "PT", "ER"):
        if entry.last_line is None:
            yield _document(entry)
        else:
            yield entry.origin.error('the file is cut off: its last record has no "ER" line')


def _document(entry: Entry) -> Document:
    return Document(
        text=one_line(entry.first("AB")),
        id=one_line(entry.first("UT")) or str(entry.number),
        title=one_line(entry.first("TI")),
        meta=citation(
            authors=entry.items("AF", "AU", "CA"),
            year=entry.first("PY", "EA"),
            doi=entry.first("DI"),
            journal=entry.first("SO"),
            volume=entry.first("VL"),
            issue=entry.first("IS"),
            pages=[entry.first("BP"), entry.first("EP")],
            pmid=entry.first("PM"),
            keywords=entry.first("DE").split(";"),
        ),
        _origin=entry.origin,
    )
