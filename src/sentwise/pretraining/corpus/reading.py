"""From paths to sentences, with each file's reader chosen by its content."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator

from sentwise.errors import InputError
from sentwise.formats.readers import plain_text
from sentwise.formats.readers.detection import reader_for
from sentwise.formats.readers.inputs import Paths, find_inputs
from sentwise.formats.readers.opening import open_source
from sentwise.formats.readers.source import Options, Source
from sentwise.pretraining.corpus import bracketed, prose, treebank, wikitext
from sentwise.pretraining.corpus.trees import Tree


def read_trees(
    paths: Paths, options: Options | None = None, no_text: Counter[str] | None = None
) -> Iterator[Tree]:
    """Lazily and in order. A corpus with no sentence is an error.

    `no_text` counts, by file, the records that have none.
    """
    no_text = Counter() if no_text is None else no_text
    inputs = find_inputs(paths)
    is_empty = True
    for file in inputs:
        with open_source(file, options or Options()) as source:
            for tree in _read(source, no_text):
                is_empty = False
                yield tree
    if is_empty:
        names = ", ".join(file.name for file in inputs[:3]) + ", ..." * (len(inputs) > 3)
        raise InputError(names, "the corpus is empty: it has no sentence")


def _read(source: Source, no_text: Counter[str]) -> Iterator[Tree]:
    for module in (treebank, bracketed, wikitext):
        if module.recognises(source):
            yield from module.read(source)
            return
    reader = reader_for(source)
    if reader is plain_text.read:
        yield from prose.read_plain(source)
        return
    for record in reader(source):
        if isinstance(record, InputError):
            raise record
        if wikitext.is_line(record.text):
            yield from wikitext.of_line(record.text)
        elif trees := list(prose.of_document(record)):
            yield from trees
        else:
            no_text[source.name] += 1
