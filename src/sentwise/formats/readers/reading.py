"""read() and read_labelled(): from paths to documents."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from typing import Literal

from sentwise.document import NO_TEXT, Document
from sentwise.errors import InputError
from sentwise.formats.readers.detection import reader_for
from sentwise.formats.readers.inputs import Input, Paths, find_inputs, opened, unreadable
from sentwise.formats.readers.source import Records, Source
from sentwise.formats.readers.streams import Lookahead, unpacked

_LABELLED_FORMS = (
    'Labelled data is JSON Lines with "sentences" and "labels", the output of `sentwise label`, '
    'lines of LABEL<tab>sentence, or a sheet with the columns "id", "sentence" and "label"'
)


def read(
    source: Paths,
    *,
    text_column: str | None = None,
    part: Literal["abstract", "body"] = "abstract",
    on_bad_record: Callable[[InputError], None] | None = None,
    on_progress: Callable[[int, int | None], None] | None = None,
) -> Iterator[Document]:
    """Yield one document for each record, lazily and in order.

    Args:
        source: A file, a folder, "-" for standard input, or several of those.
        text_column: The column or JSON field that holds the text.
        part: What to read where a file has both an abstract and a body.
        on_bad_record: Gets the error of each bad record, or of an unreadable file among
            several, and reading goes on. Without it, the error is raised.
        on_progress: Gets the bytes read so far, and their total if it is known.

    Raises:
        InputError: At once for a missing path; for other faults, when reading reaches them.
    """
    if part not in ("abstract", "body"):
        raise ValueError(f'part must be "abstract" or "body", not {part!r}')
    inputs = find_inputs(source)
    sizes = [file.size for file in inputs if file.size is not None]
    total = sum(sizes) if len(sizes) == len(inputs) else None
    consumed = 0

    def advance(count: int) -> None:
        nonlocal consumed
        consumed += count
        if on_progress:
            on_progress(consumed, total)

    def documents() -> Iterator[Document]:
        for file in inputs:
            started, before = False, consumed
            for record in _records(file, text_column, part, advance):
                if isinstance(record, Document):
                    yield record
                elif isinstance(record, _Stopped):
                    # Skipping the whole of the only input would pass a failure off as success.
                    if on_bad_record is None or (len(inputs) == 1 and not started):
                        raise record.error
                    on_bad_record(record.error)
                elif on_bad_record:
                    on_bad_record(record)
                else:
                    raise record
                started = True
            if file.size and consumed - before < file.size:
                advance(file.size - (consumed - before))

    return documents()


class _Stopped:
    """The error past which a file cannot be read."""

    def __init__(self, error: InputError) -> None:
        self.error = error


def _records(
    file: Input, text_column: str | None, part: str, advance: Callable[[int], None]
) -> Iterator[Document | InputError | _Stopped]:
    try:
        yield from _read_file(file, text_column, part, advance)
    except InputError as error:
        yield _Stopped(error)


def _read_file(
    file: Input, text_column: str | None, part: str, advance: Callable[[int], None]
) -> Records:
    try:
        with opened(file) as read_bytes:

            def counted(size: int) -> bytes:
                block = read_bytes(size)
                advance(len(block))
                return block

            source = Source(file.name, unpacked(file.name, Lookahead(counted)), text_column, part)
            yield from reader_for(source)(source)
    except OSError as error:
        raise unreadable(file.name, error) from None


def read_labelled(source: Paths, *, text_column: str | None = None) -> list[Document]:
    """Read data to train or evaluate on. Records with no text are kept.

    Raises:
        InputError: Also for a file with no labels, and a record with text but no labels.
    """
    documents = []
    for file in find_inputs(source):
        found = list(read("-" if file.path is None else file.name, text_column=text_column))
        unlabelled = [d for d in found if not any(sentence.gold for sentence in d.sentences)]
        if len(unlabelled) == len(found):
            raise InputError(file.name, f"no sentence has a label. {_LABELLED_FORMS}")
        for document in unlabelled:
            if document.text.strip() and not _is_placeholder(document):
                raise document._origin.error(f"the record has no labels. {_LABELLED_FORMS}")
        documents += found
    return documents


def _is_placeholder(document: Document) -> bool:
    """Whether `label` wrote this record for a text such as "[No abstract available]"."""
    return NO_TEXT in document.flags
