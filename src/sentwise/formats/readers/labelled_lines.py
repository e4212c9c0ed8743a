"""Lines of LABEL<tab>sentence, with a blank line or a ###id line between documents."""

from __future__ import annotations

from collections.abc import Iterator

from sentwise.document import Document
from sentwise.errors import InputError
from sentwise.formats.readers import limits
from sentwise.formats.readers.labels import set_labels
from sentwise.formats.readers.source import Records, Source


def read(source: Source) -> Records:
    for count, block in enumerate(_blocks(source), 1):
        yield _document(source, block, count)


def _blocks(source: Source) -> Iterator[list[tuple[int, str]]]:
    block: list[tuple[int, str]] = []
    size = 0
    for number, line in source.lines():
        starts = line.startswith("###")
        only_id = len(block) == 1 and block[0][1].startswith("###")
        if block and (starts or (line.isspace() and not only_id)):
            yield block
            block, size = [], 0
        if line.strip():
            block.append((number, line))
            size += len(line)
            if size > limits.MAX_RECORD:
                raise source.origin("line", block[0][0]).error(limits.TOO_LARGE)
    if block:
        yield block


def _document(source: Source, block: list[tuple[int, str]], count: int) -> Document | InputError:
    origin = source.origin("line", block[0][0])
    identifier = block.pop(0)[1][3:].strip() if block[0][1].startswith("###") else ""
    labels, texts = [], []
    for number, line in block:
        label, tab, text = line.partition("\t")
        if not tab:
            return source.origin("line", number).error("expected a label, a tab and a sentence")
        labels.append(label)
        texts.append(text.strip())
    document = Document.from_sentences(texts, id=identifier or str(count), _origin=origin)
    for sentence, label in zip(document.sentences, labels, strict=True):
        set_labels(sentence, label.split("|"))
    return document
