"""EndNote's tagged format (.enw)."""

from __future__ import annotations

import re

from sentwise.document import Document
from sentwise.formats.readers.citation import citation, one_line
from sentwise.formats.readers.layout import from_abstract
from sentwise.formats.readers.source import Records, Source
from sentwise.formats.readers.tagged import Entry, entries

_TAG = re.compile(r"%(\S)(?: |$)")


def read(source: Source) -> Records:
    for entry in entries(source, _TAG, "0"):
        # With no end tag, only an abstract that stops in mid-sentence shows a cut.
        if entry.last_line and entry.lines[-1][0] == "X" and entry.last_line[-1] not in "\n.?!])":
            yield entry.origin.error("the file is cut off in its last record")
        else:
            yield _document(entry)


def _document(entry: Entry) -> Document:
    document = from_abstract("\n\n".join(entry.all("X")))
    document.id = one_line(entry.first("M", "F")) or str(entry.number)
    document.title = one_line(entry.first("T"))
    document.meta = citation(
        authors=entry.items("A"),
        year=entry.first("D", "8"),
        doi=entry.first("R"),
        journal=entry.first("J", "B"),
        volume=entry.first("V"),
        issue=entry.first("N"),
        pages=[entry.first("P")],
        url=entry.first("U").partition("\n")[0],
        keywords=[word for line in entry.items("K") for word in line.split(";")],
    )
    if notes := entry.all("Z") + entry.all("<"):
        document.meta["notes"] = "\n".join(notes)
    document._origin = entry.origin
    return document
