"""Tells a file's format from how it starts, and loads that format's reader."""

from __future__ import annotations

import re
from collections.abc import Callable
from importlib import import_module

from sentwise.errors import InputError
from sentwise.formats.readers.source import BINARY, Records, Source


def reader_for(source: Source) -> Callable[[Source], Records]:
    reader: Callable[[Source], Records]
    reader = import_module(f"sentwise.formats.readers.{_format(source)}").read
    return reader


def _format(source: Source) -> str:
    text = source.head_text.lstrip()
    if "\0" in text:
        raise InputError(source.name, BINARY)
    if text.startswith("{") or source.suffix == ".jsonl":
        return "json_lines"
    lines = [line for line in text.split("\n", 40)[:40] if line.strip()]
    if lines and all(re.match(r"###|[^\t]{1,40}\t", line) for line in lines):
        return "labelled_lines"
    return "plain_text"
