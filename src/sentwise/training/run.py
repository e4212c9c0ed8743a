"""A training run from start to end: files in, a model folder out."""

from __future__ import annotations

import os
from collections.abc import Callable, Iterable
from functools import partial
from pathlib import Path
from typing import Any, cast

from sentwise.errors import SentwiseError
from sentwise.evaluation.papers import papers_of
from sentwise.formats.sources import Source, documents_of
from sentwise.formats.tasks import ItemSource, labelled_items
from sentwise.inference.folder import MANIFEST, ModelFolder
from sentwise.inference.model import Model
from sentwise.training.checkpoint import Checkpoint
from sentwise.training.choosing import choose_recipe
from sentwise.training.classify import train_classifier
from sentwise.training.fitting import Job
from sentwise.training.recipe import Recipe
from sentwise.training.roles import train_roles
from sentwise.training.summary.run import train_summary


def train(
    data: Source | ItemSource,
    *,
    dev: Source | ItemSource | None = None,
    out: str | os.PathLike[str],
    task: str = "roles",
    recipe: str | os.PathLike[str] = "default",
    seed: int = 0,
    teachers: Iterable[str | os.PathLike[str]] = (),
    unlabelled: Source = (),
    text_column: str | None = None,
    pair_column: str | None = None,
    label_column: str | None = None,
    resume: bool = False,
    device: str = "auto",
    threads: int | None = None,
    quiet: bool = False,
    data_parallel: bool = False,
    **settings: Any,
) -> Model:
    """Train a model for "roles", "summary" or "classify", write it to `out`, and return it loaded.

    `data`, `dev` and `unlabelled` are files or documents. For "classify" they are files or items,
    and with no `dev` a tenth of `data` is held out. Further keywords, such as `encoder` or
    `epochs`, override the recipe. A checkpoint of the same run is continued; with `resume`, a
    checkpoint of another run is an error instead of being replaced. With `data_parallel`, the
    processes that a launcher such as torchrun started must all make this call, and share the work.
    """
    checkpoint = Checkpoint.beside(Path(out))
    begun = Checkpoint.saved_at(checkpoint).run if checkpoint.is_file() else None
    job = Job.start(
        recipe=choose_recipe(task, recipe, settings, begun),
        out=out,
        seed=seed,
        resume=resume,
        device=device,
        threads=threads,
        quiet=quiet,
        data_parallel=data_parallel,
    )
    if pair_column or label_column:
        if task != "classify":
            raise SentwiseError("--pair-column and --label-column are for --task classify")
        read = partial(
            labelled_items,
            text_column=text_column,
            pair_column=pair_column,
            label_column=label_column,
        )
        data, dev = read(cast(ItemSource, data)), read(cast(ItemSource, dev)) if dev else None
    run = read_task(
        task,
        job.recipe,
        data,
        dev=dev,
        teachers=teachers,
        unlabelled=unlabelled,
        text_column=text_column,
    )
    run(job)
    job.finish()
    return Model(out, threads=threads)


def read_task(
    task: str,
    recipe: Recipe,
    data: Source | ItemSource,
    *,
    dev: Source | ItemSource | None,
    teachers: Iterable[str | os.PathLike[str]],
    unlabelled: Source,
    text_column: str | None,
) -> Callable[[Job], None]:
    """Read a task's data once, and return what runs a job on it."""
    models = [teachers] if isinstance(teachers, str | os.PathLike) else list(teachers)
    extra = documents_of(unlabelled, labelled=False, text_column=text_column)
    if task != "roles" and (models or extra):
        other = "summaries" if task == "summary" else task
        raise SentwiseError(f"teachers and unlabelled text are for roles, not for {other}")
    if task != "roles" and recipe.second_encoder not in ("", "auto"):
        raise SentwiseError(f"a second encoder is for the task roles, not for {task}")
    if task != "summary" and recipe.summary.freeze_encoder:
        raise SentwiseError("this recipe trains a summary head: add --task summary")
    if task == "classify":
        items = labelled_items(cast(ItemSource, data), text_column=text_column)
        dev_items = labelled_items(cast(ItemSource, dev), text_column=text_column) if dev else None
        return lambda job: train_classifier(job, items, dev_items)
    if recipe.classify:
        raise SentwiseError("this recipe trains a classifier: add --task classify")
    if dev is None:
        raise SentwiseError(f"the task {task} needs dev data: add --dev")
    data, dev = cast(Source, data), cast(Source, dev)
    if task == "summary":
        if recipe.summary.freeze_encoder and Path(recipe.encoder, MANIFEST).exists():
            ModelFolder.open(recipe.encoder).require_sentences()
        papers, dev_papers = papers_of(data, text_column), papers_of(dev, text_column)
        return lambda job: train_summary(job, papers, dev_papers)
    documents = documents_of(data, labelled=True, text_column=text_column)
    dev_documents = documents_of(dev, labelled=True, text_column=text_column)
    return lambda job: train_roles(job, documents, dev_documents, models, extra)
