"""Soft labels for computing abstracts, from three teachers that each have their own habits."""

from __future__ import annotations

from dataclasses import replace
from pathlib import Path

import sentwise
from sentwise import Document
from sentwise.document import ROLES
from sentwise.inference.hardware import thread_count
from sentwise.inference.streams import map_in_order

# Chosen on CSAbstruct's dev split and the first 150 abstracts of cs-abstracts.
SHARES = {"teacher": 0.45, "crowd": 0.45, "structured": 0.1}
# Readers take a computing abstract's closing verdict for its conclusion more often than the
# model-labelled roles do.
CLOSING_CONCLUSION_ODDS = 8

FINDINGS = [ROLES.index("result"), ROLES.index("conclusion")]


def blend(documents: list[Document], work: Path) -> list[Document]:
    models = {name: sentwise.load(work / name) for name in SHARES}

    def soften(document: Document) -> Document:
        views = {name: model.probabilities(document) for name, model in models.items()}
        mean = sum(share * views[name] for name, share in SHARES.items())
        # The crowd has one label for both findings, so it has no say in which of them it is.
        split = sum(SHARES[name] * views[name][:, FINDINGS] for name in ("teacher", "structured"))
        split[-1, 1] *= CLOSING_CONCLUSION_ODDS
        split /= split.sum(1, keepdims=True)
        mean[:, FINDINGS] = mean[:, FINDINGS].sum(1, keepdims=True) * split
        sentences = [
            replace(sentence, label=None, probabilities=dict(zip(ROLES, row, strict=True)))
            for sentence, row in zip(document.sentences, mean.tolist(), strict=True)
        ]
        return replace(document, sentences=sentences)

    return list(map_in_order(soften, documents, thread_count()))
