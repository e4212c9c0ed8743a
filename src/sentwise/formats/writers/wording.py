"""Turn metadata into plain text, for formats that hold nothing else."""

from __future__ import annotations

import json
from typing import Any


def as_text(value: Any) -> str:
    """A list is joined by semicolons, and anything deeper is written as JSON."""
    if value is None:
        return ""
    if isinstance(value, str):
        return value
    if isinstance(value, list | tuple) and all(isinstance(item, str) for item in value):
        return "; ".join(value)
    return json.dumps(value, ensure_ascii=False)
