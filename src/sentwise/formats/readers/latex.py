"""Turns the LaTeX in a BibTeX field into plain text, and loses no word.

Only single commands go to pylatexenc. Given a whole field, it would take "5% of patients"
for a comment and drop each command that it does not know.
"""

from __future__ import annotations

import re
from functools import lru_cache
from typing import Any

_MATHS = re.compile(r"(?<!\\)\$(?![\s,.)])([^$]{1,200})(?<![\s\\])\$(?!\d)")
_FRACTION = re.compile(r"\\frac\{([^{}]*)\}\{([^{}]*)\}")
_TOKEN = re.compile(
    r"""
      (?P<style> \\(?:text(?:it|bf|rm|sc|tt|sf|sl|up|normal|su(?:per|b)script)?|emph|em|it|bf|rm|sc
        |tt|math(?:rm|bf|it|cal|bb|sf)|mbox|url|ensuremath|left|right|relax)\b\ ? )
    | (?P<accent> \\(?:['"`^~=.]|[cvuHkrdb](?=[\ {]))\ ?(?:\{\\?[A-Za-z]\}|\\[ij]\b\ ?|[A-Za-z]) )
    | (?P<word> \\[A-Za-z]+ )
    | \\(?P<escaped>.)
    | (?<=[\w.])~(?=[\w\\])
    | [{}]
    """,
    re.VERBOSE,
)


def to_text(latex: str) -> str:
    text = _MATHS.sub(r"\1", _FRACTION.sub(r"(\1)/(\2)", latex))
    text = _TOKEN.sub(_replace, text)
    return text.replace("---", "—").replace("--", "–").replace("``", "“").replace("''", "”")


def _replace(token: re.Match[str]) -> str:
    if token["accent"] or token["word"]:
        return _symbol(token[0])
    if escaped := token["escaped"]:
        return " " if escaped in "\\,;:" else "" if escaped in "-/!()" else escaped
    return " " if token[0] == "~" else ""


@lru_cache(maxsize=4096)
def _symbol(command: str) -> str:
    known = {r"\textless": "<", r"\textgreater": ">", r"\textbackslash": "\\", r"\par": " "}
    try:
        symbol = known.get(command) or _converter().latex_to_text(command)
    except Exception:  # A command that takes arguments fails in various ways without them.
        symbol = ""
    return symbol if symbol and len(symbol) <= 3 and "%s" not in symbol else f"{command[1:]} "


@lru_cache(maxsize=1)
def _converter() -> Any:
    from pylatexenc.latex2text import LatexNodes2Text

    return LatexNodes2Text()
