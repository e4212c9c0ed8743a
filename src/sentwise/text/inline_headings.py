"""Find authors' headings that stand in running text, such as "METHODS: We enrolled"."""

import re
from collections import Counter
from typing import NamedTuple

from sentwise.text.headings import allowed_roles
from sentwise.text.words import OPENERS, word_set

# Words that name a main part of an abstract. Other nouns need the company of these to count.
_MAIN = (
    r"background|introduction|objective|aim|purpose|methodology|method|result|finding|conclusion"
    r"|discussion|interpretation|originality|registration|funding|key\ ?word"
)
_NOUN = (
    rf"{_MAIN}|context|importance|rationale|motivation|goal|hypothes[ie]s|question|design|setting"
    r"|material|participant|patient|subject|intervention|exposure|measurement|measure|outcome"
    r"|approach|procedure|sample|population|animal|experiment|criteria|selection|source|extraction"
    r"|collection|synthesis|analys[ie]s|strategy|observation|limitation|implication|value|relevance"
    r"|significance|impact|recommendation|lesson|summary|presentation|report|description|ethic"
    r"|dissemination|availability|implementation|evidence|number|information|concern|diagnos[ie]s"
)
_MODIFIER = (
    r"study|trials?|clinical|research|main|primary|secondary|principal|key|recent|outcomes?|data"
    r"|practical|practice|social|case|statistical|search|selection|eligibility|experimental"
    r"|authors?['’]s?|systematic|review|registration|electronic|supplementary|levels?\ of"
    r"|ethnopharmacological|patient|funding"
)
_PART = (
    rf"(?:(?:{_MODIFIER})\s){{0,3}}(?:{_NOUN})(?:s|\(s\))?"
    r"(?:\s(?:of|for|to)\s(?:the\s|this\s|clinical\s)?(?:study|review|practice|case))?"
)
# A familiar heading. It ends with its word, or where the next is glued on: "MethodsWe".
_FAMILIAR = re.compile(rf"(?i:{_PART}(?:(?:,?\s(?:and|&)\s|\ ?[/,&]\ ?){_PART}){{0,5}})(?![a-z])")
_HAS_MAIN = re.compile(rf"\b(?:{_MAIN})s?\b", re.IGNORECASE)
# Any short phrase before a colon, which is a heading only among familiar ones.
_UNFAMILIAR = re.compile(r"[A-Z][A-Za-z'’()/,& -]{2,70}+(?=:(?!//))")
_PROSE = word_set(
    """we our was were are had have has include included includes show showed shows suggest follows
    following that two three four five copyright doi"""
)
_CAPITAL = re.compile(r"[A-Z](?<![A-Za-z][A-Z])[A-Za-z]")
# What sets a heading off from its text. The group's name is the heading's style.
_MARK = re.compile(
    r"""
        (?P<colon> \]?[^\S\n]{0,3}[:：](?:\ ?[–—-](?=\s|[A-Z]))? )
      | (?P<bracket> [\]】] )
      | (?P<line> [^\S\n]{0,9}\n (?=\s*+[^a-z]) )
      | (?P<dash> \.?\ ?[–—-]{1,2} (?=\s?[A-Z][a-z\ ]) | \ [–—-](?=\s) )
      | (?P<stop> \. (?=\s*+[^a-z\s]) )
      | (?P<space> (?=\s{1,3}(?:[A-Z0-9(“"]|[a-z]{1,2}[A-Z])) )
      | (?P<glued> (?=[A-Z][a-z\ ]) | (?<=[a-z])(?=[A-Z0-9]) )
    """,
    re.VERBOSE,
)
_NEXT_WORD = re.compile(r"\s{0,3}([A-Za-z]{0,20})")
_ABSTRACT = re.compile(r"\s*+(abstract)\b([\s:.–—]*+)", re.IGNORECASE)


class Heading(NamedTuple):
    """A heading's words, and the span that it takes with its colon or brackets."""

    start: int
    end: int
    words: str


class _Candidate(NamedTuple):
    heading: Heading
    style: str
    is_main: bool
    is_sure: bool
    """Whether it is a heading even if the text has no other."""


def find_headings(text: str) -> list[Heading]:
    """The headings in the text of one abstract, in order."""
    title = _ABSTRACT.match(text)
    first = title.end() if title else len(text) - len(text.lstrip())
    headings = _choose(text, _candidates(text, first))
    if title and headings and headings[0].start == first:
        headings[0] = headings[0]._replace(start=title.start(1))
    elif title and title[2].strip(" ") and not (headings and headings[0].start < first):
        headings.insert(0, Heading(title.start(1), first, title[1]))
    return headings


def _choose(text: str, candidates: list[_Candidate]) -> list[Heading]:
    """Keep the sure candidates, and the others where they fit the abstract's pattern."""
    main = [candidate for candidate in candidates if candidate.is_main]
    # A style is the abstract's own with two main headings, one and two lesser ones, or four lesser.
    votes = Counter(candidate.style for candidate in candidates + main)
    house_styles = {style for style, count in votes.items() if count >= 4}
    structured = bool(house_styles) or sum(candidate.is_sure for candidate in main) > 1

    headings: list[Heading] = []
    past_results = False
    for heading, style, is_main, is_sure in candidates:
        # The "Patients." of "Participants: Patients." is what stands under the heading.
        if headings and not is_sure and heading.start - headings[-1].end < 3:
            continue
        if not (is_sure or style in house_styles or (structured and (is_main or style == "colon"))):
            continue
        roles = allowed_roles(["aim", "method", heading.words, "result", "conclusion"])[2]
        # Among results, "Primary outcome: 12% relapsed" does not go back to the methods.
        if past_results and not is_main and not heading.words.isupper() and not _is_late(roles):
            continue
        past_results = roles == ("result",) or (past_results and not is_main)
        headings.append(heading)
    return headings


def _is_late(roles: tuple[str, ...]) -> bool:
    return "conclusion" in roles or "other" in roles


def _candidates(text: str, first: int) -> list[_Candidate]:
    found = []
    taken = 0
    for capital in _CAPITAL.finditer(text, first):
        start = capital.start()
        if start < taken:
            continue
        behind = text[max(0, start - 12) : start].rstrip(" \t\xa0[【")
        if start == first or (0 < taken == start - 1 and _is_main_with_colon(text, start)):
            candidate = _at_break(text, start, "")
        elif not behind or behind[-1] in '.!?\n\r)]"”':
            candidate = _at_break(text, start, behind)
        else:
            candidate = _mid_sentence(text, start) if text[start - 1].isspace() else None
        if candidate:
            found.append(candidate)
            taken = candidate.heading.end
    return found


def _is_main_with_colon(text: str, position: int) -> bool:
    """Whether a main heading stands here, which may follow an empty one: "Aim: Methods: We"."""
    match = _FAMILIAR.match(text, position)
    return bool(match and text.startswith(":", match.end()) and _HAS_MAIN.match(match[0]))


def _at_break(text: str, start: int, behind: str) -> _Candidate | None:
    """The heading, if any, at the start of a sentence or a line."""
    familiar = _FAMILIAR.match(text, start)
    mark = _MARK.match(text, familiar.end()) if familiar else None
    if not mark or mark.lastgroup != "colon":
        phrase = _UNFAMILIAR.match(text, start)
        # "Methods We asked:" is a heading and a sentence, "Study Design Overview:" one heading.
        if phrase and _could_be_heading(phrase[0]) and not (mark and _is_set_off(text, mark)):
            heading = Heading(start, phrase.end() + 1, phrase[0].strip())
            return _Candidate(heading, "colon", False, False)
    if not familiar or not mark:
        return None

    words, style = " ".join(familiar[0].split()), str(mark.lastgroup)
    bracketed = mark[0].startswith(("]", "】"))
    if bracketed and not text.endswith(("[", "【"), 0, start):
        return None
    is_main = bool(_HAS_MAIN.search(words))
    # After a bracket or a hard line wrap, a sentence may well be going on.
    after_stop = not behind.strip() or behind.rstrip()[-1] in ".!?" or behind.count("\n") > 1
    if style in ("space", "glued"):
        following = _NEXT_WORD.match(text, mark.end())[1]  # type: ignore[index]  # always matches
        shouted = words.isupper()
        if shouted and following.isupper() and text[mark.end() : mark.end() + 30].isupper():
            return None
        if not shouted and not following and not words.endswith("s"):  # "Aim 2 was"
            return None
        clear = _opens(text, mark.end()) or (shouted and len(words) > 5)
        is_sure = is_main and after_stop and clear
        style += " upper" if shouted else ""
    else:
        is_sure = is_main and (after_stop or style == "colon")
        is_sure |= start == 0 and style in ("colon", "line")
    return _Candidate(Heading(start - bracketed, mark.end(), words), style, is_main, is_sure)


def _mid_sentence(text: str, start: int) -> _Candidate | None:
    """The heading, if any, after a sentence that lacks its full stop."""
    if text.find(":", start, start + 70) < 0:
        return None
    familiar = _FAMILIAR.match(text, start)
    if not familiar or not text.startswith(":", familiar.end()):
        return None
    words = " ".join(familiar[0].split())
    is_main = bool(_HAS_MAIN.search(words))
    heading = Heading(start, familiar.end() + 1, words)
    previous = "".join(text[max(0, start - 12) : start].split()[-1:])
    if words.isupper():
        is_sure = is_main and not (len(previous) > 4 and previous.isalpha() and previous.isupper())
        return _Candidate(heading, "colon", is_sure, is_sure)
    if is_main and previous not in ("and", "the", "of", "in", "our"):
        return _Candidate(heading, "unstopped", True, False)
    return None


def _is_set_off(text: str, mark: re.Match[str]) -> bool:
    """Whether a familiar heading clearly ends at this mark."""
    if mark.lastgroup == "space":
        in_capitals = (
            text[mark.start() - 1].isupper() and text[mark.end() + 2 : mark.end() + 3].islower()
        )
        return in_capitals or _opens(text, mark.end())
    return True


def _opens(text: str, position: int) -> bool:
    """Whether a capitalised word follows that starts sentences, such as "We"."""
    word = _NEXT_WORD.match(text, position)[1]  # type: ignore[index]  # always matches
    return word.istitle() and word.lower() in OPENERS


def _could_be_heading(phrase: str) -> bool:
    words = phrase.lower().split()
    if len(words) > 8 or _PROSE.intersection(words) or phrase.count("(") != phrase.count(")"):
        return False
    if phrase.isupper() and len(words) > 1 and len(phrase) > 11:
        return True
    if len(words) > 6 or (words[0] in OPENERS and words[0] not in ("data", "background")):
        return words[0] == "what" and len(words) <= 6
    return bool(allowed_roles([phrase])[0])
