"""`sentwise evaluate`."""

import sys
from pathlib import Path
from typing import Annotated

import typer

import sentwise
from sentwise.cli import options
from sentwise.cli.messages import say, warn
from sentwise.cli.options import Device


def evaluate(
    gold: Annotated[list[str], typer.Argument(metavar="GOLD...", help="Labelled documents.")],
    model: options.ModelOption = None,
    against: Annotated[
        str | None, typer.Option(metavar="M2", help="A second model to compare with.")
    ] = None,
    as_json: Annotated[bool, typer.Option("--json", help="Print JSON, not a table.")] = False,
    output: Annotated[
        Path | None,
        typer.Option("--output", "-o", metavar="FILE", help="Also write .html or .json."),
    ] = None,
    renames: Annotated[
        list[str] | None,
        typer.Option(
            "--map",
            metavar="FROM=TO",
            help="Count one label as another, in the gold and the answers alike. Repeatable.",
        ),
    ] = None,
    text_column: options.TextColumnOption = None,
    device: options.DeviceOption = Device.auto,
    threads: options.ThreadsOption = None,
) -> None:
    """Score a model against gold labels, or compare two models."""
    from dataclasses import replace

    from sentwise.evaluation import saving
    from sentwise.evaluation.outputs import refuse_overwriting

    rename = _parse_renames(renames or [])
    if output:
        saving.check_output(output)
        refuse_overwriting(gold, output)
    scores = sentwise.evaluate(
        gold,
        sentwise.load(model, device=device.value, threads=threads),
        against=against and sentwise.load(against, device=device.value, threads=threads),
        rename=rename,
        text_column=text_column,
    )
    if output:
        replace(scores, _models=(model or "built-in", against or "")).save(output)
    show(saving.as_json(scores) if as_json else str(scores))
    for hint in scores._hints:
        warn(hint)
    if output:
        say(f"Wrote {output}.")


def show(text: str) -> None:
    """Print even where the output's encoding lacks some of the user's characters."""
    encoding = sys.stdout.encoding or "utf-8"
    print(text.encode(encoding, "replace").decode(encoding), flush=True)


def _parse_renames(pairs: list[str]) -> dict[str, str]:
    rename: dict[str, str] = {}
    for pair in pairs:
        old, _, new = map(str.strip, pair.partition("="))
        if not (old and new):
            cause = f"{pair!r} is not FROM=TO, such as conclusion=result"
            raise typer.BadParameter(cause, param_hint="--map")
        if rename.setdefault(old, new) != new:
            raise typer.BadParameter(f"{old!r} is given two new names", param_hint="--map")
    return rename
