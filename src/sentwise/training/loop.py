"""The training loop. It knows nothing of the task, and a resumed run equals an unbroken one."""

from __future__ import annotations

import math
import signal
import threading
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from typing import Any, Generic

import numpy as np
import torch
from torch import Tensor, nn

from sentwise.errors import SentwiseError
from sentwise.training.checkpoint import Checkpoint
from sentwise.training.kernels import seed_dropout
from sentwise.training.progress import Reporter
from sentwise.training.recipe import Recipe
from sentwise.training.streams import Example, Streams

_SECONDS_BETWEEN_CHECKPOINTS = 120


@dataclass(kw_only=True)
class Loop(Generic[Example]):
    model: nn.Module
    """Its `encoder` learns at the recipe's rate, and the rest at the head's."""
    examples: Sequence[Example]
    loss: Callable[[Sequence[Example]], Tensor]
    """The sum over some examples."""
    weight: Callable[[Sequence[Example]], float]
    """What a batch's summed loss is divided by."""
    score: Callable[[], float]
    """On dev; higher is better."""
    recipe: Recipe
    seed: int
    checkpoint: Checkpoint
    reporter: Reporter
    streams: Streams

    step: int = 0
    scores: list[tuple[int, float]] = field(default_factory=list)
    _best: dict[str, Tensor] = field(default_factory=dict)

    def __post_init__(self) -> None:
        self._epoch_steps = math.ceil(len(self.examples) / self.recipe.batch_size)
        self._steps = self._epoch_steps * self.recipe.epochs
        self._trained = {n: p for n, p in self.model.named_parameters() if p.requires_grad}
        self._optimizer = torch.optim.AdamW(self._parameter_groups(), fused=True)

    def run(self) -> None:
        """Train, and leave the model with the weights that scored best."""
        saved_at = time.monotonic()
        with _deferred_interrupt() as interrupted, self.reporter.bar(self.step, self._steps):
            for batch in self._batches():
                self.reporter.advance(self._learn(batch))
                if self._evaluation_is_due():
                    self._evaluate()
                overdue = time.monotonic() - saved_at > _SECONDS_BETWEEN_CHECKPOINTS
                if overdue or interrupted.is_set() or self.step == self._steps:
                    self._save()
                    saved_at = time.monotonic()
                if interrupted.is_set():
                    raise KeyboardInterrupt
        self.model.load_state_dict(self._best, strict=False)
        self.model.eval()

    def resume(self) -> None:
        groups, progress = self.checkpoint.load()
        self.model.load_state_dict(groups.pop("model"), strict=False)
        self._best = groups.pop("best", {})
        state = {int(key.removeprefix("optimizer.")): value for key, value in groups.items()}
        self._optimizer.load_state_dict(self._optimizer.state_dict() | {"state": state})
        self.step = progress["step"]
        self.scores = [(step, score) for step, score in progress["scores"]]

    def _parameter_groups(self) -> list[dict[str, Any]]:
        recipe = self.recipe
        groups: dict[tuple[float, float], list[Tensor]] = {}
        for name, parameter in self._trained.items():
            rate = (
                recipe.learning_rate if name.startswith("encoder.") else recipe.head_learning_rate
            )
            decay = recipe.weight_decay if parameter.ndim > 1 else 0.0
            groups.setdefault((rate, decay), []).append(parameter)
        return [
            {"params": parameters, "peak": rate, "weight_decay": decay}
            for (rate, decay), parameters in groups.items()
        ]

    def _batches(self) -> Iterator[list[Example]]:
        size = self.recipe.batch_size
        first_epoch, done = divmod(self.step, self._epoch_steps)
        for epoch in range(first_epoch, self.recipe.epochs):
            order = np.random.default_rng([self.seed, epoch]).permutation(len(self.examples))
            for start in range(done * size, len(order), size):
                yield [self.examples[index] for index in order[start : start + size]]
            done = 0

    def _learn(self, batch: list[Example]) -> float:
        self.model.train()
        weight = self.weight(batch)
        parameters = list(self._trained.values())

        def differentiate(part: list[Example], number: int) -> tuple[float, tuple[Tensor, ...]]:
            # Seeded by the step, so that a checkpoint needs no generator's state.
            seed_dropout(self.seed, self.step, number)
            loss = self.loss(part) / weight
            return loss.item(), torch.autograd.grad(loss, parameters, materialize_grads=True)

        total = 0.0
        for loss, gradients in self.streams.map(differentiate, batch):
            total += loss
            for parameter, gradient in zip(parameters, gradients, strict=True):
                if parameter.grad is None:
                    parameter.grad = gradient.contiguous()
                else:
                    parameter.grad += gradient
        norm = nn.utils.clip_grad_norm_(parameters, 1.0, foreach=True)
        if not math.isfinite(total + norm.item()):
            cause = f"The loss stopped being finite at step {self.step + 1}."
            raise SentwiseError(f"{cause} Try a lower learning rate.")
        warmup = self.recipe.warmup * self._steps
        rising = (self.step + 1) / max(warmup, 1)
        falling = (self._steps - self.step) / max(self._steps - warmup, 1)
        for group in self._optimizer.param_groups:
            group["lr"] = group["peak"] * min(rising, falling, 1)
        self._optimizer.step()
        self._optimizer.zero_grad()
        self.step += 1
        return total

    def _evaluation_is_due(self) -> bool:
        times, steps = self.recipe.evaluations_per_epoch, self._epoch_steps
        return self.step * times // steps > (self.step - 1) * times // steps

    def _evaluate(self) -> None:
        self.model.eval()
        score = self.score()
        # A tie goes to the later weights, which have seen more.
        is_best = all(score >= earlier for _, earlier in self.scores)
        if is_best:
            self._best = {
                name: p.detach().to("cpu", copy=True) for name, p in self._trained.items()
            }
        self.scores.append((self.step, score))
        note = " (best so far)" if is_best else ""
        self.reporter.say(f"Epoch {self.step / self._epoch_steps:.3g}: dev {score:.2%}{note}")

    def _save(self) -> None:
        state = self._optimizer.state_dict()["state"]
        groups = {f"optimizer.{number}": values for number, values in state.items()}
        groups |= {"model": self._trained, "best": self._best}
        self.checkpoint.save(groups, {"step": self.step, "scores": self.scores})


@contextmanager
def _deferred_interrupt() -> Iterator[threading.Event]:
    """Let the step end and be saved after Ctrl-C or SIGTERM. A second one stops at once."""
    interrupted = threading.Event()

    def defer(*_: object) -> None:
        if interrupted.is_set():
            raise KeyboardInterrupt
        interrupted.set()

    can_handle = threading.current_thread() is threading.main_thread()
    signals = (signal.SIGINT, signal.SIGTERM) if can_handle else ()
    before = {number: signal.signal(number, defer) for number in signals}
    try:
        yield interrupted
    finally:
        for number, handler in before.items():
            signal.signal(number, handler)
