"""`sentwise explain`."""

from pathlib import Path
from typing import Annotated

import typer

from sentwise.cli import options
from sentwise.cli.messages import say, warn
from sentwise.cli.options import Part


def explain(
    source: Annotated[
        str, typer.Argument(metavar="INPUT", help="A file, a folder, or - for standard input.")
    ],
    output: Annotated[
        Path, typer.Option("--output", "-o", metavar="FILE", help="The .html page to write.")
    ],
    model: options.ModelOption = None,
    before: Annotated[
        str | None,
        typer.Option(
            metavar="E",
            help="The encoder that training started from.",
            show_default="the one in the model's README.md",
        ),
    ] = None,
    layers: Annotated[
        str | None,
        typer.Option(
            metavar="N,...", help="The layers to draw, counted from 1.", show_default="the top two"
        ),
    ] = None,
    record: Annotated[int, typer.Option(min=1, metavar="N", help="Which record to show.")] = 1,
    window: Annotated[
        int, typer.Option(min=1, metavar="N", help="Which window of a long text to show.")
    ] = 1,
    part: options.PartOption = Part.abstract,
    text_column: options.TextColumnOption = None,
) -> None:
    """Draw a model's attention over one document, and show what context does to its labels."""
    numbers = None if layers is None else _parse_layers(layers)

    from sentwise import training

    training.explain(
        source,
        output,
        model=model,
        before=before,
        layers=numbers,
        record=record,
        window=window,
        text_column=text_column,
        part=part.value,
        on_warning=warn,
    )
    say(f"Wrote {output}.")


def _parse_layers(layers: str) -> list[int]:
    try:
        return [int(number) for number in layers.split(",")]
    except ValueError:
        cause = f"{layers!r} is not a list of layer numbers, such as 1,3"
        raise typer.BadParameter(cause, param_hint="--layers") from None
