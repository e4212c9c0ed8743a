"""RIS, in each vendor's dialect."""

from __future__ import annotations

import re

from sentwise.document import Document
from sentwise.formats.readers.citation import citation, one_line
from sentwise.formats.readers.layout import from_abstract
from sentwise.formats.readers.source import Records, Source
from sentwise.formats.readers.tagged import Entry, entries

_TAG = re.compile(r" {0,4}([A-Z][A-Z0-9]{1,3})  -")
# Text that has been through a mail client or a web page loses one of the two spaces.
_LOOSE_TAG = re.compile(r"([A-Z][A-Z0-9])[^\S\n]{1,3}-")


def read(source: Source) -> Records:
    standard = re.search(r"(?m)^ *[A-Z]{2}[ \xa0]{2}[-–]", source.head_text)
    for entry in entries(source, _TAG if standard else _LOOSE_TAG, "TY", "ER"):
        if entry.last_line is None:
            yield _document(entry)
        else:
            yield entry.origin.error('the file is cut off: its last record has no "ER" line')


def _document(entry: Entry) -> Document:
    document = from_abstract("\n\n".join(entry.all("AB", "N2")))
    document.id = one_line(entry.first("ID", "AN")) or str(entry.number)
    document.title = one_line(entry.first("TI", "T1", "CT", "BT"))
    document.meta = citation(
        authors=entry.items("AU", "A1"),
        year=entry.first("PY", "Y1", "DA"),
        doi=entry.first("DO", "DOI", "DI") or _linked_doi(entry),
        journal=entry.first("JF", "T2", "JO", "JA", "J2", "J1"),
        volume=entry.first("VL"),
        issue=entry.first("IS"),
        pages=[entry.first("SP"), entry.first("EP")],
        pmid=_pmid(entry),
        url=entry.first("UR").partition("\n")[0],
        keywords=entry.items("KW"),
    )
    if notes := entry.all("N1") + entry.all("RN"):
        document.meta["notes"] = "\n".join(notes)
    document._origin = entry.origin
    document._ris = entry.fields()
    return document


def _linked_doi(entry: Entry) -> str:
    links = (value for tag in ("L3", "M3", "L2", "UR") for value in entry.all(tag))
    return next((link for link in links if re.search(r"(?:^|doi\.org/)10\.\d+/", link)), "")


def _pmid(entry: Entry) -> str:
    """RIS has no tag for it, so each database picks its own."""
    database = entry.first("DB", "DP").lower().partition("\n")[0]
    tag = {"scopus": "C2", "embase": "C5", "pubmed": "AN", "nlm": "AN"}.get(database, "PM")
    pmid = entry.first("PMID", tag)
    return pmid if pmid.isdigit() else ""
