"""Finds a table's header among its first rows, which may hold a title or a search query."""

from __future__ import annotations

from sentwise.formats.readers.names import KNOWN, plain

MAX_ROWS_ABOVE = 50


def known_names(row: list[str], text_column: str | None) -> int:
    """How many different cells of `row` are names that a header would have."""
    names = {plain(cell) for cell in row if len(cell) < 200} - {""}
    return sum(name in KNOWN or name == plain(text_column or "") for name in names)


def could_be_header(row: list[str]) -> bool:
    cells = [cell.strip() for cell in row if cell.strip()]
    sentences = sum(len(cell) > 80 or (cell.count(" ") > 2 and cell[-1] == ".") for cell in cells)
    return any(any(map(str.isalpha, cell)) for cell in cells) and sentences <= len(cells) // 4


def find_header(rows: list[list[str]], text_column: str | None) -> int | None:
    """The row with the most known names, or else the first that is as full as any."""
    rows = rows[:MAX_ROWS_ABOVE]
    if not rows:
        return None
    filled = [sum(bool(cell.strip()) for cell in row) for row in rows]
    # A pandas index leaves one header cell empty.
    full = next(i for i, count in enumerate(filled) if count >= max(filled) - (max(filled) > 2))
    # Below a full row, one known name is more likely to be a value, such as the label "title".
    scores = [
        score if could_be_header(row) and (score > 1 or i <= full or filled[full] <= 1) else 0
        for i, row in enumerate(rows)
        for score in [known_names(row, text_column)]
    ]
    best = max(range(len(rows)), key=lambda i: (scores[i] > 0, scores[i], filled[i] > 1))
    if scores[best] > 1 or (scores[best] and filled[best] * 2 > filled[full]):
        return best
    return full if could_be_header(rows[full]) else None
