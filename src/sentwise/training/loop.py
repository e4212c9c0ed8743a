"""The training loop. It knows nothing of the task, and a resumed run equals an unbroken one."""

from __future__ import annotations

import math
import signal
import threading
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import asdict, dataclass, field
from itertools import zip_longest
from typing import Any, Generic

import numpy as np
import torch
from torch import Tensor, nn

from sentwise.errors import SentwiseError
from sentwise.training import adversarial
from sentwise.training.checkpoint import Checkpoint
from sentwise.training.kernels import seed_dropout
from sentwise.training.progress import Reporter
from sentwise.training.streams import Example, Streams

_SECONDS_BETWEEN_CHECKPOINTS = 120


class DivergenceError(SentwiseError):
    pass


@dataclass(frozen=True, kw_only=True)
class Schedule:
    steps: int
    batch_size: int
    learning_rate: float
    """For the model's `encoder`, and its second one."""
    head_learning_rate: float
    """For the rest of the model."""
    warmup: float
    weight_decay: float
    evaluations: int
    """Spread evenly, the last at the end."""
    adversarial: float = 0.0


@dataclass(frozen=True, kw_only=True)
class Assessment:
    """What dev says of the weights."""

    text: str
    score: float | None = None
    """The weights with the highest are kept. With none, the last weights are."""
    measures: dict[str, float] = field(default_factory=dict)


@dataclass(frozen=True, kw_only=True)
class Point:
    """One point of a run's curves."""

    step: int
    score: float | None
    measures: dict[str, float] = field(default_factory=dict)
    train_losses: list[float] = field(default_factory=list)
    """Each term's mean over the steps since the point before."""


@dataclass(kw_only=True)
class Loop(Generic[Example]):
    model: nn.Module
    examples: Callable[[int], Sequence[Example]]
    """Of an epoch. All epochs have as many."""
    loss: Callable[[Sequence[Example]], Tensor]
    """The sum over some examples: one number, or one for each term of the loss."""
    weight: Callable[[Sequence[Example]], float | Sequence[float]]
    """What a batch's summed loss, or each term of it, is divided by."""
    assess: Callable[[], Assessment]
    schedule: Schedule
    seed: int
    checkpoint: Checkpoint
    reporter: Reporter
    streams: Streams
    watch: Callable[[list[Point]], None] | None = None
    """Gets the curve so far after each evaluation, and at the end. It may raise to end the run."""

    step: int = 0
    curve: list[Point] = field(default_factory=list)
    _best: dict[str, Tensor] = field(default_factory=dict)
    _loss_sums: list[float] = field(default_factory=list)

    def __post_init__(self) -> None:
        self._team = self.streams.team
        self._epoch_steps = math.ceil(len(self.examples(0)) / self.schedule.batch_size)
        self._trained = {n: p for n, p in self.model.named_parameters() if p.requires_grad}
        self._optimizer = torch.optim.AdamW(self._parameter_groups(), fused=True)

    def run(self) -> None:
        """Train, and leave the leader's model with the weights that scored best."""
        saved_at, steps = time.monotonic(), self.schedule.steps
        with _deferred_interrupt() as interrupted, self.reporter.bar(self.step, steps):
            for batch in self._batches():
                self.reporter.advance(self.learn(batch))
                if self._team.leads and self._evaluation_is_due():
                    self._evaluate()
                stop = self._team.any(interrupted.is_set())
                overdue = time.monotonic() - saved_at > _SECONDS_BETWEEN_CHECKPOINTS
                if self._team.leads and (overdue or stop or self.step == steps):
                    self._save()
                    saved_at = time.monotonic()
                if stop:
                    # A launcher kills the leader when another process ends, so let it save.
                    self._team.gather(None)
                    raise KeyboardInterrupt
        if self.watch and self._team.leads:
            self.watch(self.curve)
        self.model.load_state_dict(self._best, strict=False)
        self.model.eval()

    def resume(self) -> None:
        groups, progress = self.checkpoint.load()
        self.model.load_state_dict(groups.pop("model"), strict=False)
        self._best = groups.pop("best", {})
        state = {int(key.removeprefix("optimizer.")): value for key, value in groups.items()}
        self._optimizer.load_state_dict(self._optimizer.state_dict() | {"state": state})
        self.step = progress["step"]
        self._loss_sums = progress.get("loss_sums", [])
        if "curve" in progress:
            self.curve = [Point(**point) for point in progress["curve"]]
        else:  # Format 1 has only the scores.
            self.curve = [Point(step=step, score=score) for step, score in progress["scores"]]

    def _parameter_groups(self) -> list[dict[str, Any]]:
        schedule = self.schedule
        groups: dict[tuple[float, float], list[Tensor]] = {}
        for name, parameter in self._trained.items():
            is_new = not name.startswith(("encoder.", "second.encoder."))
            rate = schedule.head_learning_rate if is_new else schedule.learning_rate
            decay = schedule.weight_decay if parameter.ndim > 1 else 0.0
            groups.setdefault((rate, decay), []).append(parameter)
        return [
            {"params": parameters, "peak": rate, "weight_decay": decay}
            for (rate, decay), parameters in groups.items()
        ]

    def _batches(self) -> Iterator[list[Example]]:
        size, steps = self.schedule.batch_size, self.schedule.steps
        while self.step < steps:
            epoch, done = divmod(self.step, self._epoch_steps)
            examples = self.examples(epoch)
            order = np.random.default_rng([self.seed, epoch]).permutation(len(examples))
            for start in range(done * size, len(order), size)[: steps - self.step]:
                yield [examples[index] for index in order[start : start + size]]

    def learn(self, batch: list[Example]) -> float:
        """Take one step, and return its loss."""
        self.model.train()
        losses = self._find_gradients(batch)
        norm = nn.utils.clip_grad_norm_(self._trained.values(), 1.0, foreach=True)
        if not math.isfinite(sum(losses) + norm.item()):
            raise self._divergence(self.step + 1)
        steps = self.schedule.steps
        warmup = self.schedule.warmup * steps
        rising = (self.step + 1) / max(warmup, 1)
        falling = (steps - self.step) / max(steps - warmup, 1)
        for group in self._optimizer.param_groups:
            group["lr"] = group["peak"] * min(rising, falling, 1)
        self._optimizer.step()
        self._optimizer.zero_grad()
        self.step += 1
        self._loss_sums = [sum(pair) for pair in zip_longest(losses, self._loss_sums, fillvalue=0)]
        return sum(losses)

    def _find_gradients(self, batch: list[Example]) -> list[float]:
        """Set each parameter's gradient for the whole batch, and return the loss's terms."""
        parameters = list(self._trained.values())
        weight = torch.tensor(self.weight(batch), dtype=torch.float32).to(parameters[0].device)

        def differentiate(part: list[Example], number: int) -> tuple[Tensor, tuple[Tensor, ...]]:
            def loss() -> Tensor:
                # Seeded by the step, so that a checkpoint needs no generator's state.
                seed_dropout(self.seed, self.step, number)
                return self.loss(part) / weight

            return adversarial.gradients(loss, parameters, self.schedule.adversarial)

        total = torch.zeros_like(weight)
        sums: list[Tensor] = []
        for loss, gradients in self.streams.share(differentiate, batch):
            total += loss
            if sums:
                torch._foreach_add_(sums, gradients)
            else:
                sums = [gradient.contiguous() for gradient in gradients]
        sums = sums or [torch.zeros_like(parameter) for parameter in parameters]
        self._team.add_up([total, *sums])
        for parameter, gradient in zip(parameters, sums, strict=True):
            parameter.grad = gradient
        return total.flatten().tolist()

    def _divergence(self, step: int) -> DivergenceError:
        cause = f"The loss stopped being finite at step {step}. Try a lower learning rate."
        if self.checkpoint.path.exists():
            cause += f" The last good checkpoint stays at {self.checkpoint.path}."
        return DivergenceError(cause)

    def _evaluation_is_due(self) -> bool:
        times, steps = self.schedule.evaluations, self.schedule.steps
        return self.step * times // steps > (self.step - 1) * times // steps

    def _evaluate(self) -> None:
        self.model.eval()
        found = self.assess()
        if not all(map(math.isfinite, found.measures.values())):
            raise self._divergence(self.step)
        # A tie goes to the later weights, which have seen more.
        is_best = found.score is not None and all(
            point.score is None or found.score >= point.score for point in self.curve
        )
        if is_best:
            self._best = {
                name: p.detach().to("cpu", copy=True) for name, p in self._trained.items()
            }
        since = self.step - (self.curve[-1].step if self.curve else 0)
        means = [total / since for total in self._loss_sums]
        self._loss_sums = []
        self.curve.append(
            Point(step=self.step, score=found.score, measures=found.measures, train_losses=means)
        )
        note = " (best so far)" if is_best else ""
        self.reporter.say(f"Epoch {self.step / self._epoch_steps:.3g}: {found.text}{note}")
        if self.watch:
            self.watch(self.curve)

    def _save(self) -> None:
        state = self._optimizer.state_dict()["state"]
        groups = {f"optimizer.{number}": values for number, values in state.items()}
        groups |= {"model": self._trained, "best": self._best}
        curve = [asdict(point) for point in self.curve]
        progress = {"step": self.step, "curve": curve, "loss_sums": self._loss_sums}
        self.checkpoint.save(groups, progress)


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
