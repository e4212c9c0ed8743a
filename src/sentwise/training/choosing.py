"""The recipe of a run, with `encoder = "auto"` settled."""

from __future__ import annotations

import os
from collections.abc import Mapping
from typing import Any

from sentwise.errors import SentwiseError
from sentwise.inference.folder import BUILTIN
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
    # Releases without this setting always started from MiniLM, and their `best` was the default
    # from the built-in model. A run of theirs must go on as it began.
    is_older = begun is not None and "adversarial" not in begun
    if is_older and recipe == "best" and task != "classify":
        recipe, settings = "default", settings | {"encoder": settings.get("encoder") or BUILTIN}
    chosen = (load_classify_recipe if task == "classify" else load_recipe)(recipe, **settings)
    if chosen.encoder != "auto":
        return chosen
    suits_builtin = (
        task == "roles"
        and chosen.architecture == "joint"
        and (chosen.layers or 0) <= _BUILTIN_LAYERS
        and not is_older
    )
    return chosen.model_copy(update={"encoder": BUILTIN if suits_builtin else BUILTIN_ENCODER})
