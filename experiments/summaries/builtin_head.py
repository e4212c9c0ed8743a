"""Add the summary head to the built-in model. Run it again to go on after an interruption."""

from __future__ import annotations

import argparse
from pathlib import Path

from sentwise.training import train


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="the folder that holds summaries/scisummnet")
    parser.add_argument("--model", default="builtin", help="the model that gets the head")
    parser.add_argument("--out", type=Path, required=True, help="the model folder to write")
    arguments = parser.parse_args()
    splits = arguments.data / "summaries" / "scisummnet"
    train(
        splits / "train.jsonl.gz",
        dev=splits / "dev.jsonl.gz",
        out=arguments.out,
        task="summary",
        recipe="summary-head",
        encoder=arguments.model,
        device="cpu",
    )


if __name__ == "__main__":
    main()
