"""Choose the device and the precision for training."""

from __future__ import annotations

import torch

from sentwise.errors import SentwiseError


def choose_device(asked: str) -> torch.device:
    if asked not in ("auto", "cpu", "cuda"):
        raise SentwiseError(f"the device is auto, cpu or cuda, not {asked!r}")
    fault = "" if asked == "cpu" else _cuda_fault()
    if fault and asked == "cuda":
        raise SentwiseError(f"CUDA was asked for, but {fault}. Or use --device cpu.")
    return torch.device("cpu" if fault or asked == "cpu" else "cuda")


def _cuda_fault() -> str:
    if not torch.backends.cuda.is_built():
        return "this build of torch has none. Install a CUDA build"
    if not torch.cuda.is_available():
        return "torch finds no GPU. Check the driver"
    try:
        torch.ones(1, device="cuda").add(1).item()
    except RuntimeError as error:
        return f"it does not work here ({error})"
    return ""


def choose_precision(asked: str, device: torch.device) -> torch.dtype:
    """bf16 only where the hardware has it, since it is slower than fp32 when emulated."""
    if asked != "auto":
        return torch.bfloat16 if asked == "bf16" else torch.float32
    if device.type == "cuda":
        native = torch.cuda.is_bf16_supported(including_emulation=False)
    else:
        native = getattr(torch.cpu, "_is_avx512_bf16_supported", bool)()
    return torch.bfloat16 if native else torch.float32
