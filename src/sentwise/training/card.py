"""The README that each model folder gets: data, recipe, scores and limits."""

from __future__ import annotations

from collections.abc import Sequence
from pathlib import Path

from sentwise import __version__
from sentwise.document import Document, ItemDocument
from sentwise.inference.folder import ClassifierManifest, Manifest
from sentwise.training.export import Export
from sentwise.training.recipe import Recipe

_SUMMARIES = "\n## Summaries\n"
# These describe the encoder's own training.
_UNUSED_WHEN_FROZEN = {
    *("architecture", "context_layer", "freeze_embeddings", "learning_rate", "precision"),
    *("pooling", "windows"),
}
_UNUSED_BY_CLASSIFIERS = {
    "architecture",
    "context_layer",
    "crf",
    "second_encoder",
    "teacher_share",
    "windows",
    "summary",
}


def describe_corpus(documents: Sequence[Document]) -> str:
    sentences = sum(len(document.sentences) for document in documents)
    # Names only: a card is shared, and its author's folders are their own business.
    names = sorted({Path(document._origin.file).name for document in documents} - {""})
    source = f" ({', '.join(names[:10])}{', ...' if len(names) > 10 else ''})" if names else ""
    if documents and isinstance(first := documents[0], ItemDocument):
        return f"{len(documents):,} {'texts' if first.item.text2 is None else 'pairs'}{source}"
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

{_sources(data)}

## Recipe

{_settings(recipe, seed, without={"summary"})}

## Scores

Accuracy on dev, with each sentence counted by its weight:

{_scores(exported)}

## Limits

- Dev chose the weights and calibrated the confidence, so its score is optimistic. Run
  `sentwise evaluate` on held-out documents before you rely on the model.
- It knows only documents like its training data. {language}
- It reads the first {manifest.windows.longest_sentence} tokens of a sentence.
"""


def write_classifier_card(
    *,
    name: str,
    manifest: ClassifierManifest,
    recipe: Recipe,
    seed: int,
    data: dict[str, str],
    exported: Export,
) -> str:
    unit = "pair of texts" if manifest.pairs else "text"
    punctuation = ", without its punctuation" if manifest.remove_punctuation else ""
    return f"""\
---
library_name: sentwise
pipeline_tag: text-classification
---

# {name}

Gives a {unit} one of these labels: {", ".join(manifest.labels)}.
Trained with Sentwise {__version__}.

    sentwise classify INPUT --model {name}

## Data

{_sources(data)}

## Recipe

{_settings(recipe, seed, without=_UNUSED_BY_CLASSIFIERS)}

## Scores

Accuracy on dev:

{_scores(exported)}

## Limits

- Dev chose the weights and calibrated the confidence, so its score is optimistic. Run
  `sentwise evaluate` on held-out texts before you rely on the model.
- It knows only texts like its training data.
- It reads up to {manifest.windows.tokens} tokens of a {unit}{punctuation}.
"""


def add_summaries(
    card: str, *, name: str, recipe: Recipe, seed: int, data: dict[str, str], scores: str
) -> str:
    """A model's card, or a new one, with a section on its summary head in place of any older."""
    opening = card.partition(_SUMMARIES)[0] or f"---\nlibrary_name: sentwise\n---\n\n# {name}\n"
    unused = {"crf", "second_encoder", "teacher_share"}.union(
        _UNUSED_WHEN_FROZEN if recipe.summary.freeze_encoder else ()
    )
    return f"""\
{opening}{_SUMMARIES}
Chooses the sentences that sum up a document. Trained with Sentwise {__version__}.

    sentwise summarize INPUT --model {name}

{_sources(data)}

{_settings(recipe, seed, without=unused)}

Ten sentences on dev, {scores}.
Dev chose the weights, so that is optimistic, and it holds only for documents like these.
"""


def _scores(exported: Export) -> str:
    return f"""\
| torch, fp32 | ONNX, {exported.precision} | Same label from both |
|---|---|---|
| {exported.torch_accuracy:.1%} | {exported.accuracy:.1%} | {exported.agreement:.1%} |"""


def _sources(data: dict[str, str]) -> str:
    return "\n".join(f"- {role}: {description}" for role, description in data.items())


def _settings(recipe: Recipe, seed: int, without: set[str]) -> str:
    settings = recipe.model_dump(exclude_none=True, exclude=without) | {"seed": seed}
    for key in {"encoder", "second_encoder"}.intersection(settings):
        if not (encoder := getattr(recipe, key)):
            del settings[key]
        elif Path(encoder).exists():
            settings[key] = Path(encoder).resolve().name
    if recipe.word_vectors:
        settings["word_vectors"] = Path(recipe.word_vectors).name
    rows = (f"| `{key}` | {value} |" for key, value in settings.items())
    return "\n".join(["| Setting | Value |", "|---|---|", *rows])
