"""Finds the citation in a JSON record from OpenAlex, arXiv, Crossref, Zotero or a user."""

from __future__ import annotations

from functools import lru_cache
from typing import Any

from sentwise.document import Document
from sentwise.formats.readers.citation import citation, one_line, split_authors, split_keywords
from sentwise.formats.readers.names import NAMES, find, plain

_KEYS = ("authors", "year", "date", "doi", "journal", "pmid", "url", "keywords")


def add_citation(document: Document, from_openalex: bool) -> None:
    """Adds the standard keys to `document.meta`, which holds the record's other fields."""
    meta = document.meta
    given = {role: meta[key] for role, key in _roles(tuple(meta))}
    if "authors_parsed" in meta:  # arXiv wraps its lines, and has LaTeX in "authors".
        given["authors"] = meta.pop("authors_parsed")
        document.text, document.title = one_line(document.text), one_line(document.title)
    authors = given.get("authors") or meta.get("authorships")
    keywords = given.get("keywords")
    found = citation(
        authors=split_authors(authors) if isinstance(authors, str) else _names(authors),
        year=_text(given.get("year"))
        or _text(meta, "issued", "date-parts", 0, 0)
        or _text(meta, "versions", 0, "created")
        or _text(given.get("date")),
        doi=_text(given.get("doi")) or _text(meta, "externalIds", "DOI"),
        journal=_text(given.get("journal"))
        or _text(given.get("journal"), 0)
        or _text(meta, "primary_location", "source", "display_name")
        or _text(meta, "journal-ref"),
        pmid=_text(given.get("pmid")) or _text(meta, "ids", "pmid"),
        url=_text(given.get("url")),
        keywords=split_keywords(keywords) if isinstance(keywords, str) else _names(keywords),
    )
    if from_openalex:  # Its nested catalogue data is many times the size of the abstract.
        document.title = document.title or _text(meta, "display_name")
        meta = {key: value for key, value in meta.items() if not _is_nested(value)}
    # A user's own value stands, unless its key promises another form.
    reformed = {"authors", "keywords", "doi"}
    if _text(meta, "year") == str(found.get("year")):
        reformed.add("year")
    document.meta = found | {
        key: value
        for key, value in meta.items()
        if key not in found or not (value is None or key in reformed)
    }


@lru_cache(maxsize=256)
def _roles(keys: tuple[str, ...]) -> list[tuple[str, str]]:
    names = [plain(key) for key in keys]
    return [(role, keys[i]) for role in _KEYS if (i := find(names, NAMES[role])) is not None]


def _text(value: Any, *path: str | int) -> str:
    """The string or number at `path` in `value`, or "" if there is none."""
    for step in path:
        if isinstance(value, dict):
            value = value.get(step)
        else:
            value = value[0] if step == 0 and isinstance(value, list) and value else None
    if isinstance(value, float):  # As pandas writes a column of years with gaps.
        return str(value).removesuffix(".0")
    return str(value) if type(value) in (str, int) else ""


def _names(items: Any) -> list[str]:
    return [_name(item) for item in items] if isinstance(items, list) else []


def _name(item: Any) -> str:
    parts = item if isinstance(item, list) else [_text(item, "family"), _text(item, "given")]
    return (
        _text(item)
        or ", ".join(filter(None, map(_text, parts)))
        or _text(item, "author", "display_name")
        or next(filter(None, (_text(item, key) for key in ("name", "display_name", "literal"))), "")
    )


def _is_nested(value: Any) -> bool:
    return isinstance(value, dict) or (
        isinstance(value, list) and any(isinstance(v, dict) or "openalex" in str(v) for v in value)
    )
