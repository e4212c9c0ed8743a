import pytest


@pytest.mark.parametrize(
    ("latex", "text"),
    [
        (r"5% fell & 7\% rose", "5% fell & 7% rose"),
        (r"It cost $5 or $6, or US\$7", "It cost $5 or $6, or US$7"),
        (r"TNF-$\alpha$ ($p \leq 0.05$) in \textit{E. coli}", "TNF-α (p ≤ 0.05) in E. coli"),
        (r"Gar\c{c}on, na{\"\i}ve, {\o}l", "Garçon, naïve, øl"),
        (r"\walknet{} took ~5 s in Fig.~2", "walknet took ~5 s in Fig. 2"),
    ],
)
def test_latex_becomes_text_and_loses_no_word(latex, text, documents):
    assert documents(f"@article{{a, abstract = {{{latex}}}}}")[0].text == text


def test_repeated_keys_and_fields_are_no_fault(documents):
    entry = "@article{a,\n funding text 1 = {x},\n note = {1},\n note = {2},\n abstract = {A.}}\n"
    found = documents("@misc{a, title = {T}}\n" + entry)
    assert [(d.id, d.text, d._origin.place) for d in found] == [
        ("a", "", "line 1"),
        ("a", "A.", "line 2"),
    ]


def test_an_organisation_is_one_author(documents):
    [document] = documents("@misc{a, author = {Roe, B. and {Food and Walks Group}}}")
    assert document.meta["authors"] == ["Roe, B.", "Food and Walks Group"]


def test_a_broken_entry_is_skipped_quietly(documents, capfd):
    errors = []
    content = "@misc{a, title = {A}}\n@misc{b, title = {B}\n%@misc{x, a = 1}\n@misc{c, title = {C}}"
    assert [d.id for d in documents(content, on_bad_record=errors.append)] == ["a", "c"]
    assert [error.place for error in errors] == ["line 2"]
    assert capfd.readouterr().err == ""
