"""Readers: one module a format, chosen by a file's content."""

from sentwise.formats.readers.reading import read, read_labelled

__all__ = ["read", "read_labelled"]
