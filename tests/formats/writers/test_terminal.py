import contextlib
import io
import re

import pytest

from sentwise.document import Document
from sentwise.formats.writers import write


class Terminal(io.TextIOWrapper):
    def isatty(self):
        return True


@pytest.fixture
def shown(monkeypatch):
    monkeypatch.setenv("COLUMNS", "40")
    monkeypatch.setenv("TERM", "xterm")
    monkeypatch.setenv("NO_COLOR", "1")

    def show(*documents, encoding="utf-8", **options):
        with contextlib.redirect_stdout(Terminal(io.BytesIO(), encoding)) as terminal:
            write(documents, **options)
        return terminal.buffer.getvalue().decode(encoding)

    return show


def test_sentences_hang_beside_their_labels(shown, labelled):
    document = labelled(
        ("method", "We followed the residents of nine homes for a year."),
        ("result", "Fewer fell."),
        id="7",
        title="Balance",
        meta={"year": 2024},
    )
    document.sentences[0].heading = "DESIGN"
    document.sentences[1].confidence = 0.59
    assert shown(document).splitlines() == [
        "Balance",
        "7 | 2024",
        "              DESIGN",
        "  method      We followed the residents",
        "              of nine homes for a year.",
        "  result?     Fewer fell.",
        "",
    ]


def test_colour_is_all_that_no_color_removes(shown, labelled, monkeypatch):
    plain = shown(labelled())
    monkeypatch.delenv("NO_COLOR")
    coloured = shown(labelled())
    assert "\x1b[32mresult\x1b[0m" in coloured
    assert re.sub(r"\x1b\[\d+m", "", coloured) == plain


def test_users_text_holds_no_control_codes(shown, labelled):
    text = "a\x1b[2J\x9b\x07\r\u202e\u2066\ud800z"
    document = labelled((text, text), id=text, title=text, meta={"doi": text}, flags=(text,))
    document.sentences[0].heading = document.sentences[0].section = text
    assert shown(document, labels=[text]).replace("\n", "").isprintable()


def test_wide_characters_wrap_by_columns(shown, labelled):
    lines = shown(labelled(("result", "転" * 30))).splitlines()
    assert [line.count("転") for line in lines] == [13, 13, 4, 0]


def test_a_terminal_that_lacks_a_character_still_gets_the_rest(shown, labelled):
    assert "The ? rose." in shown(labelled(("result", "The β rose.")), encoding="ascii")


def test_an_empty_record_says_why(shown):
    assert "(no abstract)" in shown(Document(id="1", flags=("no_text",)))


def test_unlabelled_sentences_are_a_list(shown):
    assert shown(Document.from_sentences(["One.", "Two."])) == "  - One.\n  - Two.\n\n"
