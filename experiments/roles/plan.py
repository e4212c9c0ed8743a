"""Every run that the tables need, and where its data is."""

from __future__ import annotations

from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

SEEDS = (0, 1, 2)
MINILM = "sentence-transformers/all-MiniLM-L6-v2"
# Not the built-in model, which learned as a joint model and would favour that row.
SMALL = {"encoder": MINILM, "layers": 3, "epochs": 3}
HALVED = {"windows": {"method": "halve", "sentences": 10}}

ARCHITECTURES: dict[str, tuple[str, dict[str, Any]]] = {
    "joint": ("default", SMALL),
    "bert-transformer": ("bert-transformer", SMALL),
    "bert-transformer-crf": ("bert-transformer-crf", SMALL),
    "hsln": ("hsln", {"encoder": MINILM}),
}
ABSTRACTS = ("csabstruct", "nicta")
LONG_DOCUMENTS = ("legal", "dri")
PUBMED = ("pubmed-rct-1000", "pubmed-20k")


@dataclass(frozen=True)
class Run:
    corpus: str
    row: str
    recipe: str
    settings: dict[str, Any] = field(default_factory=dict)
    seed: int = 0

    @property
    def name(self) -> str:
        return f"{self.corpus}.{self.row}.{self.seed}"

    def file(self, data: Path, split: str) -> Path:
        folder = data / "roles" / self.corpus
        lines = folder / f"{split}_clean.txt"
        return lines if lines.exists() else folder / f"{split}.jsonl"


def runs() -> list[Run]:
    recipes = [
        Run(corpus, recipe, recipe, seed=seed)
        for recipe in ("default", "best")
        for seed in SEEDS
        for corpus in ABSTRACTS
    ]
    architectures = [
        Run(corpus, row, recipe, settings)
        for corpus in (*ABSTRACTS, *PUBMED)
        for row, (recipe, settings) in ARCHITECTURES.items()
    ]
    windows = [
        Run(corpus, method, "default", SMALL | changes)
        for corpus in LONG_DOCUMENTS
        # A part has about half the sentences of a window, so twice as many make an equal step.
        for method, changes in (
            ("overlap", {"batch_size": 4, "windows": {"method": "overlap"}}),
            ("halve", {"batch_size": 8, **HALVED}),
        )
    ]
    # Within the paper's 2 to 5 epochs. BERT-base has learned little after 2.
    bert = {"encoder": "google-bert/bert-base-uncased", "epochs": 4}
    paper = Run("csabstruct", "paper", "paper", bert)
    return [*recipes, *windows, *architectures, paper]
