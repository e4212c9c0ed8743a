import pytest


@pytest.mark.parametrize(
    ("content", "ids"),
    [
        ("###7\nstudy design\tA trial.\nresult\tIt worked.\n###9\nresult\tSo did this.\n", "79"),
        ("study design\tA trial.\nresult\tIt worked.\n\nresult\tSo did this.\n", "12"),
    ],
)
def test_documents_are_parted_by_ids_or_blank_lines(content, ids, documents):
    first, second = documents(content)
    assert first.id + second.id == ids
    assert first.text == "A trial. It worked."
    assert [sentence.label for sentence in first.sentences] == ["study design", "result"]


def test_a_line_without_a_tab_is_named(refusal):
    assert refusal("###1\nA\tOne.\nB Two.\nC\tThree.\n").place == "line 3"


def test_a_label_named_like_a_column_is_no_header(documents):
    [document] = documents("title\tOn falls\nbody\tThey hurt.\nbody\tWalks help.\n")
    assert [sentence.label for sentence in document.sentences] == ["title", "body", "body"]
