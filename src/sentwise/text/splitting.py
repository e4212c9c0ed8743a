"""Split scientific text into sentences.

Each possible break is judged from a few hundred characters around it at most, so time is linear.
"""

import re

from sentwise.text.words import OPENERS, word_set

_STOP = re.compile(
    r"""
    [.!?。！？\n\r\u2029] (?:
        (?<=[.!?]) (?!(?<=[0-9]\.)[0-9]) [.!?]*+
        (?P<closers> ["'”’»)\]]*+ )
        (?:  # a citation after the stop
            \[ [0-9][0-9,;\ –-]{0,30} \]
          | (?<=[a-z]{2}[a-z)]\.) (?:[0-9]{1,3}[,–-]){0,8} [0-9]{1,3} (?=\s[A-Z][a-z\ ])
          | [⁰¹²³⁴-⁹] [⁰¹²³⁴-⁹,⁻]*+
        )?
      | (?P<certain>  # a Chinese or Japanese stop, a blank line, a bullet
            (?<=[。！？]) [。！？”’」』）]*+
          | (?: (?<=\r)\n?+ | (?<=\n) ) [^\S\r\n]*+ (?: [\r\n] | (?=•) )
          | (?<=\u2029)
        )
    ) (?P<gap> \s*+ )
    """,
    re.VERBOSE,
)
_NEXT_WORD = re.compile(r"""["'“‘(\[]{0,3}([^\s,;:]{0,30})""")
_GLUED = re.compile(r"(?:[A-Z][a-z]+(?:-[a-z]+)*|[A-Z]{4,}(?=:)|A(?= [a-z]))(?:[,:]?\s|:)")
_ENUMERATOR = re.compile(r"\(?(?:[0-9]{1,2}|[ivx]{1,4}|[IVX]{1,4}|[a-hA-H])\)?")
_LIST_ITEM = re.compile(r"\(?(?:[0-9]{1,2}|[ivx]{1,4}|[a-h])\)\s")
_DOTTED = re.compile(r"(?:[^\W\d]{1,2}\.)+[^\W\d]")
_INITIAL = re.compile(r"[A-Z]\.(?:-?[A-Z]\.)*(?:\s[A-Z(]|,)")
_SPECIES = re.compile(r"[a-z]{3}")
_RIGHTS = re.compile(r"all rights reserved", re.IGNORECASE)
_BLANK_LINE = re.compile(r"\n[^\n]*+\n|\r[^\r]*+\r|\u2029")
_WORD_REACH = 40
_BRACKET_REACH = 150

# Abbreviations that lead into more of their sentence.
_LEADING = word_set(
    """e.g eg i.e ie cf c.f vs v.s viz approx ca dr drs mr mrs prof st mt incl excl esp w.r.t a.k.a
    syn pv cv cvs subsp ssp bv"""
)
# Words that are abbreviations before a number or a code: "Fig. 2", "no. NCT01".
_NUMBERING = word_set(
    """fig figs eq eqs eqn ref refs no nos nr vol vols pp p sec sect ch chap tab art suppl ver para
    reg ex thm def appx app est max avg pt jan feb mar apr jun jul aug sep sept oct nov dec s ss n c
    v"""
)
# Abbreviations that may end a sentence, but more often do not.
_TRAILING = word_set(
    """al inc ltd co corp jr sr bros dept univ var v ph.d natl acad sci proc biol chem mol exp med
    immunol biochem int res clin"""
)
# Abbreviations after which a capital starts a sentence, though a number or a bracket does not.
_CLOSING = word_set("etc sp spp resp wt mol nov conc")
_SPACED = ("i. e.", "e. g.")
# The words before an initial: "a proof by R. Fisher", unlike "vitamin D. Outcomes".
_BEFORE_NAME = word_set("by dr dr. prof prof. professor mr. mrs. ms. the")


def split(text: str) -> list[tuple[int, int]]:
    """The sentences of `text`, as spans of code points with no white space at either end."""
    spans: list[tuple[int, int]] = []
    start = len(text) - len(text.lstrip())
    caseless = text.islower()
    for stop in _STOP.finditer(text, start):
        if stop["certain"] is not None or _ends_sentence(text, start, stop, caseless):
            _add(spans, text, start, stop.end())
            start = stop.end()
    _add(spans, text, start, len(text))
    return spans


def _add(spans: list[tuple[int, int]], text: str, start: int, end: int) -> None:
    if length := len(text[start:end].rstrip()):
        spans.append((start, start + length))


def _ends_sentence(text: str, start: int, stop: re.Match[str], caseless: bool) -> bool:
    """Whether the sentence that began at `start` ends with this full stop, "?" or "!"."""
    mark, after = stop.start(), stop.end()
    gap = stop["gap"]
    if gap != " " and _BLANK_LINE.search(gap):
        return True
    if after == len(text) or text[after] in ".,;:)]=<>%":
        return False
    before = text[max(start, mark - _WORD_REACH) : mark].split()
    if not before:
        return False
    if not gap and not _is_glued(text, before[-1], stop):
        return False
    if _in_brackets(text, start, stop.start("gap")):
        return False
    following = _NEXT_WORD.match(text, after)[1]  # type: ignore[index]  # matches anywhere
    lower_case = following[:1].islower()
    if lower_case and not (caseless or _may_open(text, after, following)):
        return False
    if text[mark] != ".":
        return before[-1] != "Yahoo" and not (lower_case and stop["closers"])
    if _labels_list_item(before):
        return False
    return not _is_abbreviation(text, before, following, stop)


def _is_glued(text: str, word: str, stop: re.Match[str]) -> bool:
    """Whether a space is missing, as in "arms.The", and this is no name such as "Web.Config"."""
    if text[stop.end()] == "©":
        return True
    match = _GLUED.match(text, stop.end())
    if not match or "://" in word or "@" in word or "www." in word:
        return False
    following = match[0].rstrip().rstrip(",")
    if following.lower() in OPENERS or following.endswith(":"):
        return len(word) > 1 and (following != "A" or word[-2:].islower() or word[-1] == ")")
    return len(following) > 3 and len(word) > 2 and (word.islower() or not word[-1].isalpha())


def _in_brackets(text: str, start: int, position: int) -> bool:
    """Whether a bracket that opened shortly before `position` closes shortly after it."""
    behind = text[max(start, position - _BRACKET_REACH) : position]
    for opening, closing in ("()", "[]"):
        if opening in behind and behind.count(opening) > behind.count(closing):
            depth = 1
            for character in text[position : position + _BRACKET_REACH]:
                depth += (character == opening) - (character == closing)
                if not depth:
                    return True
    return False


def _may_open(text: str, position: int, word: str) -> bool:
    """Whether a word that starts in lower case can start a sentence, as "mRNA" and "c-fos" do."""
    if "α" <= word[0] <= "ω" or word in ("we", "however") or _LIST_ITEM.match(text, position):
        return True
    plain = word.islower() and word.rstrip(".)]").isalpha()
    return not plain and "." not in word[:-1]


def _labels_list_item(before: list[str]) -> bool:
    """Whether the last word is the "1" of "Aims: 1. To test"."""
    leads = len(before) == 1 or before[-2][-1] in ":;"
    return leads and bool(_ENUMERATOR.fullmatch(before[-1])) and before[-1][-1] != ")"


def _is_abbreviation(text: str, before: list[str], following: str, stop: re.Match[str]) -> bool:
    """Whether the full stop belongs to the last word alone, and the sentence goes on."""
    word = before[-1].rpartition("(")[2].lstrip("[\"'“‘")
    lower = word.lower()
    capital = text[stop.end()].isupper()
    opener = following[:1].isupper() and following.lower() in OPENERS
    if stop["closers"]:
        return False
    if lower in _LEADING and (word.islower() or (word.istitle() and word != "Ca")):
        return True
    if opener:
        if _RIGHTS.match(text, stop.end()):
            return lower in _TRAILING or bool(_DOTTED.fullmatch(word))
        return False
    if len(word) == 1 and word.isupper():
        return _is_initial(text, before, following, stop.end())
    if lower in _NUMBERING and (word.islower() or word.istitle() or lower in ("fig", "no")):
        measured = len(before) > 1 and before[-2][-1].isdigit() and word in ("s", "sec")
        if not measured and (any(map(str.isdigit, following)) or _ENUMERATOR.fullmatch(following)):
            return True
    if f"{word}. {following}" in _SPACED or " ".join(before[-2:]) + "." in _SPACED:
        return True
    if lower in _TRAILING and (word.istitle() or word in ("al", "var", "v")) and word != "V":
        return True
    if _DOTTED.fullmatch(word):
        return not (word.islower() and capital and following[1:].islower())
    if lower in _CLOSING:
        return not capital
    return False


def _is_initial(text: str, before: list[str], following: str, position: int) -> bool:
    """Whether a lone capital is an initial ("R. A. Fisher") and no label ("vitamin D.")."""
    if len(before) == 1 or before[-1][0] == "(" or _SPECIES.match(following):
        return True
    previous = before[-2]
    if _INITIAL.match(text, position) or _INITIAL.match(previous + ","):
        return True
    if before[-1] == "J":
        return True
    return following.istitle() and previous.lower() in _BEFORE_NAME
