"""Tell English from other languages by script and function words."""

import re

from sentwise.text.words import word_set

_ENGLISH = word_set(
    """the of and to in is was were are for with that this these by on from we be been has have had
    as at or not which an it its our their than between after can may using among into but"""
)
# Function words of other languages that are neither English words nor common abbreviations.
_FOREIGN = word_set(
    """der die das und ist von mit den dem für nicht eine einer ein wurde wurden werden bei zu auf
    sich im zur auch nach wird sind oder wir
    le la les des du une est dans pour que qui sur avec sont ont été au aux cette nous chez un et
    el los las del en una con por para se fue fueron como más entre su de
    os da dos em uma com não foi foram ao na
    het een van zijn werd werden voor niet bij naar dat ook deze
    il di che della delle dei degli nel nella sono stato stati gli è alla
    ve bir bu ile için olarak olan daha göre ise
    się nie jest oraz przez że od dla było są jako czy
    och att av är för som på og af til med det er ikke
    je jsou byla bylo pro že az egy és hogy nem ja että oli și în cu
    yang dan dengan untuk dari ini pada adalah của và các là được"""
)
_WORD = re.compile(r"[^\W\d_]+")
# Letters outside the Latin alphabet. Greek ones count only in words: alone they are symbols.
_OTHER_SCRIPT = re.compile(r"[\u0400-\u1cff\u3040-\u9fff\uac00-\ud7af]|[\u0370-\u03ff]{3}")
_LATIN = re.compile(r"[A-Za-z]")
_SAMPLE = 1000


def is_english(text: str) -> bool:
    """Whether the text's opening reads as English; true where it is too short to tell."""
    sample = text[:_SAMPLE]
    if not sample.isascii():
        other = len(_OTHER_SCRIPT.findall(sample))
        # Four to one, since a Chinese character is most of a word and Latin terms are common.
        if other >= 6 and other * 4 > len(_LATIN.findall(sample)):
            return False
    words = sample.lower().split()
    english = sum(map(_ENGLISH.__contains__, words))
    if english * 5 > len(words):
        return True
    words = _WORD.findall(sample)
    foreign = [word.lower() for word in words if not word.isupper() and word.lower() in _FOREIGN]
    if len(set(foreign)) >= 3 and len(foreign) > 1.5 * english:
        return False
    # A language that is not listed: much prose, and next to no English in it.
    prose = sum(word.islower() and len(word) > 2 for word in words)
    is_list = (sample.count(",") + sample.count(";")) * 5 > len(words)
    return prose < 30 or is_list or english * 25 > prose
