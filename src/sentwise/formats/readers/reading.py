"""read() and read_labelled(): from paths to documents."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from typing import Literal

from sentwise.document import NO_TEXT, Document
from sentwise.errors import InputError
from sentwise.formats.readers.detection import reader_for
from sentwise.formats.readers.inputs import Input, Paths, find_inputs
from sentwise.formats.readers.opening import Progress, open_source
from sentwise.formats.readers.source import Options, Records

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
    records = _read_all(find_inputs(source), Options(text_column, part), on_progress)
    return _documents(records, on_bad_record)


def read_labelled(source: Paths, *, text_column: str | None = None) -> list[Document]:
    """Read data to train or evaluate on. Records with no text are kept.

    Raises:
        InputError: Also for a file with no labels, and a record with text but no labels.
    """
    documents = []
    for file in find_inputs(source):
        found = list(_documents(_read_all([file], Options(text_column, labelled=True))))
        unlabelled = [d for d in found if not any(sentence.gold for sentence in d.sentences)]
        if len(unlabelled) == len(found):
            raise InputError(file.name, f"no sentence has a label. {_LABELLED_FORMS}")
        for document in unlabelled:
            # `label` flags a placeholder such as "[No abstract available]" as no text.
            if document.text.strip() and NO_TEXT not in document.flags:
                raise document._origin.error(f"the record has no labels. {_LABELLED_FORMS}")
        documents += found
    return documents


def _documents(
    records: Records, on_bad_record: Callable[[InputError], None] | None = None
) -> Iterator[Document]:
    for record in records:
        if isinstance(record, Document):
            yield record
        elif on_bad_record:
            on_bad_record(record)
        else:
            raise record


def _read_all(
    inputs: list[Input],
    options: Options,
    on_progress: Callable[[int, int | None], None] | None = None,
) -> Records:
    progress = Progress(inputs, on_progress)
    for file in inputs:
        started, end = False, progress.consumed + (file.size or 0)
        try:
            with open_source(file, options, progress) as source:
                for record in reader_for(source)(source):
                    started = True
                    yield record
        except InputError as error:
            # Skipping the whole of the only input would pass a failure off as success.
            if len(inputs) == 1 and not started:
                raise
            yield error
        if progress.consumed < end:
            progress.advance(end - progress.consumed)
