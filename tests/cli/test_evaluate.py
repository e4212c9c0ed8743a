import json
import subprocess
import sys

import pytest


@pytest.fixture
def evaluate(cli, corpus, tiny_model):
    def run(*flags, gold=corpus / "dev.jsonl"):
        return cli("evaluate", gold, "--model", tiny_model, *flags)

    return run


def test_a_pipe_gets_the_table(evaluate):
    result = evaluate()
    assert (result.exit_code, result.stderr) == (0, "")
    assert "of 20 documents" in result.stdout and "Macro F1" in result.stdout


def test_json_is_the_same_on_any_number_of_threads_and_in_a_file(evaluate, tmp_path):
    printed = json.loads(evaluate("--json", "--threads", 1).stdout)
    evaluate("--threads", 3, "-o", tmp_path / "scores.json")
    assert printed == json.loads((tmp_path / "scores.json").read_text())
    assert printed["accuracy"] > 0.8


def test_a_model_against_itself_never_disagrees(evaluate, tiny_model, tmp_path):
    result = evaluate("--against", tiny_model, "--json", "-o", tmp_path / "report.html")
    comparison = json.loads(result.stdout)["comparison"]
    assert (comparison["interval"], sum(comparison["counts"].values())) == ([0, 0], 0)
    assert f"Second model: {tiny_model}" in (tmp_path / "report.html").read_text()


def test_a_label_that_the_gold_never_has_gets_a_hint_that_works(evaluate, corpus, tmp_path):
    gold = tmp_path / "merged.jsonl"
    gold.write_text((corpus / "dev.jsonl").read_text().replace('"result"', '"method"'))
    before = evaluate("--json", gold=gold)
    after = evaluate("--json", "--map", "result=method", gold=gold)
    assert "--map result=method" in before.stderr and after.stderr == ""
    assert json.loads(after.stdout)["accuracy"] > json.loads(before.stdout)["accuracy"]


def test_a_map_that_changes_nothing_is_pointed_out(evaluate):
    assert "'reslt'" in evaluate("--map", "reslt=method").stderr


@pytest.mark.parametrize("flags", [["--map", "result"], ["--map", "a=b", "--map", "a=c"]])
def test_a_malformed_map_is_a_wrong_call(evaluate, flags):
    assert evaluate(*flags).exit_code == 2


@pytest.mark.parametrize("name", ["scores.pdf", "absent/scores.html"])
def test_a_bad_output_is_refused_before_the_model_loads(cli, corpus, tmp_path, name):
    result = cli("evaluate", corpus / "dev.jsonl", "-m", tmp_path, "-o", tmp_path / name)
    assert result.exit_code == 1 and "Cannot write" in result.stderr


def test_a_failure_keeps_the_old_report_and_scores_never_replace_the_gold(evaluate, tmp_path):
    gold, report = tmp_path / "gold.json", tmp_path / "report.html"
    gold.write_text('{"sentences": ["Hello."], "labels": ["greeting"]}\n')
    report.write_text("old")
    result = evaluate("-o", report, gold=gold)
    assert result.exit_code == 1 and "'greeting'" in result.stderr
    assert "one of the inputs" in evaluate("-o", gold, gold=gold).stderr
    assert report.read_text() == "old" and len(list(tmp_path.iterdir())) == 2


def test_a_report_needs_neither_torch_nor_matplotlib(corpus, tiny_model, tmp_path):
    script = (
        "import sys, sentwise; sentwise.evaluate(*sys.argv[1:3]).save(sys.argv[3]);"
        "print(sorted({'torch', 'matplotlib'} & set(sys.modules)))"
    )
    command = [sys.executable, "-c", script, corpus / "dev.jsonl", tiny_model, tmp_path / "r.html"]
    assert subprocess.check_output(command, text=True) == "[]\n"
