"""Cuts a file of tagged lines into entries, for RIS, MEDLINE, Web of Science and EndNote."""

from __future__ import annotations

import re
from collections.abc import Iterator

from sentwise.document import Origin
from sentwise.formats.readers import limits
from sentwise.formats.readers.source import Source

# What a word processor or a web page makes of the spaces and the dash after a tag.
_RETYPED = str.maketrans("\xa0–", " -")


class Entry:
    """One record's tags and values, in order. A value keeps its line breaks."""

    def __init__(self, number: int, origin: Origin) -> None:
        self.number = number
        self.origin = origin
        self.lines: list[tuple[str, list[str]]] = []
        self.last_line: str | None = None
        """The file's last line, if the file ended while this entry was still open."""

    def fields(self) -> tuple[tuple[str, str], ...]:
        return tuple((tag, _join(lines)) for tag, lines in self.lines)

    def all(self, *tags: str) -> list[str]:
        """The values of the first of `tags` that has any."""
        for wanted in tags:
            values = [_join(lines) for tag, lines in self.lines if tag == wanted]
            if any(values):
                return [value for value in values if value]
        return []

    def first(self, *tags: str) -> str:
        return next(iter(self.all(*tags)), "")

    def items(self, *tags: str) -> list[str]:
        """Like `all`, for a field that has an item on each line."""
        return [line for value in self.all(*tags) for line in value.split("\n")]


def _join(lines: list[str]) -> str:
    return "\n".join(lines).strip()


def entries(
    source: Source, tag_line: re.Pattern[str], start: str, end: str | None = None
) -> Iterator[Entry]:
    """Each entry, up to its `end` tag or the next `start` tag.

    `tag_line` matches from the start of a line to its value, with the tag as its one group.
    Any other line continues the value above it, or is a vendor's note between entries.
    """
    entry: Entry | None = None
    count = size = 0
    has_start = False
    line = ""
    for number, line in source.lines():
        match = tag_line.match(line if line.isascii() else line[:12].translate(_RETYPED))
        tag = match[1] if match else None
        if entry and ((tag == start and has_start) or (end and end in (tag, line.rstrip()))):
            yield entry
            entry = None
        if match and tag != end:
            if entry is None:
                count += 1
                entry, size, has_start = Entry(count, source.origin("line", number)), 0, False
            has_start = has_start or tag == start
            entry.lines.append((match[1], [line[match.end() :].strip()]))
        elif entry:
            entry.lines[-1][1].append(line.strip())
        size += len(line)
        if entry and size > limits.MAX_RECORD:
            raise entry.origin.error(limits.TOO_LARGE)
    if entry:
        entry.last_line = line
        yield entry
