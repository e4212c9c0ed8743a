"""Makes a document of one JSON object."""

from __future__ import annotations

from typing import Any

from sentwise.document import Document, Origin
from sentwise.errors import InputError
from sentwise.formats.readers.json_sentences import take_sentences
from sentwise.formats.readers.json_values import BadValue, safe, string, wrong_type


def to_document(record: Any, number: int, origin: Origin) -> Document | InputError:
    try:
        if not isinstance(record, dict):
            raise wrong_type("a record", "an object", record)
        if record.get("sentences"):
            document = take_sentences(record)
        else:
            record.pop("sentences", None)
            key = "text" if record.get("text") is not None else "abstract"
            document = Document(text=string(record.pop(key, None), f'"{key}"'))
        identifier = record.pop("id" if "id" in record else "abstract_id", None)
        document.id = str(number) if identifier is None else safe(str(identifier))
        document.title = string(record.pop("title", None), '"title"')
        document.flags = tuple(record.pop("flags", ()))
        meta = record.pop("meta", {})
        document.meta = safe(meta | record)
    except BadValue as error:
        return origin.error(str(error))
    document._origin = origin
    return document
