"""PubMed XML: articles and books."""

from __future__ import annotations

from sentwise.document import Document
from sentwise.formats.readers.citation import citation
from sentwise.formats.readers.layout import Layout
from sentwise.formats.readers.source import Records, Source
from sentwise.formats.readers.xml_records import (
    Element,
    elements,
    inline_text,
    text_at,
    texts_at,
)


def read(source: Source) -> Records:
    is_bare = "<Pubmed" not in source.head_text  # MEDLINE's older files have no outer element.
    tags = ["MedlineCitation"] if is_bare else ["PubmedArticle", "PubmedBookArticle"]
    for number, record in elements(source, *tags):
        document = _document(record)
        document.id = document.meta.get("pmid", str(number))
        document._origin = source.origin("record", number)
        yield document


def _document(record: Element) -> Document:
    entry = next(record.iterchildren("MedlineCitation", "BookDocument"), record)
    work = next(entry.iterchildren("Article"), entry)
    abstract = _abstract(work.find("Abstract")) or _abstract(entry.find("OtherAbstract"))
    document = abstract.document()
    document.title = text_at(work, "ArticleTitle", "VernacularTitle", "Book/BookTitle")
    authors = [
        author
        for group in work.findall("AuthorList") or work.findall("Book/AuthorList")
        if group.get("Type") != "editors"
        for author in group.iterfind("Author")
    ]
    document.meta = citation(
        authors=map(_name, authors),
        year=text_at(
            work,
            "Journal/JournalIssue/PubDate/Year",
            "Journal/JournalIssue/PubDate/MedlineDate",
            "ArticleDate/Year",
            "Book/PubDate/Year",
        ),
        doi=text_at(record, "*/ArticleIdList/ArticleId[@IdType='doi']")
        or text_at(work, "ELocationID[@EIdType='doi']"),
        journal=text_at(work, "Journal/Title", "Journal/ISOAbbreviation", "Book/BookTitle"),
        volume=text_at(work, "Journal/JournalIssue/Volume"),
        issue=text_at(work, "Journal/JournalIssue/Issue"),
        pages=[text_at(work, "Pagination/MedlinePgn")],
        pmid=text_at(entry, "PMID"),
        keywords=texts_at(entry, "KeywordList/Keyword"),
    )
    return document


def _abstract(abstract: Element | None) -> Layout:
    layout = Layout()
    for part in [] if abstract is None else abstract.iterfind("AbstractText"):
        if (text := inline_text(part)).strip() or part.getnext() is not None:
            layout.heading(part.get("Label", ""))
            layout.paragraph(text)
    return layout


def _name(author: Element) -> str:
    parts = [text_at(author, "LastName", "CollectiveName"), text_at(author, "ForeName", "Initials")]
    return ", ".join(filter(None, parts))
