import csv
import json
import os
import pty
import subprocess
import sys

import pytest

import sentwise

TEXT = "Falls are common here. We enrolled adults in winter. Pain was lower at night."
COMMAND = [sys.executable, "-m", "sentwise"]


@pytest.fixture
def label(cli, tiny_model):
    return lambda *arguments, **rest: cli("label", *arguments, "--model", tiny_model, **rest)


@pytest.fixture
def export(tmp_path):
    path = tmp_path / "export.jsonl"
    path.write_text("".join(json.dumps({"text": text}) + "\n" for text in (TEXT, "", TEXT)))
    return path


def records(result):
    assert result.exit_code == 0, result.stderr
    return [json.loads(line) for line in result.stdout.splitlines()]


def test_standard_input_gives_a_record_in_a_pipe(label):
    [record] = records(label("-", stdin=TEXT))
    assert [s["label"] for s in record["sentences"]] == ["background", "method", "result"]
    assert all(TEXT[s["start"] : s["end"]] == s["text"] for s in record["sentences"])


def test_a_record_with_no_text_stays_and_is_counted(label, export):
    result = label(export)
    assert [len(record["sentences"]) for record in records(result)] == [3, 0, 3]
    assert "Read 3 records: 2 labelled (6 sentences), 1 left empty" in result.stderr


def test_an_export_with_no_abstracts_gets_a_warning(label):
    result = label("-", stdin='{"title": "Falls", "abstract": "[No abstract available]"}\n')
    assert records(result)[0]["title"] == "Falls"
    assert "Warning: the input has no abstracts" in result.stderr


def test_only_keeps_some_roles(label):
    [record] = records(label("-", "--only", "Method, result", stdin=TEXT))
    assert [s["label"] for s in record["sentences"]] == ["method", "result"]
    assert label("-", "--only", "aim", stdin=TEXT).exit_code == 2


def test_a_missing_file_is_one_message(label, tmp_path):
    result = label(tmp_path / "gone\x1b[31m.txt")
    assert (result.exit_code, result.stdout, result.stderr.count("\n")) == (1, "", 1)
    assert "gone" in result.stderr
    assert "\x1b" not in result.stderr


def test_a_broken_line_keeps_the_old_output_and_what_was_labelled(label, export, tmp_path):
    export.write_text(export.read_text() + '{"text": \n')
    output = tmp_path / "out.jsonl"
    output.write_text("old")
    result = label(export, "-o", output)
    assert result.exit_code == 1
    assert "export.jsonl, line 4" in result.stderr
    assert "out.partial.jsonl" in result.stderr
    assert output.read_text() == "old"
    assert len((tmp_path / "out.partial.jsonl").read_text().splitlines()) == 3


def test_bad_records_can_be_skipped_and_are_listed(label, export):
    export.write_text(export.read_text() + '{"text": \n' + export.read_text())
    result = label(export, "--skip-bad")
    assert len(records(result)) == 6
    assert "line 4" in result.stderr
    assert "1 skipped" in result.stderr


@pytest.mark.parametrize("name", ["out.jsonl", "out.csv", "out.xlsx"])
def test_what_label_writes_is_training_data(name, label, corpus, train_tiny, tmp_path):
    output = tmp_path / name
    assert label(corpus / "train.jsonl", "-o", output, "--rows", "sentences").exit_code == 0
    gold = [[s.text for s in d.sentences] for d in sentwise.read(corpus / "train.jsonl")]
    assert [[s.text for s in d.sentences] for d in sentwise.read(output)] == gold
    model = train_tiny(tmp_path / "model", output, epochs=1)
    assert model.labels == ("background", "method", "result")


def test_a_correction_in_a_sheet_reaches_training(label, export, train_tiny, tmp_path):
    sheet = tmp_path / "out.csv"
    label(export, "-o", sheet, "--rows", "sentences")
    rows = list(csv.reader(sheet.read_text("utf-8-sig").splitlines()))
    rows[1][rows[0].index("label")] = "aside"
    with sheet.open("w", newline="") as file:
        csv.writer(file).writerows(rows)
    assert "aside" in train_tiny(tmp_path / "model", sheet, epochs=1).labels


def test_ris_keeps_its_fields_and_gains_headings(label, tmp_path):
    source, output = tmp_path / "in.ris", tmp_path / "out.ris"
    source.write_text(f"TY  - JOUR\nTI  - Falls\nAB  - {TEXT}\nC7  - e12\nER  - \n")
    assert label(source, "-o", output).exit_code == 0
    assert "C7  - e12" in output.read_text()
    [again] = records(label(output))
    assert [bool(sentence.get("heading")) for sentence in again["sentences"]] == [True] * 3


def test_a_terminal_gets_colour(tiny_model, export):
    reader, terminal = pty.openpty()
    environment = os.environ | {"TERM": "xterm", "NO_COLOR": ""}
    command = [*COMMAND, "label", export, "-m", tiny_model]
    subprocess.run(command, stdout=terminal, env=environment, check=True)
    assert b"mmethod\x1b[0m" in os.read(reader, 65536)
    os.close(reader)
    os.close(terminal)


def imported_by(*arguments):
    command = [sys.executable, "-X", "importtime", *COMMAND[1:], *arguments]
    log = subprocess.run(command, capture_output=True, text=True, check=True).stderr
    return {line.split("|")[-1].strip().split(".")[0] for line in log.splitlines()}


def test_help_and_labelling_import_only_what_they_need(tiny_model, export):
    assert not imported_by("--help") & {"onnxruntime", "tokenizers", "numpy"}
    labelling = imported_by("label", export, "-m", tiny_model)
    assert "onnxruntime" in labelling
    assert not labelling & {"torch", "transformers", "pydantic", "rich", "lxml", "huggingface_hub"}


def test_an_output_record_reads_back_the_same(label):
    first = label("-", stdin="Falls are common here " * 100)
    assert records(first)[0]["flags"] == ["long_sentence"]
    assert label("-", stdin=first.stdout).stdout == first.stdout
