"""read_items() and labelled_items(): from paths to items."""

from __future__ import annotations

import os
from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace
from functools import partial
from itertools import chain
from pathlib import Path
from typing import NamedTuple

from sentwise.document import Item, Origin
from sentwise.errors import InputError
from sentwise.formats.readers.detection import reader_for
from sentwise.formats.readers.inputs import Input, Paths, find_inputs, unreadable
from sentwise.formats.readers.opening import Progress, open_source
from sentwise.formats.readers.source import Options, Source
from sentwise.formats.tasks import imdb, published, records, tables
from sentwise.formats.tasks.fields import Asked, Items

ItemSource = str | os.PathLike[str] | Iterable[str | os.PathLike[str] | Item]

_SPLITS = ("train", "dev", "test")
_NO_SPLITS = f"only IMDB, and MRPC's folder with its {published.MRPC_DEV_IDS}, have named splits"


class _Part(NamedTuple):
    file: Input
    split: str | None = None
    """IMDB's."""
    keeps: Callable[[Item], bool] = lambda _: True


def read_items(
    source: Paths,
    *,
    text_column: str | None = None,
    pair_column: str | None = None,
    label_column: str | None = None,
    on_bad_record: Callable[[InputError], None] | None = None,
    on_progress: Callable[[int, int | None], None] | None = None,
) -> Iterator[Item]:
    """Yield one item for each record, lazily and in order.

    Args:
        source: A file, a folder, "-" for standard input, or several of those. IMDB and MRPC's
            folder take a split after their name, as in "aclImdb.tar.gz:dev".
        text_column: The column or JSON field that holds the text.
        pair_column: The one that holds a pair's second text.
        label_column: The one that holds the label.
        on_bad_record: Gets the error of each bad record, and reading goes on.
        on_progress: Gets the bytes read so far, and their total if it is known.

    Raises:
        InputError: At once for a missing path; for other faults, when reading reaches them.
    """
    names = [source] if isinstance(source, str | os.PathLike) else source
    parts = [part for name in names for part in _find_parts(os.fspath(name))]
    progress = Progress([part.file for part in parts], on_progress)

    def items() -> Iterator[Item]:
        asked = Asked(text_column, pair_column, label_column)
        for record in chain.from_iterable(_read_part(part, asked, progress) for part in parts):
            if isinstance(record, Item):
                yield record
            elif on_bad_record:
                on_bad_record(record)
            else:
                raise record

    return items()


def labelled_items(
    source: ItemSource,
    *,
    text_column: str | None = None,
    pair_column: str | None = None,
    label_column: str | None = None,
) -> list[Item]:
    """Data to train or evaluate on. Items with neither a text nor a label are kept."""
    read = partial(
        read_items, text_column=text_column, pair_column=pair_column, label_column=label_column
    )
    items: list[Item] = []
    for given in [source] if isinstance(source, str | os.PathLike) else source:
        if isinstance(given, Item):
            origin = given._origin if given._origin.file else Origin("", f"item {len(items) + 1}")
            label = None if given.label is None else str(given.label)
            items.append(replace(given, label=label, _origin=origin))
        elif isinstance(given, str | os.PathLike):
            found = [*read(given)]
            if not any(item.label for item in found):
                advice = 'A table needs a header, and a column "label" or --label-column'
                raise InputError(given, f"no record has a label. {advice}")
            items += found
        else:
            raise TypeError(f"expected a path or an Item, not {given!r:.60}")
    for item in items:
        if item.is_blank == bool(item.label):
            lack = "a label but no text" if item.label else "no label"
            raise item._origin.error(f"the record has {lack}")
    return items


def without_split(name: str) -> tuple[str, str | None]:
    """The path and the split in a name such as "aclImdb:dev". A file of that very name wins."""
    path, _, split = name.rpartition(":")
    return (
        (path, split) if path and split in _SPLITS and not os.path.lexists(name) else (name, None)
    )


def _find_parts(name: str) -> list[_Part]:
    name, split = without_split(name)
    path = Path(name)
    if name and path.is_dir():
        if imdb.is_folder(path):
            return [_Part(Input(name, path, None), split)]
        if (path / published.MRPC_DEV_IDS).is_file():
            if split is None:
                raise InputError(name, f"name a split of MRPC: {name}:train, :dev or :test")
            file, keeps = published.mrpc_split(path, split)
            return [_Part(find_inputs(file)[0], keeps=keeps)]
        if split:
            raise InputError(name, _NO_SPLITS)
    return [_Part(file, split) for file in find_inputs(name)]


def _read_part(part: _Part, asked: Asked, progress: Progress) -> Items:
    file = part.file
    try:
        if file.path and file.path.is_dir():
            yield from imdb.read_folder(file.path, part.split)
            return
    except OSError as error:
        raise unreadable(error.filename or file.name, error) from None
    with open_source(file, Options(asked.text), progress) as source:
        for record in _read_source(source, asked, part.split):
            if isinstance(record, InputError) or part.keeps(record):
                yield record


def _read_source(source: Source, asked: Asked, split: str | None) -> Items:
    if imdb.is_archive(source):
        return imdb.read_archive(source, split)
    if split:
        raise InputError(source.name, _NO_SPLITS)
    if source.head_is_all and not source.head_text.strip():
        raise InputError(source.name, "the file is empty")
    if source.head.startswith(b"PK\x03\x04"):
        return tables.read_workbook(source, asked)
    if read_task := published.reader_of_task(source, asked):
        return read_task()
    is_markup = source.head_text.lstrip().startswith(("{", "[", "<", "%PDF"))
    if not is_markup and (dialect := tables.find_table(source, asked)):
        return tables.read_delimited(source, asked, dialect)
    reader = reader_for(source)
    kind = reader.__module__.rpartition(".")[2]
    if kind == "json_lines":
        return records.read_json_lines(source, asked)
    if kind == "json_file":
        return records.read_json_file(source, asked)
    is_text = kind in ("plain_text", "labelled_lines")
    wants_table = source.suffix in (".csv", ".tsv") or any(asked) or kind == "labelled_lines"
    if kind == "delimited" or (is_text and wants_table):
        return tables.read_delimited(source, asked)
    return records.read_lines(source) if is_text else records.from_documents(reader(source), asked)
