import json
import os
import shutil
import signal
import subprocess
import sys
import time
import zipfile
from pathlib import Path

import pytest

from sentwise.inference.model import Model
from sentwise.inference.summariser import Summariser

COMMAND = [sys.executable, "-m", "sentwise"]
TEXT = "Falls are common here. METHODS: We enrolled {} adults 😴 in winter. Pain was lower."
COUNT, STOP = 12, 7


def lines(count):
    texts = ["" if number == 2 else TEXT.format(number) for number in range(count)]
    return [json.dumps({"text": text, "year": 2001}) + "\n" for text in texts]


@pytest.fixture
def export(tmp_path):
    path = tmp_path / "export.jsonl"
    path.write_text("".join(lines(COUNT)))
    return path


@pytest.fixture
def out(tmp_path):
    return tmp_path / "out.jsonl"


@pytest.fixture
def state(tmp_path):
    return tmp_path / ".out.jsonl.resume"


@pytest.fixture
def run(cli, tiny_model, monkeypatch):
    """Runs a command, with Ctrl-C after `stop` records. The result says how many were `worked`."""

    def run(*arguments, command="label", model=tiny_model, stop=None):
        owner, name = (Model, "label") if command == "label" else (Summariser, "_summarise")
        real, worked = getattr(owner, name), []

        def watched(*args, **kwargs):
            if len(worked) == stop:
                raise KeyboardInterrupt
            worked.append(None)
            return real(*args, **kwargs)

        with monkeypatch.context() as patch:
            patch.setattr(owner, name, watched)
            result = cli(command, "-m", model, "--threads", 1, *arguments)
        assert stop is None or result.exit_code == 130, result.stderr
        result.worked = len(worked)
        return result

    return run


def content(path):
    if path.suffix != ".xlsx":
        return path.read_bytes()
    with zipfile.ZipFile(path) as book:  # Less the part that says when it was made.
        return {name: book.read(name) for name in book.namelist() if name != "docProps/core.xml"}


def unbroken(run, source, out, *flags, **rest):
    result = run(source, "-o", out, *flags, **rest)
    assert result.exit_code == 0, result.stderr
    written = content(out)
    out.unlink()
    return written, result.stderr


def assert_refused(result, cause):
    assert result.exit_code == 1
    assert "Cannot resume" in result.stderr and cause in result.stderr
    assert result.worked == 0


@pytest.mark.parametrize(
    "kind", ["jsonl", "jsonl.gz", "json", "csv", "tsv", "xlsx", "ris", "html", "txt"]
)
def test_every_format_is_resumed_to_the_same_bytes_and_counts(run, export, tmp_path, kind):
    out, flags = tmp_path / f"out.{kind}", ["--only", "method,result"]
    expected, counts = unbroken(run, export, out, *flags)
    assert "--resume" in run(export, "-o", out, *flags, stop=STOP).stderr
    result = run(export, "-o", out, *flags, "--resume")
    assert content(out) == expected
    assert result.worked == COUNT - STOP
    assert result.stderr == f"Resuming after {STOP} records.\n{counts}"
    assert set(tmp_path.iterdir()) == {export, out}


def test_a_process_that_is_killed_twice_loses_no_written_record(run, tiny_model, export, out):
    total, partial = 1500, out.with_name("out.partial.jsonl")
    export.write_text("".join(lines(total)))
    expected, _ = unbroken(run, export, out)
    for flags, size in ([], len(expected) // 10), (["--resume"], len(expected) // 3):
        command = [*COMMAND, "label", export, "-m", tiny_model, "-o", out, "--threads", "2"]
        with subprocess.Popen([*command, *flags]) as process:
            while process.poll() is None and size_of(partial) < size:
                time.sleep(0.001)
            process.kill()
        assert process.returncode == -signal.SIGKILL
    written = partial.read_bytes().count(b"\n")
    assert 0 < run(export, "-o", out, "--resume").worked <= total - written
    assert out.read_bytes() == expected


def size_of(path):
    try:
        return path.stat().st_size
    except FileNotFoundError:
        return 0


def test_the_state_may_be_cut_anywhere(run, export, out, state):
    expected, _ = unbroken(run, export, out)
    run(export, "-o", out, stop=3)
    whole = state.read_bytes()
    ends = [place for place, byte in enumerate(whole) if byte == ord("\n")]
    for cut in [0, *(end + shift for end in ends for shift in (-9, 0, 1))]:
        state.write_bytes(whole[:cut])
        run(export, "-o", out, "--resume", stop=2)
        kept = max(whole[:cut].count(b"\n") - 1, 0)
        assert run(export, "-o", out, "--resume").worked == COUNT - kept - 2
        assert out.read_bytes() == expected


def test_records_after_a_hole_in_the_state_are_done_again(run, export, out, state):
    expected, _ = unbroken(run, export, out)
    run(export, "-o", out, stop=STOP)
    noted = state.read_bytes().splitlines(keepends=True)
    state.write_bytes(b"".join([*noted[:4], b"\0" * 40, *noted[5:]]))
    assert run(export, "-o", out, "--resume").worked == COUNT - 3
    assert out.read_bytes() == expected


@pytest.mark.parametrize("renamed", [False, True])
def test_a_stop_at_the_rename_redoes_nothing_even_in_the_input_folder(
    run, export, out, state, monkeypatch, renamed
):
    expected, _ = unbroken(run, export.parent, out)
    rename = Path.replace

    def interrupted(*paths):
        if renamed:
            rename(*paths)
        raise KeyboardInterrupt

    with monkeypatch.context() as patch:
        patch.setattr(Path, "replace", interrupted)
        assert run(export.parent, "-o", out).exit_code == 130
    result = run(export.parent, "-o", out, "--resume")
    assert (result.exit_code, result.worked) == (0, 0)
    assert out.read_bytes() == expected
    assert not state.exists()


@pytest.mark.parametrize("mended", [False, True])
def test_a_job_goes_on_past_a_bad_record_that_is_skipped_or_mended(run, export, out, mended):
    good = lines(COUNT)
    export.write_text("".join([*good[:STOP], "{broken\n", *good[STOP:]]))
    assert run(export, "-o", out).exit_code == 1
    assert run(export, "-o", out, "--resume").exit_code == 1
    flags = [] if mended else ["--skip-bad"]
    if mended:
        export.write_text("".join(good))
    run(export, "-o", out, "--resume", *flags, stop=1)
    result = run(export, "-o", out, "--resume", *flags)
    assert result.worked == COUNT - STOP - 1
    written = out.read_bytes()
    expected, counts = unbroken(run, export, out, *flags)
    assert written == expected
    assert result.stderr.endswith(counts)


@pytest.mark.parametrize("kept", [slice(3), slice(1, None)])
def test_mending_may_not_change_the_records_that_are_done(run, export, out, kept):
    export.write_text("".join([*lines(STOP), "{broken\n"]))
    run(export, "-o", out)
    export.write_text("".join(lines(STOP)[kept]))
    assert_refused(run(export, "-o", out, "--resume"), "the input has changed")


def test_a_changed_input_is_refused_and_the_state_is_kept(run, export, out, state):
    run(export, "-o", out, stop=STOP)
    before, status = state.read_bytes(), export.stat()
    other = shutil.copy(export, export.with_name("other.jsonl"))
    assert_refused(run(export, other, "-o", out, "--resume"), "other.jsonl was not part of it")
    export.write_text("".join(lines(COUNT + 1)))
    assert_refused(run(export, "-o", out, "--resume"), "export.jsonl has another size")
    export.write_text("".join(lines(COUNT)).replace("4 adults", "5 adults"))
    os.utime(export, ns=(status.st_atime_ns, status.st_mtime_ns))
    assert_refused(run(export, "-o", out, "--resume"), "export.jsonl, line 5")
    assert state.read_bytes() == before


@pytest.mark.parametrize(
    "flags",
    ["--only result", "--ignore-headings", "--rows sentences", "--part body", "--text-column text"],
)
def test_a_changed_option_is_refused(run, export, out, flags):
    run(export, "-o", out, stop=STOP)
    result = run(export, "-o", out, "--resume", *flags.split())
    assert_refused(result, f"{flags.split()[0]} has changed")


def test_a_model_may_move_but_not_change(run, tiny_model, export, out, tmp_path):
    run(export, "-o", out, stop=STOP)
    moved = shutil.copytree(tiny_model, tmp_path / "moved")
    assert "Resuming" in run(export, "-o", out, "--resume", model=moved, stop=1).stderr
    manifest = json.loads((moved / "sentwise.json").read_text())
    manifest["calibration"]["temperature"] += 1
    (moved / "sentwise.json").write_text(json.dumps(manifest))
    assert_refused(run(export, "-o", out, "--resume", model=moved), "the model has changed")


@pytest.mark.parametrize(
    ("text", "cause"), [('{"format_version": 2}\n', "format version 2"), ("?\n", "is damaged")]
)
def test_a_state_that_cannot_be_read_is_refused(run, export, out, state, text, cause):
    state.write_text(text)
    assert_refused(run(export, "-o", out, "--resume"), cause)


def test_a_job_starts_afresh_with_no_state_or_no_flag(run, export, out, state):
    assert run(export, "-o", out, "--resume").worked == COUNT
    run(export, "-o", out, stop=STOP)
    assert run(export, "-o", out).worked == COUNT
    assert not state.exists()


def test_resuming_needs_an_output_file_and_no_pipe(run, export, out, tmp_path):
    os.mkfifo(pipe := tmp_path / "pipe")
    for arguments, cause in [
        ([export], "needs"),
        ([export, "-o", "-"], "needs"),
        (["-", "-o", out], "twice"),
        ([export, pipe, "-o", out], "twice"),
    ]:
        result = run(*arguments, "--resume")
        assert result.exit_code == 2 and cause in result.stderr


def test_a_run_to_standard_output_loads_nothing_for_resuming(tiny_model, export):
    command = [sys.executable, "-v", "-m", "sentwise", "label", export, "-m", tiny_model]
    imports = subprocess.run(command, capture_output=True, text=True, check=True).stderr
    assert "'sentwise.cli.records'" in imports
    assert "sentwise.cli.jo" not in imports


def test_summaries_are_resumed_too(run, train_tiny, tiny_model, export, tmp_path):
    papers, model, out = tmp_path / "papers.jsonl", tmp_path / "model", tmp_path / "out.html"
    sentences = ["Falls are common in the north.", "Pain was lower at night in winter."]
    papers.write_text(4 * (json.dumps({"sentences": sentences, "summary": sentences[1:]}) + "\n"))
    train_tiny(model, papers, dev=papers, task="summary", recipe="summary-head", encoder=tiny_model)
    job = {"command": "summarize", "model": model}
    expected, _ = unbroken(run, export, out, "--sentences", 2, **job)
    run(export, "-o", out, "--sentences", 2, stop=STOP, **job)
    assert_refused(run(export, "-o", out, "--resume", **job), "--sentences has changed")
    assert_refused(run(export, "-o", out, "--resume", model=model), "`sentwise summarize` began")
    assert run(export, "-o", out, "--sentences", 2, "--resume", **job).worked == COUNT - STOP
    assert out.read_bytes() == expected
