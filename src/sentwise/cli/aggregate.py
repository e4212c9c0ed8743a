"""`sentwise aggregate`."""

from pathlib import Path
from typing import Annotated

import typer

from sentwise.cli.evaluate import show
from sentwise.cli.messages import warn


def aggregate(
    votes: Annotated[
        list[str], typer.Argument(metavar="VOTES...", help="CSV, TSV or JSON Lines: a row a vote.")
    ],
    gold: Annotated[
        str, typer.Option(metavar="QUESTIONS", help="The test questions, with their right labels.")
    ],
    output: Annotated[
        Path, typer.Option("--output", "-o", metavar="FILE", help="The .jsonl file to write.")
    ],
    min_accuracy: Annotated[
        float,
        typer.Option(
            min=0.01, max=1, metavar="X", help="The share of test questions that qualifies."
        ),
    ] = 0.75,
    split: Annotated[
        bool,
        typer.Option("--split", help="Also write train, dev and test files: 75, 15 and 10%."),
    ] = False,
    seed: Annotated[int, typer.Option(min=0, metavar="N", help="Fixes the split.")] = 0,
) -> None:
    """Turn workers' votes into training data, with a confidence for each sentence."""
    from sentwise.evaluation import crowd

    result = crowd.aggregate(votes, gold, output, min_accuracy=min_accuracy, split=split, seed=seed)
    show(str(result))
    for warning in result.warnings:
        warn(warning)
