"""Score the built-in model, in int8 and fp32, beside the six-layer models that taught it."""

from __future__ import annotations

import argparse
from pathlib import Path
from statistics import fmean

import corpora
from blending import blend

import sentwise
from sentwise.evaluation.statistics import duplicates
from sentwise.inference.folder import ModelFolder
from sentwise.inference.runner import Runner
from sentwise.training.encoders import load_torch_model

# The first abstracts of cs-abstracts were looked at while the model was designed.
CS_ABSTRACTS_SEEN = 150


def in_fp32(folder: Path) -> sentwise.Model:
    """The model with the graph that every export checks against transformers' own pass."""
    opened, model = ModelFolder.open(folder), sentwise.load(folder)
    graph = load_torch_model(opened).graph(opened.manifest.windows.tokens, "fp32")
    model._runner = Runner(graph.serialise())
    return model


def blend_accuracy(documents: list[sentwise.Document], work: Path) -> float:
    """Of the soft labels that the student learned from on computing abstracts."""
    return fmean(
        max(soft.probabilities, key=soft.probabilities.get) in sentence.gold
        for document, blended in zip(documents, blend(documents, work), strict=True)
        for sentence, soft in zip(document.sentences, blended.sentences, strict=True)
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="the data folder that docs/experiments.md lays out")
    parser.add_argument("--work", type=Path, default=Path("runs/builtin"))
    arguments = parser.parse_args()
    data, work = arguments.data, arguments.work
    test = corpora.csabstruct(data, "test")
    repeated = {d.text for d in duplicates(test, among=corpora.csabstruct(data, "train"))}
    sets = {
        "BioRC800 train": corpora.biorc800(data, "train"),
        "CSAbstruct test": test,
        "... without its abstracts that stand in train": [
            d for d in test if d.text not in repeated
        ],
        "cs-abstracts": corpora.cs_abstracts(data),
        "... without the part seen": corpora.cs_abstracts(data)[CS_ABSTRACTS_SEEN:],
    }
    models = [sentwise.load(work / "student"), in_fp32(work / "student")]
    models.append(sentwise.load(work / "teacher"))
    print("| Set | Abstracts | int8 | fp32 | Teacher | Blend | Calibration error |")
    print("|---|---|---|---|---|---|---|")
    for name, documents in sets.items():
        merged = {"conclusion": "result"} if documents[0] in test else {}
        scores = [sentwise.evaluate(documents, model, rename=merged) for model in models]
        cells = [f"{100 * each.accuracy:.1f}" for each in scores]
        cells.append("" if "BioRC800" in name else f"{100 * blend_accuracy(documents, work):.1f}")
        cells.append(f"{scores[0].calibration_error:.3f}")
        print(f"| {name} | {len(documents)} | {' | '.join(cells)} |")


if __name__ == "__main__":
    main()
