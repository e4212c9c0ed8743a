"""The summary head in torch, and its loss."""

from __future__ import annotations

import math
from collections.abc import Sequence

import torch
from torch import Tensor, nn
from torch.nn import functional

from sentwise.summaries.head import Head
from sentwise.training import kernels
from sentwise.training.recipe import Recipe
from sentwise.training.summary.lessons import Lesson, Rows

_HIDDEN = 64
# At full scale, a vector's hundreds of numbers drown the features, which carry over better.
_VECTOR_SCALE = 0.25


class HeadNetwork(nn.Module):
    """Computes what `Head` does. The first layer is in parts, so that each starts at its scale."""

    def __init__(self, width: int, lessons: Sequence[Lesson], recipe: Recipe) -> None:
        super().__init__()
        rows = lessons[0].rows
        self.from_vector = nn.Linear(width, _HIDDEN)
        self.from_features = nn.Parameter(0.2 * torch.randn(_HIDDEN, rows.features.shape[1]))
        self.from_abstract = nn.Parameter(
            0.2 * torch.randn(_HIDDEN, rows.abstract_features.shape[1])
        )
        self.output = nn.Linear(_HIDDEN, 1)
        self.dropout = recipe.dropout
        self.classifies = recipe.summary.target == "classes"
        total = sum(float(lesson.rows.weights.sum()) for lesson in lessons)
        usual = (1 + sum(float(lesson.rows.targets.sum()) for lesson in lessons)) / (2 + total)
        nn.init.constant_(self.output.bias, math.log(usual / (1 - usual)))

    def loss(self, vectors: Tensor, rows: Rows) -> Tensor:
        """Summed over the sentences, each once with its abstract and once without.

        It is the squared error (Cohan et al., section 3.2), or cross-entropy for two classes.
        """
        features, abstract, targets, weights = (
            torch.from_numpy(array).to(vectors.device) for array in rows
        )
        vectors = kernels.dropout(_VECTOR_SCALE * vectors, self.dropout * self.training)
        unguided = self.from_vector(vectors) + features @ self.from_features.T
        hidden = torch.stack([unguided, unguided + abstract @ self.from_abstract.T])
        logits = self.output(hidden.relu())[..., 0]
        targets = targets.expand_as(logits)
        if self.classifies:
            errors = functional.binary_cross_entropy_with_logits(logits, targets, reduction="none")
        else:
            errors = (logits.sigmoid() - targets).square()
        return errors.mean(0) @ weights

    def to_head(self) -> Head:
        from_vector = _VECTOR_SCALE * self.from_vector.weight
        first = torch.cat([from_vector, self.from_features, self.from_abstract], dim=1)
        tensors = {
            "hidden_weight": first,
            "hidden_bias": self.from_vector.bias,
            "output_weight": self.output.weight,
            "output_bias": self.output.bias,
        }
        return Head(**{name: t.detach().cpu().numpy().copy() for name, t in tensors.items()})
