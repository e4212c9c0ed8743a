"""Porter's stemmer, in the variant that `rouge-score` takes from NLTK.

Scores compare with published ones only under that variant, which no lighter library has.
"""

from __future__ import annotations

import re
from functools import lru_cache


def _table(pairs: str) -> dict[str, str]:
    return {old: new for old, _, new in (pair.partition(">") for pair in pairs.split())}


_IRREGULAR = _table(
    """skies>sky dying>die lying>lie tying>tie news>news innings>inning inning>inning howe>howe
    outings>outing outing>outing cannings>canning canning>canning proceed>proceed exceed>exceed
    succeed>succeed"""
)
# In each step, the first suffix that fits decides.
_STEP_2 = _table(
    """ational>ate tional>tion enci>ence anci>ance izer>ize bli>ble entli>ent eli>e ousli>ous
    ization>ize ation>ate ator>ate alism>al iveness>ive fulness>ful ousness>ous aliti>al iviti>ive
    biliti>ble fulli>ful"""
)
_STEP_3 = _table("icate>ic ative alize>al iciti>ic ical>ic ful ness")
_STEP_4 = _table("al ance ence er ic able ible ant ement ment ent ou ism ate iti ous ive ize")


@lru_cache(maxsize=2**16)
def stem(word: str) -> str:
    """The stem of a word in lower case. As in ROUGE, one of up to three letters stays."""
    if len(word) <= 3:
        return word
    if word in _IRREGULAR:
        return _IRREGULAR[word]
    word = _without_tense(_singular(word))
    if word.endswith("y") and len(word) > 2 and _shape(word)[-2] == "c":
        word = word[:-1] + "i"
    if word.endswith("alli") and _measure(word[:-4]):
        word = word[:-2]
    if word.endswith("logi") and _measure(word[:-3]):
        word = word[:-1]
    word = _replace(_replace(word, _STEP_2, 1), _STEP_3, 1)
    if word.endswith(("sion", "tion")) and _measure(word[:-3]) > 1:
        word = word[:-3]
    else:
        word = _replace(word, _STEP_4, 2)
    if word.endswith("e") and _measure(word[:-1]) > _ends_short(word[:-1]):
        word = word[:-1]
    return word[:-1] if word.endswith("ll") and _measure(word) > 1 else word


def _singular(word: str) -> str:
    if word.endswith(("sses", "ies")) and not (word.endswith("ies") and len(word) == 4):
        return word[:-2]
    return word if word.endswith("ss") else word.removesuffix("s")


def _without_tense(word: str) -> str:
    if word.endswith("ied"):
        return word[:-1] if len(word) == 4 else word[:-2]
    if word.endswith("eed"):
        return word[:-1] if _measure(word[:-3]) else word
    root = re.sub("(?:ed|ing)$", "", word)
    if root == word or "v" not in _shape(root):
        return word
    if root.endswith(("at", "bl", "iz")):
        return root + "e"
    if root[-1] == root[-2:-1] and _shape(root)[-1] == "c":
        return root if root[-1] in "lsz" else root[:-1]
    return root + "e" if _measure(root) == 1 and _ends_short(root) else root


def _replace(word: str, suffixes: dict[str, str], least_measure: int) -> str:
    for old, new in suffixes.items():
        if word.endswith(old):
            root = word.removesuffix(old)
            return root + new if _measure(root) >= least_measure else word
    return word


def _shape(word: str) -> str:
    """A "v" for each vowel and a "c" for each consonant."""
    shape = ["v"]
    for letter in word:
        shape.append("v" if letter in "aeiou" or (letter == "y" and shape[-1] == "c") else "c")
    return "".join(shape[1:])


def _measure(word: str) -> int:
    return _shape(word).count("vc")


def _ends_short(word: str) -> bool:
    shape = _shape(word)
    return shape == "vc" or (shape.endswith("cvc") and word[-1] not in "wxy")
