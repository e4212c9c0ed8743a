"""Work out which roles an author's heading allows, from its words and its neighbours."""

import re
from collections.abc import Sequence
from functools import lru_cache

from sentwise.document import ROLES

_BACKGROUND, _OBJECTIVE, _METHOD, _RESULT, _CONCLUSION, _OTHER = ROLES
_STORY = ROLES[:5]

# What each part of a heading means: the first pattern that matches at the start of a word wins.
# "outcome", "discussion" and "impact" stand for roles that depend on the other headings.
_MEANINGS = (
    (
        "other",
        r"regist|fund(ing|ed|er)|sponsor|supplement|availab|identifier|key ?words|prospero|eudract"
        r"|clinical ?trials?( gov| number|$)|controlled trials|nct\b|isrctn|irrid|disclaimer|video"
        r"|levels? of (evidence|proof)|evidence level|(competing|conflicts? of) interest|copyright"
        r"|disclosure|acknowledg|references|trial status|full protocol|protocol version|data access"
        r"|public contribution|jel\b|financial support|(paper|article) type",
    ),
    ("background", r"background data|summary background|known|ethno|problem|motivation|issue"),
    ("method result conclusion", r"expected|anticipated|projected"),
    ("method", r"acquisition|(data|methods?) (\w+ )?(source|extraction|collection)|new method"),
    ("result", r"(evidence) synthesis|comparison with existing|role of chance"),
    ("method result", r"synthesis$|^evidence$"),
    ("conclusion", r"implication|significance of|what is new|answer|translation|future|further"),
    ("objective method", r"areas covered|scope"),
    ("background result conclusion", r"recent findings?"),
    ("background method result", r"case|presentation|patients? concern|diagnos[ei]s"),
    ("method", r"measure|end ?point|(primary|secondary|main) outcome"),
    ("outcome", r"outcome"),
    ("result", r"result|find(ing|s)|observation"),
    ("discussion", r"discussion"),
    ("objective", r"obje[ct]|aims?\b|pur?pose|goal|hypoth?es|question"),
    ("background", r"bac?k ?g|introd|context|rationale"),
    ("method conclusion other", r"ethic|dissemination"),
    ("method result conclusion", r"limitation|caution"),
    (
        "conclusion",
        r"conclu|interpretation|recommendation|lesson|originality|novelty|value|outlook"
        r"|expert (opinion|commentary)|application",
    ),
    ("impact", r"importance|significance|relevance|impact|contribution"),
    ("summary", r"^summary$"),
    (
        "method",
        r"method|design|material|setting|participant|patients?$|subject|intervention|exposure"
        r"|approach|procedure|sample|population|animals|experiment|criteria|eligibility|selection"
        r"|search\b|statistic|analys[ie]s|technique|comparator|randomi[sz]ation|blinding|sources"
        r"|study type|type of study|^data$|extraction|location",
    ),
)
_CONNECTOR = re.compile(r"\b(?:and|or)\b|[/\\&,;+]|-(?=\s*(?:aim|method|result|conclu|obje))")


def allowed_roles(headings: Sequence[str]) -> list[tuple[str, ...]]:
    """For each of one abstract's headings, in order, the roles it allows; () if it is unknown."""
    meanings = [_meaning(heading) for heading in headings]
    named = frozenset().union(*meanings)
    own = []
    opening = True
    for meaning in meanings:
        own.append(_resolve(meaning, named, opening))
        opening = opening and own[-1] <= {_BACKGROUND, _OBJECTIVE, _OTHER}
    # A role is homeless if no heading is for it; a "Case report" is for none in particular.
    homeless = set(_STORY).difference(*(roles for roles in own if len(roles) < 3))
    last = max((i for i, roles in enumerate(own) if roles != {_OTHER}), default=0)
    widened = [_widen(roles, homeless, index == last) for index, roles in enumerate(own)]
    return [tuple(role for role in ROLES if role in roles) for roles in widened]


@lru_cache(maxsize=4096)
def _meaning(heading: str) -> frozenset[str]:
    """What a heading says on its own. A compound heading says what each of its parts does."""
    found: set[str] = set()
    for part in _CONNECTOR.split(heading[:200].lower().replace("(s)", "")):
        words = " ".join(re.findall(r"[a-z]+", part))
        for meaning, pattern in _patterns():
            if pattern.search(words):
                found.update(meaning.split())
                break
    return frozenset(found)


@lru_cache(maxsize=1)
def _patterns() -> list[tuple[str, re.Pattern[str]]]:
    return [(meaning, re.compile(rf"\b(?:{pattern})")) for meaning, pattern in _MEANINGS]


def _resolve(meaning: frozenset[str], named: frozenset[str], opening: bool) -> set[str]:
    """Settle the words whose sense depends on where they stand and on what else is there."""
    roles = set(meaning.intersection(ROLES))
    if "outcome" in meaning:
        roles |= {_METHOD} if _RESULT in named and not roles else {_METHOD, _RESULT}
    if "discussion" in meaning:
        roles |= {_RESULT, _CONCLUSION} if _CONCLUSION in named - meaning else {_CONCLUSION}
    if "impact" in meaning:
        roles.add(_BACKGROUND if opening and _CONCLUSION not in roles else _CONCLUSION)
    if "summary" in meaning and not roles:
        roles.update(_STORY if opening else (_RESULT, _CONCLUSION))
    return roles


def _widen(roles: set[str], homeless: set[str], is_last: bool) -> set[str]:
    """Add the roles that have no heading of their own, and that authors then put under this one."""
    wider = set(roles)
    if roles & {_BACKGROUND, _OBJECTIVE}:
        wider |= homeless & {_BACKGROUND, _OBJECTIVE, _METHOD}
    if _METHOD in roles:
        wider |= homeless & {_RESULT}
        if {_BACKGROUND, _OBJECTIVE} <= homeless:
            wider.add(_OBJECTIVE)
    if _RESULT in roles:
        wider |= homeless & {_METHOD, _CONCLUSION}
    if _CONCLUSION in roles:
        wider |= homeless & {_RESULT}
    if is_last and (places := [_STORY.index(role) for role in roles if role in _STORY]):
        wider |= homeless.intersection(_STORY[max(places) :])
    return wider
