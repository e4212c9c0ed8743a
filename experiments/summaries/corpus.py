"""ScisummNet's splits, from the data folder."""

from __future__ import annotations

from pathlib import Path

import sentwise
from sentwise import Document


def scisummnet(data: Path, split: str) -> list[Document]:
    return list(sentwise.read(data / "summaries" / "scisummnet" / f"{split}.jsonl.gz"))


def articles(folder: Path) -> list[Document]:
    """JATS articles, each with its abstract as the reference and so out of the model's sight."""
    papers = list(sentwise.read(folder, part="body"))
    for paper in papers:
        paper.meta["summary"] = paper.meta.pop("abstract")
    return papers
