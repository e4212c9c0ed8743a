"""What the runs of all tasks share: a recipe, and fitting a model by it."""

from __future__ import annotations

import hashlib
import math
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from typing import Any

import torch
from numpy.typing import NDArray
from torch import Tensor, nn

from sentwise.document import Document
from sentwise.evaluation.statistics import duplicates
from sentwise.text.language import is_english
from sentwise.training.card import describe_corpus
from sentwise.training.checkpoint import Checkpoint
from sentwise.training.execution import Execution
from sentwise.training.loop import Assessment, Loop, Point, Schedule
from sentwise.training.recipe import Recipe
from sentwise.training.streams import Example, Streams


@dataclass(frozen=True, kw_only=True)
class Job(Execution):
    recipe: Recipe
    watch: Callable[[list[Point]], None] | None = None
    is_trial: bool = False
    """Only its dev scores are wanted."""

    @property
    def writes_model(self) -> bool:
        return self.team.leads and not self.is_trial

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

    def fit(
        self,
        model: nn.Module,
        examples: Sequence[Example],
        streams: Streams,
        *,
        loss: Callable[[Sequence[Example]], Tensor],
        weight: Callable[[Sequence[Example]], float],
        score: Callable[[], float | Assessment],
        identity: dict[str, Any],
    ) -> None:
        """Run the loop. `identity` is what, beside the recipe and the seed, makes this run."""
        recipe = self.recipe
        schedule = Schedule(
            steps=math.ceil(len(examples) / recipe.batch_size) * recipe.epochs,
            batch_size=recipe.batch_size,
            learning_rate=recipe.learning_rate,
            head_learning_rate=recipe.head_learning_rate,
            warmup=recipe.warmup,
            weight_decay=recipe.weight_decay,
            evaluations=recipe.evaluations_per_epoch * recipe.epochs,
            adversarial=recipe.adversarial,
        )

        def assess() -> Assessment:
            found = score()
            if isinstance(found, Assessment):
                return found
            return Assessment(text=f"dev {found:.2%}", score=found)

        run = recipe.model_dump() | {"seed": self.seed} | identity
        loop = Loop(
            model=model,
            examples=lambda _: examples,
            loss=loss,
            weight=weight,
            assess=assess,
            schedule=schedule,
            seed=self.seed,
            checkpoint=Checkpoint(self.checkpoint, run),
            reporter=self.reporter,
            streams=streams,
            watch=self.watch,
        )
        self.run(loop)

    def announce(self, windows: int, tokens: int, precision: torch.dtype) -> None:
        hardware = self.name_hardware(precision)
        self.reporter.say(f"{windows:,} windows, {tokens:,} tokens an epoch; {hardware}.")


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
