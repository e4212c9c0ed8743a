import os
import subprocess
import sys
from pathlib import Path

import pytest

EXAMPLES = Path(__file__).parents[1] / "examples"


@pytest.fixture
def run(tiny_model, tmp_path):
    def run(name):
        environment = os.environ | {"HF_HOME": str(tmp_path), "HF_HUB_OFFLINE": "1"}
        command = [sys.executable, EXAMPLES / name, tiny_model]
        result = subprocess.run(command, capture_output=True, text=True, env=environment)
        assert result.returncode == 0, result.stderr
        assert "Warning" not in result.stderr
        return result.stdout.splitlines()

    return run


def test_a_pandas_table_gains_each_rows_results(run):
    assert run("pandas_column.py") == ["['Risk fell by half.', '', 'Pain was lower at night.']"]


def test_a_dataset_gains_each_rows_labels(run):
    assert run("datasets_map.py") == ["[[], ['background', 'method', 'result']]"]


def test_a_spacy_document_gains_a_span_for_each_sentence(run):
    assert run("spacy_component.py") == [
        "background: Falls are common at night.",
        "method: We enrolled adults in winter.",
        "result: Risk fell by half.",
    ]
