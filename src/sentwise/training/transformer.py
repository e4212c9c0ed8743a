"""The joint model of Cohan et al. (section 2), its variants, and their BERT baselines."""

from __future__ import annotations

import json
from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np
import torch
import transformers
from torch import Tensor

from sentwise.text.items import segments_of
from sentwise.text.windows import Window
from sentwise.training.anatomy import describe
from sentwise.training.graph import EncoderGraph
from sentwise.training.graph_builder import GraphBuilder
from sentwise.training.packed import PackedPass
from sentwise.training.pooling import graph_pool, pool
from sentwise.training.recipe import Pooling
from sentwise.training.sentence_model import SentenceModel

# Our own entries in the encoder's configuration.
POOLING_KEY, SECOND_KEY = "sentwise_pooling", "sentwise_second_encoder"
# Sentences further into a window share the context layer's last position.
_CONTEXT_POSITIONS = 128


class TransformerModel(SentenceModel):
    """With `apart`, the encoder reads each sentence alone, and only a context layer joins them."""

    def __init__(
        self,
        encoder: Any,
        labels: int,
        *,
        apart: bool = False,
        pooling: Pooling = "marker",
        context_layer: bool = False,
        crf: bool = False,
        dropout: float = 0.0,
        pairs: bool = False,
    ) -> None:
        anatomy = describe(encoder.config)
        super().__init__(anatomy.width, labels, crf=crf, dropout=dropout)
        self.encoder = encoder
        self.anatomy = anatomy
        self.apart = apart
        self.pooling = pooling
        # RoBERTa has one segment, which both texts of a pair share, and other families have none.
        self.takes_segments = bool(
            pairs and anatomy.segments and encoder.config.type_vocab_size > 1
        )
        self.context: Any = None
        if context_layer:
            config = transformers.BertConfig(
                vocab_size=1,
                hidden_size=anatomy.width,
                num_hidden_layers=1,
                num_attention_heads=anatomy.heads,
                intermediate_size=2 * anatomy.width,
                max_position_embeddings=_CONTEXT_POSITIONS,
                # Its own dropout would draw from a generator that the streams share.
                hidden_dropout_prob=0,
                attention_probs_dropout_prob=0,
            )
            self.context = transformers.BertModel(config, add_pooling_layer=False)
            self.context.embeddings.word_embeddings = None

    def vectors(self, windows: Sequence[Window]) -> Tensor:
        encode = PackedPass(
            encoder=self.encoder,
            anatomy=self.anatomy,
            dtype=self.precision,
            dropout=self.dropout * self.training,
        )
        pieces = [piece for window in windows for piece in self._pieces(window)]
        if self.pooling == "mean":
            tokens = encode(pieces, every_token=True).split([len(piece.ids) for piece in pieces])
            vectors = torch.cat([*map(pool, tokens, pieces)])
        else:
            vectors = encode(pieces)
        if self.context is None:
            return vectors
        return torch.cat(
            [self._in_context(v) for v in vectors.split([len(w.rows) for w in windows])]
        )

    def plain_vectors(self, window: Window) -> Tensor:
        rows = []
        for piece in self._pieces(window):
            inputs = {"input_ids": piece.ids}
            if self.takes_segments:
                inputs["token_type_ids"] = segments_of(piece)
            device = self.output.weight.device
            batch = {name: torch.from_numpy(ids).to(device)[None] for name, ids in inputs.items()}
            tokens = self.encoder(**batch).last_hidden_state[0]
            rows.append(pool(tokens, piece) if self.pooling == "mean" else tokens[piece.rows])
        return torch.cat(rows) if self.context is None else self._in_context(torch.cat(rows))

    def graph_vectors(self, graph: GraphBuilder, tokens: int) -> str:
        encoder = EncoderGraph(graph, "encoder", self.encoder, "ids", tokens, apart=self.apart)
        words = graph.lookup(f"encoder.{self.anatomy.words}", "ids")
        segments = "segments" if self.takes_segments else None
        if self.pooling == "mean":
            x = graph_pool(graph, encoder.encode(words, rows=None, segments=segments))
        else:
            x = encoder.encode(words, rows="rows", segments=segments)
        if self.context is not None:
            context = EncoderGraph(graph, "context", self.context, "rows", _CONTEXT_POSITIONS)
            x = context.encode(x, rows=None)
        return x

    def configuration(self) -> str:
        config = json.loads(self.encoder.config.to_json_string())
        if self.pooling != "marker":
            config[POOLING_KEY] = self.pooling
        if self.second is not None:
            config[SECOND_KEY] = json.loads(self.second.configuration())
        return json.dumps(config, indent=2, sort_keys=True) + "\n"

    def _pieces(self, window: Window) -> Iterator[Window]:
        """What the encoder reads at once."""
        if not self.apart:
            yield window
            return
        for ids in np.split(window.ids, window.rows[1:]):
            yield Window(ids=ids, sentences=range(1), rows=np.zeros(1, np.int64))

    def _in_context(self, vectors: Tensor) -> Tensor:
        positions = torch.arange(len(vectors), device=vectors.device)[None]
        joined: Tensor = self.context(
            inputs_embeds=self.drop(vectors)[None],
            position_ids=positions.clamp(max=_CONTEXT_POSITIONS - 1),
            token_type_ids=torch.zeros_like(positions),
        ).last_hidden_state[0]
        return joined
