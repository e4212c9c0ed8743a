"""Checks values parsed from JSON, and makes them safe to write again."""

from __future__ import annotations

import json
import math
from typing import Any

from sentwise.formats.readers import limits
from sentwise.formats.readers.decoding import has_surrogates

# Not strict, so that a raw tab inside a string is text and not a fault.
DECODER = json.JSONDecoder(strict=False)


class BadValue(Exception):
    """The cause of a bad record. The reader adds the file and the place."""


def parse_failure(error: ValueError | RecursionError) -> str:
    """The cause, in words, of an error from the JSON parser."""
    if isinstance(error, RecursionError):
        return limits.TOO_DEEP
    if not isinstance(error, json.JSONDecodeError):
        return "not valid JSON (a number is too long)"
    if error.msg.startswith("Unterminated") or error.pos >= len(error.doc.rstrip()):
        return "not valid JSON (the record is cut off)"
    reason = error.msg.removesuffix(" at")
    return f"not valid JSON ({reason[0].lower()}{reason[1:]} at column {error.colno})"


def safe_text(text: str) -> str:
    """The same text, with U+FFFD for each lone surrogate."""
    if text.isascii() or not has_surrogates(text):
        return text
    return "".join("\ufffd" if "\ud800" <= c <= "\udfff" else c for c in text)


def safe(value: Any, depth: int = 1) -> Any:
    """The same value, without lone surrogates, and with null for NaN and infinity."""
    if isinstance(value, str):
        return safe_text(value)
    if isinstance(value, float):
        return value if math.isfinite(value) else None
    if not isinstance(value, dict | list):
        return value
    if depth > limits.MAX_DEPTH:
        raise BadValue(limits.TOO_DEEP)
    if isinstance(value, list):
        return [safe(item, depth + 1) for item in value]
    return {safe_text(key): safe(item, depth + 1) for key, item in value.items()}


def wrong_type(what: str, expected: str, value: Any) -> BadValue:
    kinds: dict[type, str] = {dict: "an object", list: "a list"}
    found = kinds.get(type(value)) or json.dumps(value)
    return BadValue(f"{what} must be {expected}, not {found[:40]}")


def string(value: Any, what: str) -> str:
    """`value` as text, where null stands for none."""
    if value is None:
        return ""
    if not isinstance(value, str):
        raise wrong_type(what, "a string", value)
    return safe_text(value)
