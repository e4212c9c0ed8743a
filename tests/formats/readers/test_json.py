import json

import pytest

from sentwise.document import Document, Sentence


def line(**record):
    return json.dumps(record) + "\n"


def test_sentences_win_over_text_and_text_over_abstract(documents):
    first, second = documents(
        line(sentences=["A. B.", "C."], abstract="D.", sections=["One", ""], team="x")
        + line(text=" E.\n", abstract="F.")
    )
    assert [(s.text, s.section) for s in first.sentences] == [("A. B.", "One"), ("C.", None)]
    assert first.meta == {"abstract": "D.", "team": "x"}
    assert (second.text, second.meta) == (" E.\n", {"abstract": "F."})


def test_labels_may_be_sets_integers_or_null(documents):
    labels = ["a", ["b"], ["a", "b"], None, 3]
    record = line(abstract_id=0, sentences=list("VWXYZ"), labels=labels, confs=[1, 0.5, 0, 1, 1])
    [document] = documents(record)
    assert (document.id, document.meta) == ("0", {})
    assert [s.label for s in document.sentences] == ["a", "b", None, None, "3"]
    assert document.sentences[2].allowed == ("a", "b")
    assert [s.weight for s in document.sentences] == [1, 0.5, 0, 1, 1]


def test_our_own_record_reads_back_whole(documents):
    sentences = [
        Sentence(text="A.", start=5, end=7, label="x", confidence=0.4, heading="AIM", section="S"),
        Sentence(text="A.", start=11, end=13, allowed=("x", "y"), weight=2, probabilities={"x": 1}),
    ]
    meta = {"authors": "as given", "title": "mine"}
    original = Document(
        text="AIM: A. A. A.", id="7", title="T", meta=meta, sentences=sentences, flags=("no_text",)
    )
    assert documents(line(**original.to_dict())) == [original]


@pytest.mark.parametrize(("text", "starts"), [({"text": "Aim: A.  A."}, [5, 9]), ({}, [0, 3])])
def test_offsets_may_be_left_out(text, starts, documents):
    [document] = documents(line(sentences=[{"text": "A."}, {"text": "A."}], **text))
    assert [sentence.start for sentence in document.sentences] == starts


@pytest.mark.parametrize(
    ("record", "cause"),
    [
        (line(sentences=["A.", "B."], labels=["x"]), "differ in length: 2 and 1"),
        (line(sentences=[], labels=["x"]), "differ in length: 0 and 1"),
        (line(labels=["x"]), 'no "sentences"'),
        (line(sentences="A."), "must be a list"),
        (line(sentences=["A.", 2]), "sentence 2 must be a string"),
        (line(sentences=["A."], labels=[True]), "label of sentence 1"),
        (line(sentences=["A."], confs=[-1]), "0 or more"),
        (line(sentences=["A."], confs=[float("nan")]), "0 or more"),
        (line(sentences=[{"text": "B."}], text="A."), "is not in the record"),
        (line(text=5), '"text" must be a string'),
        ("[1]\n", "must be an object"),
        ('{"text": "A.", "x": ' + "[" * 200 + "]" * 200 + "}\n", "nesting"),
        ("[" * 100_000 + "\n", "nesting"),
    ],
    ids=lambda value: value[:30],
)
def test_a_bad_record_is_named_by_line_and_cause(record, cause, refusal):
    error = refusal(line(text="Good.") + "\n" + record)
    assert error.place == "line 3"
    assert cause in error.cause


def test_a_broken_first_line_is_not_taken_for_prose(refusal):
    assert refusal("oops\n" + line(text="A.")).place == "line 1"


def test_values_can_be_written_as_json_again(documents):
    [document] = documents(line(text="A\ud800.", score=float("inf"), tags={"\udc00": 1}))
    assert (document.text, document.meta) == ("A\ufffd.", {"score": None, "tags": {"\ufffd": 1}})


def test_an_unknown_text_field_is_named_and_can_be_picked(documents, refusal):
    content = line(id=1) + line(id=2, blurb="A.")
    assert '"id", "blurb". Pick one with --text-column' in refusal(content).cause
    assert [document.text for document in documents(content, text_column="blurb")] == ["", "A."]


@pytest.mark.parametrize("indent", [None, 1])
@pytest.mark.parametrize("key", [None, "results", "data"])
def test_a_long_list_of_records_is_read_whole(key, indent, documents):
    records = [{"id": n, "Abstract": f"Walk é{n}. " * 9} for n in range(1500)]
    found = documents(json.dumps({key: records, "n": 1} if key else records, indent=indent))
    assert [document.text for document in found] == [record["Abstract"] for record in records]


def test_a_broken_list_is_named_by_line(refusal):
    assert refusal('[\n{"text": "A."},\n{"text" "B."}\n]').place == "line 3"


def test_arxiv_lines_are_unwrapped(documents):
    [document] = documents(
        line(
            id="1.1",
            authors='A. M\\"uller',
            authors_parsed=[["Müller", "A.", ""]],
            abstract="  Falls are\ncommon.\n",
            versions=[{"created": "Mon, 2 Apr 2007"}],
        )
    )
    assert document.text == "Falls are common."
    assert (document.meta["authors"], document.meta["year"]) == (["Müller, A."], 2007)


def test_crossref_markup_gives_headings(documents):
    abstract = "<jats:sec><jats:title>Aim</jats:title><jats:p>P &lt; 1.</jats:p></jats:sec>"
    work = {"DOI": "10.1/x", "title": ["T"], "abstract": abstract, "author": [{"family": "Roe"}]}
    [document] = documents(line(status="ok", message={"items": [work]}))
    assert (document.title, document.text) == ("T", "Aim: P < 1.")
    assert (document._titles, document.meta["authors"]) == (((0, 4, False),), ["Roe"])


def test_the_title_can_be_picked_as_the_text(documents):
    assert documents(line(title="A.", abstract="B."), text_column="title")[0].text == "A."
