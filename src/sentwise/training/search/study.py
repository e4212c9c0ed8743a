"""A search's folder, and the record in it from which the search goes on."""

from __future__ import annotations

import json
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from filelock import FileLock, Timeout
from pydantic import TypeAdapter

from sentwise.errors import InputError
from sentwise.formats.writers.partial import replacing
from sentwise.training.earlier_runs import changed_settings
from sentwise.training.search.outcome import Outcome, best_of, completed

FORMAT_VERSION = 1
_RECORD, _LOCK = "study.json", ".lock"
# What a search that was killed at its very start can leave.
_LEFTOVERS = {_LOCK, "study.partial.json"}


@dataclass(kw_only=True)
class Stage:
    """The trials, or the restarts."""

    plan: dict[str, Any]
    """All that decides the stage's result."""
    outcomes: list[Outcome] = field(default_factory=list)


_STAGE = TypeAdapter(Stage)


@dataclass(kw_only=True)
class Study:
    folder: Path
    trials: Stage
    restarts: Stage

    @property
    def model(self) -> Path:
        return self.folder / "model"

    @property
    def work(self) -> Path:
        """Holds the run in hand: its checkpoint, its cached vectors and its model."""
        return self.folder / "work"

    def model_of(self, seed: int) -> Path:
        return self.folder / "restarts" / f"seed-{seed}"

    def save(self) -> None:
        stages = {"trials": self.trials, "restarts": self.restarts}
        record = {name: _STAGE.dump_python(stage) for name, stage in stages.items()}
        write_json(self.folder / _RECORD, {"format_version": FORMAT_VERSION} | record)

    def keep(self, model: Path, seed: int) -> None:
        """Move a restart's model out of the next one's way."""
        kept = self.model_of(seed)
        kept.parent.mkdir(exist_ok=True)
        shutil.rmtree(kept, ignore_errors=True)
        model.rename(kept)

    def drop_beaten_models(self) -> None:
        best = best_of(self.restarts.outcomes)
        for restart in self.restarts.outcomes:
            if restart is not best:
                shutil.rmtree(self.model_of(restart.seed), ignore_errors=True)

    def conclude(self, seed: int, *, keep_models: bool) -> None:
        """Put the model of this seed in its place, and remove what was only for the work."""
        best = self.model_of(seed)
        shutil.rmtree(self.work, ignore_errors=True)
        if best.exists() and not self.model.exists():
            (shutil.copytree(best, self.work) if keep_models else best).rename(self.model)
        if not keep_models:
            shutil.rmtree(best.parent, ignore_errors=True)
        if not self.model.exists():
            cause = f"the search has ended and its model is gone. It was that of --seed {seed}"
            raise InputError(self.model, f"{cause}, which `train` makes again from best.toml.")


@contextmanager
def open_study(
    folder: Path, trials: dict[str, Any], restarts: dict[str, Any], *, must_resume: bool
) -> Iterator[Study]:
    """The study with these plans, new or as it was left. One process holds it at a time."""
    lock = FileLock(folder / _LOCK, blocking=False)
    try:
        _prepare(folder)
        lock.acquire()
    except Timeout as error:
        raise InputError(folder, "another search is running in this folder") from error
    except OSError as error:
        raise InputError(folder, f"cannot be written: {error.strerror}") from error
    try:
        trials, restarts = json.loads(json.dumps([trials, restarts]))
        study = Study(folder=folder, trials=Stage(plan=trials), restarts=Stage(plan=restarts))
        if (folder / _RECORD).exists():
            _take_over(study, _read(folder), must_resume)
        study.save()
        yield study
    finally:
        lock.release()


def saved_plan(folder: Path) -> dict[str, Any] | None:
    """The settings of the search that a folder holds."""
    return _read(folder).trials.plan if (folder / _RECORD).is_file() else None


def write_json(path: Path, record: dict[str, Any]) -> None:
    with replacing(path) as file:
        file.write(f"{json.dumps(record, indent=1)}\n".encode())


def _prepare(folder: Path) -> None:
    if folder.exists() and not folder.is_dir():
        raise InputError(folder, "this is a file, and a search needs a folder")
    folder.mkdir(parents=True, exist_ok=True)
    if (folder / _RECORD).exists():
        _read(folder)  # Another program's study.json is refused before a lock is put beside it.
    elif {path.name for path in folder.iterdir()} - _LEFTOVERS:
        raise InputError(folder, "this folder holds other files and no search; name a new one")


def _read(folder: Path) -> Study:
    path = folder / _RECORD
    try:
        record = json.loads(path.read_bytes())
        if record["format_version"] > FORMAT_VERSION:
            raise InputError(path, "a newer Sentwise wrote this search. Upgrade Sentwise.")
        trials, restarts = (_STAGE.validate_python(record[name]) for name in ("trials", "restarts"))
    except (KeyError, TypeError, ValueError) as error:
        cause = "this is damaged, or is not the record of a Sentwise search; name a new folder"
        raise InputError(path, cause) from error
    return Study(folder=folder, trials=trials, restarts=restarts)


def _take_over(study: Study, saved: Study, must_resume: bool) -> None:
    """A plan binds only once there is work to lose, so that a slip at the start can be mended."""
    has_restarts = bool(completed(saved.restarts.outcomes))
    has_work = (
        has_restarts or completed(saved.trials.outcomes) or any(saved.work.glob("*.checkpoint"))
    )
    changed = _differences(saved.trials, study.trials)
    if changed and not (has_work or must_resume):
        return
    if has_restarts:
        changed += _differences(saved.restarts, study.restarts)
    if changed:
        cause = f"cannot go on with the search here, as these changed: {', '.join(changed)}"
        raise InputError(study.folder, f"{cause}. Change them back, or name a new folder.")
    study.trials = saved.trials
    if not _differences(saved.restarts, study.restarts):
        study.restarts.outcomes = saved.restarts.outcomes


def _differences(saved: Stage, now: Stage) -> list[str]:
    return changed_settings(saved.plan, now.plan)
