"""Time the summariser beside sumy's LexRank, and on documents of 2,000 and 20,000 sentences."""

from __future__ import annotations

import argparse
import json
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path

import baselines
import corpus

import sentwise
from sentwise import Document


def seconds(work: Callable[[Document], object], documents: list[Document]) -> float:
    """For one document, on average."""
    started = time.perf_counter()
    for document in documents:
        work(document)
    return round((time.perf_counter() - started) / len(documents), 3)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="the folder that holds summaries/scisummnet")
    parser.add_argument("--model", default="builtin")
    parser.add_argument("--papers", type=int, default=30)
    parser.add_argument("--lengths", type=int, nargs="+", default=[2000, 20_000])
    arguments = parser.parse_args()
    papers = corpus.scisummnet(arguments.data, "test")
    sample = papers[: arguments.papers]
    ours = sentwise.load(arguments.model, device="cpu", threads=1).summarize
    timed = partial(seconds, documents=sample)
    for warm_up in (ours, baselines.lexrank):
        warm_up(papers[-1])
    result = {"ours_a_paper": timed(ours), "lexrank_a_paper": timed(baselines.lexrank)}
    texts = [sentence.text for paper in papers for sentence in paper.sentences]
    for length in arguments.lengths:
        long = Document.from_sentences(texts[:length], meta=papers[0].meta)
        result[f"ours_{len(long.sentences)}_sentences"] = seconds(ours, [long])
    print(json.dumps({"seconds_on_one_core": result}, indent=2))


if __name__ == "__main__":
    main()
