"""Decode a linear-chain CRF: each sentence's label probabilities, given the whole sequence."""

from __future__ import annotations

import numpy as np
from numpy.typing import NDArray


def log_marginals(
    emissions: NDArray[np.float32], transitions: NDArray[np.float32]
) -> NDArray[np.float32]:
    """Forward-backward. `transitions[a, b]` scores b after a; its last index is start and end."""
    inner = transitions[:-1, :-1]
    forward, backward = np.empty_like(emissions), np.empty_like(emissions)
    forward[0], backward[-1] = transitions[-1, :-1] + emissions[0], transitions[:-1, -1]
    for step in range(1, len(emissions)):
        forward[step] = np.logaddexp.reduce(forward[step - 1] + inner.T, axis=1) + emissions[step]
        backward[-step - 1] = np.logaddexp.reduce(
            inner + emissions[-step] + backward[-step], axis=1
        )
    both = forward + backward
    marginals: NDArray[np.float32] = both - np.logaddexp.reduce(both, axis=1, keepdims=True)
    return marginals
