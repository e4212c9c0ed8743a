"""Which weights play which part in each family of encoders.

The packed forward pass and the ONNX graph are both built from this description. It names
weights as checkpoints do, which is stable, and leans on no class inside transformers.
"""

from __future__ import annotations

import math
from dataclasses import dataclass
from typing import Any, Literal

import torch

from sentwise.errors import SentwiseError

_BERTS = ("bert", "roberta", "xlm-roberta", "camembert")
FAMILIES = (*_BERTS, "distilbert", "mpnet", "modernbert")


@dataclass(frozen=True, kw_only=True)
class Layer:
    """The module names of one Transformer layer."""

    projections: tuple[str, ...]
    """Query, key and value: three matrices, or one that holds all three."""
    output: str
    attention_norm: str | None
    up: str
    down: str
    feed_forward_norm: str
    rotary_base: float | None = None
    reach: int | None = None
    """How far a token attends, where that is limited."""


@dataclass(frozen=True, kw_only=True)
class Anatomy:
    width: int
    heads: int
    epsilon: float
    activation: Literal["gelu", "relu"]
    longest: int
    """The most tokens that the encoder takes."""
    layers: tuple[Layer, ...]
    words: str = "embeddings.word_embeddings"
    positions: str | None = "embeddings.position_embeddings"
    first_position: int = 0
    segments: str | None = None
    embedding_norm: str = "embeddings.LayerNorm"
    distance_buckets: str | None = None
    final_norm: str | None = None
    """Set where each norm comes before its block, not after."""
    gated: bool = False


def describe(config: Any) -> Anatomy:
    """The anatomy of the encoder that a Hugging Face configuration describes."""
    family = config.model_type
    if family not in FAMILIES:
        raise SentwiseError(
            f"{family!r} encoders are not supported; these are: {', '.join(FAMILIES)}"
        )
    activation = _first_of(config, "hidden_act", "hidden_activation", "activation")
    if activation not in ("gelu", "relu"):
        raise SentwiseError(f"encoders with the activation {activation!r} are not supported")
    # All but BERT and DistilBERT count positions from just after the padding id.
    first = 0 if family in ("bert", "distilbert", "modernbert") else config.pad_token_id + 1
    parts: dict[str, Any] = {}
    if family in _BERTS:
        parts = {"segments": "embeddings.token_type_embeddings"}
    elif family == "mpnet":
        parts = {"distance_buckets": "encoder.relative_attention_bias"}
    elif family == "modernbert":
        parts = {
            "words": "embeddings.tok_embeddings",
            "positions": None,
            "embedding_norm": "embeddings.norm",
            "final_norm": "final_norm",
            "gated": True,
        }
    return Anatomy(
        width=config.hidden_size,
        heads=config.num_attention_heads,
        epsilon=_first_of(config, "norm_eps", "layer_norm_eps") or 1e-12,
        activation=activation,
        longest=config.max_position_embeddings - first,
        first_position=first,
        layers=tuple(_layer(config, number) for number in range(config.num_hidden_layers)),
        **parts,
    )


def _first_of(config: Any, *names: str) -> Any:
    return next((getattr(config, name) for name in names if hasattr(config, name)), None)


def _layer(config: Any, number: int) -> Layer:
    if config.model_type == "modernbert":
        at = f"layers.{number}"
        kind = config.layer_types[number]
        return Layer(
            projections=(f"{at}.attn.Wqkv",),
            output=f"{at}.attn.Wo",
            attention_norm=f"{at}.attn_norm" if number else None,
            up=f"{at}.mlp.Wi",
            down=f"{at}.mlp.Wo",
            feed_forward_norm=f"{at}.mlp_norm",
            rotary_base=config.rope_parameters[kind]["rope_theta"],
            reach=config.local_attention // 2 if kind == "sliding_attention" else None,
        )
    if config.model_type == "distilbert":
        at = f"transformer.layer.{number}"
        return Layer(
            projections=tuple(f"{at}.attention.{part}_lin" for part in "qkv"),
            output=f"{at}.attention.out_lin",
            attention_norm=f"{at}.sa_layer_norm",
            up=f"{at}.ffn.lin1",
            down=f"{at}.ffn.lin2",
            feed_forward_norm=f"{at}.output_layer_norm",
        )
    at = f"encoder.layer.{number}"
    if config.model_type == "mpnet":
        attention = ("attn.q", "attn.k", "attn.v", "attn.o", "LayerNorm")
    else:
        attention = ("self.query", "self.key", "self.value", "output.dense", "output.LayerNorm")
    *projections, output, norm = (f"{at}.attention.{name}" for name in attention)
    return Layer(
        projections=tuple(projections),
        output=output,
        attention_norm=norm,
        up=f"{at}.intermediate.dense",
        down=f"{at}.output.dense",
        feed_forward_norm=f"{at}.output.LayerNorm",
    )


def bias_by_distance(
    anatomy: Anatomy, layer: Layer, encoder: torch.nn.Module, length: int
) -> torch.Tensor | None:
    """Added to attention scores: row `length - 1 + key - query`, a column a head."""
    distance = torch.arange(1 - length, length)
    if layer.reach is not None:
        return torch.where(distance.abs() > layer.reach, -1e4, 0.0)[:, None]
    if anatomy.distance_buckets is None:
        return None
    # MPNet's 16 buckets a direction: 8 exact distances, then logarithmic ones up to 128.
    size = distance.abs()
    far = 8 + (torch.log(size.clamp(min=1) / 8) / math.log(128 / 8) * 8).long()
    buckets = torch.where(size < 8, size, far.clamp(max=15)) + 16 * (distance > 0)
    return encoder.get_parameter(f"{anatomy.distance_buckets}.weight")[buckets]


def rotation(anatomy: Anatomy, base: float, length: int) -> tuple[torch.Tensor, torch.Tensor]:
    """The cosines and sines of rotary position embeddings, a row a position."""
    size = anatomy.width // anatomy.heads
    angles = torch.outer(torch.arange(length).float(), base ** -(torch.arange(0, size, 2) / size))
    return angles.cos(), angles.sin()
