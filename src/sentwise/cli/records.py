"""The run that `label` and `summarize` share: read, apply a model, write and count."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

import sentwise
from sentwise.cli.messages import warn
from sentwise.cli.options import Device, Part, Rows
from sentwise.cli.tally import Tally

if TYPE_CHECKING:
    from sentwise.document import Document
    from sentwise.inference.model import Model


class Run(NamedTuple):
    """The flags that both commands have."""

    inputs: list[str]
    model: str | None
    output: Path | None
    rows: Rows
    part: Part
    text_column: str | None
    skip_bad: bool
    device: Device
    threads: int | None
    quiet: bool

    def apply(
        self,
        work: Callable[[Model, Iterator[Document]], Iterator[Document]],
        *,
        verb: str,
        labels: Sequence[str] | None = None,
        narrow: Callable[[Model, Iterator[Document]], Iterator[Document]] | None = None,
    ) -> None:
        """Write what `work` makes of the records. `labels` stands in for the model's own.

        `narrow` may then drop sentences, which are counted all the same.
        """
        with Tally(quiet=self.quiet, results_on_stdout=self.output is None) as tally:
            documents = sentwise.read(
                self.inputs,
                text_column=self.text_column,
                part=self.part.value,
                on_bad_record=tally.note_bad_record if self.skip_bad else None,
                on_progress=tally.note_progress,
            )
            model = sentwise.load(self.model, device=self.device.value, threads=self.threads)
            results = tally.count(work(model, documents))
            sentwise.write(
                narrow(model, results) if narrow else results,
                self.output,
                labels=model.labels if labels is None else labels,
                rows=self.rows.value,
                on_warning=warn,
            )
        tally.close(verb)
