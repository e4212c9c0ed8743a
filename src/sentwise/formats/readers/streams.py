"""Byte streams that count, unpack and let their start be seen before it is read."""

from __future__ import annotations

import io
from collections.abc import Callable
from typing import Any

from sentwise.errors import InputError
from sentwise.formats.readers import limits

BLOCK = 65536

ReadBytes = Callable[[int], bytes]
"""Returns up to so many bytes, and none only at the end."""


class Lookahead(io.RawIOBase):
    """A stream whose first block is known as `head`, even on a pipe."""

    def __init__(self, read: ReadBytes) -> None:
        self._read = read
        self._failure: InputError | None = None
        self.head_is_all = False
        self.head = b""
        try:
            while len(self.head) < BLOCK and not self.head_is_all and not self._has_json_line():
                block = read(BLOCK - len(self.head))
                self.head += block
                self.head_is_all = not block
        except InputError as failure:
            if not self.head:
                raise
            # The records before the damage are still good.
            self._failure = failure
        self._unread = self.head

    def _has_json_line(self) -> bool:
        # Enough to tell the format, so a slow pipe need not fill a block first.
        return self.head.startswith(b'{"') and self.head.endswith(b"}\n")

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        size = len(buffer)
        if self._unread:
            block, self._unread = self._unread[:size], self._unread[size:]
        elif self._failure:
            raise self._failure
        else:
            block = b"" if self.head_is_all else self._read(size)
        buffer[: len(block)] = block
        return len(block)


def unpacked(name: str, stream: Lookahead) -> Lookahead:
    """The stream itself, or its content if it is gzip."""
    if not stream.head.startswith(b"\x1f\x8b"):
        return stream
    import gzip
    import zlib

    packed_size = size = 0

    def read_packed(count: int) -> bytes:
        nonlocal packed_size
        block = stream.read(count) or b""
        packed_size += len(block)
        return block

    archive = gzip.GzipFile(fileobj=Lookahead(read_packed), mode="rb")

    def read(count: int) -> bytes:
        nonlocal size
        try:
            block = archive.read1(count)
        except EOFError:
            raise InputError(name, "the gzip file is cut off") from None
        except (gzip.BadGzipFile, zlib.error) as error:
            raise InputError(name, f"the gzip file is damaged ({error})") from None
        size += len(block)
        if limits.expands_too_far(packed_size, size):
            raise InputError(name, limits.TOO_COMPRESSED)
        return block

    return Lookahead(read)
