import threading
from http.server import BaseHTTPRequestHandler, HTTPServer

import pytest

from sentwise import SentwiseError
from sentwise.formats import download as module
from sentwise.formats.download import blob_id, download

FILES = {"train.txt": b"aim\tWe test a pump.\n", "dev.txt": b"result\tIt leaks.\n"}
DATA_SETS = dict(module._DATA_SETS)


class Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        self.server.asked.append(self.path)
        fault = self.server.faults.pop(0) if self.server.faults else None
        content = FILES[self.path.rpartition("/")[2]]
        if isinstance(fault, int):
            self.send_error(fault)
        elif fault != "hang up":
            self.send_response(200)
            self.send_header("Content-Length", str(len(content)))
            self.end_headers()
            self.wfile.write({"cut": content[:5], "garble": content.upper()}.get(fault, content))

    def log_message(self, *_):
        pass


@pytest.fixture(autouse=True)
def server(monkeypatch, tmp_path):
    """A loopback server, which is also the default host so that no test can leave the machine."""
    with HTTPServer(("127.0.0.1", 0), Handler) as local:
        local.asked, local.faults = [], []
        local.url = f"http://127.0.0.1:{local.server_port}"
        checksums = {name: blob_id(content) for name, content in FILES.items()}
        monkeypatch.setitem(module._DATA_SETS, "nicta", module._DataSet("data", checksums))
        monkeypatch.setattr(module, "_HOST", local.url)
        monkeypatch.setattr(module, "_PAUSES", (0, 0, 0))
        monkeypatch.setenv("no_proxy", "127.0.0.1")
        monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path))
        threading.Thread(target=local.serve_forever, args=(0.01,)).start()
        yield local
        local.shutdown()


def contents(folder):
    return {path.name: path.read_bytes() for path in folder.iterdir()}


def test_the_command_prints_the_folder_and_then_uses_the_cache(cli, server, tmp_path):
    folder = tmp_path / "sentwise/datasets/nicta"
    assert cli("download", "nicta").stdout == cli("download", "NICTA").stdout == f"{folder}\n"
    assert contents(folder) == FILES
    assert server.asked == ["/data/train.txt", "/data/dev.txt"]


def test_the_cache_and_the_host_can_be_chosen(cli, server, tmp_path):
    result = cli("download", "nicta", "--cache", tmp_path, "--mirror", f"{server.url}/copy/", "-q")
    assert (result.stdout, result.stderr) == (f"{tmp_path / 'nicta'}\n", "")
    assert server.asked[0] == "/copy/data/train.txt"


def test_only_a_changed_file_is_fetched_again(server):
    (download("nicta") / "dev.txt").write_text("damaged")
    messages = []
    assert contents(download("nicta", on_message=messages.append)) == FILES
    assert server.asked[2:] == ["/data/dev.txt"] and "has changed" in messages[0]


@pytest.mark.parametrize("fault", [503, 429, "cut", "garble", "hang up"])
def test_a_passing_fault_is_tried_again(server, fault):
    server.faults = [fault] * 3
    assert contents(download("nicta")) == FILES


@pytest.mark.parametrize(
    ("fault", "tries", "cause"),
    [(404, 1, "answered 404"), (503, 4, "503"), ("garble", 4, "checksum"), ("cut", 4, "closed")],
)
def test_a_lasting_fault_ends_and_keeps_only_whole_files(
    cli, server, tmp_path, fault, tries, cause
):
    server.faults = [None, *[fault] * 10]
    result = cli("download", "nicta", "--cache", tmp_path)
    assert (result.exit_code, result.stdout, len(server.asked)) == (1, "", 1 + tries)
    assert cause in result.stderr.splitlines()[-1]
    assert list(contents(tmp_path / "nicta")) == ["train.txt"]


def test_an_oversized_answer_is_refused(monkeypatch):
    monkeypatch.setattr(module, "_MAX_BYTES", 10)
    with pytest.raises(SentwiseError, match="over the limit"):
        download("nicta")


def test_an_unknown_name_and_a_mirror_without_a_scheme_are_refused(server):
    with pytest.raises(SentwiseError, match="csabstruct, nicta, pubmed-20k"):
        download("absent")
    with pytest.raises(SentwiseError, match="must start with http"):
        download("nicta", mirror=server.url.removeprefix("http://"))


@pytest.mark.parametrize("name", ["csabstruct", "nicta"])
def test_the_checksums_are_those_of_the_real_files(shared, name):
    for file, checksum in DATA_SETS[name].files.items():
        assert blob_id((shared / "data/roles" / name / file).read_bytes()) == checksum
