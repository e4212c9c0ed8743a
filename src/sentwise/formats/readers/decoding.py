"""Finds a file's text encoding, and mends lines that are not UTF-8."""

from __future__ import annotations

import codecs
import re
from contextlib import suppress

# UTF-32 comes first because its little-endian mark starts with that of UTF-16.
_MARKS = (
    (codecs.BOM_UTF32_LE, "utf-32-le"),
    (codecs.BOM_UTF32_BE, "utf-32-be"),
    (codecs.BOM_UTF16_LE, "utf-16-le"),
    (codecs.BOM_UTF16_BE, "utf-16-be"),
)

# What an XML file may still declare after Windows has saved it as Windows-1252.
_OFTEN_WRONG = ("utf-8", "ascii", "iso8859-1")


def unicode_encoding(head: bytes) -> str:
    """Which of UTF-8, UTF-16 and UTF-32 a file that starts with `head` is read as."""
    for mark, encoding in _MARKS:
        if head.startswith(mark):
            return encoding
    even, odd = head[0:2000:2], head[1:2000:2]
    if odd.count(0) > len(odd) / 2 and even.count(0) < len(even) / 20:
        return "utf-16-le"
    if even.count(0) > len(even) / 2 and odd.count(0) < len(odd) / 20:
        return "utf-16-be"
    return "utf-8"


def has_surrogates(text: str) -> bool:
    try:
        text.encode()
    except UnicodeEncodeError:
        return True
    return False


class LegacyDecoder:
    """Decodes the lines of one file that turned out not to be UTF-8."""

    def __init__(self, head: bytes) -> None:
        self._head = head
        self._encoding = ""

    def mend(self, line: str) -> str:
        """`line` was decoded as UTF-8, with each bad byte escaped as a surrogate."""
        raw = line.encode("utf-8", "surrogateescape")
        self._encoding = self._encoding or _legacy_encoding(self._head + b"\n" + raw[:65536])
        bad = len(re.findall("[\udc80-\udcff]", line))
        good = len(line) - len(line.encode("ascii", "ignore")) - bad
        if good <= bad:
            return raw.decode(self._encoding, "replace")
        # UTF-8 with a few stray bytes, as left by pasting one file into another.
        return re.sub("[\udc80-\udcff]+", self._decode_stray, line)

    def _decode_stray(self, match: re.Match[str]) -> str:
        return match[0].encode("utf-8", "surrogateescape").decode(self._encoding, "replace")


def _legacy_encoding(sample: bytes) -> str:
    """Windows-1252, unless the bytes clearly say otherwise."""
    if declared := re.match(rb"""<\?xml[^>]*encoding=["']([\w-]+)""", sample):
        with suppress(LookupError, ValueError):
            encoding = declared[1].decode()
            if codecs.lookup(encoding).name not in _OFTEN_WRONG and b"<".decode(encoding) == "<":
                return encoding
    try:
        sample.decode()
    except UnicodeDecodeError as error:
        sample = sample[sample.rfind(b"\n", 0, error.start) + 1 :]
    # Statistics guess badly among Western code pages, so they judge only other scripts,
    # whose words are whole runs of high bytes.
    if len(re.findall(rb"[\x80-\xff]{4,}", sample)) >= 5:
        from charset_normalizer import from_bytes

        if guess := from_bytes(sample).best():
            return guess.encoding
    # Inside a lower-case word, these bytes are accents and apostrophes only on a classic Mac.
    mac = re.findall(rb"[a-z][\x87-\x90\x9f\xd5][a-z]", sample)
    windows = re.findall(rb"[a-z][\x92\xdf-\xff][a-z]", sample)
    return "mac-roman" if len(mac) > len(windows) else "cp1252"
