"""Summarise with a model folder: encode the candidates, score them, and choose."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from typing import get_args

from sentwise.document import LONG_SENTENCE, NOT_ENGLISH, Document, Sentence
from sentwise.errors import InputError
from sentwise.inference.folder import SUMMARY_HEAD, FeatureSet, ModelFolder, Selection
from sentwise.inference.packer import Packer
from sentwise.inference.runner import Runner
from sentwise.summaries.head import Head, head_inputs
from sentwise.summaries.paper import Paper
from sentwise.summaries.selection import Length, select
from sentwise.text.language import is_english


class Summariser:
    def __init__(self, folder: ModelFolder, runner: Runner, packer: Packer) -> None:
        settings = folder.manifest.summary
        if settings is None:
            cause = "this model has no summary head. Add one with `sentwise train --task summary`"
            raise InputError(folder.path, cause)
        for value, known in ((settings.features, FeatureSet), (settings.selection, Selection)):
            if value not in get_args(known):
                cause = f"its summary head needs {value!r}, which this Sentwise does not know"
                raise InputError(folder.path, f"{cause}. Upgrade Sentwise.")
        content = folder.read(SUMMARY_HEAD)
        try:
            self._head = Head.from_bytes(content)
        except Exception as error:  # Those of numpy and zipfile share no base.
            raise InputError(folder.path / SUMMARY_HEAD, f"cannot be loaded: {error}") from error
        self._folder, self._settings, self._runner, self._packer = folder, settings, runner, packer

    def prepare(
        self, sentences: int | None, words: int | None, ignore_abstract: bool, allow_repeats: bool
    ) -> Callable[[Document], Document]:
        """A function from a document to its summary. A wrong length is refused at once."""
        return partial(
            self._summarise,
            length=Length.of(sentences, words),
            use_abstract=not ignore_abstract,
            avoid_repeats=self._settings.selection == "coverage" and not allow_repeats,
        )

    def score(self, paper: Paper) -> tuple[list[float], int]:
        """Each candidate's score, and how many were too long to be read whole."""
        if not paper.sentences:
            return [], 0
        tokens = self._packer.tokenize([sentence.text for sentence in paper.sentences])
        features = head_inputs(paper, self._settings.features)
        try:
            scores = self._head.scores(
                self._runner.vectors(self._packer.windows(tokens)), *features
            )
        except Exception as error:  # ONNX Runtime's errors share no base.
            cause = f"the model failed, and its folder may be damaged: {error}"
            raise InputError(self._folder.path, cause) from error
        return scores.tolist(), self._packer.count_cut(tokens)

    def _summarise(
        self, document: Document, *, length: Length, use_abstract: bool, avoid_repeats: bool
    ) -> Document:
        paper = Paper.of(document, use_abstract=use_abstract and self._settings.features != "none")
        scores, cut = self.score(paper)
        flags = [flag for flag in paper.document.flags if flag not in (NOT_ENGLISH, LONG_SENTENCE)]
        if scores and self._folder.manifest.language == "en" and not is_english(document.text):
            flags.append(NOT_ENGLISH)
        if cut:
            flags.append(LONG_SENTENCE)
        chosen = [
            _scored(paper.sentences[number], scores[number])
            for number in select(paper, scores, length, avoid_repeats=avoid_repeats)
        ]
        return replace(paper.document, sentences=chosen, flags=tuple(flags))


def _scored(sentence: Sentence, score: float) -> Sentence:
    return Sentence(
        text=sentence.text,
        start=sentence.start,
        end=sentence.end,
        score=round(score, 4),
        heading=sentence.heading,
        section=sentence.section,
    )
