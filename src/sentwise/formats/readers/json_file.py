"""JSON: a list of records, a search result that wraps such a list, or a single record."""

from __future__ import annotations

import json
import re
from collections.abc import Iterator
from typing import Any

from sentwise.errors import InputError
from sentwise.formats.readers import limits
from sentwise.formats.readers.json_records import (
    RECORD_FIELDS,
    Values,
    documents,
    unwrapped,
)
from sentwise.formats.readers.json_values import DECODER, parse_failure
from sentwise.formats.readers.source import Records, Source
from sentwise.formats.readers.streams import BLOCK

_SPACE = re.compile(r"\s*")
_STREAMED = ("results", "records", "documents", "items")


def read(source: Source) -> Records:
    return documents(source, _values(source))


def _values(source: Source) -> Values:
    for number, record in enumerate(_records(_Cursor(source)), 1):
        yield source.origin("record", number), record


def _records(cursor: _Cursor) -> Iterator[Any]:
    while first := cursor.peek():
        if first == "[":
            yield from _items(cursor)
        elif first == "{":
            yield from _object(cursor)
        else:
            raise cursor.error("not valid JSON (expected a list or an object)")


def _items(cursor: _Cursor) -> Iterator[Any]:
    for _ in cursor.members("]"):
        yield from unwrapped(cursor.value())


def _object(cursor: _Cursor) -> Iterator[Any]:
    fields: dict[str, Any] = {}
    streamed = False
    for _ in cursor.members("}"):
        key = cursor.value()
        if not isinstance(key, str):
            raise cursor.error("not valid JSON (a field's name must be in double quotes)")
        cursor.expect(":")
        if key in _STREAMED and cursor.peek() == "[" and RECORD_FIELDS.isdisjoint(fields):
            yield from _items(cursor)
            streamed = True
        else:
            fields[key] = cursor.value()
    if not (streamed and RECORD_FIELDS.isdisjoint(fields)):
        yield from unwrapped(fields)


class _Cursor:
    """A place in JSON text of which little more than one value is held at a time."""

    def __init__(self, source: Source) -> None:
        self._source = source
        self._pieces = source.pieces(BLOCK)
        self._text = ""
        self._at = 0
        self._lines_before = 0

    def error(self, cause: str, at: int | None = None) -> InputError:
        line = self._lines_before + self._text.count("\n", 0, self._at if at is None else at) + 1
        return self._source.origin("line", line).error(cause)

    def peek(self) -> str:
        """The next character that is not a space, or "" at the end."""
        while True:
            self._at = _SPACE.match(self._text, self._at).end()  # type: ignore[union-attr]
            if self._at < len(self._text) or not self._read_more():
                return self._text[self._at : self._at + 1]

    def expect(self, mark: str) -> None:
        if (found := self.peek()) != mark:
            reason = f'expected "{mark}"' if found else "the file is cut off"
            raise self.error(f"not valid JSON ({reason})")
        self._at += 1

    def members(self, closing: str) -> Iterator[None]:
        """Stops at the start of each member of the list or object that opens here."""
        self._at += 1
        while self.peek() != closing:
            yield
            if self.peek() != closing:
                self.expect(",")
        self._at += 1

    def value(self) -> Any:
        self.peek()
        while True:
            try:
                value, end = DECODER.raw_decode(self._text, self._at)
            except json.JSONDecodeError as error:
                # The slack is for a word or an escape that the end of the text has split.
                at_end = error.msg.startswith("Unterminated") or error.pos > len(self._text) - 12
                failure = self.error(parse_failure(error), error.pos)
                if not (at_end and self._read_more()):
                    raise failure from None
            except (ValueError, RecursionError) as error:
                raise self.error(parse_failure(error)) from None
            else:
                may_go_on = isinstance(value, int | float) and end > len(self._text) - 3
                length = end - self._at
                if not (may_go_on and self._read_more()):
                    self._at += length
                    return value

    def _read_more(self) -> bool:
        """Doubles the unread text, so that parsing it again costs linear time in all."""
        unread = self._text[self._at :]
        if len(unread) > limits.MAX_RECORD:
            raise self.error(limits.TOO_LARGE)
        wanted = min(max(BLOCK, len(unread)), limits.MAX_RECORD + 1 - len(unread))
        pieces = [unread]
        for piece in self._pieces:
            pieces.append(piece)
            wanted -= len(piece)
            if wanted <= 0:
                break
        self._lines_before += self._text.count("\n", 0, self._at)
        self._text, self._at = "".join(pieces), 0
        return len(pieces) > 1
