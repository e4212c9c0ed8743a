"""Write a joint model as an ONNX graph of fused operators, for one window a call."""

from __future__ import annotations

from sentwise.training.anatomy import Layer, bias_by_distance, rotation
from sentwise.training.graph_builder import GraphBuilder, Precision
from sentwise.training.joint import JointModel


def build_graph(model: JointModel, tokens: int, precision: Precision) -> GraphBuilder:
    """A graph from `ids` and `rows` to the `logits` and `vectors` of those rows."""
    return _JointGraph(model, tokens, precision).build()


class _JointGraph:
    """Values are (1, tokens, width), as ONNX Runtime's fused operators expect."""

    def __init__(self, model: JointModel, tokens: int, precision: Precision) -> None:
        self.model = model
        self.anatomy = model.anatomy
        self.tokens = tokens
        self.graph = graph = GraphBuilder(model.state_dict(), precision, model.anatomy.epsilon)
        self.axis0 = graph.integers([0])
        length = graph.add("Squeeze", graph.add("Shape", "ids"))
        self.positions = graph.add("Range", graph.integers(0), length, graph.integers(1))

    def build(self) -> GraphBuilder:
        graph = self.graph
        x = self._embed()
        *lower, last = self.anatomy.layers
        for layer in lower:
            x = self._layer(layer, x, rows=None)
        # Only the separators leave the last layer, so it computes no other row.
        x = self._norm(self.anatomy.final_norm, self._layer(last, x, rows="rows"))
        vectors = graph.add("Squeeze", x, self.axis0)
        hidden = graph.fused("Gelu", graph.linear("hidden", vectors, quantise=False))
        graph.output("logits", graph.linear("output", hidden, quantise=False))
        graph.output("vectors", vectors)
        return graph

    def _embed(self) -> str:
        graph, anatomy = self.graph, self.anatomy
        x = graph.lookup(f"encoder.{anatomy.words}", "ids")
        if anatomy.positions:
            positions = graph.add("Add", self.positions, graph.integers(anatomy.first_position))
            table = graph.weight(f"encoder.{anatomy.positions}.weight")
            x = graph.add("Add", x, graph.add("Gather", table, positions))
        if anatomy.segments:
            table = graph.weight(f"encoder.{anatomy.segments}.weight")
            x = graph.add("Add", x, graph.add("Gather", table, self.axis0))
        return self._norm(anatomy.embedding_norm, graph.add("Unsqueeze", x, self.axis0))

    def _layer(self, layer: Layer, x: str, rows: str | None) -> str:
        graph = self.graph
        norm_first = self.anatomy.final_norm is not None
        source = self._norm(layer.attention_norm, x) if norm_first else x
        attended = graph.linear(f"encoder.{layer.output}", self._attention(layer, source, rows))
        x = graph.add("Add", self._pick(x, rows), attended)
        if norm_first:
            normed = self._norm(layer.feed_forward_norm, x)
            return graph.add("Add", x, self._feed_forward(layer, normed))
        x = self._norm(layer.attention_norm, x)
        x = graph.add("Add", x, self._feed_forward(layer, x))
        return self._norm(layer.feed_forward_norm, x)

    def _attention(self, layer: Layer, x: str, rows: str | None) -> str:
        graph = self.graph
        names = [f"encoder.{name}" for name in layer.projections]
        if len(names) == 1:
            query, key, value = graph.split(graph.linear(names[0], x), 3)
            query = self._pick(query, rows)
        else:
            query = graph.linear(names[0], self._pick(x, rows))
            key, value = (graph.linear(name, x) for name in names[1:])
        asking = rows or self.positions
        if layer.rotary_base is not None:
            query = self._rotate(query, asking, layer.rotary_base)
            key = self._rotate(key, self.positions, layer.rotary_base)
        bias = self._attention_bias(layer, asking)
        extra = ["", "", bias] if bias else []
        return graph.fused(
            "MultiHeadAttention", query, key, value, *extra, num_heads=self.anatomy.heads
        )

    def _attention_bias(self, layer: Layer, asking: str) -> str | None:
        graph = self.graph
        table = bias_by_distance(self.anatomy, layer, self.model.encoder, self.tokens)
        if table is None:
            return None
        keys = graph.add("Add", self.positions, graph.integers(self.tokens - 1))
        distance = graph.add("Sub", keys, graph.add("Unsqueeze", asking, graph.integers([1])))
        if self.anatomy.distance_buckets:
            # No node reads it, but torch weights are rebuilt from the graph.
            graph.weight(f"encoder.{self.anatomy.distance_buckets}.weight")
        # Named by what it holds, so that layers with the same bias share one computation.
        by_head = graph.floats(f"bias_by_distance.{layer.reach}", table.T[None])
        return graph.add("Gather", by_head, distance, axis=2)

    def _rotate(self, x: str, positions: str, base: float) -> str:
        graph = self.graph
        cos, sin = rotation(self.anatomy, base, self.tokens)
        tables = graph.floats(f"cos.{base}", cos), graph.floats(f"sin.{base}", sin)
        positions = graph.add("Unsqueeze", positions, self.axis0)
        return graph.fused("RotaryEmbedding", x, positions, *tables, num_heads=self.anatomy.heads)

    def _feed_forward(self, layer: Layer, x: str) -> str:
        graph = self.graph
        x = graph.linear(f"encoder.{layer.up}", x)
        x, gate = graph.split(x, 2) if self.anatomy.gated else (x, None)
        x = graph.fused("Gelu", x) if self.anatomy.activation == "gelu" else graph.add("Relu", x)
        x = graph.add("Mul", x, gate) if gate else x
        return graph.linear(f"encoder.{layer.down}", x, quantise=graph.precision != "mixed")

    def _pick(self, x: str, rows: str | None) -> str:
        return self.graph.add("Gather", x, rows, axis=1) if rows else x

    def _norm(self, name: str | None, x: str) -> str:
        return x if name is None else self.graph.norm(f"encoder.{name}", x)
