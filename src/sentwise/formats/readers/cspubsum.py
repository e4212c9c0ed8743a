"""A paper of CSPubSum (Collins et al. 2017): plain text under titles such as @&#ABSTRACT@&#."""

from __future__ import annotations

from dataclasses import replace
from typing import Any

from sentwise.document import Document
from sentwise.errors import InputError
from sentwise.formats.readers import plain_text
from sentwise.formats.readers.citation import citation, one_line
from sentwise.formats.readers.layout import Layout
from sentwise.formats.readers.source import Records, Source


def read(source: Source) -> Records:
    for whole in plain_text.read(source):
        yield whole if isinstance(whole, InputError) else _paper(whole, source.options.part)


def _paper(whole: Document, part: str) -> Document:
    front: dict[str, list[str]] = {"MAIN-TITLE": [], "HIGHLIGHTS": [], "KEYPHRASES": []}
    abstract, body = Layout(), Layout()
    pieces = whole.text.split("@&#")[1:]
    if len(pieces) % 2:
        raise InputError(whole._origin.file, 'a section\'s title lacks its closing "@&#"')
    for title, text in zip(pieces[::2], pieces[1::2], strict=True):
        paragraphs = [one_line(p) for p in text.split("\n\n") if p.strip()]
        if title in front:
            front[title] += paragraphs
            continue
        if title != "ABSTRACT":
            body.section(title)
        elif paragraphs:
            # Only common titles are marked, so the body may follow the abstract with none.
            abstract.paragraph(paragraphs.pop(0))
        for paragraph in paragraphs:
            body.paragraph(paragraph)
    chosen = (body or abstract) if part == "body" else (abstract or body)
    meta: dict[str, Any] = citation(keywords=front["KEYPHRASES"])
    if front["HIGHLIGHTS"]:
        meta["highlights"] = front["HIGHLIGHTS"]
    if abstract and chosen is body:
        meta["abstract"] = abstract.document().text
    title = " ".join(front["MAIN-TITLE"])
    return replace(chosen.document(), id=whole.id, title=title, meta=meta, _origin=whole._origin)
