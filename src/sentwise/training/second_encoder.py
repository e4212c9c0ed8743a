"""Give a model a second encoder, which reads the same windows and learns with its own head."""

from __future__ import annotations

from collections.abc import Callable, Sequence

from sentwise.errors import InputError, SentwiseError
from sentwise.inference.packer import Packer
from sentwise.training.encoders import start_model
from sentwise.training.recipe import Recipe
from sentwise.training.sentence_model import SentenceModel

# It has the built-in model's vocabulary, and makes other errors.
AUTO_ENCODER = "intfloat/e5-small-v2"


def add_second_encoder(
    model: SentenceModel,
    packer: Packer,
    recipe: Recipe,
    labels: Sequence[str],
    say: Callable[[str], None],
) -> Recipe:
    """Returns the recipe with "auto" settled. Only that may come to nothing, with a warning."""
    if not recipe.second_encoder:
        return recipe
    is_auto = recipe.second_encoder == "auto"
    name = AUTO_ENCODER if is_auto else recipe.second_encoder
    try:
        model.second = _start(name, packer, recipe, labels)
    except SentwiseError as error:
        if not is_auto:
            raise
        say(f"Warning: training goes on without a second encoder. {error}")
        name = ""
    return recipe.model_copy(update={"second_encoder": name})


def _start(name: str, packer: Packer, recipe: Recipe, labels: Sequence[str]) -> SentenceModel:
    if recipe.architecture != "joint" or recipe.crf:
        raise SentwiseError("Only a joint model without a CRF takes a second encoder.")
    changes = {"encoder": name, "layers": None, "pooling": "mean"}
    second, own = start_model(recipe.model_copy(update=changes), labels)
    if own.tokenizer.get_vocab() != packer.tokenizer.get_vocab():
        raise InputError(name, "its vocabulary differs from the first encoder's")
    if (longest := own.settings.tokens) < packer.settings.tokens:
        cause = f"it reads {longest} tokens at most, and windows have {packer.settings.tokens}"
        raise InputError(name, f"{cause}. Lower windows.tokens.")
    return second
