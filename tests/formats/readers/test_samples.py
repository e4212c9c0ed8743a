"""Every file in samples/ holds the same two records, each in another format."""

import csv
import gzip
import json
from pathlib import Path

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from sentwise.errors import InputError
from sentwise.formats.readers import read

SAMPLES = {path.name: path for path in sorted((Path(__file__).parent / "samples").iterdir())}
ABSTRACT = "Falls are common, and “costly”. We tested daily walks in a café."
SAVED_AS = {
    "utf-8 with a mark": lambda text: text.encode("utf-8-sig"),
    "utf-16": lambda text: text.encode("utf-16"),
    "utf-16 with no mark": lambda text: text.encode("utf-16-be"),
    "windows-1252": lambda text: text.encode("cp1252"),
    "crlf": lambda text: text.replace("\n", "\r\n").encode(),
    "cr": lambda text: text.replace("\n", "\r").encode(),
    "blank lines around": lambda text: f"\n\n{text}\n\n".encode(),
    "no last line break": lambda text: text.rstrip("\n").encode(),
    "gzip": lambda text: gzip.compress(text.encode()),
}


@pytest.mark.parametrize("name", SAMPLES)
def test_each_format_gives_the_same_records_without_its_extension(name, documents):
    first, second = documents(SAMPLES[name].read_bytes())
    assert (first.title, first.text) == ("Walking and falls", ABSTRACT)
    assert [first.meta[key] for key in ("authors", "year", "doi", "journal")] == [
        ["Müller, A.", "Roe, B."],
        2021,
        "10.1000/walk.1",
        "Journal of Balance",
    ]
    assert (second.title, second.text) == ("A letter", "")
    assert first.id != second.id
    assert first._origin.place != second._origin.place


@pytest.mark.parametrize("way", SAVED_AS)
@pytest.mark.parametrize("name", SAMPLES)
def test_the_way_a_file_is_saved_changes_nothing(name, way, documents):
    assert documents(SAVED_AS[way](SAMPLES[name].read_text("utf-8"))) == list(read(SAMPLES[name]))


@pytest.mark.parametrize("name", SAMPLES)
def test_a_file_cut_off_in_an_abstract_is_refused(name, refusal):
    text = SAMPLES[name].read_text("utf-8")
    assert "cut off" in refusal(text[: text.index("costly")]).cause


@settings(max_examples=300, suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(
    name=st.sampled_from(sorted(SAMPLES)),
    edits=st.lists(
        st.tuples(
            st.floats(0, 1),
            st.integers(0, 30),
            st.binary(max_size=3) | st.sampled_from([bytes([c]) for c in b'"{}[]<>&\n\t,\\@%']),
        ),
        min_size=1,
        max_size=4,
    ),
)
def test_a_mutated_file_gives_records_or_a_clear_error(name, edits, saved):
    content = SAMPLES[name].read_bytes()
    for where, removed, added in edits:
        at = int(where * len(content))
        content = content[:at] + added + content[at + removed :]
    path = saved(content, name)
    try:
        for document in read(path):
            json.dumps(document.to_dict(), ensure_ascii=False, allow_nan=False).encode()
            assert document._origin.file == str(path)
    except InputError as error:
        assert error.file == str(path)
        assert error.cause


def test_real_exports_give_their_expected_counts(shared):
    folder = shared / "data" / "exports"
    with (folder / "expected.tsv").open() as table:
        rows = list(csv.DictReader(table, delimiter="\t"))
    counts = {}
    for row in rows:
        texts = [document.text for document in read(folder / row["file"])]
        counts[row["file"]] = (
            len(texts),
            sum(t not in ("", "[No abstract available]") for t in texts),
        )
    assert counts == {r["file"]: (int(r["records"]), int(r["with_abstract"])) for r in rows}
