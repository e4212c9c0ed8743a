"""MEDLINE's tagged format, which PubMed saves as .nbib or .txt."""

from __future__ import annotations

import re

from sentwise.document import Document
from sentwise.formats.readers.citation import citation, one_line
from sentwise.formats.readers.source import Records, Source
from sentwise.formats.readers.tagged import Entry, entries

# A tag is padded to four characters.
_TAG = re.compile(r"(PMID(?= ?-)|[A-Z]{2,4}(?= {1,2}- | {0,2}-$)|[A-Z]{4}(?=- )) *-")


def read(source: Source) -> Records:
    # ERIC writes this format too, with no PMID.
    start = "OWN" if source.head_text.lstrip().startswith("OWN ") else "PMID"
    others_have_source = False
    for entry in entries(source, _TAG, start):
        if _is_cut_off(entry, others_have_source):
            yield entry.origin.error("the file is cut off in its last record")
        else:
            yield _document(entry)
        others_have_source = others_have_source or bool(entry.first("SO"))


def _is_cut_off(entry: Entry, others_have_source: bool) -> bool:
    """The format has no end tag, but PubMed closes every article, though no book, with SO."""
    if entry.last_line is None or entry.first("SO", "BTI"):
        return False
    from_pubmed = bool(entry.first("STAT"))
    if entry.last_line.endswith("\n"):
        return from_pubmed and others_have_source
    mid_sentence = entry.lines[-1][0] == "AB" and entry.last_line[-1:] not in ".?!])"
    return from_pubmed or others_have_source or mid_sentence


def _document(entry: Entry) -> Document:
    dois = [value for value in entry.all("AID") + entry.all("LID") if value.endswith("[doi]")]
    return Document(
        text="\n\n".join(map(one_line, entry.all("AB") or entry.all("OAB")[:1])),
        id=one_line(entry.first("PMID", "OID")) or str(entry.number),
        title=one_line(entry.first("TI", "BTI", "TT")),
        meta=citation(
            authors=entry.all("FAU", "AU") + entry.all("CN"),
            year=entry.first("DP"),
            doi=dois[0].removesuffix("[doi]") if dois else "",
            journal=entry.first("JT", "TA", "BTI"),
            volume=entry.first("VI"),
            issue=entry.first("IP"),
            pages=[entry.first("PG")],
            pmid=entry.first("PMID"),
            keywords=entry.all("OT"),
        ),
        _origin=entry.origin,
    )
