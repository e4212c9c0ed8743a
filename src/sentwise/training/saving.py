"""Write a model folder, whole or not at all."""

from __future__ import annotations

import shutil
import tempfile
import zlib
from dataclasses import replace
from pathlib import Path

import safetensors.torch

from sentwise.errors import InputError
from sentwise.inference import folder as files
from sentwise.inference.folder import Manifest
from sentwise.inference.packer import Packer
from sentwise.training.sentence_model import SentenceModel

_CHECKED = (files.TOKENIZER, files.GRAPH, files.GPU_GRAPH, files.SUMMARY_HEAD)


def check_destination(out: Path) -> None:
    """Refuse, before any training, a place where the model could not or should not go."""
    try:
        if out.exists() and not out.is_dir():
            raise InputError(out, "this is a file, and a model is a folder")
        if out.is_dir() and any(out.iterdir()) and not (out / files.MANIFEST).exists():
            raise InputError(out, "this folder holds other files and no model; name a new one")
        if out.is_mount() or Path.cwd().is_relative_to(out.resolve()):
            raise InputError(out, "this folder cannot be replaced whole; name one inside it")
        out.parent.mkdir(parents=True, exist_ok=True)
        tempfile.TemporaryFile(dir=out.parent).close()
    except OSError as error:
        raise InputError(out, f"cannot be written: {error.strerror}") from error


def encoder_files(model: SentenceModel, packer: Packer) -> dict[str, bytes]:
    """What a folder holds of a model beside its graphs."""
    return {
        files.WEIGHTS: safetensors.torch.save(model.cpu().state_dict()),
        files.TOKENIZER: packer.tokenizer.to_str().encode(),
        files.ENCODER_CONFIG: model.configuration().encode(),
    }


def write_folder(out: Path, manifest: Manifest, contents: dict[str, bytes]) -> None:
    """Put a new model at `out`. Other files that the user keeps there stay."""
    out = out.resolve()
    checksums = {name: zlib.crc32(contents[name]) for name in _CHECKED if name in contents}
    try:
        work = Path(tempfile.mkdtemp(prefix=f"{out.name}.", suffix=".partial", dir=out.parent))
        new, old = work / "new", work / "old"
        try:
            if out.exists():
                shutil.copytree(out, new, symlinks=True)
            new.mkdir(exist_ok=True)
            # An earlier model's file must not stay, and may be a link to another model's.
            for name in (*files.FILES, files.MANIFEST):
                (new / name).unlink(missing_ok=True)
            for name, content in contents.items():
                (new / name).write_bytes(content)
            replace(manifest, checksums=checksums).write(new)
            if out.exists():
                out.rename(old)
            new.rename(out)
        finally:
            if old.exists() and not out.exists():
                old.rename(out)
            shutil.rmtree(work, ignore_errors=True)
    except OSError as error:
        raise InputError(out, f"cannot be written: {error.strerror or error}") from error
