"""A model's attention over one window, and that of the encoder which its training started from."""

from __future__ import annotations

import re
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np
import torch
from numpy.typing import NDArray

from sentwise.errors import InputError
from sentwise.inference.folder import CARD, ModelFolder
from sentwise.text.windows import Window, WindowSettings
from sentwise.training.anatomy import describe
from sentwise.training.encoders import keep_layers, load_encoder

_RECIPE = re.compile(r"^## Recipe\s*$(.*?)(?=^## |\Z)", re.MULTILINE | re.DOTALL)
_ENCODER = re.compile(r"^\| *`encoder` *\|([^|\n]*)\|", re.MULTILINE)


@torch.no_grad()
def strongest_attention(
    encoder: Any, window: Window, layers: Sequence[int]
) -> list[NDArray[np.float32]]:
    """For each layer, counted from 1: the most that any head lets token i attend to token j.

    This is Figure 2 of Cohan et al.
    """
    # The fused kernels never form the matrix of weights.
    encoder.set_attn_implementation("eager")
    ids = torch.from_numpy(window.ids)[None]
    attentions = encoder.eval()(input_ids=ids, output_attentions=True).attentions
    return [attentions[layer - 1][0].amax(dim=0).numpy() for layer in layers]


def sentence_spans(
    window: Window, sentences: Sequence[Sequence[int]], settings: WindowSettings
) -> dict[int, range]:
    """Where each sentence in a window stands in its ids, markers included. Context counts too."""
    opens_each = settings.marker == "start"
    sizes = [min(len(ids), settings.longest_sentence) + 1 + opens_each for ids in sentences]
    index = window.sentences.start
    position = int(window.rows[0]) - (0 if opens_each else sizes[index] - 1)
    while position > (0 if opens_each else 1):
        index -= 1
        position -= sizes[index]
    spans = {}
    while position < len(window.ids):
        spans[index] = range(position, position + sizes[index])
        position += sizes[index]
        index += 1
    return spans


def recorded_encoder(folder: ModelFolder) -> str:
    """The `encoder` in the Recipe table of the model's card."""
    card = folder.path / CARD
    try:
        recipe = _RECIPE.search(card.read_text(encoding="utf-8", errors="replace"))
    except OSError as error:
        cause = f"it should name the encoder, but cannot be read ({error.strerror})"
        raise InputError(card, cause) from error
    row = recipe and _ENCODER.search(recipe[1])
    if not row or not row[1].strip():
        raise InputError(card, "it has no Recipe table that names the encoder")
    return row[1].strip()


def starting_encoder(name: str, folder: ModelFolder, *, layers: int, tokens: int) -> Any:
    """The first layers of the encoder `name`, if it can read `tokens` of the model's ids."""
    # A card keeps only a folder's name, which the model's own folder may share.
    if Path(name).resolve() == folder.path.resolve():
        raise InputError(name, "this is the fine-tuned model itself")
    encoder, packer, _ = load_encoder(name, WindowSettings())
    encoder = keep_layers(encoder, layers, name)
    if packer.tokenizer.get_vocab() != folder.packer().tokenizer.get_vocab():
        raise InputError(name, "its vocabulary differs from the model's")
    if (longest := describe(encoder.config).longest) < tokens:
        raise InputError(name, f"it reads {longest} tokens at most, and the window has {tokens}")
    return encoder
