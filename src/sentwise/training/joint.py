"""The joint model of Cohan et al., section 2: a feed-forward head on each separator."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

import torch
from torch import Tensor, nn
from torch.nn import functional

from sentwise.text.windows import Window
from sentwise.training import kernels
from sentwise.training.anatomy import describe
from sentwise.training.packed import PackedPass


class JointModel(nn.Module):
    def __init__(self, encoder: Any, labels: int, *, dropout: float = 0.0) -> None:
        super().__init__()
        self.encoder = encoder
        self.anatomy = describe(encoder.config)
        width = self.anatomy.width
        self.hidden = nn.Linear(width, width)
        self.output = nn.Linear(width, labels)
        self.dropout = dropout
        self.precision = torch.float32

    def forward(self, windows: Sequence[Window]) -> Tensor:
        """Logits for the sentences that the windows label, in order."""
        encode = PackedPass(
            encoder=self.encoder,
            anatomy=self.anatomy,
            dtype=self.precision,
            dropout=self.dropout * self.training,
        )
        return self.head(encode(windows))

    def plain(self, window: Window) -> Tensor:
        """The same logits through transformers' own code: what every fast path is checked by."""
        ids = torch.from_numpy(window.ids).to(self.output.weight.device)
        vectors = self.encoder(input_ids=ids[None]).last_hidden_state[0]
        return self.head(vectors[torch.from_numpy(window.rows)])

    def head(self, vectors: Tensor) -> Tensor:
        hidden = functional.gelu(self.hidden(vectors))
        logits: Tensor = self.output(kernels.dropout(hidden, self.dropout * self.training))
        return logits
