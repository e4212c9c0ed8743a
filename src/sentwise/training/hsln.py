"""HSLN (Jin and Szolovits 2018): a word BiLSTM, attention pooling, then a sentence BiLSTM."""

from __future__ import annotations

import json
from collections.abc import Sequence

import numpy as np
import torch
from onnx import TensorProto
from torch import Tensor, nn
from torch.nn.utils import rnn

from sentwise.text.windows import Window
from sentwise.training.graph_builder import GraphBuilder
from sentwise.training.sentence_model import SentenceModel

_LSTM_WIDTH = 200
_ATTENTION_WIDTH = 200
_ATTENTION_CONTEXTS = 15


class Hsln(SentenceModel):
    def __init__(self, words: Tensor, labels: int, *, crf: bool, dropout: float = 0.0) -> None:
        width = 2 * _LSTM_WIDTH
        super().__init__(width, labels, crf=crf, dropout=dropout)
        self.encoder = nn.Embedding.from_pretrained(words, freeze=False)
        self.word_lstm = nn.LSTM(words.shape[1], _LSTM_WIDTH, bidirectional=True)
        self.attention = nn.Linear(width, _ATTENTION_WIDTH)
        self.contexts = nn.Linear(_ATTENTION_WIDTH, _ATTENTION_CONTEXTS, bias=False)
        self.sentence_lstm = nn.LSTM(_ATTENTION_CONTEXTS * width, _LSTM_WIDTH, bidirectional=True)

    def vectors(self, windows: Sequence[Window]) -> Tensor:
        sentences = [ids for window in windows for ids in self._sentences(window)]
        words = self.drop(self.encoder(torch.cat(sentences))).split([len(s) for s in sentences])
        states, lengths = _run(self.word_lstm, words)
        padding = (torch.arange(len(states))[:, None] >= lengths).to(states.device)
        scores = self._scores(states).masked_fill(padding[..., None], -torch.inf)
        pooled = self.drop(torch.einsum("tsc,tsw->scw", scores.softmax(0), states).flatten(1))
        states, lengths = _run(self.sentence_lstm, pooled.split([len(w.rows) for w in windows]))
        return self.drop(torch.cat(rnn.unpad_sequence(states, lengths)))

    def plain_vectors(self, window: Window) -> Tensor:
        pooled = []
        for ids in self._sentences(window):
            states = self.word_lstm(self.encoder(ids))[0]
            pooled.append((self._scores(states).softmax(0).T @ states).flatten())
        vectors: Tensor = self.sentence_lstm(torch.stack(pooled))[0]
        return vectors

    def graph_vectors(self, graph: GraphBuilder, tokens: int) -> str:
        add, integers = graph.add, graph.integers
        total = add("Shape", "ids")
        ends = add("Slice", add("Concat", "rows", total, axis=0), integers([1]), integers([2**62]))
        lengths = add("Sub", ends, "rows")
        steps = add("Range", integers(0), add("ReduceMax", lengths, keepdims=0), integers(1))
        steps = add("Unsqueeze", steps, integers([1]))
        # Values are (steps, sentences, width) until they are pooled.
        inside = add("Less", steps, lengths)
        ids = add("Gather", "ids", add("Where", inside, add("Add", steps, "rows"), integers(0)))
        lengths = add("Cast", lengths, to=TensorProto.INT32)
        states = self._graph_lstm(graph, "word_lstm", graph.lookup("encoder", ids), lengths)
        scores = add("Tanh", graph.linear("attention", states, quantise=False))
        scores = graph.linear("contexts", scores, quantise=False)
        scores = add("Where", add("Unsqueeze", inside, integers([2])), scores, graph.masked())
        pooled = add("Einsum", add("Softmax", scores, axis=0), states, equation="tsc,tsw->scw")
        states = self._graph_lstm(
            graph, "sentence_lstm", add("Reshape", pooled, integers([0, 1, -1]))
        )
        return add("Squeeze", states, integers([1]))

    def configuration(self) -> str:
        words, width = self.encoder.weight.shape
        return json.dumps({"words": words, "width": width})

    def _sentences(self, window: Window) -> list[Tensor]:
        device = self.output.weight.device
        return [torch.from_numpy(ids).to(device) for ids in np.split(window.ids, window.rows[1:])]

    def _scores(self, states: Tensor) -> Tensor:
        scores: Tensor = self.contexts(self.attention(states).tanh())
        return scores

    def _graph_lstm(self, graph: GraphBuilder, name: str, x: str, *lengths: str) -> str:
        def stacked(kind: str) -> Tensor:
            # torch's gates are input, forget, cell, output; ONNX's are input, output, forget, cell.
            ways = [self.get_parameter(f"{name}.{kind}_l0{way}") for way in ("", "_reverse")]
            return torch.stack([w.unflatten(0, (4, -1))[[0, 3, 1, 2]].flatten(0, 1) for w in ways])

        weights = (
            graph.floats(f"{name}.input", stacked("weight_ih")),
            graph.floats(f"{name}.recurrent", stacked("weight_hh")),
            graph.floats(f"{name}.biases", torch.cat([stacked("bias_ih"), stacked("bias_hh")], 1)),
        )
        y = graph.add(
            "LSTM", x, *weights, *lengths, hidden_size=_LSTM_WIDTH, direction="bidirectional"
        )
        y = graph.add("Transpose", y, perm=[0, 2, 1, 3])
        return graph.add("Reshape", y, graph.integers([0, 0, -1]))


def _run(lstm: nn.LSTM, sequences: Sequence[Tensor]) -> tuple[Tensor, Tensor]:
    packed = rnn.pack_sequence(list(sequences), enforce_sorted=False)
    return rnn.pad_packed_sequence(lstm(packed)[0])
