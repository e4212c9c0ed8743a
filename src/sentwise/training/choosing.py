"""The recipe of a run, with `encoder = "auto"` settled."""

from __future__ import annotations

import os
from collections.abc import Mapping
from typing import Any

from sentwise.errors import SentwiseError
from sentwise.inference.folder import BUILTIN
from sentwise.training.earlier_runs import as_earlier_best, predates_builtin_start
from sentwise.training.recipe import Recipe, load_classify_recipe, load_recipe

BUILTIN_ENCODER = "sentence-transformers/all-MiniLM-L6-v2"
_BUILTIN_LAYERS = 4


def choose_recipe(
    task: str,
    recipe: str | os.PathLike[str],
    settings: dict[str, Any],
    begun: Mapping[str, Any] | None = None,
) -> Recipe:
    """`begun` holds the settings of the unfinished run at the destination, if there is one."""
    if task not in ("roles", "summary", "classify"):
        raise SentwiseError(f"the task is roles, summary or classify, not {task!r}")
    if begun and recipe == "best" and (earlier := as_earlier_best(begun, settings)):
        recipe, settings = "default", earlier
    chosen = (load_classify_recipe if task == "classify" else load_recipe)(recipe, **settings)
    if chosen.encoder != "auto":
        return chosen
    suits_builtin = (
        task == "roles"
        and chosen.architecture == "joint"
        and (chosen.layers or 0) <= _BUILTIN_LAYERS
        and not (begun and predates_builtin_start(begun))
    )
    return chosen.model_copy(update={"encoder": BUILTIN if suits_builtin else BUILTIN_ENCODER})
