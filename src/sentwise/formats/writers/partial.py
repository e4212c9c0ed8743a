"""Write a file under a partial name, and give it its real name only when it is whole."""

from __future__ import annotations

import os
import stat
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import BinaryIO

from sentwise.errors import SentwiseError


def extension(path: Path) -> str:
    """The extension that names the format: ".xlsx", or ".jsonl.gz"."""
    return Path(path.stem).suffix + path.suffix if path.suffix.lower() == ".gz" else path.suffix


def cannot_write(output: str | os.PathLike[str], cause: OSError | str) -> SentwiseError:
    if isinstance(cause, OSError):
        cause = cause.strerror or str(cause)
    return SentwiseError(f"Cannot write {os.fspath(output)}: {cause}.")


class PartialFile:
    """The way to `review.xlsx` through `review.partial.xlsx`.

    Making one checks that the output can be written, so make it before the long work.
    """

    def __init__(self, output: str | os.PathLike[str]) -> None:
        self.output = Path(output)
        try:
            # Renaming onto a link would replace the link, not the file that it stands for.
            linked = self.output.is_symlink()
            self._target = Path(os.path.realpath(self.output)) if linked else self.output
            suffix = extension(self._target)
            name = f"{self._target.name.removesuffix(suffix)}.partial{suffix}"
            self.path = self._target.parent / name
            # Hidden, so that it is never read as a part of an input folder.
            self.state_path = self._target.parent / f".{self._target.name}.resume"
            self._check()
        except OSError as error:
            raise cannot_write(self.output, error) from error

    def _check(self) -> None:
        folder = self._target.parent
        if not folder.is_dir():
            raise cannot_write(self.output, f"the folder {folder} does not exist")
        for path in (self._target, self.path):
            if path.exists() and not path.is_file():
                raise cannot_write(self.output, f"{path} is not an ordinary file")
        if self._target.exists() and not os.access(self._target, os.W_OK):
            raise cannot_write(self.output, "the file is read-only")
        if not os.path.lexists(self.path):
            self.path.touch(exist_ok=False)
            self.path.unlink()
        elif not os.access(folder, os.W_OK):
            raise cannot_write(self.output, f"the folder {folder} is read-only")

    def open(self) -> BinaryIO:
        """Start the partial file, in place of any that an earlier run left."""
        # Unlinked, not truncated: the earlier file may be the very input being read.
        self.discard()
        file = self.path.open("xb")
        with suppress(OSError):  # There may be no old output, or no modes on this file system.
            self.path.chmod(stat.S_IMODE(self._target.stat().st_mode))
        return file

    def commit(self) -> None:
        """Put the closed partial file in the output's place."""
        try:
            self.path.replace(self._target)
        except OSError as error:
            failure = cannot_write(self.output, error)
            failure.add_note(f"The whole result is in {self.path}.")
            raise failure from error

    def discard(self) -> None:
        self.path.unlink(missing_ok=True)


@contextmanager
def replacing(output: str | os.PathLike[str]) -> Iterator[BinaryIO]:
    """A binary file that becomes `output` if the block succeeds, and is removed if not."""
    partial = PartialFile(output)
    try:
        with partial.open() as file:
            yield file
    except BaseException as error:
        partial.discard()
        if isinstance(error, OSError):
            raise cannot_write(output, error) from error
        raise
    partial.commit()
