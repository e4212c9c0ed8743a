"""Turns the paths that a user gives into open files."""

from __future__ import annotations

import io
import os
import stat
import sys
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import NamedTuple

from sentwise.errors import InputError
from sentwise.formats.readers.streams import ReadBytes

Paths = str | os.PathLike[str] | Iterable[str | os.PathLike[str]]


class Input(NamedTuple):
    name: str
    path: Path | None
    """None for standard input."""
    size: int | None
    """None for a pipe."""


def find_inputs(source: Paths) -> list[Input]:
    """Every file that `source` names, in order. A missing one is an error."""
    inputs = []
    for given in [source] if isinstance(source, str | os.PathLike) else source:
        name = os.fspath(given)
        if name == "-":
            inputs.append(Input("standard input", None, None))
            continue
        try:
            status = os.stat(name)  # noqa: PTH116 (Path("") would mean the current folder)
            if not stat.S_ISDIR(status.st_mode):
                size = status.st_size if stat.S_ISREG(status.st_mode) else None
                inputs.append(Input(name, Path(name), size))
            elif files := list(_walk(Path(name), ())):
                inputs += files
            else:
                raise InputError(name, "the folder has no files")
        except OSError as error:
            raise unreadable(error.filename or name, error) from None
    return inputs


def _walk(folder: Path, above: tuple[Path, ...]) -> Iterator[Input]:
    real = folder.resolve()
    if real in above:  # A link that leads back up.
        return
    for path in sorted(folder.iterdir()):
        # Office keeps a hidden "~$" lock file beside each open workbook.
        if path.name.startswith((".", "~$")):
            continue
        if path.is_dir():
            yield from _walk(path, (*above, real))
        elif path.is_file():
            yield Input(str(path), path, path.stat().st_size)
        elif not path.exists():  # A broken link is reported in its turn.
            yield Input(str(path), path, 0)


def unreadable(name: str, error: OSError) -> InputError:
    if isinstance(error, FileNotFoundError):
        return InputError(name, "no such file or folder")
    return InputError(name, f"cannot be read ({(error.strerror or str(error)).lower()})")


@contextmanager
def opened(file: Input) -> Iterator[ReadBytes]:
    if file.path is not None:
        with file.path.open("rb") as stream:
            yield stream.read1
    elif sys.stdin is None:
        raise InputError(file.name, "it is closed")
    elif buffer := getattr(sys.stdin, "buffer", None):
        yield buffer.read1
    else:  # A notebook or a test has put a text stream in its place.
        yield io.BytesIO(sys.stdin.read().encode("utf-8", "replace")).read
