"""Open an input for a reader, and count the bytes that it takes."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager

from sentwise.formats.readers.inputs import Input, opened, unreadable
from sentwise.formats.readers.source import Options, Source
from sentwise.formats.readers.streams import Lookahead, unpacked


class Progress:
    """Tells `on_progress` the bytes read so far, and their total if it is known."""

    def __init__(
        self, inputs: Sequence[Input], on_progress: Callable[[int, int | None], None] | None
    ) -> None:
        sizes = [file.size for file in inputs if file.size is not None]
        self.consumed = 0
        self._total = sum(sizes) if len(sizes) == len(inputs) else None
        self._on_progress = on_progress

    def advance(self, count: int) -> None:
        self.consumed += count
        if self._on_progress:
            self._on_progress(self.consumed, self._total)


@contextmanager
def open_source(
    file: Input, options: Options, progress: Progress | None = None
) -> Iterator[Source]:
    """Unpacked. A failure to read it, at any point of the block, names the file."""
    try:
        with opened(file) as read_bytes:

            def counted(size: int) -> bytes:
                block = read_bytes(size)
                if progress:
                    progress.advance(len(block))
                return block

            yield Source(file.name, unpacked(file.name, Lookahead(counted)), options)
    except OSError as error:
        raise unreadable(file.name, error) from None
