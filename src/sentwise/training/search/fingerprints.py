"""Digests of what a search reads, by which it notices a change. Where a file lies is no part."""

from __future__ import annotations

import hashlib
import os
from collections.abc import Iterable
from pathlib import Path

from sentwise.document import Document, Item
from sentwise.errors import InputError

# Named one by one, so that a field which a later release adds leaves old digests true.
_OF_RECORDS = ("text", "text2", "label", "title", "meta")
_OF_SENTENCES = ("text", "label", "allowed", "weight", "probabilities", "score", "section")


def of_data(records: Iterable[Document | Item]) -> str:
    digest = hashlib.sha256()
    for record in records:
        fields = [getattr(record, name, None) for name in _OF_RECORDS]
        for sentence in record.sentences if isinstance(record, Document) else ():
            fields += [getattr(sentence, name) for name in _OF_SENTENCES]
        digest.update(ascii(fields).encode())
    return digest.hexdigest()


def of_model(name: str | os.PathLike[str]) -> str:
    """Of a model's folder or a file of word vectors. A Hugging Face id stands for itself."""
    if not is_local(name):
        return os.fspath(name)
    path = Path(name)
    files = sorted(path.glob("[!.]*")) if path.is_dir() else [path]
    return hashlib.sha256(b"".join(_of_file(file) for file in files if file.is_file())).hexdigest()


def is_local(name: str | os.PathLike[str]) -> bool:
    return name not in ("builtin", "auto") and Path(name).exists()


def _of_file(path: Path) -> bytes:
    try:
        with path.open("rb") as file:
            return hashlib.file_digest(file, "sha256").digest()
    except OSError as error:
        raise InputError(path, f"cannot be read: {error.strerror}") from error
