"""Which of a table's columns hold the text, the title and the citation."""

from __future__ import annotations

import re
from collections.abc import Iterable
from typing import Any, NamedTuple

from sentwise.document import Origin
from sentwise.errors import InputError
from sentwise.formats.readers.citation import citation, split_authors, split_keywords
from sentwise.formats.readers.names import KNOWN, NAMES, find, listed, plain

_LIKELY_TEXT = "summary description content resumen resumo résumé resume zusammenfassung 摘要 抄録"
# In an export without abstracts, these hold the longest cells.
_BIBLIOGRAPHIC = re.compile(
    "author|affil|address|fund|sponsor|referen|cit|title|keyword|term|tag|note|comment|reason"
    "|source|conference|publi|editor|right|name|extra|^..$"
)


class Row(NamedTuple):
    cells: list[str]
    origin: Origin
    extra: tuple[str, ...] = ()
    """Cells for which the header has no names."""


class Columns:
    """A table's header."""

    def __init__(self, cells: list[str]) -> None:
        self.names = _distinct(cells)
        self.named = [bool(cell.strip()) for cell in cells]
        self.plain = [plain(cell) for cell in cells]
        self.roles = {role: self.find(names) for role, names in NAMES.items()}
        if {"pt", "ti"} <= set(self.plain):  # Web of Science's ID holds keywords.
            self.roles["id"] = self.find("ut")

    def find(self, candidates: str) -> int | None:
        return find(self.plain, candidates)

    def cell(self, cells: list[str], role: str) -> str:
        index = self.roles[role]
        return "" if index is None else cells[index].strip()

    def meta(self, cells: list[str], used: Iterable[int | None]) -> dict[str, Any]:
        """The citation, then every column but those `used`, under its own name."""
        keys = ("authors", "year", "doi", "journal", "pmid", "url", "keywords")
        given = {key: self.cell(cells, key) for key in keys}
        meta = citation(
            authors=split_authors(given["authors"]),
            year=given["year"] or self.cell(cells, "date"),
            keywords=split_keywords(given["keywords"]),
            **{key: given[key] for key in ("doi", "journal", "pmid", "url")},
        )
        taken = {*used, *(self.roles[key] for key in keys)}
        if year := re.fullmatch(r"([12])[,.\s]?(\d{3})(?:[.,]0+)?", given["year"]):
            meta["year"] = int(year[1] + year[2])
        elif given["year"]:
            meta["year"] = given["year"]  # Such as "in press" or "2019-2020".
        for index, (name, cell) in enumerate(zip(self.names, cells, strict=True)):
            if index not in taken and (self.named[index] or cell.strip()):
                meta.setdefault(name, cell.strip())
        return meta

    def named_text(self, text_column: str | None, part: str) -> list[int]:
        """The columns whose names say that they hold the text."""
        if text_column is not None:
            exact = [i for i, name in enumerate(self.names) if name == text_column]
            return exact or [i for i, name in enumerate(self.plain) if name == plain(text_column)]
        roles = ["sentence", "abstract text", "body"]
        if part == "body":
            roles = ["sentence", "body", "text", "abstract"]
        for group in roles:
            best = {self.plain[i] for role in group.split() if (i := self.roles[role]) is not None}
            if best:
                return [i for i, name in enumerate(self.plain) if name in best]
        return []

    def choose_text(
        self, file: str, sample: list[list[str]], text_column: str | None, part: str
    ) -> int | None:
        """The column of the text, or None for an export that has titles alone."""
        sentence = self.roles["sentence"]
        numbered = sentence is not None and all(row[sentence].strip().isdigit() for row in sample)
        if numbered and self.roles["text"] is not None:
            self.roles["sentence"] = None
        found = self.named_text(text_column, part)
        if not found and text_column is None:
            found = self._likely_text(sample)
            if not found and self.roles["title"] is not None:
                return None
        if len(found) == 1:
            return found[0]
        if found:
            cause = f"the text could be in any of {listed([self.names[i] for i in found])}"
        else:
            missing = f'is named "{text_column}"' if text_column else "looks like text"
            cause = f"no column {missing}. The columns are {listed(self.names)}"
        raise InputError(file, f"{cause}. Pick one with --text-column")

    def _likely_text(self, sample: list[list[str]]) -> list[int]:
        is_export = self.roles["title"] is not None
        abstracts, others = [], []
        for index, name in enumerate(self.plain):
            cells = [row[index] for row in sample if row[index].strip()]
            if "abstract" in name and any(" " in cell for cell in cells):
                abstracts.append(index)
            elif name in _LIKELY_TEXT.split() or (
                name not in KNOWN
                and not (is_export and _BIBLIOGRAPHIC.search(name))
                and sum(map(_is_prose, cells)) * 2 >= max(1, len(cells))
            ):
                others.append(index)
        return abstracts or others


def _is_prose(cell: str) -> bool:
    words = cell.split()
    return len(words) >= 4 and "." in cell and sum(map(str.islower, words)) * 2 >= len(words)


def _distinct(cells: list[str]) -> list[str]:
    names: dict[str, None] = {}
    for number, cell in enumerate(cells, 1):
        name = " ".join(cell.split()) or f"column {number}"
        while name in names:
            name = f"{name} (column {number})"
        names[name] = None
    return list(names)
