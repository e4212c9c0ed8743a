"""Time `sentwise serve` beside `sentwise label`, then overload it.

The clients run in this process, on the same cores as the server, and send one abstract a request.
It exits with 1 if a request fails, or if the server's sentences differ from the command's.
"""

from __future__ import annotations

import argparse
import asyncio
import json
import os
import re
import statistics
import subprocess
import sys
import tempfile
import time
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager
from itertools import cycle, islice
from pathlib import Path
from typing import NamedTuple

import psutil
from measuring import describe_machine, measure, print_table

import sentwise

SENTWISE = Path(sys.executable).with_name("sentwise")
HEALTH = b"GET /healthz HTTP/1.1\r\nHost: localhost\r\n\r\n"


class Answer(NamedTuple):
    index: int
    status: int
    seconds: float
    body: bytes


def request_for(text: str) -> bytes:
    body = json.dumps({"documents": [{"text": text}]}).encode()
    head = b"POST /v1/label HTTP/1.1\r\nHost: localhost\r\nContent-Type: application/json\r\n"
    return head + b"Content-Length: %d\r\n\r\n%b" % (len(body), body)


async def client(
    port: int, requests: Iterator[tuple[int, bytes]], until: float, pause: float = 0
) -> list[Answer]:
    """Bare HTTP on one connection: a full client library would take much of a core itself."""
    answers = []
    reader, writer = await asyncio.open_connection("127.0.0.1", port)
    while (started := time.perf_counter()) < until:
        index, request = next(requests)
        writer.write(request)
        head = await reader.readuntil(b"\r\n\r\n")
        body = await reader.readexactly(int(re.search(rb"content-length: (\d+)", head)[1]))
        answers.append(Answer(index, int(head.split()[1]), time.perf_counter() - started, body))
        if pause:
            await asyncio.sleep(pause)
    writer.close()
    return answers


async def load(
    port: int, texts: list[str], clients: int, seconds: float, pause: float = 0
) -> list[Answer]:
    requests = cycle(enumerate(map(request_for, texts)))
    until = time.perf_counter() + seconds
    each = await asyncio.gather(*(client(port, requests, until, pause) for _ in range(clients)))
    return [answer for answers in each for answer in answers]


@contextmanager
def serving(flags: list[str]) -> Iterator[tuple[int, psutil.Process]]:
    command = [SENTWISE, "serve", "--port", "0", *flags]
    environment = {key: value for key, value in os.environ.items() if key != "SENTWISE_API_KEY"}
    with tempfile.NamedTemporaryFile() as log:
        server = subprocess.Popen(command, stderr=log, env=environment)
        try:
            while not (found := re.search(r"127\.0\.0\.1:(\d+) ", Path(log.name).read_text())):
                if server.poll() is not None:
                    sys.exit(Path(log.name).read_text())
                time.sleep(0.1)
            yield int(found[1]), psutil.Process(server.pid)
        finally:
            server.terminate()
            server.wait()


def run_command(texts: list[str], flags: list[str]) -> tuple[float, list[list[dict]]]:
    """The whole command's seconds, and the sentences that it gives for each text."""
    with tempfile.TemporaryDirectory() as folder:
        source, output = Path(folder, "texts.jsonl"), Path(folder, "labelled.jsonl")
        source.write_text("".join(json.dumps({"text": text}) + "\n" for text in texts))
        cost = measure(SENTWISE, "label", source, "-o", output, "--quiet", *flags)
        lines = output.read_bytes().splitlines()
    return cost.seconds, [json.loads(line)["sentences"] for line in lines]


def percentile(answers: list[Answer], rank: int) -> str:
    seconds = [answer.seconds for answer in answers]
    return f"{1000 * statistics.quantiles(seconds, n=100, method='inclusive')[rank - 1]:.0f}"


def compare(port: int, texts: list[str], clients: int, seconds: float, flags: list[str]) -> int:
    """Both label the very same abstracts. Returns how many answers were wrong."""
    started = time.perf_counter()
    answers = asyncio.run(load(port, texts, clients, seconds))
    served_seconds = time.perf_counter() - started
    command_seconds, expected = run_command(list(islice(cycle(texts), len(answers))), flags)
    good = [answer for answer in answers if answer.status == 200]
    errors = len(answers) - len(good)
    differing = sum(
        json.loads(answer.body)["documents"][0]["sentences"] != expected[answer.index]
        for answer in good
    )
    served, command = len(good) / served_seconds, len(answers) / command_seconds
    facts = {
        "Clients": f"{clients}",
        "Requests": f"{len(answers):,}",
        "Errors": f"{errors}",
        "Answers unlike the command's": f"{differing}",
        "Server, abstracts a second": f"{served:.1f}",
        "Command, abstracts a second": f"{command:.1f}",
        "Share": f"{served / command:.0%}",
        "p50, ms": percentile(good, 50),
        "p99, ms": percentile(good, 99),
    }
    print_table(list(facts), [list(facts.values())])
    return errors + differing


async def overload(
    port: int, server: psutil.Process, texts: list[str], clients: int, seconds: float
) -> int:
    """The clients ignore Retry-After. Returns how many answers were wrong."""
    before = server.memory_info().rss
    flood = asyncio.create_task(load(port, texts, clients, seconds, pause=0.1))
    until = time.perf_counter() + seconds
    probe = asyncio.create_task(client(port, cycle([(0, HEALTH)]), until, pause=0.1))
    memory = []
    while not flood.done():
        await asyncio.sleep(seconds / 60)
        memory.append(server.memory_info().rss)
    statuses = Counter(answer.status for answer in await flood)
    checks = await probe
    errors = statuses.total() - statuses[200] - statuses[429]
    healthy = sum(check.status == 200 for check in checks)
    half = len(memory) // 2
    sizes = before, max(memory[:half]), max(memory[half:])
    facts = {
        "Clients": f"{clients}",
        "Answered": f"{statuses[200]:,}",
        "Refused with 429": f"{statuses[429]:,}",
        "Errors": f"{errors}",
        "MB before, peak of each half": ", ".join(f"{size / 1e6:.0f}" for size in sizes),
        "`/healthz` answered": f"{healthy} of {len(checks)}",
        "Its slowest, ms": f"{1000 * max(check.seconds for check in checks):.0f}",
    }
    print_table(list(facts), [list(facts.values())])
    return errors + len(checks) - healthy


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("abstracts", type=Path, help="a file that `sentwise label` reads")
    parser.add_argument("--model", default="builtin")
    parser.add_argument("--clients", type=int, default=16)
    parser.add_argument("--seconds", type=float, default=60)
    parser.add_argument("--overload-clients", type=int, default=200)
    parser.add_argument("--overload-seconds", type=float, default=20)
    given = parser.parse_args()
    texts = [document.text for document in sentwise.read(given.abstracts)]
    flags = ["--model", given.model, "--device", "cpu"]
    print(f"{describe_machine()}; {len(texts):,} abstracts")
    with serving(flags) as (port, server):
        wrong = compare(port, texts, given.clients, given.seconds, flags)
        flood = overload(port, server, texts, given.overload_clients, given.overload_seconds)
        wrong += asyncio.run(flood)
    sys.exit(1 if wrong else 0)


if __name__ == "__main__":
    main()
