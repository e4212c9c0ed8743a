"""Papers with reference summaries, given as files or as documents."""

from __future__ import annotations

import os

from sentwise.document import Document
from sentwise.errors import InputError
from sentwise.formats.readers import read
from sentwise.formats.readers.inputs import Paths, find_inputs
from sentwise.formats.sources import Source
from sentwise.summaries.paper import reference_of


def papers_of(source: Source, text_column: str | None) -> list[Document]:
    """A file that has both an abstract and a body gives its body."""
    papers: list[Document] = []
    for item in [source] if isinstance(source, str | os.PathLike) else source:
        papers += (
            [item]
            if isinstance(item, Document)
            else read(item, text_column=text_column, part="body")
        )
    return papers


def holds_summaries(source: Paths, text_column: str | None) -> bool:
    """Whether the first record has a reference summary and no labels. A pipe is not read."""
    first = find_inputs(source)[0]
    if first.path is None or first.size is None:
        return False
    try:
        paper = next(read(first.path, text_column=text_column, part="body"), Document())
        return not any(sentence.gold for sentence in paper.sentences) and bool(reference_of(paper))
    except InputError:  # The reading that follows reports it.
        return False
