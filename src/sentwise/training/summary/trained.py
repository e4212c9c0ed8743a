"""What either way of training a summary head gives."""

from __future__ import annotations

from typing import NamedTuple

from sentwise.inference.folder import Manifest
from sentwise.summaries.head import Head


class Trained(NamedTuple):
    manifest: Manifest
    contents: dict[str, bytes]
    """The folder's files, but for the head."""
    head: Head
    dev_scores: tuple[float, float]
    """With the abstracts and without."""
