"""What every architecture shares: a feed-forward head on sentence vectors, and a CRF if asked."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor, nn
from torch.nn import functional

from sentwise.inference.crf import log_marginals
from sentwise.text.windows import Window
from sentwise.training import kernels
from sentwise.training.graph_builder import GraphBuilder, Precision


class SentenceModel(nn.Module):
    encoder: Any
    """The pre-trained part."""

    def __init__(self, width: int, labels: int, *, crf: bool, dropout: float) -> None:
        super().__init__()
        self.hidden = nn.Linear(width, width)
        # A model that only summarises has no labels, and torch wants no empty layer.
        self.output = nn.Linear(width, max(labels, 1))
        self.transitions = nn.Parameter(torch.zeros(labels + 1, labels + 1)) if crf else None
        self.dropout = dropout
        self.second: SentenceModel | None = None
        """Another model on the same windows. The logits are then the mean of the two."""
        self._precision = torch.float32

    @property
    def members(self) -> list[SentenceModel]:
        return [self] if self.second is None else [self, self.second]

    @property
    def precision(self) -> torch.dtype:
        return self._precision

    @precision.setter
    def precision(self, precision: torch.dtype) -> None:
        for member in self.members:
            member._precision = precision

    def vectors(self, windows: Sequence[Window]) -> Tensor:
        """A row for each sentence that the windows label, in order."""
        raise NotImplementedError

    def plain_vectors(self, window: Window) -> Tensor:
        """The same rows by the slow, plain way, against which every fast path is checked."""
        raise NotImplementedError

    def graph_vectors(self, graph: GraphBuilder, tokens: int) -> str:
        """The same rows as ONNX nodes, from the inputs `ids` and `rows` of one window."""
        raise NotImplementedError

    def configuration(self) -> str:
        """The JSON from which the model is built again."""
        raise NotImplementedError

    def forward(self, windows: Sequence[Window]) -> Tensor:
        return self.logits_by_member(windows).mean(0)

    def logits_by_member(self, windows: Sequence[Window]) -> Tensor:
        return torch.stack([member.head(member.vectors(windows)) for member in self.members])

    def plain(self, window: Window) -> Tensor:
        return torch.stack([m.head(m.plain_vectors(window)) for m in self.members]).mean(0)

    def head(self, vectors: Tensor) -> Tensor:
        logits: Tensor = self.output(self.drop(functional.gelu(self.hidden(vectors))))
        return logits

    def drop(self, x: Tensor) -> Tensor:
        return kernels.dropout(x, self.dropout * self.training)

    def decode(self, logits: Tensor, windows: Sequence[Window]) -> NDArray[np.float32]:
        """Scores whose softmax is each sentence's probabilities, as the runner gives them."""
        if self.transitions is None:
            return logits.detach().cpu().numpy()
        transitions = self.transitions.detach().cpu().numpy()
        parts = logits.detach().cpu().split([len(window.rows) for window in windows])
        return np.concatenate([log_marginals(part.numpy(), transitions) for part in parts])

    def graph(self, tokens: int, precision: Precision) -> GraphBuilder:
        """An ONNX graph for windows of up to `tokens`, with the outputs `logits` and `vectors`."""
        graph = GraphBuilder(self.state_dict(), precision)
        vectors = self.graph_vectors(graph, tokens)
        logits = _graph_head(graph, vectors)
        if self.second is not None:
            with graph.within("second"):
                other = _graph_head(graph, self.second.graph_vectors(graph, tokens))
            half = graph.floats("half", torch.tensor(0.5))
            logits = graph.add("Mul", graph.add("Add", logits, other), half)
        graph.output("logits", logits)
        graph.output("vectors", vectors)
        if self.transitions is not None:
            graph.output("crf", graph.weight("transitions"))
        return graph


def _graph_head(graph: GraphBuilder, vectors: str) -> str:
    hidden = graph.fused("Gelu", graph.linear("hidden", vectors, quantise=False))
    return graph.linear("output", hidden, quantise=False)


def crf_loss(emissions: Tensor, transitions: Tensor, allowed: Tensor) -> Tensor:
    """-log P(the label sequences that `allowed` permits), for one window."""
    barred = ~allowed & allowed.any(1, keepdim=True)
    both = torch.stack([emissions, emissions.masked_fill(barred, -1e4)], dim=1)
    scores = transitions[-1, :-1] + both[0]
    for step in both[1:]:
        scores = (scores[:, :, None] + transitions[:-1, :-1]).logsumexp(1) + step
    every, permitted = (scores + transitions[:-1, -1]).logsumexp(1).unbind()
    return every - permitted
