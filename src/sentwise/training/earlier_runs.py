"""Runs that an earlier release began. They are known by the settings that they lack."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any

from sentwise.inference.folder import BUILTIN

# Each with the value that does what runs did before the setting existed.
_LATER_SETTINGS = {"adversarial": 0.0, "pooling": "marker", "second_encoder": ""}


def changed_settings(saved: Mapping[str, Any], now: Mapping[str, Any]) -> list[str]:
    """In what a saved run differs from this one."""
    implied = {name: value for name, value in _LATER_SETTINGS.items() if name in now}
    return [name for name, value in {**implied, **saved}.items() if value != now.get(name)]


def predates_builtin_start(begun: Mapping[str, Any]) -> bool:
    """Whether the run's default encoder was MiniLM for every task."""
    return "adversarial" not in begun


def as_earlier_best(begun: Mapping[str, Any], given: Mapping[str, Any]) -> dict[str, Any] | None:
    """The changes to `default` that continue the run, if an earlier `best` began it."""
    if "second_encoder" in begun:
        return None
    best: dict[str, Any] = {"encoder": BUILTIN}
    if not predates_builtin_start(begun):
        best |= {"adversarial": 0.5, "learning_rate": 1.5e-4}
    given = {name: value for name, value in given.items() if value is not None}
    is_same = all(name in given or begun.get(name) == value for name, value in best.items())
    return best | given if is_same else None
