"""The README that each model folder gets: data, recipe, scores and limits."""

from __future__ import annotations

from collections.abc import Sequence
from pathlib import Path

from sentwise import __version__
from sentwise.document import Document
from sentwise.inference.folder import Manifest
from sentwise.training.export import Export
from sentwise.training.recipe import Recipe


def describe_corpus(documents: Sequence[Document]) -> str:
    sentences = sum(len(document.sentences) for document in documents)
    # Names only: a card is shared, and its author's folders are their own business.
    names = sorted({Path(document._origin.file).name for document in documents} - {""})
    source = f" ({', '.join(names[:10])}{', ...' if len(names) > 10 else ''})" if names else ""
    return f"{len(documents):,} documents, {sentences:,} sentences{source}"


def write_card(
    *,
    name: str,
    manifest: Manifest,
    recipe: Recipe,
    seed: int,
    data: dict[str, str],
    exported: Export,
) -> str:
    settings = recipe.model_dump(exclude_none=True) | {"seed": seed}
    if Path(recipe.encoder).exists():
        settings["encoder"] = Path(recipe.encoder).resolve().name
    if recipe.word_vectors:
        settings["word_vectors"] = Path(recipe.word_vectors).name
    sources = "\n".join(f"- {role}: {description}" for role, description in data.items())
    rows = "\n".join(f"| `{key}` | {value} |" for key, value in settings.items())
    language = "It flags text that is not English." if manifest.language else ""
    return f"""\
---
library_name: sentwise
---

# {name}

Gives each sentence of a document one of these labels: {", ".join(manifest.labels)}.
Trained with Sentwise {__version__}.

    sentwise label INPUT --model {name}

## Data

{sources}

## Recipe

| Setting | Value |
|---|---|
{rows}

## Scores

Accuracy on dev, with each sentence counted by its weight:

| torch, fp32 | ONNX, {exported.precision} | Same label from both |
|---|---|---|
| {exported.torch_accuracy:.1%} | {exported.accuracy:.1%} | {exported.agreement:.1%} |

## Limits

- Dev chose the weights and calibrated the confidence, so its score is optimistic. Run
  `sentwise evaluate` on held-out documents before you rely on the model.
- It knows only documents like its training data. {language}
- It reads the first {manifest.windows.longest_sentence} tokens of a sentence.
"""
