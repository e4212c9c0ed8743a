import csv
import gzip
import json
import os
import re
import subprocess
import sys
import tracemalloc

import openpyxl
import pytest
import rispy

from sentwise.document import Document
from sentwise.errors import InputError, SentwiseError
from sentwise.formats.writers import write
from sentwise.formats.writers.partial import replacing

posix_only = pytest.mark.skipif(os.name != "posix", reason="needs POSIX files and limits")


def text_of(path):
    return path.read_text(encoding="utf-8-sig")


def ids(records):
    return [record["id"] for record in records]


IDS_IN = {
    ".jsonl": lambda p: ids(map(json.loads, p.read_bytes().splitlines())),
    ".jsonl.gz": lambda p: ids(map(json.loads, gzip.decompress(p.read_bytes()).splitlines())),
    ".json": lambda p: ids(json.loads(p.read_bytes())),
    ".csv": lambda p: ids(csv.DictReader(text_of(p).splitlines())),
    ".tsv": lambda p: ids(csv.DictReader(text_of(p).splitlines(), dialect="excel-tab")),
    ".xlsx": lambda p: [row[0] for row in openpyxl.load_workbook(p).active.values][1:],
    ".ris": lambda p: ids(rispy.loads(text_of(p))),
    ".html": lambda p: re.findall(r'"id":"(r\d)"', text_of(p).rpartition("</html>")[0]),
    ".txt": lambda p: re.findall(r"^r\d$", text_of(p), re.M),
}


def failing(documents, error):
    yield from documents
    raise error


def never_pulled():
    return failing([], AssertionError("a document was pulled"))


@pytest.mark.parametrize("count", [0, 3])
@pytest.mark.parametrize("suffix", IDS_IN)
def test_a_run_leaves_only_its_output(tmp_path, labelled, suffix, count):
    output = tmp_path / f"review.v2{suffix}"
    output.write_text("old")
    write((labelled(id=f"r{n}") for n in range(count)), output)
    assert IDS_IN[suffix](output) == [f"r{n}" for n in range(count)]
    assert list(tmp_path.iterdir()) == [output]


@pytest.mark.parametrize("kind", [SentwiseError, KeyboardInterrupt, FileNotFoundError])
@pytest.mark.parametrize("suffix", IDS_IN)
def test_a_failure_keeps_the_old_output_and_a_valid_partial_file(tmp_path, labelled, suffix, kind):
    output, partial = tmp_path / f"review{suffix}", tmp_path / f"review.partial{suffix}"
    output.write_text("old")
    error = kind("stopped")
    with pytest.raises(kind) as raised:
        write(failing([labelled(id="r1"), labelled(id="r2")], error), output)
    assert raised.value is error
    assert error.__notes__ == [f"The 2 records before it are in {partial}."]
    assert output.read_text() == "old"
    assert IDS_IN[suffix](partial) == ["r1", "r2"]


def test_a_failure_before_any_record_leaves_no_file_and_no_note(tmp_path):
    with pytest.raises(InputError) as raised:
        write(failing([], InputError("in.ris", "cut off")), tmp_path / "review.csv")
    assert not hasattr(raised.value, "__notes__")
    assert list(tmp_path.iterdir()) == []


def test_a_failure_before_any_record_spares_an_earlier_partial_file(tmp_path):
    earlier = tmp_path / "review.partial.csv"
    earlier.write_text("an hour of work")
    with pytest.raises(InputError):
        write(failing([], InputError("in.ris", "missing")), tmp_path / "review.csv")
    assert earlier.read_text() == "an hour of work"


@posix_only
def test_an_earlier_partial_file_can_be_the_input(tmp_path):
    earlier = tmp_path / "out.partial.jsonl"
    earlier.write_text("a line of text\n" * 2000)
    with earlier.open() as lines:
        write((Document(text=line) for line in lines), tmp_path / "out.jsonl")
    assert len(IDS_IN[".jsonl"](tmp_path / "out.jsonl")) == 2000


@pytest.mark.parametrize(
    ("name", "cause"),
    [
        ("review.docx", r"must end in one of \.jsonl, "),
        ("review", "must end in"),
        ("review.csv.gz", "must end in"),
        ("absent/review.csv", "absent does not exist"),
        ("folder.csv", "not an ordinary file"),
        ("x" * 300 + ".csv", "Cannot write"),
    ],
)
def test_a_bad_output_is_refused_before_any_work(tmp_path, name, cause):
    (tmp_path / "folder.csv").mkdir()
    with pytest.raises(SentwiseError, match=cause):
        write(never_pulled(), tmp_path / name)


@pytest.mark.skipif(os.name != "posix" or os.geteuid() == 0, reason="needs file permissions")
def test_a_read_only_folder_is_refused_before_any_work(tmp_path):
    (tmp_path / "locked").mkdir(0o500)
    with pytest.raises(SentwiseError, match="Permission denied"):
        write(never_pulled(), tmp_path / "locked" / "review.csv")


def test_the_extension_may_be_in_capitals(tmp_path, labelled):
    write([labelled(id="r1")], tmp_path / "REVIEW.CSV")
    assert IDS_IN[".csv"](tmp_path / "REVIEW.CSV") == ["r1"]


@posix_only
def test_a_linked_private_output_stays_linked_and_private(tmp_path, labelled):
    real, link = tmp_path / "real.jsonl", tmp_path / "link.jsonl"
    real.touch(0o600)
    link.symlink_to(real)
    write([labelled(id="r1")], link)
    assert link.is_symlink()
    assert IDS_IN[".jsonl"](real) == ["r1"]
    assert real.stat().st_mode & 0o777 == 0o600


RUN_OUT_OF_ROOM = """
import os, resource, sys
from sentwise.document import Document
from sentwise.errors import SentwiseError
from sentwise.formats.writers import write
resource.setrlimit(resource.RLIMIT_FSIZE, (50_000, 50_000))
try:
    write((Document(text=os.urandom(500).hex()) for _ in range(200)), sys.argv[1])
except SentwiseError as error:
    print(error)
"""


@posix_only
@pytest.mark.parametrize("suffix", [".jsonl", ".jsonl.gz", ".csv", ".xlsx"])
def test_running_out_of_room_is_one_clear_error(tmp_path, suffix):
    output = tmp_path / f"review{suffix}"
    output.write_text("old")
    command = [sys.executable, "-B", "-c", RUN_OUT_OF_ROOM, output]
    run = subprocess.run(command, capture_output=True, text=True, check=False)
    assert (run.stdout, run.stderr) == (f"Cannot write {output}: File too large.\n", "")
    assert output.read_text() == "old"


@pytest.mark.parametrize("suffix", [".jsonl", ".json", ".csv", ".xlsx", ".ris", ".html"])
def test_memory_does_not_grow_with_the_records(tmp_path, suffix):
    write([], tmp_path / f"imports{suffix}")
    tracemalloc.start()
    write((Document(text=f"{n}{'x' * 20_000}") for n in range(300)), tmp_path / f"big{suffix}")
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 300 * 20_000 / 3


def test_replacing_writes_a_file_whole_or_not_at_all(tmp_path):
    output = tmp_path / "report.html"
    with replacing(output) as file:
        file.write(b"first")
    with pytest.raises(KeyError), replacing(output) as file:
        file.write(b"second")
        raise KeyError
    assert output.read_bytes() == b"first"
    assert list(tmp_path.iterdir()) == [output]
