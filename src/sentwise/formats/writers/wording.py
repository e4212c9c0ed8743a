"""Turn metadata into plain text, for formats that hold nothing else."""

from __future__ import annotations

import json
from typing import Any

from sentwise.document import Document


def as_text(value: Any) -> str:
    """A list of strings is joined by semicolons, and anything deeper is written as JSON."""
    if value is None:
        return ""
    if isinstance(value, str):
        text = value
    elif isinstance(value, list | tuple) and all(isinstance(item, str) for item in value):
        text = "; ".join(value)
    else:
        text = json.dumps(value, ensure_ascii=False)
    # UTF-8 cannot hold a lone surrogate, so it is spelled out.
    return text if text.isascii() else text.encode("utf-8", "backslashreplace").decode()


def is_summary(document: Document) -> bool:
    return any(sentence.score is not None for sentence in document.sentences)
