"""`sentwise label`."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from typing import TYPE_CHECKING, Annotated

import typer

import sentwise
from sentwise.cli import options
from sentwise.cli.messages import warn
from sentwise.cli.options import Device, Part, Rows
from sentwise.cli.tally import Tally

if TYPE_CHECKING:
    from sentwise.document import Document


def label(
    inputs: options.Inputs,
    model: options.ModelOption = None,
    output: options.OutputOption = None,
    only: Annotated[
        str | None, typer.Option(metavar="ROLE,...", help="Keep only sentences with these labels.")
    ] = None,
    ignore_headings: Annotated[
        bool, typer.Option("--ignore-headings", help="Don't let authors' headings narrow labels.")
    ] = False,
    rows: options.RowsOption = Rows.records,
    part: options.PartOption = Part.abstract,
    text_column: options.TextColumnOption = None,
    skip_bad: options.SkipBadOption = False,
    device: options.DeviceOption = Device.auto,
    threads: options.ThreadsOption = None,
    quiet: options.QuietOption = False,
) -> None:
    """Label each sentence of abstracts, search exports or papers."""
    with Tally(quiet=quiet, results_on_stdout=output is None) as tally:
        documents = sentwise.read(
            inputs,
            text_column=text_column,
            part=part.value,
            on_bad_record=tally.note_bad_record if skip_bad else None,
            on_progress=tally.note_progress,
        )
        labeller = sentwise.load(model, device=device.value, threads=threads)
        results = tally.count(labeller.label_all(documents, ignore_headings=ignore_headings))
        if only is not None:
            results = _keep(results, _parse_only(only, labeller.labels))
        sentwise.write(results, output, labels=labeller.labels, rows=rows.value, on_warning=warn)
    tally.close("labelled")


def _parse_only(only: str, labels: Sequence[str]) -> set[str]:
    wanted = set()
    for name in map(str.strip, only.split(",")):
        matches = [label for label in labels if label.casefold() == name.casefold()]
        if not matches:
            cause = f"the model has no label {name!r}; it has {', '.join(map(repr, labels))}"
            raise typer.BadParameter(cause, param_hint="--only")
        wanted.update([name] if name in matches else matches)
    return wanted


def _keep(documents: Iterable[Document], labels: set[str]) -> Iterator[Document]:
    for document in documents:
        document.sentences = [s for s in document.sentences if s.label in labels]
        yield document
