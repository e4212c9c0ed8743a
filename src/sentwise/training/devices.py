"""Choose the device and the precision for training, and tune the process for a CPU."""

from __future__ import annotations

import ctypes
import sys
from collections.abc import Iterator
from contextlib import contextmanager

import torch

from sentwise.errors import SentwiseError
from sentwise.inference.hardware import thread_count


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


@contextmanager
def tuned_process(threads: int | None) -> Iterator[None]:
    """Set torch's threads for the block, and leave the caller's random numbers as they were."""
    before = torch.get_num_threads()
    torch.set_num_threads(thread_count(threads))
    _keep_freed_memory()
    try:
        with torch.random.fork_rng(devices=[]):
            yield
    finally:
        torch.set_num_threads(before)


def _keep_freed_memory() -> None:
    """glibc gives each step's activations back to the kernel, and the next step faults them in."""
    trim_threshold, mmap_threshold = -1, -3
    if sys.platform == "linux" and (mallopt := getattr(ctypes.CDLL(None), "mallopt", None)):
        mallopt(trim_threshold, 2**31 - 1)
        mallopt(mmap_threshold, 2**28)
