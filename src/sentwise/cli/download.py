"""`sentwise download`."""

from enum import StrEnum
from pathlib import Path
from typing import Annotated

import typer

from sentwise.cli import options
from sentwise.cli.messages import say


class DataSet(StrEnum):
    csabstruct = "csabstruct"
    nicta = "nicta"
    pubmed_20k = "pubmed-20k"


def download(
    name: Annotated[
        DataSet,
        typer.Argument(
            metavar="NAME", case_sensitive=False, help="csabstruct, nicta or pubmed-20k."
        ),
    ],
    cache: Annotated[
        Path | None,
        typer.Option(
            metavar="DIR",
            help="Where data sets are kept.",
            show_default="~/.cache/sentwise/datasets",
        ),
    ] = None,
    mirror: Annotated[
        str | None, typer.Option(metavar="URL", help="A server that stands in for GitHub's files.")
    ] = None,
    quiet: options.QuietOption = False,
) -> None:
    """Fetch a public data set, check it, and print its folder."""
    from sentwise.formats.download import download

    report = (lambda _: None) if quiet else say
    print(download(name.value, cache=cache, mirror=mirror, on_message=report))
