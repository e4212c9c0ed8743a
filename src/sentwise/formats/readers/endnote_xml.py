"""EndNote XML, which Zotero and Mendeley also write."""

from __future__ import annotations

from sentwise.formats.readers.citation import citation
from sentwise.formats.readers.layout import from_abstract
from sentwise.formats.readers.source import Records, Source
from sentwise.formats.readers.xml_records import elements, inline_text, text_at, texts_at


def read(source: Source) -> Records:
    for number, record in elements(source, "record"):
        origin = source.origin("record", number)
        if record.find("titles") is None and record.find("ref-type") is None:
            yield origin.error("this is not an EndNote record: it has no <titles> or <ref-type>")
            continue
        text = "\n\n".join(map(inline_text, record.iterfind("abstract")))
        # EndNote writes a line break as a carriage return.
        document = from_abstract(text.replace("\r\n", "\n").replace("\r", "\n").strip())
        document.id = text_at(record, "rec-number", "accession-num") or str(number)
        document.title = text_at(record, "titles/title")
        document.meta = citation(
            authors=texts_at(record, "contributors/authors/author"),
            year=text_at(record, "dates/year", "dates/pub-dates/date"),
            doi=text_at(record, "electronic-resource-num"),
            journal=text_at(record, "periodical/full-title", "titles/secondary-title"),
            volume=text_at(record, "volume"),
            issue=text_at(record, "number"),
            pages=[text_at(record, "pages")],
            url=text_at(record, "urls/related-urls/url", "urls/web-urls/url"),
            keywords=texts_at(record, "keywords/keyword"),
        )
        if notes := [*filter(None, (text_at(record, "notes"), text_at(record, "research-notes")))]:
            document.meta["notes"] = "\n".join(notes)
        document._origin = origin
        yield document
