"""A training run from start to end: files in, a model folder out."""

from __future__ import annotations

import hashlib
import os
from collections.abc import Iterable, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

import safetensors.torch
import torch

from sentwise.document import Document
from sentwise.errors import InputError, SentwiseError
from sentwise.evaluation.statistics import describe, duplicates
from sentwise.formats.sources import Source, documents_of
from sentwise.inference import folder as files
from sentwise.inference.folder import Manifest
from sentwise.inference.hardware import thread_count
from sentwise.inference.model import Model
from sentwise.text.language import is_english
from sentwise.text.segment import segment
from sentwise.training.card import describe_corpus, write_card
from sentwise.training.checkpoint import Checkpoint
from sentwise.training.corpus import Example, Targets, batch_loss, find_labels, make_examples
from sentwise.training.devices import choose_device, choose_precision
from sentwise.training.distillation import teach
from sentwise.training.encoders import start_model
from sentwise.training.export import export, torch_logits
from sentwise.training.loop import Loop
from sentwise.training.progress import Reporter
from sentwise.training.recipe import Recipe, load_recipe
from sentwise.training.saving import check_destination, write_folder
from sentwise.training.sentence_model import SentenceModel
from sentwise.training.streams import Streams


def train(
    data: Source,
    *,
    dev: Source,
    out: str | os.PathLike[str],
    recipe: str | os.PathLike[str] = "default",
    seed: int = 0,
    teachers: Iterable[str | os.PathLike[str]] = (),
    unlabelled: Source = (),
    text_column: str | None = None,
    resume: bool = False,
    device: str = "auto",
    threads: int | None = None,
    quiet: bool = False,
    **settings: Any,
) -> Model:
    """Train a model, write its folder to `out`, and return it loaded.

    `data`, `dev` and `unlabelled` are files or documents. Further keywords, such as `encoder`
    or `epochs`, override the recipe. A checkpoint of the same run is continued; with `resume`,
    a checkpoint of another run is an error instead of being replaced.
    """
    if isinstance(settings.get("encoder"), os.PathLike):
        settings["encoder"] = str(Path(settings["encoder"]).resolve())
    plan = load_recipe(recipe, **settings)
    if not 0 <= seed < 2**63:
        raise SentwiseError(f"the seed must not be negative or over 63 bits, and {seed} is")
    where = choose_device(device)
    out = Path(out)
    reporter = Reporter(quiet=quiet)
    corpora = {
        "Train": documents_of(data, labelled=True, text_column=text_column),
        "Dev": documents_of(dev, labelled=True, text_column=text_column),
    }
    teachers = [teachers] if isinstance(teachers, str | os.PathLike) else list(teachers)
    if extra := documents_of(unlabelled, labelled=False, text_column=text_column):
        if not teachers:
            raise SentwiseError("unlabelled text needs a teacher to label it: add --teacher")
        corpora["Unlabelled"] = [_without_labels(segment(document)) for document in extra]
    if teachers and plan.crf:
        raise SentwiseError("a CRF learns from whole label sequences, so it cannot take a teacher")
    check_destination(out)
    described = {role: describe_corpus(documents) for role, documents in corpora.items()}
    for role, description in described.items():
        reporter.say(f"{role}: {description}")
    reporter.say(describe(corpora["Train"]))
    if repeated := duplicates(corpora["Dev"], among=corpora["Train"]):
        file, place = repeated[0]._origin
        reporter.say(
            f"Warning: {len(repeated):,} of the dev documents also stand in train, so dev scores "
            f"will be too high. The first: {file}, {place}."
        )
    lessons = [*corpora["Train"], *corpora.get("Unlabelled", ())]
    if teachers:
        described["Teachers"] = ", ".join(Path(teacher).name for teacher in teachers)
        models = [Model(teacher, device="cpu") for teacher in teachers]
        taught = teach(lessons, models, thread_count(threads))
        lessons = list(reporter.track(taught, len(lessons), "Teaching"))
    labels = find_labels(lessons, corpora["Dev"])
    reporter.say(f"Labels: {', '.join(map(repr, labels))}")

    with Streams(where, thread_count(threads)) as streams, torch.random.fork_rng(devices=[]):
        torch.manual_seed(seed)
        model, packer = start_model(plan, labels)
        model.to(where).precision = choose_precision(plan.precision, where)
        examples, cut = make_examples(lessons, labels, packer)
        dev_examples, _ = make_examples(corpora["Dev"], labels, packer)
        for role, found in (("Train", examples), ("Dev", dev_examples)):
            if not any(example.targets.allowed.any() or role == "Train" for example in found):
                raise SentwiseError(f"{role} has no labelled sentence with a weight above zero")
        if cut:
            limit = packer.settings.longest_sentence
            reporter.say(f"{cut:,} sentences have over {limit} tokens and are read up to there.")
        run = plan.model_dump() | {"seed": seed, "data": _fingerprint(examples, dev_examples)}
        checkpoint = Checkpoint(out.parent / f"{out.name}.checkpoint", run | {"labels": labels})
        _fit(model, examples, dev_examples, plan, seed, checkpoint, resume, reporter, streams)
        exported = export(model, dev_examples, packer.settings.tokens, streams)

    manifest = Manifest(
        architecture=plan.architecture,
        labels=labels,
        windows=packer.settings,
        start_id=packer.start,
        separator_id=packer.separator,
        temperature=exported.temperature,
        language=_language(lessons),
    )
    card = write_card(
        name=out.name, manifest=manifest, recipe=plan, seed=seed, data=described, exported=exported
    )
    contents = {
        files.GRAPH: exported.graph,
        files.GPU_GRAPH: exported.gpu_graph,
        files.WEIGHTS: safetensors.torch.save(model.cpu().state_dict()),
        files.TOKENIZER: packer.tokenizer.to_str().encode(),
        files.ENCODER_CONFIG: model.configuration().encode(),
        files.CARD: card.encode(errors="replace"),
    }
    write_folder(out, manifest, contents)
    checkpoint.path.unlink(missing_ok=True)
    if exported.precision != "int8":
        reporter.say("Full int8 changed this model's answers, so the export keeps more in fp32.")
    reporter.say(
        f"Wrote {out}. Dev accuracy: {exported.accuracy:.2%} in {exported.precision}, "
        f"{exported.torch_accuracy:.2%} in torch; {exported.agreement:.1%} of labels agree."
    )
    return Model(out, threads=threads)


def _fit(
    model: SentenceModel,
    examples: Sequence[Example],
    dev: Sequence[Example],
    recipe: Recipe,
    seed: int,
    checkpoint: Checkpoint,
    must_resume: bool,
    reporter: Reporter,
    streams: Streams,
) -> None:
    loop = Loop(
        model=model,
        examples=examples,
        loss=lambda batch: batch_loss(model, batch, recipe.teacher_share),
        weight=lambda batch: float(Targets.join(batch).weights.sum()),
        score=lambda: Targets.join(dev).accuracy(torch_logits(model, dev, streams)),
        recipe=recipe,
        seed=seed,
        checkpoint=checkpoint,
        reporter=reporter,
        streams=streams,
    )
    if checkpoint.path.exists():
        differences = ", ".join(checkpoint.differences())
        if not differences:
            loop.resume()
            reporter.say(f"Resuming at step {loop.step:,} from {checkpoint.path}.")
        elif must_resume:
            raise InputError(checkpoint.path, f"cannot resume, as these changed: {differences}")
        else:
            reporter.say(f"Starting afresh, as these differ in {checkpoint.path}: {differences}.")
    precision = "bf16" if model.precision == torch.bfloat16 else "fp32"
    tokens = sum(map(len, examples))
    device = model.output.weight.device.type
    reporter.say(f"{len(examples):,} windows, {tokens:,} tokens an epoch; {precision} on {device}.")
    try:
        loop.run()
    except KeyboardInterrupt as interrupt:
        if checkpoint.path.exists():
            interrupt.add_note(f"Run the same command again to go on from {checkpoint.path}.")
        raise


def _without_labels(document: Document) -> Document:
    sentences = [replace(s, label=None, allowed=(), weight=1.0) for s in document.sentences]
    return replace(document, sentences=sentences)


def _fingerprint(*corpora: Sequence[Example]) -> str:
    digest = hashlib.sha256()
    for examples in corpora:
        digest.update(str(len(examples)).encode())
        for example in examples:
            targets = example.targets
            for array in (example.window.ids, targets.allowed, targets.soft, targets.weights):
                digest.update(array.tobytes())
    return digest.hexdigest()


def _language(documents: Sequence[Document]) -> str | None:
    sample = documents[:: max(1, len(documents) // 500)]
    return "en" if sum(is_english(d.text) for d in sample) >= 0.98 * len(sample) else None
