"""Recognise the copyright notice that a publisher adds to the end of an abstract."""

import re
from collections.abc import Sequence

from sentwise.text.splitting import split
from sentwise.text.words import word_set

# Not the number in a list's "(c) 2000 adults".
_YEAR = r"(?:19|20)[0-9]{2}\b(?!\s(?!by\b|the\b)[a-z])"
_NOTICE = rf"""
    (?:Crown\s)? (?i:copyright):?\s* (?: © | \([cC]\) | {_YEAR} | (?:by\s)?[Tt]he\s[Aa]uthor )
  | [©Ⓒⓒ] | \([cC]\)\s?(?: {_YEAR} | The\sAuthor )
  | \(?Psyc(?:INFO|Info)\sDatabase\sRecord | This\sarticle\sis\sprotected\sby\scopyright
  | \[ABSTRACT\sFROM\s[A-Z]+\] | Copyright\sof\s.{{1,150}}?\sis\sthe\sproperty\sof
  | (?:{_YEAR}\.?\s)? Published\s(?:by\s[A-Z]|{_YEAR})
  | (?:\S\s)? {_YEAR}\s(?:Elsevier|Wiley|Springer|IEEE\.|The\sAuthor)
  | All\s[Rr]ights\s[Rr]eserved
"""
_OPENING = re.compile(rf"[(\[]?(?:{_NOTICE})", re.VERBOSE)
# Within a sentence the sign may be a product's ("MATLAB© was used"), so there it needs a year.
_UNMISTAKABLE = re.compile(rf"(?:Copyright\s*)?(?:©|\(C\)|\(c\))\s?(?:{_YEAR}|The\sAuthor)")
# Most abstracts have none of these, and need no closer look.
_CUES = word_set(
    "© ⓒ (c) copyright reserved published psycinfo [abstract elsevier wiley springer ieee author"
)
_SMALL_PRINT = re.compile(
    r"rights reserved|licen[cs]e|published (?:online|under|version)|publish(?:er|ing)|permission"
    r"|copyright|open.access|commercial re-?use|creative ?commons|behalf of|government work"
    r"|public domain|abridged|no warranty|individual use|responsibility of|\bdoi\b",
    re.IGNORECASE,
)
_LOWER_CASE_WORD = re.compile(r"\b(?!(?:and|the|for|part|under|its|their|des|der)\b)[a-z]{3,}")
_LONGEST = 1000


def notice_start(text: str) -> int:
    """Where the notice that ends `text` starts; the length of `text` if it has none."""
    offset = max(0, len(text) - _LONGEST)
    tail = text[offset:]
    lower = tail.lower()
    if not any(cue in lower for cue in _CUES):
        return len(text)
    starts = {start for start, _ in split(tail) if start or not offset}
    starts.update(match.start() for match in _UNMISTAKABLE.finditer(tail))
    starts.update(match.end() for match in re.finditer(r"[.!?]\s*", tail))
    for start in sorted(starts):
        if _OPENING.match(tail, start):
            rest = tail[start:]
            sentences = [rest[a:b] for a, b in split(rest)]
            if notice_length(sentences) == len(sentences):
                return offset + start
    return len(text)


def notice_length(sentences: Sequence[str]) -> int:
    """How many sentences at the end are a notice."""
    length = 0
    for count, sentence in enumerate(reversed(sentences), 1):
        if _OPENING.match(sentence.lstrip()) and _is_small_print(sentence, spare_words=2):
            length = count
        elif not _is_small_print(sentence):
            break
    return length


def _is_small_print(sentence: str, spare_words: int = 0) -> bool:
    """Whether a sentence can go on with a notice: legal words, or names alone."""
    return len(_LOWER_CASE_WORD.findall(sentence)) <= spare_words or bool(
        _SMALL_PRINT.search(sentence)
    )
