"""Word lists that the rules for sentences and headings share."""


def word_set(words: str) -> frozenset[str]:
    """The words of a list that is written as running text."""
    return frozenset(words.split())


# Capitalised, these words start a sentence; they are nobody's surname.
OPENERS = word_set(
    """a about according additionally after all also although among an and another any as at based
    because before besides between both but by compared consequently conversely currently data
    despite due during each even few finally first following for four from further furthermore given
    hence here herein how however if in indeed instead interestingly it its many meanwhile more
    moreover most much neither nevertheless next no none nonetheless not of on once one only other
    others our over overall participants patients recent recently results second several similarly
    since so some such taken that the their then there therefore these they this those though three
    through thus to together two under unfortunately unlike upon using we what when whereas whether
    which while with within without yet background methods conclusion conclusions copyright
    published"""
)
