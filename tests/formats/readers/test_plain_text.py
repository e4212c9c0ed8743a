import pytest

PROSE = [
    "Falls are common, costly, and feared.\nWalks are cheap, safe, and liked.\n",
    "We searched by\ntitle, abstract, and keywords\nin three databases, twice, by hand.\n",
    "Title, authors, year, and DOI were noted.",
    "Abstract\nFalls are common. We tested walks.\n",
    "Title: Falls\nAuthors: Roe, B.\nAbstract: Falls are common; we tested walks.\n",
    "BACKGROUND:\tFalls are common.\nMETHODS:\tWe tested walks.\n",
    "### Falls\n\nFalls are common.\n",
    "\tFalls are common.\n\tWe tested walks.\n",
    "1\tFalls are common.\n2\tWe tested walks.\n3\tThey help.\n",
    "[Background] Falls are common. [1] We tested walks.",
    "{Falls} are common.",
    "<5% of walkers fell. <b>None</b> was hurt.",
    "PT was prolonged.\nAB blood was given.\nER visits fell.\n",
    "CI - confidence interval\nOR - odds ratio\n",
    "Of 1,200 walkers, 3,5% fell.\nOf 2,400 sitters, 7,5% fell.\nOf 3,600 others, 1,5% fell.\n",
    "Write to roe@example.org {soon}, or not.",
    "  Spaces  stay,\n\n\nand so do breaks. \n",
]


@pytest.mark.parametrize("name", ["note.txt", "note"])
@pytest.mark.parametrize("text", PROSE)
def test_prose_is_one_document_word_for_word(text, name, documents):
    assert [(d.id, d.text) for d in documents(text, name)] == [(name, text)]


@pytest.mark.parametrize(
    ("text", "encoding"),
    [
        ("A naïve café’s 5 µg.\n", "cp1252"),
        ("The café’s walkers were naïve, and the nurse’s too.\n", "mac-roman"),
        ("Падения часто встречаются у пожилых людей. Мы изучили ежедневные прогулки.\n", "cp1251"),
    ],
)
def test_older_encodings_are_recognised(text, encoding, documents):
    assert documents(text.encode(encoding))[0].text == text


def test_a_late_windows_byte_does_not_spoil_the_utf8_before_it(documents):
    start = "Café.\n" + "Plain.\n" * 20_000
    assert documents(start.encode() + b"Na\xefve.")[0].text == start + "Naïve."


def test_an_empty_file_is_an_empty_text_or_no_records_or_a_failed_export(documents, refusal):
    assert [document.text for document in documents("", "note.txt")] == [""]
    assert documents("", "shard.jsonl") == []
    assert "empty" in refusal("", "export.ris").cause


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (bytes(range(256)), "binary"),
        ("Text.".encode("utf-16")[:-1], "cut off"),
        ("<!DOCTYPE html><html><article>Text.</article></html>", "web page"),
        ('<?xml version="1.0"?><rss/>', "not PubMed, JATS or EndNote"),
    ],
)
def test_what_is_not_text_is_refused(content, cause, refusal):
    assert cause in refusal(content).cause
