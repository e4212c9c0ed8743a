"""Train a model that labels sentences, and write its folder."""

from __future__ import annotations

import os
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

from numpy.typing import NDArray

from sentwise.document import Document
from sentwise.errors import SentwiseError
from sentwise.evaluation.statistics import describe
from sentwise.inference.folder import Manifest
from sentwise.inference.model import Model
from sentwise.text.segment import segment
from sentwise.training.card import write_card
from sentwise.training.corpus import Example, Targets, batch_loss, find_labels, make_examples
from sentwise.training.devices import choose_precision
from sentwise.training.distillation import teach
from sentwise.training.encoders import start_model
from sentwise.training.export import export, torch_logits
from sentwise.training.fitting import Job, fingerprint, language_of
from sentwise.training.saving import check_destination, model_files, write_folder
from sentwise.training.second_encoder import add_second_encoder


def train_roles(
    job: Job,
    train: list[Document],
    dev: list[Document],
    teachers: Sequence[str | os.PathLike[str]],
    unlabelled: Sequence[Document],
) -> None:
    recipe, say = job.recipe, job.reporter.say
    corpora = {"Train": train, "Dev": dev}
    if unlabelled:
        if not teachers:
            raise SentwiseError("unlabelled text needs a teacher to label it: add --teacher")
        corpora["Unlabelled"] = [_without_labels(segment(document)) for document in unlabelled]
    if teachers and recipe.crf:
        raise SentwiseError("a CRF learns from whole label sequences, so it cannot take a teacher")
    check_destination(job.out)
    described = job.introduce(corpora)
    say(describe(train))
    lessons = [*train, *corpora.get("Unlabelled", ())]
    if teachers:
        described["Teachers"] = ", ".join(Path(teacher).name for teacher in teachers)
        taught = teach(lessons, [Model(teacher, device="cpu") for teacher in teachers], job.threads)
        lessons = list(job.reporter.track(taught, len(lessons), "Teaching"))
    labels = find_labels(lessons, dev)
    say(f"Labels: {', '.join(map(repr, labels))}")

    with job.seeded_streams() as streams:
        model, packer = start_model(recipe, labels)
        recipe = add_second_encoder(model, packer, recipe, labels, say)
        job = replace(job, recipe=recipe)
        model.to(job.device).precision = choose_precision(recipe.precision, job.device)
        examples, cut = make_examples(lessons, labels, packer)
        dev_examples, _ = make_examples(dev, labels, packer)
        for role, found in (("Train", examples), ("Dev", dev_examples)):
            if not any(example.targets.allowed.any() or role == "Train" for example in found):
                raise SentwiseError(f"{role} has no labelled sentence with a weight above zero")
        if cut:
            limit = packer.settings.longest_sentence
            say(f"{cut:,} sentences have over {limit} tokens and are read up to there.")
        job.announce(len(examples), sum(map(len, examples)), model.precision)
        data = fingerprint([*map(_arrays, examples)], [*map(_arrays, dev_examples)])
        job.fit(
            model,
            examples,
            streams,
            loss=lambda batch: batch_loss(model, batch, recipe.teacher_share),
            weight=lambda batch: float(Targets.join(batch).weights.sum()),
            score=lambda: Targets.join(dev_examples).accuracy(
                torch_logits(model, dev_examples, streams)
            ),
            identity={"data": data, "labels": labels},
        )
        if not job.writes_model:
            return
        exported = export(model, dev_examples, packer.settings.tokens, streams)

    manifest = Manifest(
        architecture=recipe.architecture,
        labels=labels,
        windows=packer.settings,
        start_id=packer.start,
        separator_id=packer.separator,
        temperature=exported.temperature,
        language=language_of(lessons),
    )
    card = write_card(
        name=job.out.name,
        manifest=manifest,
        recipe=recipe,
        seed=job.seed,
        data=described,
        exported=exported,
    )
    write_folder(job.out, manifest, model_files(model, packer, exported, card))
    if exported.precision != "int8":
        say("Full int8 changed this model's answers, so the export keeps more in fp32.")
    say(f"Wrote {job.out}. {exported.describe()}")


def _without_labels(document: Document) -> Document:
    sentences = [replace(s, label=None, allowed=(), weight=1.0) for s in document.sentences]
    return replace(document, sentences=sentences)


def _arrays(example: Example) -> tuple[NDArray[Any], ...]:
    targets = example.targets
    return example.window.ids, targets.allowed, targets.soft, targets.weights
