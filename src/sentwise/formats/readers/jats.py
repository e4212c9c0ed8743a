"""JATS, the XML of PubMed Central and most publishers: an article's abstract or its body."""

from __future__ import annotations

from collections.abc import Callable

from sentwise.formats.readers.citation import citation
from sentwise.formats.readers.layout import Layout
from sentwise.formats.readers.source import Records, Source
from sentwise.formats.readers.xml_records import (
    Element,
    child_text,
    elements,
    text_at,
    text_of,
    texts_at,
)

_BLOCKS = {"p", "sec", "list", "list-item", "disp-quote", "def-list", "def-item", "statement"}
_NOT_PROSE = {
    *("fig", "fig-group", "table-wrap", "table-wrap-group", "table", "graphic", "media"),
    *("disp-formula", "disp-formula-group", "supplementary-material", "boxed-text"),
    *("fn", "fn-group", "ref-list", "label", "object-id", "sec-meta", "kwd-group"),
}


def read(source: Source) -> Records:
    for number, article in elements(source, "article"):
        origin = source.origin("record", number)
        if article.find("front") is None and article.find("body") is None:
            yield origin.error("this is not a JATS article: it has no <front> and no <body>")
            continue
        abstract = _abstract(article)
        body = _body(article) if source.options.part == "body" or not abstract else None
        document = (body or abstract).document()
        document.title = text_at(article, "front/article-meta/title-group/article-title")
        document.meta = _citation(article)
        if body and abstract:
            document.meta["abstract"] = abstract.document().text
        document.id = _identifier(article, "pmid", "pmcid", "pmc", "doi") or (
            source.file_name if article.getparent() is None else str(number)
        )
        document._origin = origin
        yield document


def _abstract(article: Element) -> Layout:
    # The main abstract has no type; the others are teasers, highlights and lay summaries.
    abstracts = article.findall("front/article-meta/abstract")
    abstracts.sort(key=lambda a: a.get("abstract-type") not in (None, "structured", "main"))
    layout = Layout()
    for abstract in abstracts:
        if not layout:
            if text_at(abstract, "title").lower().rstrip(":") == "summary":
                abstract.find("title").clear(keep_tail=True)
            _add(abstract, layout, layout.heading)
    return layout


def _body(article: Element) -> Layout:
    layout = Layout()
    for body in article.iterfind("body"):
        _add(body, layout, layout.section)
    return layout


def _add(block: Element, layout: Layout, add_title: Callable[[str], None]) -> None:
    run = [block.text or ""]
    for child in block:
        if child.tag in _NOT_PROSE:
            run.append("" if child.tag == "fn" else " ")
        elif child.tag == "title":
            add_title(text_of(child))
        elif child.tag in _BLOCKS:
            layout.paragraph("".join(run))
            run = []
            if child.get("sec-type") != "supplementary-material":
                _add(child, layout, add_title)
        else:
            run.append(child_text(child, run[-1]))
        run.append(child.tail or "")
    layout.paragraph("".join(run))


def _identifier(article: Element, *kinds: str) -> str:
    return text_at(article, *(f"front/article-meta/article-id[@pub-id-type='{k}']" for k in kinds))


def _citation(article: Element) -> dict[str, object]:
    people = article.iterfind("front/article-meta/contrib-group/contrib")
    return citation(
        authors=[_name(p) for p in people if p.get("contrib-type", "author") == "author"],
        year=text_at(article, "front/article-meta/pub-date/year"),
        doi=_identifier(article, "doi"),
        journal=text_at(article, "front/journal-meta//journal-title"),
        volume=text_at(article, "front/article-meta/volume"),
        issue=text_at(article, "front/article-meta/issue"),
        pages=[text_at(article, f"front/article-meta/{end}") for end in ("fpage", "lpage")],
        pmid=_identifier(article, "pmid"),
        keywords=texts_at(article, "front/article-meta/kwd-group/kwd"),
    )


def _name(person: Element) -> str:
    if (group := person.find("collab")) is not None:
        return str(group.text or text_of(group))
    parts = [text_at(person, ".//surname", "string-name"), text_at(person, ".//given-names")]
    return ", ".join(filter(None, parts))
