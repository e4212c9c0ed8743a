"""The joint model of Cohan et al., section 2: a feed-forward head on each separator."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

import torch
from torch import Tensor, nn
from torch.nn import functional

from sentwise.text.windows import PLACE_IDS, Window
from sentwise.training.anatomy import describe
from sentwise.training.packed import PackedPass


class JointModel(nn.Module):
    def __init__(self, encoder: Any, labels: int, *, places: bool, dropout: float = 0.0) -> None:
        super().__init__()
        self.encoder = encoder
        self.anatomy = describe(encoder.config)
        width = self.anatomy.width
        # Zero at first, so that the encoder starts as it was pre-trained.
        self.place_table = nn.Parameter(torch.zeros(PLACE_IDS, width)) if places else None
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
            dropout=self.dropout if self.training else 0.0,
        )
        return self._head(encode(windows, self.place_table))

    def plain(self, window: Window) -> Tensor:
        """The same logits through transformers' own code: what every fast path is checked by."""
        device = self.output.weight.device
        x = self.encoder.get_input_embeddings()(torch.from_numpy(window.ids).to(device))
        if self.place_table is not None:
            x = x + self.place_table[torch.from_numpy(window.places)].sum(1)
        vectors = self.encoder(inputs_embeds=x[None]).last_hidden_state[0]
        return self._head(vectors[torch.from_numpy(window.rows)])

    def _head(self, vectors: Tensor) -> Tensor:
        hidden = functional.gelu(self.hidden(vectors))
        logits: Tensor = self.output(functional.dropout(hidden, self.dropout, self.training))
        return logits
