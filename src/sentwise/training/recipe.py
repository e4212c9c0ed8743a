"""A recipe: every setting of a training run, from a small TOML file."""

from __future__ import annotations

import os
from pathlib import Path
from typing import Any, Literal, Self

from pydantic import BaseModel, ConfigDict, Field, model_validator

from sentwise.inference.folder import Architecture, FeatureSet, Selection, SummarySettings
from sentwise.text.windows import WindowSettings
from sentwise.training.settings_files import load_settings

Pooling = Literal["marker", "mean"]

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


class ClassifyRecipe(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True)

    remove_punctuation: bool


class Recipe(BaseModel):
    """`recipes/default.toml` explains each setting and gives its default."""

    model_config = ConfigDict(extra="forbid", frozen=True, allow_inf_nan=False)

    encoder: str
    layers: int | None = Field(default=None, ge=1)
    second_encoder: str
    architecture: Architecture
    pooling: Pooling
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
    adversarial: float = Field(ge=0)
    precision: Literal["auto", "bf16", "fp32"]
    evaluations_per_epoch: int = Field(ge=1)
    teacher_share: float = Field(ge=0, le=1)
    windows: WindowSettings
    summary: SummaryRecipe
    classify: ClassifyRecipe | None = None
    """`recipes/classify/default.toml` explains it."""

    @model_validator(mode="after")
    def _check_architecture(self) -> Self:
        if self.architecture != "joint" and self.windows.method != "halve":
            raise ValueError(f'architecture "{self.architecture}" needs windows.method = "halve"')
        if self.architecture != "hsln" and self.word_vectors:
            raise ValueError('only architecture "hsln" takes word_vectors')
        if self.architecture == "hsln" and (self.context_layer or self.layers):
            raise ValueError('architecture "hsln" takes neither context_layer nor layers')
        if self.architecture == "hsln" and self.pooling != "marker":
            raise ValueError('architecture "hsln" has its own pooling')
        if self.adversarial and (self.architecture == "hsln" or self.summary.freeze_encoder):
            raise ValueError("adversarial needs a Transformer encoder that learns")
        return self


def load_recipe(recipe: str | os.PathLike[str] = "default", **overrides: Any) -> Recipe:
    """A bundled recipe or a file. What it leaves out is as in `default`; None overrides nothing."""
    return load_settings(Recipe, [_BUNDLED], recipe, overrides)


def load_classify_recipe(recipe: str | os.PathLike[str] = "default", **overrides: Any) -> Recipe:
    """The same for classification, which has a `default` and a `paper` of its own."""
    return load_settings(Recipe, [_BUNDLED, _BUNDLED / "classify"], recipe, overrides)
