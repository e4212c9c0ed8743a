"""Find the running heads and page numbers that plain text copied from a PDF still has."""

from __future__ import annotations

import re
from collections import defaultdict
from dataclasses import replace
from itertools import pairwise

from sentwise.document import Document, Sentence

_LONGEST = 150


def running_heads(document: Document) -> frozenset[str]:
    """Short lines that end no sentence and recur, but for their numbers, above other text."""
    lines = [line for line in map(str.strip, document.text.splitlines()) if line]
    below: dict[str, set[str]] = defaultdict(set)
    for line, following in pairwise([*lines, ""]):
        if len(line) < _LONGEST and not line[0].islower() and line[-1] not in ".?!,;:":
            below[_likeness(line)].add(_likeness(following))
    return frozenset(line for line, others in below.items() if len(others) > 1)


def without_heads(sentence: Sentence, heads: frozenset[str]) -> Sentence | None:
    """The sentence less any heads above it; None if it is a head, or one interrupts it."""
    if not heads:
        return sentence
    lines = sentence.text.splitlines(keepends=True)
    is_head = [bool(line.strip()) and _likeness(line) in heads for line in lines]
    if not any(is_head):
        return sentence
    first = next((n for n, line in enumerate(lines) if line.strip() and not is_head[n]), 0)
    text = "".join(lines[first:]).lstrip()
    if any(is_head[first:]) or text[0].islower():
        return None
    return replace(sentence, text=text, start=sentence.end - len(text))


def _likeness(line: str) -> str:
    return re.sub(r"\d+", "0", "".join(line.split()))
