"""Keep a result from replacing the data that it was made from."""

from __future__ import annotations

from pathlib import Path

from sentwise.formats.readers.inputs import Paths, find_inputs
from sentwise.formats.writers.partial import cannot_write


def refuse_overwriting(inputs: Paths, output: Path) -> None:
    for file in find_inputs(inputs) if output.exists() else ():
        if file.path and file.path.exists() and file.path.samefile(output):
            raise cannot_write(output, "it is one of the inputs")
