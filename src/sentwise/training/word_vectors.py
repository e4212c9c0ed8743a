"""Read word vectors in the text format of GloVe, fastText and word2vec."""

from __future__ import annotations

from pathlib import Path

import numpy as np
import torch
from tokenizers import Tokenizer, models, normalizers, pre_tokenizers

from sentwise.errors import InputError
from sentwise.inference.packer import Packer
from sentwise.text.windows import WindowSettings

# The pre-tokenizer splits at brackets, so no text can produce these.
_UNKNOWN, _START, _SEPARATOR = _SPECIAL = ("[UNK]", "[CLS]", "[SEP]")


def read_word_vectors(path: Path, settings: WindowSettings) -> tuple[torch.Tensor, Packer]:
    """The table, and a packer for its lower-cased words. A word's first spelling wins."""
    vectors: dict[str, np.ndarray] = {}
    width = 0
    try:
        with path.open(encoding="utf-8-sig", newline="\n") as lines:
            for number, line in enumerate(lines, 1):
                fields = line.rstrip().split(" ")
                is_header = number == 1 and len(fields) == 2 and all(map(str.isdigit, fields))
                if is_header or not line.strip():
                    continue
                width = width or len(fields) - 1
                word = " ".join(fields[:-width]).lower()
                vectors.setdefault(word, _numbers(fields, width, path, number))
    except OSError as error:
        raise InputError(path, f"cannot be read: {error.strerror}") from error
    except UnicodeDecodeError as error:
        raise InputError(path, "not UTF-8 text; save binary word vectors as text first") from error
    if not vectors:
        raise InputError(path, "the file has no word vectors")
    ids = {word: number for number, word in enumerate((*_SPECIAL, *vectors))}
    tokenizer = Tokenizer(models.WordLevel(ids, unk_token=_UNKNOWN))
    tokenizer.normalizer = normalizers.Lowercase()
    tokenizer.pre_tokenizer = pre_tokenizers.BertPreTokenizer()
    table = torch.from_numpy(np.stack([np.zeros(width, np.float32)] * 3 + [*vectors.values()]))
    packer = Packer(
        tokenizer=tokenizer, settings=settings, start=ids[_START], separator=ids[_SEPARATOR]
    )
    return table, packer


def _numbers(fields: list[str], width: int, path: Path, line: int) -> np.ndarray:
    try:
        vector = np.array(fields[-width:], np.float32)
        if 0 < width < len(fields) and np.isfinite(vector).all():
            return vector
    except ValueError:
        pass
    raise InputError(path, f"expected a word and {width or 'its'} numbers", f"line {line}")
