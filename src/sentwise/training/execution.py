"""Where a run works and how it goes on from a checkpoint, in training and pre-training alike."""

from __future__ import annotations

import os
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Self

import torch

from sentwise.errors import InputError, SentwiseError
from sentwise.inference.hardware import thread_count
from sentwise.training.checkpoint import Checkpoint
from sentwise.training.devices import choose_device
from sentwise.training.loop import Loop
from sentwise.training.progress import Reporter
from sentwise.training.streams import Streams
from sentwise.training.team import ALONE, Team


@dataclass(frozen=True, kw_only=True)
class Execution:
    seed: int
    out: Path
    device: torch.device
    threads: int
    must_resume: bool
    reporter: Reporter
    team: Team = ALONE

    @classmethod
    def start(
        cls,
        *,
        out: str | os.PathLike[str],
        seed: int,
        resume: bool,
        device: str,
        threads: int | None,
        quiet: bool,
        data_parallel: bool = False,
        **fields: Any,
    ) -> Self:
        """From a user's arguments. `fields` are those that a subclass adds."""
        if not 0 <= seed < 2**63:
            raise SentwiseError(f"the seed must not be negative or over 63 bits, and {seed} is")
        team = Team.from_launcher() if data_parallel else ALONE
        share = thread_count(threads) // (1 if threads else team.local_size)
        return cls(
            seed=seed,
            out=Path(out),
            device=team.connect(choose_device(device)),
            threads=max(share, 1),
            must_resume=resume,
            reporter=Reporter(quiet=quiet or not team.leads),
            team=team,
            **fields,
        )

    @property
    def checkpoint(self) -> Path:
        return Checkpoint.beside(self.out)

    @contextmanager
    def seeded_streams(self) -> Iterator[Streams]:
        streams = Streams(self.device, self.threads, self.team)
        with streams, torch.random.fork_rng(devices=[]):
            torch.manual_seed(self.seed)
            yield streams

    def run(self, loop: Loop[Any], *, keep_other_checkpoint: bool = False) -> None:
        """Run the loop, from its checkpoint if that is of the same run."""
        path, say = loop.checkpoint.path, self.reporter.say
        if path.exists():
            differences = ", ".join(loop.checkpoint.differences())
            if not differences:
                # An older release's run is known by the settings that it lacks, so add none.
                loop.checkpoint = Checkpoint.saved_at(path)
                loop.resume()
                say(f"Resuming at step {loop.step:,} from {path}.")
            elif self.must_resume:
                raise InputError(path, f"cannot resume, as these changed: {differences}")
            else:
                say(f"Starting afresh, as these differ in {path}: {differences}.")
        first, *others = self.team.gather(loop.checkpoint.run | {"checkpoint": loop.step})
        if unlike := [key for key in first if any(run[key] != first[key] for run in others)]:
            cause = f"The processes differ in: {', '.join(unlike)}."
            raise SentwiseError(f"{cause} They need the same command, and the same files in reach.")
        if keep_other_checkpoint and self.team.leads and not loop.step and path.exists():
            say(f"The other run's checkpoint is now {path.replace(f'{path}.previous')}.")
        try:
            loop.run()
        except KeyboardInterrupt as interrupt:
            if path.exists():
                interrupt.add_note(f"Run the same command again to go on from {path}.")
            raise

    def finish(self) -> None:
        """Once the output is written. No process returns before that."""
        if self.team.leads:
            self.checkpoint.unlink(missing_ok=True)
        self.team.gather(None)

    def name_hardware(self, precision: torch.dtype) -> str:
        name = "bf16" if precision == torch.bfloat16 else "fp32"
        processes = f", in {self.team.size} processes" if self.team.size > 1 else ""
        return f"{name} on {self.device.type}{processes}"
