"""Read a recipe's TOML file over the defaults, and check it."""

from __future__ import annotations

import os
import tomllib
from collections.abc import Sequence
from pathlib import Path
from typing import Any, TypeVar

from pydantic import BaseModel, ValidationError

from sentwise.errors import InputError, SentwiseError

Schema = TypeVar("Schema", bound=BaseModel)


def load_settings(
    schema: type[Schema],
    folders: Sequence[Path],
    recipe: str | os.PathLike[str],
    overrides: dict[str, Any],
) -> Schema:
    """A recipe of the last folder, by its name, or a file. None overrides nothing.

    What it leaves out is as in the folders' `default.toml`, a later one before an earlier.
    """
    for name in ("encoder", "second_encoder"):
        if isinstance(overrides.get(name), os.PathLike):
            overrides = overrides | {name: str(Path(overrides[name]).resolve())}
    bundled = {path.stem: path for path in sorted(folders[-1].glob("*.toml"))}
    path = bundled.get(str(recipe), Path(recipe))
    if not path.is_file():
        raise InputError(path, f"no such recipe; give a TOML file or one of: {', '.join(bundled)}")
    settings: dict[str, Any] = {}
    for file in (*(folder / "default.toml" for folder in folders), path):
        settings = _merge(settings, _read(file))
    try:
        schema(**settings)
    except ValidationError as error:
        raise InputError(path, _explain(error)) from error
    try:
        return schema(**_merge(settings, {k: v for k, v in overrides.items() if v is not None}))
    except ValidationError as error:
        raise SentwiseError(_explain(error)) from error


def _read(path: Path) -> dict[str, Any]:
    try:
        return tomllib.loads(path.read_text(encoding="utf-8-sig"))
    except (OSError, ValueError) as error:
        raise InputError(path, f"not a TOML file: {error}") from error


def _merge(base: dict[str, Any], changes: dict[str, Any]) -> dict[str, Any]:
    merged = base | changes
    for name, table in changes.items():
        if isinstance(table, dict) and isinstance(base.get(name), dict):
            merged[name] = base[name] | table
    return merged


def _explain(error: ValidationError) -> str:
    unknown = ("extra_forbidden", "unexpected_keyword_argument")
    faults = []
    for fault in error.errors():
        cause = "no such setting" if fault["type"] in unknown else fault["msg"]
        setting = ".".join(map(str, fault["loc"]))
        faults.append(": ".join(filter(None, (setting, cause.removeprefix("Value error, ")))))
    return "; ".join(faults)
