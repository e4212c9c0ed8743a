"""ONNX nodes and stored weights in each precision, and the way back from int8 to torch."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from typing import Any, Literal

import numpy as np
import onnx
import torch
from numpy.typing import NDArray
from onnx import TensorProto, helper, numpy_helper

# "mixed" is int8 but for each layer's last matrix, whose input has outliers in some encoders.
Precision = Literal["int8", "mixed", "fp32", "fp16"]

_OPSET = 18
_IR_VERSION = 9
_RUNTIME_DOMAIN = "com.microsoft"
# Without VNNI, x86 adds pairs of byte products in 16 bits, and full-range weights overflow that.
_MATRIX_LIMIT = 63
_TABLE_LIMIT = 127
# Initialisers are named as in the torch model, with these endings for their other forms.
_MATRIX, _TABLE, _SCALE, _TRANSPOSED = ":matrix", ":table", ":scale", ":transposed"


class GraphBuilder:
    def __init__(self, state: Mapping[str, torch.Tensor], precision: Precision) -> None:
        self.precision = precision
        self._state = state
        self._float = TensorProto.FLOAT16 if precision == "fp16" else TensorProto.FLOAT
        self._nodes: dict[str, onnx.NodeProto] = {}
        self._stored: dict[str, NDArray[Any]] = {}
        self._outputs: list[str] = []
        self._prefix = ""

    @contextmanager
    def within(self, module: str) -> Iterator[None]:
        """Meanwhile, the names of weights are those inside this module."""
        state, self._prefix = self._state, f"{module}."
        self._state = {
            name.removeprefix(self._prefix): weight
            for name, weight in state.items()
            if name.startswith(self._prefix)
        }
        try:
            yield
        finally:
            self._state, self._prefix = state, ""

    def add(self, operator: str, *inputs: str, **attributes: Any) -> str:
        return self._node(operator, inputs, 1, attributes)[0]

    def fused(self, operator: str, *inputs: str, **attributes: Any) -> str:
        return self.add(operator, *inputs, domain=_RUNTIME_DOMAIN, **attributes)

    def split(self, x: str, parts: int) -> list[str]:
        return self._node("Split", (x,), parts, {"axis": -1, "num_outputs": parts})

    def output(self, name: str, x: str) -> None:
        self._nodes[name] = helper.make_node("Cast", [x], [name], to=TensorProto.FLOAT)
        self._outputs.append(name)

    def as_float(self, x: str) -> str:
        return self.add("Cast", x, to=self._float)

    def integers(self, values: int | list[int]) -> str:
        return self._store(f"integers.{values}", np.array(values, np.int64))

    def floats(self, name: str, values: torch.Tensor) -> str:
        dtype = helper.tensor_dtype_to_np_dtype(self._float)
        return self._store(name, values.detach().cpu().numpy().astype(dtype))

    def weight(self, name: str) -> str:
        return self.floats(name, self._state[name])

    def masked(self) -> str:
        """A score that softmax turns to zero, within the range of half precision."""
        return self.floats("masked", torch.tensor(-1e4))

    def norm(self, module: str, x: str, epsilon: float) -> str:
        scale = self.weight(f"{module}.weight")
        return self.add("LayerNormalization", x, scale, *self._bias(module), epsilon=epsilon)

    def lookup(self, module: str, ids: str) -> str:
        name = f"{module}.weight"
        if self.precision == "fp32":
            return self.add("Gather", self.weight(name), ids)
        table, scales = _quantise(self._state[name], _TABLE_LIMIT)
        rows = self.add("Gather", self._store(name + _TABLE, table), ids)
        row_scales = self.add("Gather", self.floats(name + _SCALE, scales[:, None]), ids)
        return self.add("Mul", self.as_float(rows), row_scales)

    def linear(self, module: str, x: str, *, quantise: bool = True) -> str:
        name = f"{module}.weight"
        bias = self._bias(module)
        if self.precision == "fp32" or not quantise:
            matrix = self.floats(name + _TRANSPOSED, self._state[name].T)
        else:
            values, scales = _quantise(self._state[name], _MATRIX_LIMIT)
            matrix, scale = (
                self._store(name + _MATRIX, values.T),
                self.floats(name + _SCALE, scales),
            )
            if self.precision != "fp16":
                return self.fused("DynamicQuantizeMatMul", x, matrix, scale, "", *bias)
            # ONNX Runtime folds this into a half-precision matrix as it loads the graph.
            matrix = self.add("Mul", self.as_float(matrix), scale)
        product = self.add("MatMul", x, matrix)
        return self.add("Add", product, *bias) if bias else product

    def serialise(self, beside: tuple[str, bytes] | None = None) -> bytes:
        """The graph's file. Int8 weights that stand in the file `beside` are not stored again."""
        tensors = [numpy_helper.from_array(array, name) for name, array in self._stored.items()]
        if beside:
            for tensor in tensors:
                _borrow(tensor, *beside)
        shapes = {"ids": ["tokens"], "rows": ["sentences"]}
        if any("segments" in node.input for node in self._nodes.values()):
            shapes["segments"] = ["tokens"]
        graph = helper.make_graph(
            list(self._nodes.values()),
            "sentwise",
            [helper.make_tensor_value_info(n, TensorProto.INT64, s) for n, s in shapes.items()],
            [
                helper.make_tensor_value_info(name, TensorProto.FLOAT, [None, None])
                for name in self._outputs
            ],
            tensors,
        )
        opsets = [helper.make_opsetid("", _OPSET), helper.make_opsetid(_RUNTIME_DOMAIN, 1)]
        model = helper.make_model(graph, opset_imports=opsets, ir_version=_IR_VERSION)
        return bytes(model.SerializeToString())

    def _node(
        self, operator: str, inputs: tuple[str, ...], outputs: int, attributes: dict[str, Any]
    ) -> list[str]:
        """Add a node, unless the graph has the same one already."""
        key = repr((operator, inputs, attributes))
        if key not in self._nodes:
            names = [f"{operator}.{len(self._nodes)}.{number}" for number in range(outputs)]
            self._nodes[key] = helper.make_node(operator, inputs, names, **attributes)
        return list(self._nodes[key].output)

    def _bias(self, module: str) -> list[str]:
        return [self.weight(f"{module}.bias")] if f"{module}.bias" in self._state else []

    def _store(self, name: str, array: NDArray[Any]) -> str:
        self._stored[self._prefix + name] = array
        return self._prefix + name


def _quantise(weight: torch.Tensor, limit: int) -> tuple[NDArray[np.int8], torch.Tensor]:
    """Symmetric, with a scale for each row."""
    weight = weight.detach().cpu()
    scales = weight.abs().amax(1).clamp(min=1e-8) / limit
    return (weight / scales[:, None]).round().numpy().astype(np.int8), scales


def _borrow(tensor: TensorProto, file: str, content: bytes) -> None:
    offset = content.find(tensor.raw_data) if tensor.data_type == TensorProto.INT8 else -1
    if offset >= 0:
        onnx.external_data_helper.set_external_data(tensor, file, offset, len(tensor.raw_data))
        tensor.ClearField("raw_data")


def read_weights(content: bytes, *, to_train: bool = False) -> dict[str, torch.Tensor]:
    """The torch weights that a graph's file holds, as nearly as int8 keeps them.

    Fine-tuning moves most weights by less than one int8 step, so the next export would round them
    back to where they began. Matrices `to_train` are therefore scattered within their steps.
    """
    chance = torch.Generator().manual_seed(0)
    stored = {
        tensor.name: torch.from_numpy(numpy_helper.to_array(tensor).astype(np.float32))
        for tensor in onnx.load_from_string(content).graph.initializer
    }
    state = {}
    for key, values in stored.items():
        name = key.partition(":")[0]
        if key.endswith(_MATRIX):
            offsets = torch.rand(values.shape, generator=chance) - 0.5 if to_train else 0
            state[name] = ((values + offsets) * stored[name + _SCALE]).T
        elif key.endswith(_TABLE):
            state[name] = values * stored[name + _SCALE]
        elif key.endswith(_TRANSPOSED):
            state[name] = values.T
        elif key == name:
            state[name] = values
    return state
