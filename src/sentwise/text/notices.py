"""Recognise the copyright notice that a publisher adds to the end of an abstract."""

import re
from collections.abc import Sequence

from sentwise.text.splitting import split

_YEAR = r"(?:19|20)[0-9]{2}\b"
_NOTICE = rf"""
    (?:Crown\s)? (?i:copyright):?\s* (?: © | \([cC]\) | {_YEAR} | (?:by\s)?[Tt]he\s[Aa]uthor )
  | [©Ⓒⓒ] | \([cC]\)\s?(?: {_YEAR} | The\sAuthor )
  | \(?Psyc(?:INFO|Info)\sDatabase\sRecord | This\sarticle\sis\sprotected\sby\scopyright
  | \[ABSTRACT\sFROM\s[A-Z]+\] | Copyright\sof\s.{{1,150}}?\sis\sthe\sproperty\sof
  | (?:{_YEAR}\.?\s)? Published\s(?:by\s[A-Z]|{_YEAR})
  | {_YEAR}\s(?:Elsevier|Wiley|Springer|IEEE\.|The\sAuthor) | All\s[Rr]ights\s[Rr]eserved
"""
_OPENING = re.compile(rf"[(\[]?(?:{_NOTICE})", re.VERBOSE)
# Within a sentence the sign may be a product's ("MATLAB© was used"), so there it needs a year.
_UNMISTAKABLE = re.compile(rf"(?:Copyright\s*)?(?:©|\(C\)|\(c\))\s?(?:{_YEAR}|The\sAuthor)")
_CUES = ("©", "ⓒ", "(c)", "copyright", "rights reserved", "published", "psycinfo", "abstract from")
_PUBLISHERS = ("elsevier", "wiley", "springer", "ieee", "the author")
_SMALL_PRINT = re.compile(
    r"rights reserved|licen[cs]e|publish|permission|permitted|copyright|open.access|re-?use"
    r"|creative ?commons|behalf of|government work|public domain|abridged|warranty|e-?mail|doi\b",
    re.IGNORECASE,
)
_LOWER_CASE_WORD = re.compile(r"\b(?!(?:and|the|for|part|under|its|their|des|der)\b)[a-z]{3,}")
_LONGEST = 1000


def notice_start(text: str) -> int:
    """Where the notice that ends `text` starts; the length of `text` if it has none."""
    offset = max(0, len(text) - _LONGEST)
    tail = text[offset:]
    lower = tail.lower()
    if not any(cue in lower for cue in _CUES + _PUBLISHERS):
        return len(text)
    starts = {start for start, _ in split(tail) if start or not offset}
    starts.update(match.start() for match in _UNMISTAKABLE.finditer(tail))
    starts.update(match.end() for match in re.finditer(r"[.!?]\s*", tail))
    for start in sorted(starts):
        if _OPENING.match(tail, start):
            rest = tail[start:]
            if all(_is_small_print(rest[a:b]) for a, b in split(rest)[1:]):
                return offset + start
    return len(text)


def notice_length(sentences: Sequence[str]) -> int:
    """How many sentences at the end are a notice."""
    length = 0
    for count, sentence in enumerate(reversed(sentences), 1):
        if _OPENING.match(sentence.lstrip()):
            length = count
        elif not _is_small_print(sentence):
            break
    return length


def _is_small_print(sentence: str) -> bool:
    """Whether a sentence can go on with a notice: legal words, or names alone."""
    return not _LOWER_CASE_WORD.search(sentence) or bool(_SMALL_PRINT.search(sentence))
