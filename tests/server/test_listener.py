import json
import os
import re
import signal
import socket
import subprocess
import sys

import httpx
import pytest

from sentwise import extras
from sentwise.server.listener import Listener


def test_the_command_logs_no_text_and_finishes_its_work_when_stopped(model_folder):
    command = [sys.executable, "-X", "importtime", "-m", "sentwise", "serve", "--port", "0"]
    command += ["--model", model_folder]
    environment = os.environ | {"SENTWISE_API_KEY": "sesame"}
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.STDOUT, "text": True}
    with subprocess.Popen(command, env=environment, **pipes) as server:
        try:
            log = ""
            while not (found := re.search(r"http://127\.0\.0\.1:(\d+)", log)):
                line = server.stdout.readline()
                assert line, log
                log += line
            with httpx.Client(base_url=found[0], timeout=60, trust_env=False) as client:
                assert client.post("/v1/label", json={"documents": []}).status_code == 401
                client.headers["authorization"] = "Bearer sesame"
                broken = "@article{hush,\n title = {Hush},\n title = {hush \\unknown{"
                assert client.post("/page/read?name=hush.bib", content=broken).status_code == 422

            body = json.dumps({"documents": [{"text": "Hush now. Risk fell."}] * 50}).encode()
            with socket.create_connection(("127.0.0.1", int(found[1])), 60) as connection:
                connection.sendall(
                    b"POST /v1/label HTTP/1.1\r\nHost: localhost\r\nExpect: 100-continue\r\n"
                    b"Authorization: Bearer sesame\r\nContent-Type: application/json\r\n"
                    b"Content-Length: %d\r\n\r\n" % len(body)
                )
                assert connection.recv(1000).startswith(b"HTTP/1.1 100")
                server.send_signal(signal.SIGTERM)
                with pytest.raises(subprocess.TimeoutExpired):
                    server.wait(1)
                connection.sendall(body)
                answer = connection.makefile("rb").read()
            log += server.communicate(timeout=60)[0]
        finally:
            server.kill()
    assert len(json.loads(answer.partition(b"\r\n\r\n")[2])["documents"]) == 50
    assert server.returncode == 0
    assert "hush" not in log.lower()
    assert re.search(r"\| +fastapi\n", log)
    assert not re.search(r"\| +torch\n", log)


def test_a_port_in_use_gets_one_clear_error(cli):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        port = taken.getsockname()[1]
        result = cli("serve", "--port", port)
    assert result.exit_code == 1
    assert f"Cannot listen on 127.0.0.1, port {port}: " in result.stderr


def test_an_empty_key_is_a_wrong_call(cli):
    assert cli("serve", "--api-key", "").exit_code == 2


def test_a_missing_extra_gets_its_install_command(cli, monkeypatch):
    monkeypatch.setattr(extras, "find_spec", lambda _: None)
    for module in ("sentwise.server", Listener.__module__):
        monkeypatch.delitem(sys.modules, module)
    result = cli("serve", "--port", 0)
    assert result.exit_code == 1
    assert "[serve]" in result.stderr
