"""Give documents the soft labels of one teacher or several, for a student to learn from."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np

from sentwise.document import Document
from sentwise.errors import SentwiseError
from sentwise.inference.model import Model
from sentwise.inference.streams import map_in_order


def teach(
    documents: Sequence[Document], teachers: Sequence[Model], threads: int
) -> Iterator[Document]:
    """The split documents, each sentence with the mean of the teachers' probabilities."""
    labels = teachers[0].labels
    for teacher in teachers:
        if teacher.labels != labels:
            raise SentwiseError(f"the teachers' labels differ: {labels} and {teacher.labels}")
    for document in documents:
        for number, sentence in enumerate(document.sentences, 1):
            if unknown := set(sentence.gold).difference(labels):
                raise document._origin.error(
                    f"sentence {number} has the label {min(unknown)!r}, which the teacher lacks "
                    f"(it has {', '.join(labels)})"
                )

    def soften(document: Document) -> Document:
        rows = np.mean([teacher.probabilities(document) for teacher in teachers], axis=0)
        sentences = [
            replace(sentence, probabilities=dict(zip(labels, row, strict=True)))
            for sentence, row in zip(document.sentences, rows.tolist(), strict=True)
        ]
        return replace(document, sentences=sentences)

    return map_in_order(soften, documents, threads)
