"""The set-ups that `sentwise label` is timed against, each a command of its own.

    baselines.py export MODEL OUT.onnx
    baselines.py paper MODEL INPUT OUTPUT
    baselines.py stock MODEL INPUT OUTPUT GRAPH.onnx

They borrow Sentwise's reader, splitter, windows and writer, so only the encoder's set-up
differs. Each takes a window a call, which on a CPU is faster than padded batches.
"""

from __future__ import annotations

import sys
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

import sentwise
from sentwise.inference.folder import ModelFolder
from sentwise.text.segment import segment
from sentwise.text.windows import Window


def torch_module(folder: ModelFolder) -> Any:
    """transformers' own encoder with the head on top."""
    import torch

    from sentwise.training.encoders import load_torch_model

    class Plain(torch.nn.Module):
        def __init__(self) -> None:
            super().__init__()
            self.model = load_torch_model(folder)

        def forward(self, ids: torch.Tensor, rows: torch.Tensor) -> torch.Tensor:
            return self.model.head(self.model.encoder(input_ids=ids).last_hidden_state[0, rows])

    return Plain().eval().requires_grad_(False)


def export(folder: ModelFolder, out: str) -> None:
    """torch's exporter, then ONNX Runtime's dynamic int8, both as they come."""
    import torch
    from onnxruntime.quantization import quantize_dynamic

    full = Path(out).with_suffix(".fp32.onnx")
    torch.onnx.export(
        torch_module(folder),
        (torch.ones(1, 8, dtype=torch.int64), torch.tensor([3, 7])),
        full,
        input_names=["ids", "rows"],
        dynamic_axes={"ids": {1: "tokens"}, "rows": {0: "sentences"}},
        dynamo=False,
    )
    quantize_dynamic(full, out)
    full.unlink()


def paper(folder: ModelFolder) -> Callable[[Window], Any]:
    import torch

    module = torch_module(folder)
    run = torch.inference_mode()(module.forward)
    return lambda window: run(torch.from_numpy(window.ids)[None], torch.from_numpy(window.rows))


def stock(graph: str) -> Callable[[Window], Any]:
    import onnxruntime

    session = onnxruntime.InferenceSession(graph, providers=["CPUExecutionProvider"])
    return lambda window: session.run(None, {"ids": window.ids[None], "rows": window.rows})[0]


def label(
    folder: ModelFolder, logits: Callable[[Window], Any], source: str
) -> Iterator[sentwise.Document]:
    packer = folder.packer()
    for document in map(segment, sentwise.read(source)):
        for window in packer.windows(packer.tokenize([s.text for s in document.sentences])):
            for index, best in zip(window.sentences, logits(window).argmax(1), strict=True):
                document.sentences[index].label = folder.manifest.labels[best]
        yield document


if __name__ == "__main__":
    job, model, *paths = sys.argv[1:]
    opened = ModelFolder.open(model)
    if job == "export":
        export(opened, paths[0])
    else:
        encode = paper(opened) if job == "paper" else stock(paths[2])
        sentwise.write(label(opened, encode, paths[0]), paths[1])
