from pathlib import Path

import pytest

from sentwise.errors import InputError
from sentwise.formats.readers import read

JATS = Path(__file__).parent / "samples" / "jats.xml"


def pubmed(abstract, doctype="", count=1):
    article = (
        "<PubmedArticle><MedlineCitation><PMID>1</PMID><Article>"
        f"<Abstract>{abstract}</Abstract></Article></MedlineCitation></PubmedArticle>\n"
    )
    return f"{doctype}<PubmedArticleSet>{article * count}</PubmedArticleSet>"


def titles(document):
    return [
        (document.text[title.start : title.end], title.is_section) for title in document._titles
    ]


def test_labels_are_written_as_headings(documents):
    [document] = documents(
        pubmed(
            '<AbstractText Label="UNLABELLED">Falls hurt.</AbstractText>'
            '<AbstractText Label="METHODS">We gave 10<sup>5</sup> m<sup>2</sup>.</AbstractText>'
        )
    )
    assert document.text == "Falls hurt.\n\nMETHODS: We gave 10^5 m2."
    assert titles(document) == [("METHODS:", False)]


def test_a_body_has_its_section_titles_and_no_figures():
    document = next(read(JATS, part="body"))
    assert document.text.split("\n\n") == [
        *("Introduction", "People fall [1].", "Methods", "Walks", "Each walk had:", "a rest."),
    ]
    assert titles(document) == [("Introduction", True), ("Methods", True), ("Walks", True)]
    assert document.meta["abstract"] == next(read(JATS)).text


def test_the_part_falls_back_to_the_one_there_is(documents):
    content = '<article xmlns="urn:jats"><body><p>Text.</p></body></article>'
    assert [(d.id, d.text) for d in documents(content, "a.nxml")] == [("a.nxml", "Text.")]


def test_named_characters_need_no_dtd(documents):
    doctype = '<!DOCTYPE PubmedArticleSet SYSTEM "absent.dtd">'
    assert documents(pubmed("<AbstractText>5&mu;g</AbstractText>", doctype))[0].text == "5μg"


def test_a_declared_encoding_is_believed(documents):
    content = pubmed("<AbstractText>Łódź</AbstractText>", '<?xml version="1.0" encoding="latin2"?>')
    assert documents(content.encode("latin2"))[0].text == "Łódź"


def test_an_entity_fetches_nothing(documents, saved):
    doctype = f'<!DOCTYPE x [<!ENTITY e SYSTEM "{saved("private", "other").as_uri()}">]>'
    assert documents(pubmed("<AbstractText>&e;</AbstractText>", doctype))[0].text == "&e;"


@pytest.mark.parametrize("levels", [1, 9])
def test_an_entity_expands_nothing(levels, refusal):
    entities = "".join(f'<!ENTITY e{n + 1} "{f"&e{n};" * 10}">' for n in range(levels))
    abstract = f'<AbstractText Label="&e{levels};">Text.</AbstractText>'
    content = pubmed(abstract, f'<!DOCTYPE x [<!ENTITY e0 "ha">{entities}]>')
    assert "never expanded" in refusal(content).cause


def test_an_undefined_entity_is_named(refusal):
    assert "'odd'" in refusal(pubmed("<AbstractText>&odd;</AbstractText>")).cause


def test_deep_nesting_is_refused(refusal):
    assert "nesting" in refusal(pubmed("<i>" * 300 + "</i>" * 300)).cause


def test_records_before_a_fault_are_kept(saved):
    found = read(saved(pubmed("<AbstractText>Text.</AbstractText>", count=2)[:-60] + "</b>"))
    assert next(found).text == "Text."
    with pytest.raises(InputError, match="line 2: not valid XML"):
        next(found)
