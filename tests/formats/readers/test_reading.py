import gzip
import io
import os
import subprocess
import sys

import pytest

from sentwise.errors import InputError
from sentwise.formats.readers import limits, read, read_labelled

LINES = '{"text": "One."}\n{"text": \n{"text": "Three."}\n'


def test_a_missing_path_is_reported_at_the_call(saved, tmp_path):
    with pytest.raises(InputError, match="absent: no such file"):
        read([saved("Text."), tmp_path / "absent"])


def test_a_folder_is_read_in_order_without_hidden_files(saved, tmp_path):
    for name in ("b.txt", "a/z.txt", ".hidden", ".git/config", "~$open.xlsx"):
        saved("Text.", name)
    assert [document.id for document in read(tmp_path)] == ["z.txt", "b.txt"]


def test_standard_input_may_be_gzip(monkeypatch):
    packed = io.BytesIO(gzip.compress(b'{"text": "One."}\n'))
    monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(packed))
    assert [document.text for document in read("-")] == ["One."]


@pytest.mark.skipif(not os.path.isdir("/dev/fd"), reason="needs /dev/fd")  # noqa: PTH112
def test_a_record_comes_out_of_a_pipe_that_is_still_open():
    out, into = os.pipe()
    totals = []
    os.write(into, b'{"text": "One."}\n')
    found = read(f"/dev/fd/{out}", on_progress=lambda _, total: totals.append(total))
    assert next(found).text == "One."
    os.close(into)
    assert list(found) == []
    os.close(out)
    assert set(totals) == {None}


def test_progress_rises_to_the_size_of_all_files(saved):
    paths = [saved('{"text": "One."}\n' * 9000), saved(gzip.compress(b"Text."), "other")]
    calls = []
    list(read(paths, on_progress=lambda done, total: calls.append((done, total))))
    size = sum(path.stat().st_size for path in paths)
    assert calls == sorted(calls)
    assert calls[0][0] < size
    assert calls[-1] == (size, size)


def test_good_records_come_before_the_error(saved):
    found = read(saved(LINES))
    assert next(found).text == "One."
    with pytest.raises(InputError, match="input, line 2: not valid JSON"):
        next(found)


def test_bad_records_and_files_can_be_skipped(saved):
    errors = []
    found = read(
        [saved(b"\x00\x01\x02\x00\x00", "blob"), saved(LINES)], on_bad_record=errors.append
    )
    assert [(d.id, d.text) for d in found] == [("1", "One."), ("3", "Three.")]
    assert "binary" in errors[0].cause
    assert errors[1].place == "line 2"


def test_an_only_file_that_is_unreadable_is_never_skipped(refusal):
    assert "image" in refusal(b"\x89PNG\r\n", on_bad_record=print).cause


def test_a_cut_off_gzip_file_gives_its_whole_records_first(saved):
    lines = "".join(f'{{"text": "Line {n}."}}\n' for n in range(500))
    found = read(saved(gzip.compress(lines.encode())[:-100]))
    assert next(found).text == "Line 0."
    with pytest.raises(InputError, match="gzip file is cut off"):
        list(found)


def test_a_file_that_unpacks_too_far_is_refused(refusal):
    assert "unpacks" in refusal(gzip.compress(b"a" * (limits.FREE_EXPANSION + 200_000))).cause


@pytest.mark.parametrize(
    "content",
    [
        "word\n" * 300,
        '{"text": "%s"}\n' % ("a" * 2000),
        '[{"text": "%s"}]' % ("a" * 200_000),
        "TY  - JOUR\n" + "AB  - word\n" * 300,
        'id,text\n1,"' + "word\n" * 300,
        "@misc{a, note = {" + "word\n" * 300,
        "<PubmedArticleSet><PubmedArticle>" + "<a/>" * 300,
        "###1\n" + "A\tword\n" * 300,
    ],
    ids=lambda content: content[:8],
)
def test_a_record_over_the_limit_is_refused(content, refusal, monkeypatch):
    monkeypatch.setattr(limits, "MAX_RECORD", 1000)
    assert "over the limit" in refusal(content).cause


@pytest.mark.parametrize("content", ["Falls hurt, and cost. Walks help.\n", '{"text": "One."}\n'])
def test_text_and_json_lines_load_no_other_parser(content, saved):
    code = (
        "import sys; from sentwise.formats.readers import read; list(read(sys.argv[1]));"
        "print(*sys.modules)"
    )
    loaded = subprocess.check_output([sys.executable, "-c", code, saved(content)], text=True)
    heavy = {"lxml", "csv", "gzip", "openpyxl", "bibtexparser", "charset_normalizer", "numpy"}
    assert heavy.isdisjoint(loaded.split())


def test_labelled_data_keeps_records_with_no_text(saved):
    path = saved('{"sentences": ["A."], "labels": ["x"]}\n{"text": ""}\n')
    assert [document.text for document in read_labelled(path)] == ["A.", ""]


def test_a_labelled_file_may_not_have_an_unlabelled_record(saved):
    with pytest.raises(InputError, match=r"line 2: the record has no labels.*LABEL<tab>"):
        read_labelled(saved('{"sentences": ["A."], "labels": ["x"]}\n{"text": "B."}\n'))


def test_a_file_with_no_labels_is_not_labelled_data(saved):
    with pytest.raises(InputError, match="no sentence has a label"):
        read_labelled(saved("Just prose."))
