"""`sentwise summarize`."""

from __future__ import annotations

from typing import Annotated

import typer

from sentwise.cli import options
from sentwise.cli.options import Device, Part, Rows
from sentwise.cli.records import Run

SentencesOption = Annotated[
    int | None,
    typer.Option(min=1, metavar="K", help="How many sentences a summary has.", show_default="10"),
]
WordsOption = Annotated[
    int | None, typer.Option(min=1, metavar="N", help="As many sentences as fit in N words.")
]
IgnoreAbstractOption = Annotated[
    bool, typer.Option("--ignore-abstract", help="Don't let the abstract guide the choice.")
]
AllowRepeatsOption = Annotated[
    bool, typer.Option("--allow-repeats", help="Take the best scores, even if they say the same.")
]


def summarize(
    inputs: options.Inputs,
    model: options.ModelOption = None,
    output: options.OutputOption = None,
    sentences: SentencesOption = None,
    words: WordsOption = None,
    ignore_abstract: IgnoreAbstractOption = False,
    allow_repeats: AllowRepeatsOption = False,
    rows: options.RowsOption = Rows.records,
    part: options.PartOption = Part.body,
    text_column: options.TextColumnOption = None,
    skip_bad: options.SkipBadOption = False,
    device: options.DeviceOption = Device.auto,
    threads: options.ThreadsOption = None,
    quiet: options.QuietOption = False,
) -> None:
    """Summarise each paper in its own sentences."""
    check_length(sentences, words)
    run = Run(inputs, model, output, rows, part, text_column, skip_bad, device, threads, quiet)
    run.apply(
        lambda summariser, documents: summariser.summarize_all(
            documents,
            sentences=sentences,
            words=words,
            ignore_abstract=ignore_abstract,
            allow_repeats=allow_repeats,
        ),
        verb="summarised",
        labels=(),
    )


def check_length(sentences: int | None, words: int | None) -> None:
    if sentences and words:
        raise typer.BadParameter("give either it or --sentences", param_hint="--words")
