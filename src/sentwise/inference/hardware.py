"""How many cores this process may really use."""

from __future__ import annotations

import math
import os
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from sentwise.errors import SentwiseError


def thread_count(asked: int | None = None) -> int:
    """The threads asked for, else the cores that affinity and the container's quota leave."""
    if asked is not None:
        if asked < 1:
            raise SentwiseError(f"threads must be at least 1, not {asked}")
        return asked
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
    return min([cores or 1, *map(math.ceil, cpu_quotas(Path("/")))])


def cpu_quotas(root: Path) -> Iterator[float]:
    """The quota, in cores, of each control group (version 1 or 2) that holds this process."""
    try:
        groups = (root / "proc/self/cgroup").read_text().splitlines()
    except OSError:
        return
    for line in groups:
        _, controllers, path = line.split(":", 2)
        if controllers and "cpu" not in controllers.split(","):
            continue
        names = ("cpu.cfs_quota_us", "cpu.cfs_period_us") if controllers else ("cpu.max",)
        mount = root / "sys/fs/cgroup" / ("cpu" if controllers else "")
        own = Path(path.lstrip("/"))
        for group in (own, *own.parents):
            # A group with no limit has no file, or says "max" or -1.
            with suppress(OSError, ValueError):
                words = " ".join((mount / group / name).read_text() for name in names).split()
                quota, period = map(int, words)
                if quota > 0:
                    yield quota / period
