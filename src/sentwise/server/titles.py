"""Carry a paper's section titles to the page and back. A summary uses them; a record has none."""

from dataclasses import replace

from pydantic import TypeAdapter, ValidationError

from sentwise.document import Document, Title

_FIELD = "_titles"
_SPANS = TypeAdapter(list[tuple[int, int]])


def pack_titles(document: Document) -> Document:
    """The same document, with the places of its titles in `meta`."""
    spans = [(title.start, title.end) for title in document._titles if title.is_section]
    return replace(document, meta=document.meta | {_FIELD: spans}) if spans else document


def unpack_titles(document: Document) -> Document:
    meta = dict(document.meta)
    try:
        spans = _SPANS.validate_python(meta.pop(_FIELD, []))
    except ValidationError:
        return document  # It is a user's own field of the same name.
    return replace(document, meta=meta, _titles=tuple(Title(*span, True) for span in spans))
