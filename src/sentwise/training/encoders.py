"""The model that a run starts from: a Hugging Face encoder, or an earlier Sentwise model."""

from __future__ import annotations

import json
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from typing import Any

import safetensors.torch
import torch
import transformers

from sentwise.errors import InputError, SentwiseError
from sentwise.inference import folder as files
from sentwise.inference.folder import ModelFolder, could_be_hub_id
from sentwise.inference.packer import Packer
from sentwise.training.anatomy import describe
from sentwise.training.graph_builder import read_weights
from sentwise.training.joint import JointModel
from sentwise.training.recipe import Recipe


def start_model(recipe: Recipe, labels: Sequence[str]) -> tuple[JointModel, Packer]:
    """The untrained model for a recipe, and the packer that feeds it."""
    name = recipe.encoder
    earlier = None
    if _is_sentwise_model(name):
        folder = ModelFolder.open(name)
        earlier = load_torch_model(folder), folder.manifest.labels
        encoder, packer = _keep_layers(earlier[0].encoder, recipe), folder.packer()
    else:
        encoder, packer = _load_pretrained(recipe)
        encoder = _keep_layers(encoder, recipe)
    model = JointModel(encoder, len(labels), dropout=recipe.dropout)
    if earlier:
        _inherit(model, labels, *earlier)
    encoder.get_input_embeddings().requires_grad_(not recipe.freeze_embeddings)
    tokens = min(recipe.windows.tokens, model.anatomy.longest)
    overlap = min(recipe.windows.overlap, tokens // 2)
    return model, replace(packer, settings=replace(recipe.windows, tokens=tokens, overlap=overlap))


def load_torch_model(folder: ModelFolder) -> JointModel:
    """A model folder's torch model; rebuilt from int8 where the folder stores nothing else."""
    try:
        config = transformers.AutoConfig.for_model(**json.loads(folder.read(files.ENCODER_CONFIG)))
        if (folder.path / files.WEIGHTS).exists():
            state = safetensors.torch.load(folder.read(files.WEIGHTS))
        else:
            state = read_weights(folder.read(files.GRAPH))
        model = JointModel(_blank_encoder(config), len(folder.manifest.labels))
        model.load_state_dict({name: state[name] for name in model.state_dict()})
    except (KeyError, RuntimeError, TypeError, ValueError, safetensors.SafetensorError) as error:
        cause = f"{files.ENCODER_CONFIG} or the weights are damaged: {_first_line(error)}"
        raise InputError(folder.path, cause) from error
    return model.eval()


def _is_sentwise_model(name: str) -> bool:
    if name == files.BUILTIN or (Path(name) / files.MANIFEST).exists():
        return True
    if Path(name).exists():
        return False
    if not could_be_hub_id(name):
        raise InputError(name, "no such encoder folder")
    try:
        return transformers.utils.cached_file(name, files.MANIFEST) is not None
    except OSError:
        return False


def _load_pretrained(recipe: Recipe) -> tuple[Any, Packer]:
    name = recipe.encoder
    try:
        with _quiet():
            config = transformers.AutoConfig.from_pretrained(name, trust_remote_code=False)
            describe(config)
            tokenizer = transformers.AutoTokenizer.from_pretrained(name, trust_remote_code=False)
            encoder, report = transformers.AutoModel.from_pretrained(
                name, dtype=torch.float32, trust_remote_code=False, output_loading_info=True
            )
    except SentwiseError as error:
        raise InputError(name, str(error)) from error
    except Exception as error:  # transformers passes on the errors of many libraries.
        cause = "not an encoder's folder, nor an id that Hugging Face gave an encoder for"
        raise InputError(name, f"{cause} ({_first_line(error)})") from error
    if missing := sorted(key for key in report["missing_keys"] if not key.startswith("pooler")):
        raise InputError(name, f"the encoder lacks {len(missing)} weights, such as {missing[0]}")
    start, separator = tokenizer.cls_token_id, tokenizer.sep_token_id
    if start is None or separator is None or len(tokenizer) <= len(tokenizer.all_special_ids):
        raise InputError(name, "the encoder has no tokenizer with a start token and a separator")
    packer = Packer(
        tokenizer=tokenizer.backend_tokenizer,
        settings=recipe.windows,
        start=start,
        separator=separator,
    )
    return _without_pooler(encoder), packer


def _keep_layers(encoder: Any, recipe: Recipe) -> Any:
    config = encoder.config
    if recipe.layers in (None, config.num_hidden_layers):
        return encoder
    if recipe.layers > config.num_hidden_layers:
        cause = f"it has {config.num_hidden_layers} layers, and {recipe.layers} were asked for"
        raise InputError(recipe.encoder, cause)
    config.num_hidden_layers = recipe.layers
    if getattr(config, "layer_types", None):
        config.layer_types = config.layer_types[: recipe.layers]
    shallow = _blank_encoder(config)
    shallow.load_state_dict(encoder.state_dict(), strict=False)
    return shallow


def _blank_encoder(config: Any) -> Any:
    return _without_pooler(transformers.AutoModel.from_config(config))


def _without_pooler(encoder: Any) -> Any:
    encoder.pooler = None
    return encoder


@torch.no_grad()
def _inherit(
    model: JointModel, labels: Sequence[str], earlier: JointModel, earlier_labels: Sequence[str]
) -> None:
    """Carry over the head's hidden layer and the rows of labels of the same name."""
    model.hidden.load_state_dict(earlier.hidden.state_dict())
    rows = {label.casefold(): row for row, label in enumerate(earlier_labels)}
    for row, label in enumerate(labels):
        if (old := rows.get(label.casefold())) is not None:
            model.output.weight[row] = earlier.output.weight[old]
            model.output.bias[row] = earlier.output.bias[old]


@contextmanager
def _quiet() -> Iterator[None]:
    """Hide transformers' report of unused weights, which a bare encoder always has."""
    logging = transformers.utils.logging
    verbosity, bars = logging.get_verbosity(), logging.is_progress_bar_enabled()
    logging.set_verbosity_error()
    logging.disable_progress_bar()
    try:
        yield
    finally:
        logging.set_verbosity(verbosity)
        if bars:
            logging.enable_progress_bar()


def _first_line(error: Exception) -> str:
    return str(error).strip().partition("\n")[0]
