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
from transformers.utils.hub import cached_file

from sentwise.errors import InputError, SentwiseError, first_line
from sentwise.inference import folder as files
from sentwise.inference.folder import ClassifierManifest, Manifest, ModelFolder, could_be_hub_id
from sentwise.inference.packer import Packer
from sentwise.text.windows import WindowSettings
from sentwise.training.anatomy import describe
from sentwise.training.graph_builder import read_weights
from sentwise.training.hsln import Hsln
from sentwise.training.recipe import Recipe
from sentwise.training.sentence_model import SentenceModel
from sentwise.training.transformer import POOLING_KEY, SECOND_KEY, TransformerModel
from sentwise.training.word_vectors import read_word_vectors

_WORD_VECTOR_SPREAD = 0.4


def start_model(
    recipe: Recipe, labels: Sequence[str], *, pairs: bool = False
) -> tuple[SentenceModel, Packer]:
    """The untrained model for a recipe, and the packer that feeds it."""
    windows = recipe.windows
    if recipe.architecture != "joint":
        windows = replace(windows, marker="start")
    if recipe.architecture == "hsln":
        return _start_hsln(recipe, len(labels), windows)
    encoder, packer, earlier = load_encoder(recipe.encoder, recipe.windows, to_train=True)
    model = TransformerModel(
        keep_layers(encoder, recipe.layers, recipe.encoder),
        len(labels),
        apart=recipe.architecture == "apart",
        pooling=recipe.pooling,
        context_layer=recipe.context_layer,
        crf=recipe.crf,
        dropout=recipe.dropout,
        pairs=pairs,
    )
    if earlier:
        _inherit(model, labels, *earlier)
    model.encoder.get_input_embeddings().requires_grad_(not recipe.freeze_embeddings)
    longest = model.anatomy.longest
    if model.apart:
        windows = replace(windows, sentence_tokens=min(windows.sentence_tokens, longest - 2))
    else:
        tokens = min(windows.tokens, longest)
        windows = replace(windows, tokens=tokens, overlap=min(windows.overlap, tokens // 2))
    return model, replace(packer, settings=windows)


def _start_hsln(recipe: Recipe, labels: int, windows: WindowSettings) -> tuple[Hsln, Packer]:
    if recipe.word_vectors:
        words, packer = read_word_vectors(Path(recipe.word_vectors), windows)
    else:
        encoder, packer, _ = load_encoder(recipe.encoder, recipe.windows)
        words = encoder.get_input_embeddings().weight.detach()
        # An encoder's table is made for a layer norm; word vectors are several times larger.
        words = words * (_WORD_VECTOR_SPREAD / words.std())
    model = Hsln(words, labels, crf=recipe.crf, dropout=recipe.dropout)
    model.encoder.requires_grad_(not recipe.freeze_embeddings)
    return model, replace(packer, settings=windows)


def load_encoder(
    name: str, windows: WindowSettings, *, to_train: bool = False
) -> tuple[Any, Packer, tuple[SentenceModel, Sequence[str]] | None]:
    """The encoder, its packer, and the Sentwise model that it comes from with its labels."""
    if not _is_sentwise_model(name):
        return *_load_pretrained(name, windows), None
    folder = ModelFolder.open(name)
    if folder.manifest.architecture == "hsln":
        raise InputError(folder.path, "an HSLN model has no encoder to start from")
    earlier = load_torch_model(folder, to_train=to_train)
    return earlier.encoder, folder.packer(), (earlier, folder.manifest.labels)


def load_torch_model(folder: ModelFolder, *, to_train: bool = False) -> SentenceModel:
    """A model folder's torch model; rebuilt from int8 where the folder stores nothing else."""
    architecture, labels = folder.manifest.architecture, len(folder.manifest.labels)
    model: SentenceModel
    try:
        config = json.loads(folder.read(files.ENCODER_CONFIG))
        if (folder.path / files.WEIGHTS).exists():
            state = safetensors.torch.load(folder.read(files.WEIGHTS))
        else:
            state = read_weights(folder.read(files.GRAPH), to_train=to_train)
        crf = "transitions" in state
        if architecture == "hsln":
            model = Hsln(torch.empty(config["words"], config["width"]), labels, crf=crf)
        else:
            context_layer = any(name.startswith("context.") for name in state)
            model = _blank_model(config, folder.manifest, context_layer=context_layer, crf=crf)
        model.load_state_dict({name: state[name] for name in model.state_dict()})
    except (KeyError, RuntimeError, TypeError, ValueError, safetensors.SafetensorError) as error:
        cause = f"{files.ENCODER_CONFIG} or the weights are damaged: {first_line(error)}"
        raise InputError(folder.path, cause) from error
    return model.eval()


def _blank_model(config: dict[str, Any], manifest: Manifest, **parts: bool) -> TransformerModel:
    config = dict(config)
    pooling, second = config.pop(POOLING_KEY, "marker"), config.pop(SECOND_KEY, None)
    model = TransformerModel(
        _blank_encoder(transformers.AutoConfig.for_model(**config)),
        len(manifest.labels),
        apart=manifest.architecture == "apart",
        pooling=pooling,
        pairs=isinstance(manifest, ClassifierManifest) and manifest.pairs,
        **parts,
    )
    if second:
        model.second = _blank_model(second, manifest, **parts)
    return model


def _is_sentwise_model(name: str) -> bool:
    if name == files.BUILTIN or (Path(name) / files.MANIFEST).exists():
        return True
    if Path(name).exists():
        return False
    if not could_be_hub_id(name):
        raise InputError(name, "no such encoder folder")
    try:
        return cached_file(name, files.MANIFEST) is not None
    except OSError:
        return False


def _load_pretrained(name: str, windows: WindowSettings) -> tuple[Any, Packer]:
    try:
        with quiet_transformers():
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
        raise InputError(name, f"{cause} ({first_line(error)})") from error
    if missing := sorted(key for key in report["missing_keys"] if not key.startswith("pooler")):
        raise InputError(name, f"the encoder lacks {len(missing)} weights, such as {missing[0]}")
    start, separator = tokenizer.cls_token_id, tokenizer.sep_token_id
    if start is None or separator is None or len(tokenizer) <= len(tokenizer.all_special_ids):
        raise InputError(name, "the encoder has no tokenizer with a start token and a separator")
    packer = Packer(
        tokenizer=tokenizer.backend_tokenizer,
        settings=windows,
        start=start,
        separator=separator,
    )
    return _without_pooler(encoder), packer


def keep_layers(encoder: Any, layers: int | None, name: str) -> Any:
    config = encoder.config
    if layers is None or layers == config.num_hidden_layers:
        return encoder
    if layers > config.num_hidden_layers:
        cause = f"it has {config.num_hidden_layers} layers, and {layers} were asked for"
        raise InputError(name, cause)
    config.num_hidden_layers = layers
    if getattr(config, "layer_types", None):
        config.layer_types = config.layer_types[:layers]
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
    model: SentenceModel,
    labels: Sequence[str],
    earlier: SentenceModel,
    earlier_labels: Sequence[str],
) -> None:
    """Carry over the head's hidden layer and the rows of labels of the same name."""
    model.hidden.load_state_dict(earlier.hidden.state_dict())
    rows = {label.casefold(): row for row, label in enumerate(earlier_labels)}
    for row, label in enumerate(labels):
        if (old := rows.get(label.casefold())) is not None:
            model.output.weight[row] = earlier.output.weight[old]
            model.output.bias[row] = earlier.output.bias[old]


@contextmanager
def quiet_transformers() -> Iterator[None]:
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
