"""A training run from start to end: files in, a model folder out."""

from __future__ import annotations

import os
from collections.abc import Iterable
from pathlib import Path
from typing import Any

from sentwise.errors import SentwiseError
from sentwise.evaluation.papers import papers_of
from sentwise.formats.sources import Source, documents_of
from sentwise.inference.hardware import thread_count
from sentwise.inference.model import Model
from sentwise.training.devices import choose_device
from sentwise.training.fitting import Job
from sentwise.training.progress import Reporter
from sentwise.training.recipe import load_recipe
from sentwise.training.roles import train_roles
from sentwise.training.summary.run import train_summary


def train(
    data: Source,
    *,
    dev: Source,
    out: str | os.PathLike[str],
    task: str = "roles",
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
    """Train a model for "roles" or "summary", write its folder to `out`, and return it loaded.

    `data`, `dev` and `unlabelled` are files or documents. Further keywords, such as `encoder`
    or `epochs`, override the recipe. A checkpoint of the same run is continued; with `resume`,
    a checkpoint of another run is an error instead of being replaced.
    """
    if isinstance(settings.get("encoder"), os.PathLike):
        settings["encoder"] = str(Path(settings["encoder"]).resolve())
    plan = load_recipe(recipe, **settings)
    if not 0 <= seed < 2**63:
        raise SentwiseError(f"the seed must not be negative or over 63 bits, and {seed} is")
    job = Job(
        recipe=plan,
        seed=seed,
        out=Path(out),
        device=choose_device(device),
        threads=thread_count(threads),
        must_resume=resume,
        reporter=Reporter(quiet=quiet),
    )
    teachers = [teachers] if isinstance(teachers, str | os.PathLike) else list(teachers)
    extra = documents_of(unlabelled, labelled=False, text_column=text_column)
    if task == "summary":
        if teachers or extra:
            raise SentwiseError("teachers and unlabelled text are for roles, not for summaries")
        train_summary(job, papers_of(data, text_column), papers_of(dev, text_column))
    elif task == "roles":
        if plan.summary.freeze_encoder:
            raise SentwiseError("this recipe trains a summary head: add --task summary")
        train_roles(
            job,
            documents_of(data, labelled=True, text_column=text_column),
            documents_of(dev, labelled=True, text_column=text_column),
            teachers,
            extra,
        )
    else:
        raise SentwiseError(f"the task is roles or summary, not {task!r}")
    job.checkpoint.unlink(missing_ok=True)
    return Model(out, threads=threads)
