import pytest
import rispy

from sentwise.document import Document
from sentwise.formats.writers import write

HEADED = "BACKGROUND: Falls are common. RESULTS: Fewer people fell."


@pytest.fixture
def written(tmp_path):
    def text(*documents):
        write(documents, tmp_path / "review.ris")
        return (tmp_path / "review.ris").read_text(encoding="utf-8")

    return text


def test_metadata_becomes_tags_and_the_rest_notes(written, labelled):
    meta = {"authors": ["Ā, B.", "C, D."], "year": 2024, "doi": "10.1/x", "journal": "Balance"}
    meta |= {"url": "https://example.org", "keywords": "age; falls", "pmid": "12", "keep": False}
    assert rispy.loads(written(labelled(id="7", title="Falls", meta=meta))) == [
        {
            "type_of_reference": "JOUR",
            "id": "7",
            "title": "Falls",
            "abstract": HEADED,
            "authors": ["Ā, B.", "C, D."],
            "year": "2024",
            "doi": "10.1/x",
            "secondary_title": "Balance",
            "urls": ["https://example.org"],
            "keywords": ["age", "falls"],
            "accession_number": "12",
            "notes": ["keep: false"],
        }
    ]


@pytest.mark.parametrize("tag", ["AB", "N2"])
def test_a_ris_records_own_tags_are_kept_in_order(written, labelled, tag):
    own = [("TY", "CHAP"), ("T1", "Falls"), (tag, "Falls are common."), (tag, "Fewer people fell.")]
    own += [("ZZ", "odd"), ("KW", "age\nfalls"), ("PMID", "12")]
    assert written(labelled(id="1", _ris=tuple(own))).splitlines() == [
        "TY  - CHAP",
        "T1  - Falls",
        f"{tag}  - {HEADED}",
        "ZZ  - odd",
        "KW  - age",
        "KW  - falls",
        "N1  - PMID: 12",
        "ER  - ",
        "",
    ]


def test_a_second_abstract_field_is_left_alone(written, labelled):
    own = (("AB", "Something else."), ("N2", labelled().text))
    (record,) = rispy.loads(written(labelled(_ris=own)))
    assert (record["abstract"], record["notes_abstract"]) == ("Something else.", HEADED)


def test_a_run_gets_one_heading_and_an_authors_heading_stands(written, labelled):
    document = labelled(("claim", "A."), ("claim", "B."), ("method", "C."), ("result", "D."))
    document.sentences[2].heading = document.sentences[3].heading = "What we did"
    assert rispy.loads(written(document))[0]["abstract"] == "CLAIM: A. B. What we did: C. D."


def test_sentences_left_out_are_kept_in_a_note(written, labelled):
    document = labelled()
    del document.sentences[0]
    (record,) = rispy.loads(written(document))
    assert record["abstract"] == "RESULTS: Fewer people fell."
    assert record["notes"] == [f"Original abstract: {document.text}"]


def test_unreliable_or_absent_text_gets_no_headings(written, labelled):
    foreign, empty = rispy.loads(written(labelled(flags=("not_english",)), Document(title="T")))
    assert foreign["abstract"] == labelled().text
    assert empty == {"type_of_reference": "JOUR", "title": "T"}


@pytest.mark.parametrize("end", ["\n", "\r", "\r\n", "\x0c", "\x85", "\u2028"])
def test_line_breaks_cannot_forge_a_tag(written, labelled, end):
    text = f"x{end}ER  - {end}TY  - BOOK"
    document = labelled((text, text), id=text, title=text, meta={"authors": [text], text: text})
    tags = [line[:2] for line in written(document).splitlines() if line]
    assert tags == ["TY", "ID", "TI", "AB", "AU", "N1", "ER"]
