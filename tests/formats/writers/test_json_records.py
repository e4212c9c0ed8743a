import contextlib
import io
import json
import os
import subprocess
import sys

from hypothesis import given
from hypothesis import strategies as st

from sentwise.document import Document
from sentwise.formats.writers import write
from sentwise.formats.writers.json_records import json_line


@given(st.text(st.characters() | st.sampled_from("\u2028\u2029\x85\ud800\\\n")))
def test_any_text_makes_one_line_that_reads_back(text):
    document = Document.from_sentences([text], title=text)
    (line,) = json_line(document).decode("utf-8").splitlines()
    assert json.loads(line) == document.to_dict()


def test_numbers_that_json_lacks_become_null():
    line = json_line(Document(meta={"a": float("nan"), "b": [float("inf")], "c": "NaN"}))
    assert json.loads(line)["meta"] == {"a": None, "b": [None], "c": "NaN"}


def test_a_pipe_gets_utf8_in_any_locale_and_no_other_format_is_loaded():
    program = (
        "import sys; from sentwise.document import Document;"
        "from sentwise.formats.writers import write; write([Document(text='\\u03b2')], '-');"
        "assert not {'xlsxwriter', 'rich', 'csv', 'sentwise.report.reading'} & set(sys.modules)"
    )
    environment = os.environ | {"LC_ALL": "C", "PYTHONIOENCODING": "ascii"}
    assert '"β"'.encode() in subprocess.check_output(
        [sys.executable, "-c", program], env=environment
    )


def test_each_record_is_printed_before_the_next_is_pulled(labelled):
    def documents():
        yield labelled(id="first")
        yield labelled(id=json.loads(stream.getvalue())["id"] + " was out")

    with contextlib.redirect_stdout(io.StringIO()) as stream:
        write(documents())
    assert json.loads(stream.getvalue().splitlines()[1])["id"] == "first was out"
