"""Labelled documents as windows with targets, and the loss and score on them."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor

from sentwise.document import ROLES, Document, Sentence
from sentwise.errors import InputError
from sentwise.inference.packer import Packer
from sentwise.text.windows import Window
from sentwise.training.sentence_model import SentenceModel, crf_loss


@dataclass(frozen=True, kw_only=True)
class Targets:
    """A row for each sentence."""

    allowed: NDArray[np.bool_]
    """The labels that count as right; none where the sentence is unlabelled."""
    soft: NDArray[np.float32]
    """A teacher's probabilities; zero where there are none."""
    weights: NDArray[np.float32]
    """Zero for a sentence that is only context."""

    @classmethod
    def of(cls, sentences: Sequence[Sentence], labels: Sequence[str]) -> Targets:
        allowed = np.array([[label in s.gold for label in labels] for s in sentences])
        soft = np.array(
            [[(s.probabilities or {}).get(label, 0) for label in labels] for s in sentences],
            np.float32,
        )
        soft /= soft.sum(1, keepdims=True).clip(min=1e-9)
        weights = np.array([s.weight for s in sentences], np.float32)
        return cls(allowed=allowed, soft=soft, weights=weights * (allowed.any(1) | soft.any(1)))

    @classmethod
    def join(cls, examples: Sequence[Example]) -> Targets:
        return cls(
            allowed=np.concatenate([example.targets.allowed for example in examples]),
            soft=np.concatenate([example.targets.soft for example in examples]),
            weights=np.concatenate([example.targets.weights for example in examples]),
        )

    def loss(self, logits: Tensor, teacher_share: float) -> Tensor:
        """The weighted sum of -log P(allowed labels), mixed with the teacher's cross-entropy."""
        allowed, soft, weights = (
            torch.from_numpy(part).to(logits.device)
            for part in (self.allowed, self.soft, self.weights)
        )
        log_p = logits.log_softmax(1)
        labelled = allowed.any(1)
        hard = -log_p.masked_fill(~allowed & labelled[:, None], -torch.inf).logsumexp(1)
        share = torch.where(labelled, teacher_share * soft.sum(1), 1.0)
        return (weights * ((1 - share) * hard - share * (soft * log_p).sum(1))).sum()

    def accuracy(self, scores: NDArray[np.floating]) -> float:
        """Weighted, so that sentences whose annotators disagreed count for less."""
        right = self.allowed[np.arange(len(scores)), scores.argmax(1)]
        return float(np.average(right, weights=self.weights * self.allowed.any(1)))


@dataclass(frozen=True)
class Example:
    window: Window
    targets: Targets

    def __len__(self) -> int:
        return len(self.window.ids)


def batch_loss(model: SentenceModel, batch: Sequence[Example], teacher_share: float) -> Tensor:
    """The loss, summed over the sentences by their weights."""
    windows = [example.window for example in batch]
    if model.transitions is None:
        # A loss for each, or the member that learns faster would leave the other nothing to do.
        targets, each = Targets.join(batch), model.logits_by_member(windows)
        return torch.stack([targets.loss(logits, teacher_share) for logits in each]).mean()
    logits = model(windows)
    losses = []
    for example, emissions in zip(
        batch, logits.split([len(e.window.rows) for e in batch]), strict=True
    ):
        # A CRF scores a whole sequence, so its sentences can only share their mean weight.
        weights = example.targets.weights
        allowed = torch.from_numpy(example.targets.allowed & (weights > 0)[:, None]).to(
            logits.device
        )
        losses.append(
            float(weights[weights > 0].mean()) * crf_loss(emissions, model.transitions, allowed)
        )
    return torch.stack(losses).sum()


def make_examples(
    documents: Sequence[Document], labels: Sequence[str], packer: Packer
) -> tuple[list[Example], int]:
    """The windows that hold something to learn, and how many sentences are read only in part."""
    examples = []
    cut = 0
    for document in documents:
        tokens = packer.tokenize([sentence.text for sentence in document.sentences])
        cut += packer.count_cut(tokens)
        for window in packer.windows(tokens):
            targets = Targets.of([document.sentences[i] for i in window.sentences], labels)
            if targets.weights.any():
                examples.append(Example(window, targets))
    return examples, cut


def find_labels(train: Sequence[Document], dev: Sequence[Document]) -> tuple[str, ...]:
    """The training data's labels: built-in roles in their own order, then the rest by name."""
    found = {
        label
        for document in train
        for sentence in document.sentences
        for label in (*sentence.gold, *(sentence.probabilities or ()))
    }
    labels = (*(role for role in ROLES if role in found), *sorted(found.difference(ROLES)))
    if len(labels) < 2:
        file = train[0]._origin.file if train else ""
        raise InputError(file, f"training needs at least two labels, and the data has {[*labels]}")
    for document in dev:
        for number, sentence in enumerate(document.sentences, 1):
            if unknown := [label for label in sentence.gold if label not in found]:
                raise document._origin.error(
                    f"sentence {number} has the label {unknown[0]!r}, which the training data "
                    f"lacks (it has {', '.join(labels)})"
                )
    return labels
