"""Data for training and evaluation, given as files or as documents."""

from __future__ import annotations

import os
from collections.abc import Iterable

from sentwise.document import Document
from sentwise.formats.readers import read, read_labelled

Source = str | os.PathLike[str] | Iterable[str | os.PathLike[str] | Document]


def documents_of(source: Source, *, labelled: bool, text_column: str | None) -> list[Document]:
    reader = read_labelled if labelled else read
    documents: list[Document] = []
    for item in [source] if isinstance(source, str | os.PathLike) else source:
        documents += [item] if isinstance(item, Document) else reader(item, text_column=text_column)
    return documents
