"""A run's checkpoint: one safetensors file, replaced whole."""

from __future__ import annotations

import json
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import safetensors
import safetensors.torch
from torch import Tensor

from sentwise.errors import InputError
from sentwise.training.earlier_runs import changed_settings

FORMAT_VERSION = 2

Groups = dict[str, dict[str, Tensor]]


@dataclass(frozen=True)
class Checkpoint:
    path: Path
    run: dict[str, Any]
    """All that decides the run's result. A checkpoint resumes only the same run."""

    @staticmethod
    def beside(out: Path) -> Path:
        return out.parent / f"{out.name}.checkpoint"

    @classmethod
    def saved_at(cls, path: Path) -> Checkpoint:
        """With the run that the file itself names."""
        return cls(path, _header(path)["run"])

    def differences(self) -> list[str]:
        """In what the saved run differs from this one."""
        return changed_settings(_header(self.path)["run"], json.loads(json.dumps(self.run)))

    def save(self, groups: Groups, progress: dict[str, Any]) -> None:
        tensors = {
            f"{group}/{name}": tensor.detach().cpu().contiguous()
            for group, members in groups.items()
            for name, tensor in members.items()
        }
        header = {"format_version": FORMAT_VERSION, "run": self.run, "progress": progress}
        partial = self.path.with_name(f"{self.path.name}.partial")
        try:
            safetensors.torch.save_file(tensors, partial, {"sentwise": json.dumps(header)})
            partial.replace(self.path)
        except (OSError, safetensors.SafetensorError) as error:
            raise InputError(self.path, f"the checkpoint cannot be written: {error}") from error
        finally:
            partial.unlink(missing_ok=True)

    def load(self) -> tuple[Groups, dict[str, Any]]:
        groups: Groups = {}
        for key, tensor in safetensors.torch.load(self.path.read_bytes()).items():
            group, _, name = key.partition("/")
            groups.setdefault(group, {})[name] = tensor
        return groups, _header(self.path)["progress"]


def _header(path: Path) -> dict[str, Any]:
    try:
        with safetensors.safe_open(path, "pt") as file:
            header: dict[str, Any] = json.loads(file.metadata()["sentwise"])
        newer = header["format_version"] > FORMAT_VERSION
    except (KeyError, OSError, TypeError, ValueError, safetensors.SafetensorError) as error:
        cause = f"the checkpoint is damaged ({error}). Delete it to start again."
        raise InputError(path, cause) from error
    if newer:
        raise InputError(path, "a newer Sentwise wrote this checkpoint. Upgrade Sentwise.")
    return header
