"""Adversarial training (Miyato et al. 2017): learn each text again, nudged toward a worse loss."""

from __future__ import annotations

import threading
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field

import torch
from torch import Tensor


@dataclass
class _Attack:
    embedded: list[tuple[Tensor, list[int]]] = field(default_factory=list)
    """What the first pass embedded, with the lengths of its windows."""
    nudges: list[Tensor] = field(default_factory=list)
    """What the second pass adds to each."""


# Each stream works on a part of its own.
_stream = threading.local()


def nudged(embedded: Tensor, lengths: list[int]) -> Tensor:
    """An encoder passes its embeddings through here. Outside `gradients` they stay as they are."""
    attack: _Attack | None = getattr(_stream, "attack", None)
    if attack is None:
        return embedded
    if attack.nudges:
        return embedded + attack.nudges.pop(0)
    attack.embedded.append((embedded, lengths))
    return embedded


def gradients(
    loss_of: Callable[[], Tensor], parameters: Sequence[Tensor], size: float
) -> tuple[Tensor, tuple[Tensor, ...]]:
    """The plain loss, and the mean of its gradients without and with a nudge of `size`."""

    def slopes(loss: Tensor, inputs: Sequence[Tensor]) -> tuple[Tensor, ...]:
        return torch.autograd.grad(loss.sum(), inputs, materialize_grads=True)

    attack = _stream.attack = _Attack() if size else None
    try:
        loss = loss_of()
        if attack is None:
            return loss.detach(), slopes(loss, parameters)
        found = slopes(loss, [*parameters, *(x for x, _ in attack.embedded)])
        plain, uphill = found[: len(parameters)], found[len(parameters) :]
        attack.nudges = [
            size * _direction(x.detach(), slope, lengths)
            for (x, lengths), slope in zip(attack.embedded, uphill, strict=True)
        ]
        return loss.detach(), torch._foreach_lerp(plain, slopes(loss_of(), parameters), 0.5)
    finally:
        _stream.attack = None


def _direction(embedded: Tensor, slope: Tensor, lengths: list[int]) -> Tensor:
    """Each window's slope, scaled to the mean length of its tokens' vectors."""
    sizes = [*lengths, len(embedded) - sum(lengths)]
    return torch.cat(
        [
            part * (x.norm(dim=1).mean() / part.norm().clamp(min=1e-12))
            for x, part in zip(embedded.split(sizes), slope.split(sizes), strict=True)
        ]
    )
