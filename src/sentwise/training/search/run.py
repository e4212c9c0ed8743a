"""A search from start to end: files in, a folder of results out."""

from __future__ import annotations

import os
from collections.abc import Iterable
from dataclasses import replace
from pathlib import Path
from typing import Any

from sentwise.errors import SentwiseError
from sentwise.extras import require
from sentwise.formats.sources import Source, documents_of
from sentwise.formats.tasks import ItemSource
from sentwise.inference.model import Model
from sentwise.training.choosing import choose_recipe
from sentwise.training.fitting import Job
from sentwise.training.run import read_task
from sentwise.training.search import fingerprints
from sentwise.training.search.outcome import completed
from sentwise.training.search.recipe_file import PATH_SETTINGS, write_recipe
from sentwise.training.search.results import Results
from sentwise.training.search.space import Space
from sentwise.training.search.tasks import Task
from sentwise.training.team import Team

_SEARCHED = {"learning_rate", "head_learning_rate", "dropout"}


def tune(
    data: Source | ItemSource,
    *,
    dev: Source | ItemSource | None = None,
    out: str | os.PathLike[str],
    test: Source | ItemSource | None = None,
    search: str = "pruned",
    trials: int | None = None,
    rates: Iterable[float] = (),
    dropouts: Iterable[float] = (),
    restarts: int = 5,
    keep_models: bool = False,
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
    **settings: Any,
) -> Results:
    """Choose a learning rate and a dropout on dev, and train with them from `restarts` seeds.

    A "grid" tries each of `rates` with each of `dropouts`. A "pruned" search draws `trials` pairs
    from their ranges. `test` is scored for each restart and chooses nothing. The other arguments
    are those of `train`. A search that `out` already holds is continued.
    """
    # Training works without these, so they are imported only here.
    require("train", "optuna", "matplotlib", "filelock")
    from sentwise.training.search.plot import draw_curves, write_png
    from sentwise.training.search.stages import Search, SparingReporter
    from sentwise.training.search.study import open_study, saved_plan, write_json

    if Team.from_launcher().size > 1:
        raise SentwiseError("a search runs in one process: start it without torchrun or accelerate")
    if restarts < 1:
        raise SentwiseError(f"a search needs at least one restart, not {restarts}")
    base = choose_recipe(task, recipe, settings, saved_plan(Path(out)))
    space = Space.of(base, search, trials, rates, dropouts)
    job = Job.start(
        recipe=space.recipe,
        out=out,
        seed=seed,
        resume=False,
        device=device,
        threads=threads,
        quiet=quiet,
    )
    kind = Task(
        name=task, text_column=text_column, pair_column=pair_column, label_column=label_column
    )
    train_records, dev_records = kind.read(data), None if dev is None else kind.read(dev)
    if dev_records == []:
        raise SentwiseError("the dev data has no records")
    test_records = [] if test is None else kind.read_test(test)
    extra = documents_of(unlabelled, labelled=False, text_column=text_column)
    teachers = [teachers] if isinstance(teachers, str | os.PathLike) else list(teachers)
    run = read_task(
        task,
        space.recipe,
        train_records,
        dev=dev_records,
        teachers=teachers,
        unlabelled=extra,
        text_column=text_column,
    )
    trials_plan = _describe(space) | {
        "task": task,
        "seed": seed,
        "train data": fingerprints.of_data(train_records),
        "dev data": fingerprints.of_data(dev_records or ()),
        "unlabelled data": fingerprints.of_data(extra),
        "teachers": [*map(fingerprints.of_model, teachers)],
    }
    restarts_plan = {
        "restarts": restarts,
        "test data": fingerprints.of_data(test_records),
        "keep_models": keep_models,
    }

    def score_test(model: Path) -> dict[str, float]:
        if not test_records:
            return {}
        # On the CPU wherever it was trained, as a GPU would run another graph.
        return kind.score(test_records, Model(model, device="cpu", threads=threads))

    with open_study(Path(out), trials_plan, restarts_plan, must_resume=resume) as study:
        reporter = SparingReporter(quiet=quiet)
        # One `out` for all runs, so that they share a frozen encoder's vectors.
        job = replace(job, out=study.work / "model", reporter=reporter)
        if done := len(study.trials.outcomes) + len(study.restarts.outcomes):
            reporter.headline(f"{out} holds {done} of the {space.trials + restarts} runs already.")
        stages = Search(study=study, space=space, job=job, run=run, say=reporter.headline)
        chosen = stages.choose_settings()
        best = stages.restart(chosen, restarts, score_test, keep_models=keep_models)
        best_recipe, score_name = space.recipe_with(chosen), kind.score_name(dev_records or ())
        results = Results(
            model=study.model,
            recipe=study.folder / "best.toml",
            settings=best_recipe.model_dump(include=_SEARCHED),
            _task=task,
            _score_name=score_name,
            _trials=study.trials.outcomes,
            _restarts=study.restarts.outcomes,
            _best=best,
        )
        usage = f"sentwise train --task {task} --recipe best.toml --seed {best.seed}"
        write_recipe(best_recipe, results.recipe, f"The best restart: {usage}")
        figure = draw_curves(completed(study.restarts.outcomes), score_name, best_recipe.epochs)
        write_png(figure, study.folder / "curves.png")
        write_json(study.folder / "results.json", results.to_dict())
        study.conclude(best.seed, keep_models=keep_models)
    return results


def _describe(space: Space) -> dict[str, Any]:
    settings = space.recipe.model_dump()
    for name in PATH_SETTINGS:
        settings[name] = settings[name] and fingerprints.of_model(settings[name])
    return settings | {
        "search": "grid" if space.is_grid else "pruned",
        "trials": space.trials,
        "rates": space.rates,
        "dropouts": space.dropouts,
    }
