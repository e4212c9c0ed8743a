"""A recipe: every setting of a training run, from a small TOML file."""

from __future__ import annotations

import os
import tomllib
from pathlib import Path
from typing import Any, Literal, Self

from pydantic import BaseModel, ConfigDict, Field, ValidationError, model_validator

from sentwise.errors import InputError, SentwiseError
from sentwise.inference.folder import Architecture, FeatureSet, Selection, SummarySettings
from sentwise.text.windows import WindowSettings

_BUNDLED = Path(__file__).parent / "recipes"


class SummaryRecipe(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True)

    target: Literal["rouge-2", "rouge-l", "classes"]
    features: FeatureSet
    selection: Selection
    freeze_encoder: bool

    @property
    def stored(self) -> SummarySettings:
        return SummarySettings(features=self.features, selection=self.selection)


class Recipe(BaseModel):
    """`recipes/default.toml` explains each setting and gives its default."""

    model_config = ConfigDict(extra="forbid", frozen=True, allow_inf_nan=False)

    encoder: str
    layers: int | None = Field(default=None, ge=1)
    architecture: Architecture
    context_layer: bool
    crf: bool
    word_vectors: str | None = None
    freeze_embeddings: bool
    epochs: int = Field(ge=1)
    batch_size: int = Field(ge=1)
    learning_rate: float = Field(gt=0)
    head_learning_rate: float = Field(gt=0)
    warmup: float = Field(ge=0, le=1)
    weight_decay: float = Field(ge=0)
    dropout: float = Field(ge=0, le=0.9)
    precision: Literal["auto", "bf16", "fp32"]
    evaluations_per_epoch: int = Field(ge=1)
    teacher_share: float = Field(ge=0, le=1)
    windows: WindowSettings
    summary: SummaryRecipe

    @model_validator(mode="after")
    def _check_architecture(self) -> Self:
        if self.architecture != "joint" and self.windows.method != "halve":
            raise ValueError(f'architecture "{self.architecture}" needs windows.method = "halve"')
        if self.architecture != "hsln" and self.word_vectors:
            raise ValueError('only architecture "hsln" takes word_vectors')
        if self.architecture == "hsln" and (self.context_layer or self.layers):
            raise ValueError('architecture "hsln" takes neither context_layer nor layers')
        return self


def load_recipe(recipe: str | os.PathLike[str] = "default", **overrides: Any) -> Recipe:
    """A bundled recipe or a file. What it leaves out is as in `default`; None overrides nothing."""
    bundled = {path.stem: path for path in sorted(_BUNDLED.glob("*.toml"))}
    path = bundled.get(str(recipe), Path(recipe))
    if not path.is_file():
        raise InputError(path, f"no such recipe; give a TOML file or one of: {', '.join(bundled)}")
    settings = _merge(_read(bundled["default"]), _read(path))
    try:
        Recipe(**settings)
    except ValidationError as error:
        raise InputError(path, _explain(error)) from error
    try:
        return Recipe(**_merge(settings, {k: v for k, v in overrides.items() if v is not None}))
    except ValidationError as error:
        raise SentwiseError(_explain(error)) from error


def _read(path: Path) -> dict[str, Any]:
    try:
        return tomllib.loads(path.read_text(encoding="utf-8-sig"))
    except (OSError, ValueError) as error:
        raise InputError(path, f"not a TOML file: {error}") from error


def _merge(base: dict[str, Any], changes: dict[str, Any]) -> dict[str, Any]:
    merged = base | changes
    for table in ("windows", "summary"):
        if isinstance(changes.get(table), dict):
            merged[table] = base[table] | changes[table]
    return merged


def _explain(error: ValidationError) -> str:
    unknown = ("extra_forbidden", "unexpected_keyword_argument")
    faults = []
    for fault in error.errors():
        cause = "no such setting" if fault["type"] in unknown else fault["msg"]
        setting = ".".join(map(str, fault["loc"]))
        faults.append(": ".join(filter(None, (setting, cause.removeprefix("Value error, ")))))
    return "; ".join(faults)
