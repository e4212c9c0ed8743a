import subprocess
import sys

import pytest
import torch


@pytest.fixture
def arguments(corpus, tmp_path):
    return ["train", corpus / "train.jsonl", "--dev", corpus / "dev.jsonl", "--out", tmp_path / "m"]


def test_the_command_writes_a_model_that_labels(cli, arguments, make_encoder, tmp_path):
    result = cli(*arguments, "--encoder", make_encoder(), "--epochs", 1)
    assert result.exit_code == 0
    assert "of labels agree" in result.stderr
    assert cli("label", "-", "-m", tmp_path / "m", stdin="Falls are common.").exit_code == 0


def test_unequal_sentences_and_labels_name_the_line(cli, arguments, tmp_path):
    arguments[1] = tmp_path / "train.jsonl"
    arguments[1].write_text('\n{"sentences": ["A.", "B."], "labels": ["method"]}\n')
    result = cli(*arguments)
    assert result.exit_code == 1
    assert "train.jsonl, line 2" in result.stderr


def test_a_wrong_recipe_names_its_file_and_setting(cli, arguments, tmp_path):
    (tmp_path / "mine.toml").write_text("[windows]\nsize = 3")
    result = cli(*arguments, "--recipe", tmp_path / "mine.toml")
    assert result.exit_code == 1
    assert "mine.toml: windows.size: no such setting" in result.stderr


@pytest.mark.skipif(torch.cuda.is_available(), reason="this machine has CUDA")
def test_cuda_that_is_absent_is_explained(cli, arguments):
    result = cli(*arguments, "--device", "cuda")
    assert result.exit_code == 1
    assert "CUDA was asked for" in result.stderr


def test_a_missing_extra_gets_its_install_command(arguments):
    script = "import sys; sys.modules['torch'] = None; from sentwise.cli import main; main()"
    result = subprocess.run([sys.executable, "-c", script, *arguments], capture_output=True)
    assert result.returncode == 1
    assert result.stderr.endswith(b'pip install ".[train]"\n')
