"""An encoder's forward pass over windows laid end to end, with no padding between them."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor, nn
from torch.nn import functional

from sentwise.text.windows import Window
from sentwise.training import adversarial, kernels
from sentwise.training.anatomy import Anatomy, Layer, bias_by_distance, rotation

# oneDNN compiles a kernel for each new shape, so a batch's rows are rounded up to a multiple.
_TOKEN_STEP = 64
_ROW_STEP = 16
# A call for one window costs about as much as this many more attention scores for each head.
_SCORES_A_CALL = 5000
_LONGEST_PADDED = 128


@dataclass(frozen=True, kw_only=True)
class _Rows:
    """Some of a batch's tokens: their index, their position in their window, how many a window."""

    index: Tensor
    positions: Tensor
    counts: list[int]

    def by_window(self, values: Tensor) -> tuple[Tensor, ...]:
        return tuple(values.split([*self.counts, len(values) - sum(self.counts)])[:-1])


@dataclass(frozen=True, kw_only=True)
class PackedPass:
    """Computes what the Hugging Face module computes, from the same parameters."""

    encoder: nn.Module
    anatomy: Anatomy
    dtype: torch.dtype
    dropout: float

    def __call__(self, windows: Sequence[Window], *, every_token: bool = False) -> Tensor:
        """The last layer's vectors at each window's `rows`, or at every token."""
        lengths = [len(window.ids) for window in windows]
        starts = np.cumsum([0, *lengths[:-1]])

        def select(positions: list[NDArray[np.int64]], step: int) -> _Rows:
            return _Rows(
                index=self._join([p + s for p, s in zip(positions, starts, strict=True)], step),
                positions=self._join(positions, step),
                counts=[len(p) for p in positions],
            )

        tokens = select([np.arange(length) for length in lengths], _TOKEN_STEP)
        wanted = tokens if every_token else select([window.rows for window in windows], _ROW_STEP)
        x = adversarial.nudged(self._embed(windows, tokens), lengths)
        *lower, last = self.anatomy.layers
        for layer in lower:
            x = self._layer(layer, x, tokens, tokens)
        # The last layer computes only the rows that leave it.
        x = self._layer(last, x, tokens, wanted)
        return self._norm(self.anatomy.final_norm, x)[: sum(wanted.counts)]

    def _join(self, arrays: list[NDArray[np.int64]], step: int) -> Tensor:
        spare = np.zeros(-sum(map(len, arrays)) % step, np.int64)
        device = self._weight(self.anatomy.words).device
        return torch.from_numpy(np.concatenate([*arrays, spare])).to(device)

    def _embed(self, windows: Sequence[Window], tokens: _Rows) -> Tensor:
        anatomy = self.anatomy
        ids = self._join([window.ids for window in windows], _TOKEN_STEP)
        x = functional.embedding(ids, self._weight(anatomy.words))
        if anatomy.positions:
            positions = tokens.positions + anatomy.first_position
            x = x + functional.embedding(positions, self._weight(anatomy.positions))
        if anatomy.segments:
            x = x + self._segments(windows, self._weight(anatomy.segments))
        return kernels.dropout(self._norm(anatomy.embedding_norm, x), self.dropout)

    def _segments(self, windows: Sequence[Window], table: Tensor) -> Tensor:
        # RoBERTa's table has one row, which both texts of a pair share.
        if len(table) == 1 or all(window.second_text is None for window in windows):
            return table[0]
        in_second = [
            (np.arange(len(w.ids)) >= (w.second_text or len(w.ids))).astype(np.int64)
            for w in windows
        ]
        return functional.embedding(self._join(in_second, _TOKEN_STEP), table)

    def _layer(self, layer: Layer, x: Tensor, tokens: _Rows, wanted: _Rows) -> Tensor:
        norm_first = self.anatomy.final_norm is not None
        source = self._norm(layer.attention_norm, x) if norm_first else x
        attended = self._attention(layer, source.to(self.dtype), tokens, wanted)
        x = x if wanted is tokens else x[wanted.index]
        x = x + kernels.dropout(self._linear(layer.output, attended), self.dropout)
        if norm_first:
            return x + self._feed_forward(layer, self._norm(layer.feed_forward_norm, x))
        x = self._norm(layer.attention_norm, x)
        return self._norm(layer.feed_forward_norm, x + self._feed_forward(layer, x))

    def _attention(self, layer: Layer, x: Tensor, tokens: _Rows, wanted: _Rows) -> Tensor:
        if len(layer.projections) == 1:
            query, key, value = self._linear(layer.projections[0], x).chunk(3, dim=1)
            query = query if wanted is tokens else query[wanted.index]
        else:
            query = self._linear(layer.projections[0], x if wanted is tokens else x[wanted.index])
            key, value = (self._linear(name, x) for name in layer.projections[1:])
        query, key, value = (p.unflatten(1, (self.anatomy.heads, -1)) for p in (query, key, value))
        longest = max(tokens.counts)
        if layer.rotary_base is not None:
            cos, sin = (t.to(x) for t in rotation(self.anatomy, layer.rotary_base, longest))
            query = _rotate(query, cos[wanted.positions], sin[wanted.positions])
            key = _rotate(key, cos[tokens.positions], sin[tokens.positions])
        table = bias_by_distance(self.anatomy, layer, self.encoder, longest)
        if table is None and _padding_pays(wanted.counts, tokens.counts):
            return _attend_together(query, key, value, tokens, wanted)
        attended = []
        for positions, q, k, v in zip(
            wanted.by_window(wanted.positions),
            wanted.by_window(query),
            tokens.by_window(key),
            tokens.by_window(value),
            strict=True,
        ):
            bias = None
            if table is not None:
                distance = torch.arange(len(k), device=x.device) - positions[:, None]
                bias = functional.embedding(distance + longest - 1, table.to(x.device))
                bias = bias.permute(2, 0, 1)
            attended.append(kernels.attend(q, k, v, bias))
        spare = query.new_zeros((len(query) - sum(wanted.counts), *query.shape[1:]))
        return torch.cat([*attended, spare]).flatten(1)

    def _feed_forward(self, layer: Layer, x: Tensor) -> Tensor:
        activation = getattr(functional, self.anatomy.activation)
        x = self._linear(layer.up, x)
        if self.anatomy.gated:
            x, gate = x.chunk(2, dim=1)
            x = activation(x) * gate
        else:
            x = activation(x)
        return kernels.dropout(self._linear(layer.down, x), self.dropout)

    def _weight(self, name: str) -> Tensor:
        return self.encoder.get_parameter(f"{name}.weight")

    def _linear(self, name: str, x: Tensor) -> Tensor:
        module = self.encoder.get_submodule(name)
        assert isinstance(module, nn.Linear)
        return kernels.linear(x, module.weight, module.bias, self.dtype)

    def _norm(self, name: str | None, x: Tensor) -> Tensor:
        normed: Tensor = x if name is None else self.encoder.get_submodule(name)(x)
        return normed


def padded(values: Tensor, lengths: list[int]) -> tuple[Tensor, Tensor]:
    """Rows that lie end to end as (windows, rows, ...), and which of those rows are real."""
    counts = torch.tensor(lengths, device=values.device)
    places = torch.arange(max(lengths), device=values.device)
    present = places < counts[:, None]
    index = ((counts.cumsum(0) - counts)[:, None] + places) * present
    return values.index_select(0, index.flatten()).unflatten(0, index.shape), present


def _padding_pays(queries: list[int], keys: list[int]) -> bool:
    """It does for short texts, where the calls take longer than the arithmetic."""
    needed = sum(q * k for q, k in zip(queries, keys, strict=True))
    wasted = len(keys) * max(queries) * max(keys) - needed
    return max(keys) <= _LONGEST_PADDED and wasted < _SCORES_A_CALL * (len(keys) - 1)


def _attend_together(
    query: Tensor, key: Tensor, value: Tensor, tokens: _Rows, wanted: _Rows
) -> Tensor:
    """All windows in one call, and in fp32, for which no kernel is compiled by shape."""
    q, is_query = padded(query.float(), wanted.counts)
    (k, is_key), (v, _) = padded(key.float(), tokens.counts), padded(value.float(), tokens.counts)
    attended = functional.scaled_dot_product_attention(
        q.transpose(1, 2), k.transpose(1, 2), v.transpose(1, 2), is_key[:, None, None]
    )
    rows = is_query.flatten().nonzero()[:, 0]
    real = attended.transpose(1, 2).flatten(0, 1).index_select(0, rows).flatten(1)
    return functional.pad(real, (0, 0, 0, len(query) - len(rows))).to(query.dtype)


def _rotate(x: Tensor, cos: Tensor, sin: Tensor) -> Tensor:
    first, second = x.chunk(2, dim=2)
    cos, sin = cos[:, None], sin[:, None]
    return torch.cat([first * cos - second * sin, second * cos + first * sin], dim=2)
