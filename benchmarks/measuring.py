"""What the benchmarks share: timing a whole process, and naming the machine."""

from __future__ import annotations

import os
import platform
import re
import subprocess
import sys
import time
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from sentwise.inference.hardware import thread_count


class Cost(NamedTuple):
    seconds: float
    megabytes: float


def measure(*command: str | Path) -> Cost:
    """The wall time and peak memory of a command, from its start to its exit.

    Call it from a small process: a child's peak starts from the size of its parent.
    """
    started = time.perf_counter()
    process = subprocess.Popen(command, stdout=subprocess.DEVNULL)
    _, status, usage = os.wait4(process.pid, 0)
    seconds = time.perf_counter() - started
    process.returncode = os.waitstatus_to_exitcode(status)
    if process.returncode:
        sys.exit(f"{' '.join(map(str, command))} failed")
    return Cost(seconds, usage.ru_maxrss * (1 if sys.platform == "darwin" else 1024) / 1e6)


def describe_machine() -> str:
    path = Path("/proc/cpuinfo")
    info = path.read_text() if path.exists() else ""
    name = re.search(r"model name\s*: (.*)", info)
    family = re.search(r"cpu family\s*: (.*)", info)
    features = ("avx2", "avx512f", "avx_vnni", "avx512_vnni", "avx512_bf16", "amx_bf16")
    facts = [
        name[1] if name else platform.processor(),
        *([f"family {family[1]}"] if family else []),
        f"{thread_count()} cores",
        " ".join(feature for feature in features if feature in info.split()),
    ]
    return ", ".join(filter(None, facts))


def print_table(header: Sequence[str], rows: Sequence[Sequence[str]]) -> None:
    print()
    for row in (header, ["---"] * len(header), *rows):
        print(f"| {' | '.join(row)} |", flush=True)
