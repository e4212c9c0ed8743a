"""`sentwise evaluate`."""

from typing import Annotated

import typer

import sentwise
from sentwise.cli import options
from sentwise.cli.messages import warn
from sentwise.cli.options import Device


def evaluate(
    gold: Annotated[list[str], typer.Argument(metavar="GOLD...", help="Labelled documents.")],
    model: options.ModelOption = None,
    against: Annotated[
        str | None, typer.Option(metavar="M2", help="A second model to compare with.")
    ] = None,
    as_json: Annotated[bool, typer.Option("--json", help="Print JSON, not a table.")] = False,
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
    import json

    rename = _parse_renames(renames or [])
    scores = sentwise.evaluate(
        gold,
        sentwise.load(model, device=device.value, threads=threads),
        against=against and sentwise.load(against, device=device.value, threads=threads),
        rename=rename,
        text_column=text_column,
    )
    print(json.dumps(scores.to_dict(), indent=2) if as_json else scores, flush=True)
    for hint in scores._hints:
        warn(hint)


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
