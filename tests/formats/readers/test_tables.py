import datetime
import io
import json
import zipfile

import openpyxl
import pytest

from sentwise.formats.readers import read, read_labelled
from sentwise.formats.writers import write


def workbook(**sheets):
    book = openpyxl.Workbook()
    book.remove(book.active)
    for name, rows in sheets.items():
        sheet = book.create_sheet(name)
        for row in rows:
            sheet.append(row)
    book.save(content := io.BytesIO())
    return content.getvalue()


@pytest.mark.parametrize("name", ["table.csv", "table"])
@pytest.mark.parametrize(
    "content",
    [
        'id,abstract,Team\n7,"One, two.",red\n',
        "ID;ABSTRACT;Team\n7;One, two.;red\n",
        "Id\tAbstract Note\tTeam\n7\tOne, two.\tred\n",
        'id, abstract, Team\n7, "One, two.", red\n',
        "sep=;\nid;abstract;Team;\n;;;\n7;One, two.;red;\n\n",
        'My search,,\nQuery,falls\n\nid,abstract,Team\n7,"One, two.",red\nid,abstract,Team\n',
        workbook(
            Notes=[["Read me"]],
            Hits=[["My search"], [], ["id", "abstract", "Team"], [7, "One, two.", "red"]],
        ),
    ],
    ids=lambda content: content[:12] if isinstance(content, str) else "workbook",
)
def test_tables_as_people_save_them_give_the_same_record(content, name, documents):
    found = documents(content, name)
    assert [(d.id, d.text, d.meta) for d in found] == [("7", "One, two.", {"Team": "red"})]


def test_an_ambiguous_text_column_is_left_to_the_user(documents, refusal):
    content = "id,first,second\n1,We tested daily walks.,They did help a lot.\n"
    assert '"first", "second". Pick one with --text-column' in refusal(content).cause
    assert 'no column is named "third"' in refusal(content, text_column="third").cause
    assert documents(content, text_column="SECOND")[0].text == "They did help a lot."


def test_the_only_column_of_prose_is_the_text(documents):
    assert documents("n,blurb\n1,We tested daily walks.\n", "a.csv")[0].text.startswith("We")


def test_an_export_without_abstracts_gives_its_records(documents):
    [document] = documents('Title,Authors,Funding\nFalls,"Roe B, Poe C",It was paid for by us.\n')
    assert (document.text, document.meta["authors"]) == ("", ["Roe B", "Poe C"])


def test_one_column_keeps_its_commas(documents):
    found = documents('abstract\nOne, two.\n"Three,\nfour."\n', "a.csv")
    assert [document.text for document in found] == ["One, two.", "Three,\nfour."]


def test_quotes_in_an_unquoted_tsv_are_text(documents):
    found = documents('title\tabstract\n"Big" falls\tOne.\n"Open falls\tTwo.\n')
    assert [document.title for document in found] == ['"Big" falls', '"Open falls']


def test_a_very_long_cell_is_read_whole(documents):
    text = "Walk, " * 40_000 + "rest."
    assert documents(f'id,text\n1,"{text}"\n')[0].text == text


@pytest.mark.parametrize(
    ("row", "cause"),
    [
        ("2,One, two.\n", "3 cells, but the header has 2"),
        ('2,"One.\n3,Two.\n', "never closed"),
        ('2,"One.\n3,"Two."\n', "stray quote"),
    ],
)
def test_a_bad_row_is_named(row, cause, refusal):
    error = refusal(f"id,abstract\n1,Good.\n{row}")
    assert error.place == "line 3"
    assert cause in error.cause


def test_cells_shifted_after_the_abstract_are_kept_without_names(documents):
    abstract = "We walked " * 8 + "far."
    [document] = documents(f"title,abstract,a,b,c,d,e,f,g,eid\nT,{abstract},,,,,,,,x,y\n", "a.csv")
    assert (document.id, document.text) == ("1", abstract)
    assert document.meta["extra_cells"] == ["x", "y"]


def test_a_table_needs_a_header(refusal):
    content = "1,We tested daily walks.\n2,They did help a lot.\n"
    assert "no header row" in refusal(content, "a.csv").cause


def test_every_sheet_with_text_is_read_and_dates_become_text(documents):
    header = ["abstract", "seen"]
    first, second = documents(
        workbook(A=[header, ["One.", datetime.date(2024, 1, 2)]], B=[header, ["Two.", 2.0]])
    )
    assert (first.meta, second.meta) == ({"seen": "2024-01-02"}, {"seen": "2"})
    assert (second.id, second._origin.place) == ("2", 'sheet "B", row 2')


def test_a_cut_off_workbook_is_refused(refusal):
    assert "cut off" in refusal(workbook(A=[["abstract"], ["One."]])[:-200]).cause


@pytest.mark.parametrize(
    ("member", "size", "cause"),
    [("word/document.xml", 1, "not an Excel workbook"), ("xl/a.xml", 17_000_000, "unpacks")],
)
def test_other_zip_files_are_refused(member, size, cause, refusal):
    with zipfile.ZipFile(content := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr(member, " " * size)
    assert cause in refusal(content.getvalue()).cause


def test_a_sorted_sheet_of_sentences_is_regrouped(documents):
    first, second, third = documents(
        "record,id,title,sentence_number,heading,sentence,label,confidence,year\n"
        "2,0,B,1,,'-5 fell.,result,0.9,\n"
        "1,0,A,10,AIM,Last.,method | result,0.5,2021\n"
        "3,x,C,,,,,,\n"
        "1,0,A,2,,''=First., method ,0.5,2021\n"
    )
    assert (first.text, second.text, third.text) == ("'=First. Last.", "-5 fell.", "")
    assert [s.gold for s in first.sentences] == [("method",), ("method", "result")]
    assert [(s.heading, s.weight) for s in first.sentences] == [(None, 1), ("AIM", 1)]
    assert (first.id, first.title, first.meta) == ("0", "A", {"year": 2021})


def test_a_users_own_sheet_groups_by_its_document_column(saved):
    content = "id;Doc ID;text;label;weight\n1;a;One.;x;0,5\n2;;Two.;y;\n3;b;Three.;x;2\n"
    found = read_labelled(saved(content))
    assert [(d.id, [s.weight for s in d.sentences]) for d in found] == [("a", [0.5, 1]), ("b", [2])]


def test_a_bad_weight_is_named(refusal):
    assert refusal("id,sentence,label,weight\n1,A.,x,1\n1,B.,x,-1\n").place == "line 3"


def test_a_screening_label_does_not_make_a_record_one_sentence(documents):
    first, _ = documents("id,text,label\n1,One. Two.,1\n2,Three.,0\n")
    assert (first.sentences, first.meta) == ([], {"label": "1"})


@pytest.mark.parametrize("name", ["out.csv", "out.tsv", "out.xlsx"])
def test_our_own_sheet_of_sentences_reads_back(name, saved, tmp_path):
    texts = ["=A1.", 'It "fell",\nfar.', "Long" * 9000]
    record = {"id": "007", "title": "+T", "sentences": texts, "labels": ["a", "b", "a"]}
    [original] = read(saved(json.dumps(record)))
    write([original], tmp_path / name, rows="sentences", on_warning=print)
    assert read_labelled(tmp_path / name) == [original]


def test_a_sentence_column_of_numbers_is_not_the_text(documents):
    [document] = documents("doc,sentence,text,label\na,1,One.,x\na,2,Two.,y\n")
    assert document.text == "One. Two."
