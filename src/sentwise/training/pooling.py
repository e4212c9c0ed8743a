"""A sentence's vector as its marker's plus the mean of its tokens', in torch and in ONNX."""

from __future__ import annotations

import numpy as np
import torch
from onnx import TensorProto
from torch import Tensor

from sentwise.text.windows import Window
from sentwise.training.graph_builder import GraphBuilder


def pool(tokens: Tensor, window: Window) -> Tensor:
    """From a vector for each of a window's tokens to one for each of its `rows`."""
    is_marker = window.ids == window.ids[window.rows[0]]
    # A marker opens its sentence if the window starts with one, and else closes it.
    sentence = is_marker.cumsum() - is_marker * ~is_marker[0]
    inside = (sentence[window.rows, None] == sentence).astype(np.float32)
    shares = torch.from_numpy(inside / inside.sum(1, keepdims=True)).to(tokens)
    return tokens[window.rows] + shares @ tokens


def graph_pool(graph: GraphBuilder, tokens: str) -> str:
    """The same, for the inputs `ids` and `rows`."""
    add, first, axis1 = graph.add, graph.integers(0), graph.integers([1])
    marker = add("Gather", "ids", add("Gather", "rows", first))
    is_marker = add("Cast", add("Equal", "ids", marker), to=TensorProto.INT64)
    closes = add("Sub", graph.integers(1), add("Gather", is_marker, first))
    sentence = add("Sub", add("CumSum", is_marker, first), add("Mul", is_marker, closes))
    own = add("Unsqueeze", add("Gather", sentence, "rows"), axis1)
    inside = graph.as_float(add("Equal", own, sentence))
    shares = add("Div", inside, add("ReduceSum", inside, axis1))
    return add("Add", add("Gather", tokens, "rows"), add("MatMul", shares, tokens))
