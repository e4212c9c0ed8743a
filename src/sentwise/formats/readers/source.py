"""One open input, as a format's reader sees it."""

from __future__ import annotations

import io
from collections.abc import Iterator
from pathlib import PurePath
from typing import NamedTuple

from sentwise.document import Document, Origin
from sentwise.errors import InputError
from sentwise.formats.readers import limits
from sentwise.formats.readers.decoding import LegacyDecoder, has_surrogates, unicode_encoding
from sentwise.formats.readers.streams import BLOCK, Lookahead

Records = Iterator[Document | InputError]
"""A reader yields the error of a bad record that it can read past, and raises any other."""

BINARY = "this is a binary file, not text in a known format"


class Options(NamedTuple):
    text_column: str | None = None
    part: str = "abstract"
    labelled: bool = False
    """Whether the caller expects sentence labels."""


class Source:
    """An input's name, content and reading options. The content can be read once."""

    def __init__(self, name: str, stream: Lookahead, options: Options) -> None:
        self.name = name
        self.options = options
        self.head = stream.head
        self.encoding = unicode_encoding(self.head)
        text = self.head.decode(self.encoding, "replace").lstrip("\ufeff")
        self.head_text = text.replace("\r\n", "\n").replace("\r", "\n")
        self.head_is_all = stream.head_is_all
        self.stream = io.BufferedReader(stream, BLOCK)

    @property
    def file_name(self) -> str:
        """The name without its folders, fit to be a document's id."""
        return PurePath(self.name).name.encode("utf-8", "replace").decode()

    @property
    def suffix(self) -> str:
        """The extension, which counts only where the content leaves a doubt."""
        return PurePath(self.name.lower().removesuffix(".gz")).suffix

    def origin(self, unit: str, number: int) -> Origin:
        return Origin(self.name, f"{unit} {number}")

    def pieces(self, size: int) -> Iterator[str]:
        """The text, a line or `size` characters at a time. Every line break becomes "\\n"."""
        errors = "surrogateescape" if self.encoding == "utf-8" else "strict"
        text = io.TextIOWrapper(self.stream, self.encoding, errors)
        legacy = LegacyDecoder(self.head)
        try:
            while piece := text.readline(size):
                if not piece.isascii():
                    # Files joined end to end have a byte-order mark at each seam.
                    piece = piece.lstrip("\ufeff")
                    if has_surrogates(piece):
                        piece = legacy.mend(piece)
                yield piece
        except UnicodeDecodeError:
            cause = f"the {self.encoding[:6].upper()} text is cut off or damaged"
            raise InputError(self.name, cause) from None

    def lines(self) -> Iterator[tuple[int, str]]:
        """Each line with its number, and with its line break if it has one."""
        for number, line in enumerate(self.pieces(limits.MAX_RECORD + 2), 1):
            if len(line) > limits.MAX_RECORD:
                raise self.origin("line", number).error(limits.TOO_LARGE)
            yield number, line

    def whole(self) -> bytes:
        """All the bytes, for a format that cannot be streamed."""
        content = io.BytesIO()
        while block := self.stream.read(16 * BLOCK):
            content.write(block)
            if content.tell() > limits.MAX_WHOLE_FILE:
                cause = f"the file is over the limit of {limits.MAX_WHOLE_FILE:,} bytes"
                raise InputError(self.name, cause)
        return content.getvalue()
