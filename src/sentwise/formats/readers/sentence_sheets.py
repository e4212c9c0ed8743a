"""A table with one row a sentence: our own sheet after a user has corrected it, or theirs."""

from __future__ import annotations

import math
from collections.abc import Iterable

from sentwise.document import FLAGS, Document, Sentence
from sentwise.errors import InputError
from sentwise.formats.readers.columns import Columns, Row
from sentwise.formats.readers.labels import is_weight, set_labels
from sentwise.formats.readers.source import Records

# Beside one of the others, a plain "id" numbers the rows.
_DOCUMENT_IDS = (
    "docid documentid document doc abstractid paperid paper articleid recordid id pmid doi file"
)
_NUMBERS = "sentencenumber sentenceno sentenceindex sentenceid position linenumber"


class SentenceSheet:
    """Groups rows into documents. It holds them all, since a user may have sorted them."""

    def __init__(self, columns: Columns, text: int) -> None:
        self._columns = columns
        record = columns.find("record")
        identifier = columns.find(_DOCUMENT_IDS if record is None else f"id {_DOCUMENT_IDS}")
        self._at = {
            "record": record,
            "id": identifier,
            "text": text,
            "number": columns.find(_NUMBERS),
            "label": columns.roles["label"],
            "title": columns.roles["title"],
            **{name: columns.find(name) for name in ("heading", "section", "weight")},
            **{name: columns.find(name) for name in ("confidence", "flags")},
        }

    def fits(self, sample: list[list[str]], labels_expected: bool) -> bool:
        """Whether the rows are sentences, and not records that each have a label of their own."""
        if self._at["text"] == self._columns.roles["sentence"]:
            return True
        if self._at["label"] is None or self._at["text"] == self._columns.roles["abstract"]:
            return False
        keys = [key for cells in sample if any(key := self._key(cells))]
        return bool(keys) and (labels_expected or len(set(keys)) <= len(keys) * 0.7)

    def documents(self, rows: Iterable[Row | InputError]) -> Records:
        groups: dict[tuple[str, str], list[Row]] = {}
        errors = []
        has_ids = self._at["record"] is not None or self._at["id"] is not None
        key = ("", "")
        for index, row in enumerate(rows):
            if isinstance(row, InputError):
                errors.append(row)
                continue
            record, identifier = self._key(row.cells) if has_ids else ("", str(index))
            # A cell that is left blank, or is merged with the one above, means the same document.
            if record not in ("", key[0]) or identifier not in ("", key[1]):
                key = (record, identifier)
            groups.setdefault(key, []).append(row)
        keys = list(groups)
        if all(record.isdecimal() for record, _ in keys):
            keys.sort(key=lambda key: float(key[0]))
        for number, key in enumerate(keys, 1):
            try:
                yield self._document(groups[key], number)
            except InputError as error:
                yield error
        yield from errors

    def _key(self, cells: list[str]) -> tuple[str, str]:
        return self._cell(cells, "record"), self._cell(cells, "id")

    def _cell(self, cells: list[str], name: str) -> str:
        index = self._at[name]
        return "" if index is None else cells[index].strip()

    def _document(self, rows: list[Row], number: int) -> Document:
        rows = self._in_order(rows)
        filled = [row for row in rows if self._cell(row.cells, "text")]
        document = Document.from_sentences(self._cell(row.cells, "text") for row in filled)
        for sentence, row in zip(document.sentences, filled, strict=True):
            self._annotate(sentence, row)
        # What is said of the whole document may stand in any of its rows.
        columns = zip(*(row.cells for row in rows), strict=True)
        cells = [next(filter(str.strip, column), "") for column in columns]
        document.id = self._cell(cells, "id") or self._cell(cells, "record") or str(number)
        document.title = self._cell(cells, "title")
        document.meta = self._columns.meta(cells, self._at.values())
        document.flags = tuple(f for f in FLAGS if f in self._cell(cells, "flags"))
        document._origin = rows[0].origin
        return document

    def _in_order(self, rows: list[Row]) -> list[Row]:
        """Sorted by sentence number. A row that a user added without one follows the row above."""
        places = [0.0]
        for row in rows:
            cell = self._cell(row.cells, "number")
            place = _number(cell) if cell else places[-1]
            if place is None:
                if self._columns.plain[self._at["number"] or 0] != "sentencenumber":
                    return rows  # Such as the ids "s1" and "s2".
                raise row.origin.error(f'the sentence number "{cell[:40]}" is not a number')
            places.append(place)
        return [rows[i] for i in sorted(range(len(rows)), key=lambda i: places[i + 1])]

    def _annotate(self, sentence: Sentence, row: Row) -> None:
        set_labels(sentence, self._cell(row.cells, "label").split("|"))
        sentence.heading = self._cell(row.cells, "heading") or None
        sentence.section = self._cell(row.cells, "section") or None
        sentence.confidence = _number(self._cell(row.cells, "confidence"))
        if cell := self._cell(row.cells, "weight"):
            weight = _number(cell)
            if weight is None or not is_weight(weight):
                cause = f'the weight must be a number that is 0 or more, not "{cell[:40]}"'
                raise row.origin.error(cause)
            sentence.weight = weight


def _number(cell: str) -> float | None:
    """A number as a spreadsheet shows it, perhaps with a decimal comma or a percent sign."""
    try:
        number = float(cell.removesuffix("%").replace(",", "."))
    except ValueError:
        return None
    return (number / 100 if cell.endswith("%") else number) if math.isfinite(number) else None
