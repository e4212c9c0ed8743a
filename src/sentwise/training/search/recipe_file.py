"""Write a whole recipe as the TOML file that `train --recipe` reads."""

from __future__ import annotations

import json
from pathlib import Path
from typing import Any

from sentwise.formats.writers.partial import replacing
from sentwise.training.recipe import Recipe
from sentwise.training.search.fingerprints import is_local

PATH_SETTINGS = ("encoder", "second_encoder", "word_vectors")


def write_recipe(recipe: Recipe, path: Path, comment: str) -> None:
    settings = recipe.model_dump(mode="json", exclude_none=True)
    for name in PATH_SETTINGS:
        if settings.get(name) and is_local(settings[name]):
            settings[name] = str(Path(settings[name]).resolve())
    lines = [f"# {comment}", "", *_assignments(settings)]
    for name, table in settings.items():
        if isinstance(table, dict):
            lines += ["", f"[{name}]", *_assignments(table)]
    with replacing(path) as file:
        file.write("\n".join([*lines, ""]).encode(errors="replace"))


def _assignments(table: dict[str, Any]) -> list[str]:
    # TOML spells strings, numbers, booleans and lists of them as JSON does.
    return [
        f"{name} = {json.dumps(value, ensure_ascii=False)}"
        for name, value in table.items()
        if not isinstance(value, dict)
    ]
