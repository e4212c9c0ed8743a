"""Gold labels and weights, as every labelled format gives them."""

from __future__ import annotations

import sys
from collections.abc import Iterable

from sentwise.document import Sentence


def set_labels(sentence: Sentence, labels: Iterable[str]) -> None:
    """One label is the sentence's `label`; several are its `allowed` set."""
    names = tuple(dict.fromkeys(name for label in labels if (name := label.strip())))
    sentence.label, sentence.allowed = (names[0], ()) if len(names) == 1 else (None, names)


def is_weight(value: object) -> bool:
    """Whether `value` is a finite number that is not negative."""
    if isinstance(value, bool) or not isinstance(value, int | float):
        return False
    return 0 <= value <= sys.float_info.max
