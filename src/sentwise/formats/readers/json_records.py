"""Makes documents of JSON objects."""

from __future__ import annotations

from collections.abc import Iterator
from functools import lru_cache
from typing import Any

from sentwise.document import FLAGS, Document, Origin
from sentwise.errors import InputError
from sentwise.formats.readers import limits
from sentwise.formats.readers.json_sentences import take_sentences
from sentwise.formats.readers.json_values import BadValue, safe, safe_text, string, wrong_type
from sentwise.formats.readers.layout import from_abstract
from sentwise.formats.readers.names import NAMES, find, listed, plain
from sentwise.formats.readers.source import Options, Records, Source

Values = Iterator[tuple[Origin, Any]]
"""Parsed values, with an InputError in place of each that could not be parsed."""

RECORD_FIELDS = frozenset(("id", "title", "text", "abstract", "sentences"))

_INVERTED_INDEX = "abstract_inverted_index"
_WRAPPERS = ("results", "records", "documents", "items", "data", "papers", "articles", "works")
_CITATION_NAMES = frozenset(
    " ".join(NAMES[key] for key in ("authors", "year", "date", "doi", "journal", "pmid")).split()
) | {"keywords", "authorships", "issued", "abstractinvertedindex"}
_PATIENCE = 1000


def unwrapped(value: Any) -> list[Any]:
    """The records of a search result, or else `value` alone."""
    if isinstance(value, dict) and RECORD_FIELDS.isdisjoint(value):
        # Crossref and Europe PMC wrap theirs twice.
        inner = value.get("message") or value.get("resultList")
        wrapper = inner if isinstance(inner, dict) else value
        for key in (*_WRAPPERS, "result") if RECORD_FIELDS.isdisjoint(wrapper) else ():
            items = wrapper.get(key)
            if isinstance(items, list) and all(isinstance(item, dict) for item in items):
                return items
        return [wrapper if "DOI" in wrapper else value]
    return [value]


def documents(source: Source, values: Values) -> Records:
    """Records with no text field are held back until one shows that the file has the field."""
    held: list[Document | InputError] = []
    unknown: dict[str, None] = {}
    understood = False
    for number, (origin, value) in enumerate(values, 1):
        if not understood and isinstance(value, dict):
            fields = _fields(tuple(value), source.options)
            understood = bool(fields.text or (fields.title and not source.options.text_column))
            unknown |= dict.fromkeys(value)
        record = _record(value, number, origin, source.options)
        if understood or not unknown:
            yield from held
            held.clear()
            yield record
        else:
            held.append(record)
            if len(held) >= _PATIENCE:
                break
    if held:
        wanted = source.options.text_column or 'sentences", "text" or "abstract'
        found = listed([safe_text(name) for name in unknown])
        cause = f'no record has the field "{wanted}". The fields are {found}'
        first = held[0]._origin.place if isinstance(held[0], Document) else held[0].place
        raise InputError(source.name, f"{cause}. Pick one with --text-column", first)


class _Fields:
    """Which of a record's keys mean what."""

    def __init__(self, keys: tuple[str, ...], options: Options) -> None:
        names = [plain(key) for key in keys]

        def key_of(candidates: str) -> list[str]:
            index = find(names, candidates)
            return [] if index is None else [keys[index]]

        abstract = key_of(NAMES["abstract"]) + [key for key in keys if key == _INVERTED_INDEX]
        body = key_of(NAMES["body"])
        parts = body + abstract if options.part == "body" else abstract + body
        self.text = key_of("sentences") + key_of("text") + parts
        if (column := options.text_column) is not None:
            self.text = [column] if column in keys else key_of(plain(column))
        self.abstract = abstract
        self.title = key_of(NAMES["title"])
        self.id = key_of("id") + key_of("abstractid")
        self.other_id = key_of("docid documentid paperid articleid pmid")
        self.has_citation = not _CITATION_NAMES.isdisjoint(names)


_fields = lru_cache(maxsize=256)(_Fields)


def _record(value: Any, number: int, origin: Origin, options: Options) -> Document | InputError:
    if isinstance(value, InputError):
        return value
    try:
        if not isinstance(value, dict):
            raise wrong_type("a record", "an object", value)
        fields = _fields(tuple(value), options)
        document = _take_text(value, fields)
        document.id = _take_id(value, fields) or str(number)
        document.title = _title(value.pop(fields.title[0], None)) if fields.title else ""
        flags = value.get("flags")
        if isinstance(flags, list) and all(flag in FLAGS for flag in flags):
            document.flags = tuple(value.pop("flags"))
        own = value.pop("meta") if isinstance(value.get("meta"), dict) else {}
        document.meta = safe(value)
        if fields.has_citation:
            from sentwise.formats.readers.json_citation import add_citation

            add_citation(document, from_openalex=_INVERTED_INDEX in fields.abstract)
        if own:
            document.meta = safe(own) | document.meta
    except BadValue as error:
        return origin.error(str(error))
    document._origin = origin
    return document


def _take_text(record: dict[str, Any], fields: _Fields) -> Document:
    for key in fields.text:
        value = record.pop(key)
        # pandas writes a missing text as NaN.
        if value is None or value != value or (value == [] and not record.get("labels")):
            continue
        if key == _INVERTED_INDEX:
            return Document(text=_uninvert(value))
        if key.lower() == "sentences" or (isinstance(value, list) and key != "text"):
            return take_sentences(value, record)
        text = string(value, f'"{safe_text(key)}"')
        if key not in fields.abstract:
            return Document(text=text)
        if text or key == fields.text[-1]:
            return from_abstract(text)
    if record.get("labels") and ("sentences" in fields.text or not fields.text + fields.title):
        raise BadValue('the record has "labels" but no "sentences"')
    return Document()


def _uninvert(index: Any) -> str:
    """OpenAlex gives an abstract as the positions of each word."""
    if not isinstance(index, dict) or not all(
        isinstance(places, list) and all(type(place) is int for place in places)
        for places in index.values()
    ):
        raise BadValue(f'"{_INVERTED_INDEX}" must give each word a list of integers')
    if sum((len(word) + 1) * len(places) for word, places in index.items()) > limits.MAX_RECORD:
        raise BadValue(limits.TOO_LARGE)
    words = sorted((place, word) for word, places in index.items() for place in places)
    return safe_text(" ".join(word for _, word in words))


def _take_id(record: dict[str, Any], fields: _Fields) -> str:
    for key in fields.id + fields.other_id:
        value = record.get(key)
        if isinstance(value, float) and value.is_integer():
            value = int(value)
        if isinstance(value, str | int | float) and value == value:
            if key in fields.id:
                del record[key]
            return safe_text(str(value))
    return ""


def _title(value: Any) -> str:
    if isinstance(value, list):  # As Crossref gives it.
        value = value[0] if value else None
    if type(value) in (int, float):
        return str(value) if value == value else ""
    return string(value, '"title"')
