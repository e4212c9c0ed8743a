"""The model that pre-training starts from, in the transformers class that will be saved."""

from __future__ import annotations

from typing import Any

import torch
import transformers

from sentwise.errors import InputError
from sentwise.pretraining.corpus.shards import Corpus
from sentwise.pretraining.recipe import Recipe, Scratch
from sentwise.pretraining.vocabulary import (
    Vocabulary,
    learn_tokenizer,
    load_tokenizer,
    tokenizer_of,
)
from sentwise.text.windows import WindowSettings
from sentwise.training.encoders import keep_layers, load_encoder, quiet_transformers

_WAVE_HEIGHT = 0.04


def start(recipe: Recipe, corpus: Corpus) -> tuple[Any, Vocabulary]:
    with quiet_transformers():
        if recipe.encoder:
            model, tokenizer = _from_encoder(recipe.encoder, recipe.layers)
        else:
            model, tokenizer = _from_scratch(recipe.scratch, corpus)
    if "mlm" in recipe.objectives and tokenizer.mask_token_id is None:
        name = recipe.encoder or recipe.scratch.tokenizer or ""
        raise InputError(name, "the tokenizer has no mask token, which the objective mlm needs")
    return model, Vocabulary.of(tokenizer)


def _from_scratch(scratch: Scratch, corpus: Corpus) -> tuple[Any, Any]:
    if scratch.tokenizer:
        tokenizer = load_tokenizer(scratch.tokenizer)
    else:
        tokenizer = learn_tokenizer(corpus, scratch.vocabulary)
    tokenizer.model_max_length = scratch.positions
    config = transformers.BertConfig(
        vocab_size=len(tokenizer),
        hidden_size=scratch.width,
        num_hidden_layers=scratch.layers,
        num_attention_heads=scratch.heads,
        intermediate_size=scratch.feed_forward,
        max_position_embeddings=scratch.positions,
        pad_token_id=tokenizer.pad_token_id,
    )
    model = transformers.BertForPreTraining(config)
    if scratch.first_positions == "waves":
        table = model.bert.embeddings.position_embeddings.weight
        table.data.copy_(_WAVE_HEIGHT * _waves(*table.shape))
    return model, tokenizer


def _waves(positions: int, width: int) -> torch.Tensor:
    """The sinusoids of Vaswani et al., with none much longer than the table."""
    rates = float(positions) ** -(torch.arange(0, width, 2) / width)
    angles = torch.outer(torch.arange(positions).float(), rates)
    return torch.stack([angles.sin(), angles.cos()], dim=2).flatten(1)[:, :width]


def _from_encoder(name: str, layers: int | None) -> tuple[Any, Any]:
    """With the encoder's own masked-token and next-sentence heads, where it has them."""
    encoder, packer, sentwise_model = load_encoder(name, WindowSettings(), to_train=True)
    encoder = keep_layers(encoder, layers, name)
    config = encoder.config
    is_bert = config.model_type == "bert"
    kind: Any = (
        transformers.AutoModelForPreTraining if is_bert else transformers.AutoModelForMaskedLM
    )
    if sentwise_model:
        model, tokenizer = kind.from_config(config), tokenizer_of(packer, config)
        model.base_model.load_state_dict(encoder.state_dict(), strict=False)
    else:
        model = kind.from_pretrained(name, config=config, dtype=torch.float32)
        tokenizer = load_tokenizer(name)
    if getattr(model.base_model, "pooler", None) is None:
        # The bare class of some families has a pooler that this one lacks, and would miss it.
        model.base_model.pooler = getattr(
            transformers.AutoModel.from_config(config), "pooler", None
        )
    return model, tokenizer
