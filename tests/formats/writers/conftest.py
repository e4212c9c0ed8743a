import pytest

from sentwise.document import Document


@pytest.fixture(scope="session")
def labelled():
    """Makes a document from (label, text) pairs."""

    def make(*pairs, **fields):
        pairs = pairs or (("background", "Falls are common."), ("result", "Fewer people fell."))
        document = Document.from_sentences([text for _, text in pairs], **fields)
        for sentence, (label, _) in zip(document.sentences, pairs, strict=True):
            sentence.label, sentence.confidence = label, 0.9
        return document

    return make
