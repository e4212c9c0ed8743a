import gzip
import json
from pathlib import Path

import pytest

SAMPLES = Path(__file__).parents[1] / "formats" / "readers" / "samples"


def read(client, content, name="export"):
    return client.post("/page/read", params={"name": name}, content=content)


@pytest.mark.parametrize("sample", sorted(SAMPLES.iterdir()), ids=lambda path: path.name)
def test_an_upload_ends_as_the_records_and_sheet_of_the_command(
    client, cli, model_folder, sample, tmp_path
):
    documents = read(client, sample.read_bytes(), sample.name).json()["documents"]
    records = client.post("/v1/label", json={"documents": documents}).json()["documents"]
    assert records == [
        json.loads(line) for line in cli("label", sample, "-m", model_folder).stdout.splitlines()
    ]

    cli("label", sample, "-m", model_folder, "-o", tmp_path / "sheet.csv")
    lines = "".join(json.dumps(record) + "\n" for record in records)
    sheet = client.post("/page/write", params={"extension": "csv"}, content=lines)
    assert sheet.content == (tmp_path / "sheet.csv").read_bytes()


def test_bad_records_are_named_and_the_rest_kept(client):
    lines = b'{"text": "First."}\n' + b'{"text": 5}\n' * 30 + b'{"text": "Last."}\n'
    answer = read(client, lines, "mixed.jsonl").json()
    assert [record["text"] for record in answer["documents"]] == ["First.", "Last."]
    assert answer["skipped"] == 30
    assert answer["faults"][0].startswith("mixed.jsonl, line 2: ")


def test_a_file_that_cannot_be_read_is_named_with_the_cause(client):
    for content, cause in [(b"\x89PNG....", "this is an image"), (b"", "the file has no records")]:
        answer = read(client, content, "scan")
        assert answer.status_code == 422
        assert answer.json()["detail"].startswith(f"scan: {cause}")


def test_the_upload_limit_holds_before_and_after_unpacking(serve):
    client = serve(max_upload=10_000)
    lines = b'{"text": "Falls are common."}\n' * 1000
    assert read(client, lines).status_code == 413
    answer = read(client, gzip.compress(lines))
    assert answer.status_code == 413
    assert "once read" in answer.json()["detail"]


def test_a_writers_warning_reaches_the_page(client):
    line = json.dumps({"id": "é\n", "text": "word " * 8000}) + "\n"
    answer = client.post("/page/write", params={"extension": "xlsx"}, content=line)
    [warning] = json.loads(answer.headers["sentwise-warnings"])
    assert "Excel cell" in warning
