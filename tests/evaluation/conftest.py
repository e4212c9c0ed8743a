import numpy as np
import pytest

from sentwise.document import Document
from sentwise.formats.readers.labels import set_labels


class ScriptedModel:
    """Answers as a sentence tells it to: "b:0.9" is b at 0.9, and the others share the rest."""

    def __init__(self, labels, word=0):
        self.labels = tuple(labels)
        self._word = word

    def probabilities(self, document):
        rows = []
        for sentence in document.sentences:
            label, confidence = sentence.text.split()[self._word].split(":")
            rest = (1 - float(confidence)) / (len(self.labels) - 1)
            rows.append([float(confidence) if name == label else rest for name in self.labels])
        return np.array(rows)


@pytest.fixture
def scripted():
    return ScriptedModel


@pytest.fixture
def labelled():
    """`labelled(("a|b", "text"), ...)` is a document with those gold labels."""

    def make(*pairs, **fields):
        document = Document.from_sentences([text for _, text in pairs], **fields)
        for sentence, (gold, _) in zip(document.sentences, pairs, strict=True):
            set_labels(sentence, gold.split("|"))
        return document

    return make
