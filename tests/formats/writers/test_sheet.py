import csv

import openpyxl
import pytest

from sentwise.document import ROLES, Document
from sentwise.formats.writers import delimited, workbook, write

FORMULAS = ["=1+1", "+1", "-1", "@SUM(A1)", "\t=1", "'=1", "''-1", "{=A1}", "https://example.org"]


def read(path):
    """Rows as lists of strings, the header first."""
    if path.suffix == ".xlsx":
        rows = openpyxl.load_workbook(path).active.values
        return [["" if cell is None else str(cell) for cell in row] for row in rows]
    with path.open(encoding="utf-8-sig", newline="") as file:
        return list(csv.reader(file, "excel-tab" if path.suffix == ".tsv" else "excel"))


@pytest.fixture(params=[".csv", ".tsv", ".xlsx"])
def table(request, tmp_path):
    def written(*documents, **options):
        write(documents, tmp_path / f"review{request.param}", **options)
        header, *rows = read(tmp_path / f"review{request.param}")
        return [dict(zip(header, row, strict=True)) for row in rows]

    return written


def test_a_record_is_a_row_with_a_column_for_each_role(table, labelled):
    meta = {"include": "yes", "authors": ["Ā, B.", "C, D."], "year": 2024, "doi": "10.1/x"}
    pairs = [("result", "One."), ("method", 'Two,\n"2".'), ("result", "Three.")]
    (row,) = table(labelled(*pairs, id="007", title="Falls", meta=meta))
    assert list(row.items()) == [
        *{"id": "007", "title": "Falls", "authors": "Ā, B.; C, D."}.items(),
        *{"year": "2024", "doi": "10.1/x"}.items(),
        *(dict.fromkeys(ROLES, "") | {"method": 'Two,\n"2".', "result": "One. Three."}).items(),
        *{"flags": "", "abstract": 'One. Two,\n"2". Three.', "include": "yes"}.items(),
    ]


def test_later_records_may_bring_new_columns_and_labels(table, labelled):
    first, second = table(
        labelled(("claim", "A.")), labelled(("aside", "B."), meta={"n": 0}), labels=["claim"]
    )
    assert (first["claim"], first["aside"], first["n"]) == ("A.", "", "")
    assert (second["claim"], second["aside"], second["n"]) == ("", "B.", "0")


def test_clashing_names_lose_nothing(table, labelled):
    meta = {"Title": "c", "title": "d", "result": "e", "title (input)": "f", "": "g"}
    (row,) = table(labelled(("title", "a"), ("result", "b"), title="own", meta=meta))
    assert (row["title"], row["title (label)"], row["result"]) == ("own", "a", "b")
    assert row["result (input)"] == "e"
    assert set(meta.values()) <= set(row.values())


def test_a_sentence_is_a_row_and_an_empty_record_keeps_one(table, labelled):
    document = labelled(id="a", meta={"label": "include"})
    document.sentences[1].heading = "RESULTS"
    rows = table(document, Document(id="a", flags=("no_text",)), rows="sentences")
    assert " ".join(list(rows[0])[:9]) == (
        "record id title sentence_number heading sentence label confidence flags"
    )
    assert [list(row.values())[:9] for row in rows] == [
        ["1", "a", "", "1", "", "Falls are common.", "background", "0.9", ""],
        ["1", "a", "", "2", "RESULTS", "Fewer people fell.", "result", "0.9", ""],
        ["2", "a", "", "", "", "", "", "", "no_text"],
    ]
    assert rows[1]["label (input)"] == "include"


def test_unlabelled_sentences_get_a_column(table):
    assert table(Document.from_sentences(["A.", "B."]), labels=[])[0]["sentences"] == "A. B."


def test_odd_values_become_text(table):
    meta = {"big": 10**18 + 1, "deep": {"a": [1]}, "nan": float("nan"), "s": "\ud800", "b": False}
    (row,) = table(Document(meta=meta))
    assert [row[key] for key in meta] == [str(10**18 + 1), '{"a": [1]}', "", r"\ud800", "false"]


def test_csv_has_a_mark_for_excel_and_no_formulas(tmp_path):
    documents = [Document(title=text, meta={"=key": -2}) for text in [*FORMULAS, "\r=1", "'tis"]]
    write(documents, tmp_path / "a.csv")
    assert (tmp_path / "a.csv").read_bytes().startswith(b"\xef\xbb\xbfid,")
    header, *rows = read(tmp_path / "a.csv")
    assert [row[1] for row in rows] == [
        *(f"'{text}" for text in FORMULAS[:7]),
        *FORMULAS[7:],
        "'\r=1",
        "'tis",
    ]
    assert (header[-1], rows[0][-1]) == ("'=key", "-2")


def test_xlsx_strings_stay_strings(tmp_path):
    texts = [*FORMULAS, "0012", "<r><t>x</t></r>"]
    write([Document(title=text) for text in texts], tmp_path / "a.xlsx")
    cells = openpyxl.load_workbook(tmp_path / "a.xlsx").active["B"][1:]
    assert [(c.value, c.data_type, c.hyperlink) for c in cells] == [(t, "s", None) for t in texts]


@pytest.mark.parametrize("labels", [["claim", "aside"], ["a, b", '="c"'], ["x" * 200, "y" * 200]])
def test_a_sheet_of_sentences_offers_the_labels(tmp_path, labelled, labels):
    write([labelled((labels[0], "A."))], tmp_path / "a.xlsx", labels=labels, rows="sentences")
    book = openpyxl.load_workbook(tmp_path / "a.xlsx")
    (rule,) = book.active.data_validations.dataValidation
    if rule.formula1 == "Labels!$A$1:$A$2":
        assert [cell.value for cell in book["Labels"]["A"]] == labels
    else:
        assert rule.formula1.strip('"').split(",") == labels
    assert str(rule.sqref) == "G2"
    assert (book.active.freeze_panes, book.active.auto_filter.ref) == ("A2", "A1:L2")


@pytest.mark.parametrize("text", ["x" * 32_768, "😀" * 40_000], ids=["letters", "emoji"])
def test_a_long_cell_is_reported_and_continues_in_the_next_columns(tmp_path, text):
    with pytest.warns(UserWarning, match="record 2, id 'b', column 'abstract'"):
        write([Document(text="x" * 32_767), Document(id="b", text=text)], tmp_path / "a.xlsx")
    header, fits, long = read(tmp_path / "a.xlsx")
    at = header.index("abstract")
    assert header[at + 1] == "abstract (part 2)"
    assert fits[at] == "x" * 32_767
    assert "".join(long[at:]) == text


def test_a_long_cell_in_csv_is_whole_and_reported(tmp_path):
    heard = []
    write([Document(text="x" * 40_000)], tmp_path / "a.csv", on_warning=heard.append)
    assert read(tmp_path / "a.csv")[1][-1] == "x" * 40_000
    assert len(heard) == 1 and "32,767" in heard[0]


def test_rows_past_excels_limit_go_on_in_more_sheets(tmp_path, monkeypatch):
    monkeypatch.setattr(workbook, "EXCEL_ROWS", 3)
    with pytest.warns(UserWarning, match="over 3 sheets"):
        write([Document(id=id) for id in "abcde"], tmp_path / "a.xlsx")
    book = openpyxl.load_workbook(tmp_path / "a.xlsx")
    columns = [[cell.value for cell in page["A"]] for page in book]
    assert columns == [["id", "a", "b"], ["id", "c", "d"], ["id", "e"]]


def test_csv_with_more_rows_than_excel_opens_is_reported(tmp_path, monkeypatch):
    monkeypatch.setattr(delimited, "EXCEL_ROWS", 3)
    with pytest.warns(UserWarning, match="has 4 rows"):
        write([Document()] * 3, tmp_path / "a.csv")
