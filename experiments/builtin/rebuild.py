"""Rebuild the built-in model. Run it again to go on after an interruption.

1. `structured`: MiniLM-L6 learns from authors' headings.
2. `teacher`: it goes on with computing abstracts, beside more structured ones.
3. `crowd`: a copy of the teacher takes on the habits of CSAbstruct's annotators.
4. `student`: the teacher's first four layers learn the soft labels of those three.
5. `summarising`: the student gains a summary head.
6. That goes into the package, with its weights stored once, in int8.
"""

from __future__ import annotations

import argparse
import shutil
from pathlib import Path
from typing import Any

import corpora
from blending import blend

import sentwise
from sentwise import Document
from sentwise.inference.hardware import thread_count
from sentwise.training import train
from sentwise.training.distillation import teach

MANAGEMENT = "techminer2"


def train_stages(data: Path, work: Path) -> None:
    structured = corpora.structured(data)
    management = [document for document in structured if document.meta["source"] == MANAGEMENT]
    computing = corpora.computing(data)
    medical_dev = corpora.biorc800(data, "dev")
    dev = medical_dev + corpora.csabstruct(data, "dev")

    def stage(name: str, documents: list[Document], **settings: Any) -> None:
        if not (work / name).exists():
            shared = {"dev": dev, "epochs": 1, "warmup": 0.05, "learning_rate": 1.5e-4}
            train(documents, out=work / name, **shared | settings)

    stage(
        "structured",
        structured[:10_000],
        encoder="sentence-transformers/all-MiniLM-L6-v2",
        dev=medical_dev,
        evaluations_per_epoch=5,
    )
    stage(
        "teacher",
        computing * 3 + structured[10_000:11_500],
        encoder=work / "structured",
        learning_rate=1e-4,
    )
    voted = corpora.unseen(corpora.csabstruct(data, "train"), corpora.cs_abstracts(data))
    stage(
        "crowd",
        voted,
        encoder=work / "teacher",
        dev=corpora.csabstruct(data, "dev"),
        learning_rate=6e-5,
        warmup=0.1,
    )
    if (work / "student").exists():
        return
    teachers = [sentwise.load(work / "teacher")]
    lessons = [
        *teach(structured[-4500:] + management, teachers, thread_count()),
        *blend(computing, work) * 2,
        *blend(corpora.spliced(computing, 5000) + corpora.paper_excerpts(data), work),
    ]
    stage(
        "student",
        lessons,
        encoder=work / "teacher",
        layers=4,
        teacher_share=0.8,
        learning_rate=2e-4,
        dropout=0.0,
    )


def add_summary_head(data: Path, work: Path) -> None:
    papers = data / "summaries/scisummnet"
    if not (work / "summarising").exists():
        train(
            papers / "train.jsonl.gz",
            dev=papers / "dev.jsonl.gz",
            out=work / "summarising",
            task="summary",
            recipe="summary-head",
            encoder=work / "student",
        )


def install(model: Path, package: Path) -> None:
    shutil.copytree(
        model, package, dirs_exist_ok=True, ignore=shutil.ignore_patterns("*.safetensors", "*.md")
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="the data folder that docs/experiments.md lays out")
    parser.add_argument("--work", type=Path, default=Path("runs/builtin"))
    parser.add_argument("--out", type=Path, default=Path(sentwise.__file__).parent / "builtin")
    arguments = parser.parse_args()
    train_stages(arguments.data, arguments.work)
    add_summary_head(arguments.data, arguments.work)
    install(arguments.work / "summarising", arguments.out)


if __name__ == "__main__":
    main()
