"""What a job's results depend on, and how one job differs from another."""

from __future__ import annotations

import os
import zlib
from collections.abc import Iterable, Mapping
from dataclasses import asdict
from json import dumps
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from sentwise import __version__

if TYPE_CHECKING:
    from sentwise.inference.model import Model

Setting = str | int | bool | None


class Job(NamedTuple):
    """Every field is stored in the state file, as JSON."""

    sentwise: str
    command: str
    model: int
    """CRC-32 of the manifest, which holds those of the model's files."""
    options: dict[str, Setting]
    inputs: list[str]
    stamps: list[str] | None
    """Each input's size and time of change. None if a bad record may have been mended since."""

    @classmethod
    def describe(
        cls, command: str, model: Model, options: Mapping[str, Setting], inputs: Iterable[str]
    ) -> Job:
        paths = [absolute(name) for name in inputs]
        return cls(
            sentwise=__version__,
            command=command,
            model=zlib.crc32(dumps(asdict(model._manifest), sort_keys=True).encode()),
            # A GPU runs another graph, whose numbers differ a little.
            options={**options, "--device": model._runner.device},
            inputs=paths,
            stamps=[_stamp(path) for path in paths],
        )

    def change_since(self, earlier: Job) -> str | None:
        """The first difference, in words; None if this job can go on from `earlier`."""
        if self.sentwise != earlier.sentwise:
            return f"Sentwise {earlier.sentwise} began the job, and this is {self.sentwise}"
        if self.command != earlier.command:
            return f"`sentwise {earlier.command}` began the job"
        if self.model != earlier.model:
            return "the model has changed"
        for flag, now in self.options.items():
            if now != (then := earlier.options.get(flag)):
                return f"{flag} has changed (it was {_shown(then)}, and is now {_shown(now)})"
        if self.inputs != earlier.inputs:
            if added := set(self.inputs) - set(earlier.inputs):
                return f"the input has changed ({min(added)} was not part of it)"
            if gone := set(earlier.inputs) - set(self.inputs):
                return f"the input has changed ({min(gone)} is no longer part of it)"
            return "the input has changed (its files are listed differently)"
        stamps = zip(self.inputs, self.stamps or (), earlier.stamps or (), strict=False)
        for path, stamp, earlier_stamp in stamps:
            if stamp != earlier_stamp:
                return f"the input has changed ({path} has another size or modification time)"
        return None


def absolute(path: str | Path) -> str:
    # Links stay as they are: a record's id may come from its file's name.
    return os.path.abspath(path)  # noqa: PTH100


def _stamp(path: str) -> str:
    try:
        status = Path(path).stat()
    except OSError:  # The reader reports it in its turn.
        return ""
    return f"{status.st_size} {status.st_mtime_ns}"


def _shown(setting: Setting) -> str:
    if setting is None or isinstance(setting, bool):
        return "given" if setting else "not given"
    return repr(setting)
