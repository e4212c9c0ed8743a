"""The summary head as it is stored and run: one hidden layer, in numpy."""

from __future__ import annotations

import io
from dataclasses import asdict, dataclass, fields

import numpy as np
from numpy.typing import NDArray

from sentwise.summaries.features import abstract_features_of, features_of
from sentwise.summaries.paper import Paper

Matrix = NDArray[np.float32]


def head_inputs(paper: Paper, feature_set: str) -> tuple[Matrix, Matrix]:
    """A feature set's columns that need no abstract, and those that do."""
    about_document = feature_set == "document"
    plain = features_of(paper, about_document=about_document)
    if feature_set == "none":
        return plain, plain
    return plain, abstract_features_of(paper, about_document=about_document)


@dataclass(frozen=True, kw_only=True)
class Head:
    hidden_weight: Matrix
    """A column for each of the vector's numbers, then for each feature."""
    hidden_bias: Matrix
    output_weight: Matrix
    output_bias: Matrix

    @classmethod
    def from_bytes(cls, content: bytes) -> Head:
        with np.load(io.BytesIO(content), allow_pickle=False) as arrays:
            return cls(**{field.name: arrays[field.name] for field in fields(cls)})

    def to_bytes(self) -> bytes:
        content = io.BytesIO()
        np.savez(content, **asdict(self))
        return content.getvalue()

    def scores(self, vectors: Matrix, *features: Matrix) -> Matrix:
        """From 0 to 1: the ROUGE, or the chance of being among the best, that it has learned."""
        hidden = np.hstack([vectors, *features]) @ self.hidden_weight.T + self.hidden_bias
        logits = (hidden.clip(min=0) @ self.output_weight.T + self.output_bias)[:, 0]
        scores: Matrix = (1 + np.tanh(logits / 2)) / 2
        return scores
