"""What the runs of all tasks share: where they work, and going on from a checkpoint."""

from __future__ import annotations

import hashlib
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import torch
from numpy.typing import NDArray
from torch import Tensor, nn

from sentwise.document import Document
from sentwise.errors import InputError
from sentwise.evaluation.statistics import duplicates
from sentwise.text.language import is_english
from sentwise.training.card import describe_corpus
from sentwise.training.checkpoint import Checkpoint
from sentwise.training.loop import Loop
from sentwise.training.progress import Reporter
from sentwise.training.recipe import Recipe
from sentwise.training.streams import Example, Streams


@dataclass(frozen=True, kw_only=True)
class Job:
    recipe: Recipe
    seed: int
    out: Path
    device: torch.device
    threads: int
    must_resume: bool
    reporter: Reporter

    @property
    def checkpoint(self) -> Path:
        return self.out.parent / f"{self.out.name}.checkpoint"

    def introduce(self, corpora: dict[str, list[Document]]) -> dict[str, str]:
        """Say what each corpus holds, and return that for the card."""
        described = {role: describe_corpus(documents) for role, documents in corpora.items()}
        for role, description in described.items():
            self.reporter.say(f"{role}: {description}")
        if repeated := duplicates(corpora["Dev"], among=corpora["Train"]):
            file, place = repeated[0]._origin
            self.reporter.say(
                f"Warning: {len(repeated):,} of the dev documents also stand in train, so dev "
                f"scores will be too high. The first: {file}, {place}."
            )
        return described

    @contextmanager
    def seeded_streams(self) -> Iterator[Streams]:
        with Streams(self.device, self.threads) as streams, torch.random.fork_rng(devices=[]):
            torch.manual_seed(self.seed)
            yield streams

    def fit(
        self,
        model: nn.Module,
        examples: Sequence[Example],
        streams: Streams,
        *,
        loss: Callable[[Sequence[Example]], Tensor],
        weight: Callable[[Sequence[Example]], float],
        score: Callable[[], float],
        identity: dict[str, Any],
    ) -> None:
        """Run the loop. `identity` is what, beside the recipe and the seed, makes this run."""
        run = self.recipe.model_dump() | {"seed": self.seed} | identity
        checkpoint = Checkpoint(self.checkpoint, run)
        loop = Loop(
            model=model,
            examples=examples,
            loss=loss,
            weight=weight,
            score=score,
            recipe=self.recipe,
            seed=self.seed,
            checkpoint=checkpoint,
            reporter=self.reporter,
            streams=streams,
        )
        path, say = checkpoint.path, self.reporter.say
        if path.exists():
            differences = ", ".join(checkpoint.differences())
            if not differences:
                loop.resume()
                say(f"Resuming at step {loop.step:,} from {path}.")
            elif self.must_resume:
                raise InputError(path, f"cannot resume, as these changed: {differences}")
            else:
                say(f"Starting afresh, as these differ in {path}: {differences}.")
        try:
            loop.run()
        except KeyboardInterrupt as interrupt:
            if path.exists():
                interrupt.add_note(f"Run the same command again to go on from {path}.")
            raise

    def announce(self, windows: int, tokens: int, precision: torch.dtype) -> None:
        name = "bf16" if precision == torch.bfloat16 else "fp32"
        where = self.device.type
        self.reporter.say(f"{windows:,} windows, {tokens:,} tokens an epoch; {name} on {where}.")


def fingerprint(*corpora: Sequence[Iterable[NDArray[Any]]]) -> str:
    """Of corpora whose examples are each given as their arrays."""
    digest = hashlib.sha256()
    for examples in corpora:
        digest.update(str(len(examples)).encode())
        for arrays in examples:
            for array in arrays:
                digest.update(array.tobytes())
    return digest.hexdigest()


def language_of(documents: Sequence[Document]) -> str | None:
    sample = documents[:: max(1, len(documents) // 500)]
    return "en" if sum(is_english(d.text) for d in sample) >= 0.98 * len(sample) else None
