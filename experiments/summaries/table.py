"""Measure each row of the tables in docs/summaries.md that has no saved result, and print them.

The paper's rows train MiniLM, cut to three layers, for one epoch on every fourth training paper.
"""

from __future__ import annotations

import argparse
import json
from collections.abc import Callable, Iterable, Iterator
from functools import partial
from pathlib import Path

import baselines
import corpus

import sentwise
from sentwise import Document
from sentwise.evaluation.summaries import Rouge, first_sentences, oracle
from sentwise.summaries.paper import reference_of
from sentwise.summaries.rouge import Words, words_of
from sentwise.summaries.selection import Length
from sentwise.text.segment import segment

Summariser = Callable[[list[Document]], Iterable[list[Words]]]

PAPER_ROWS = {
    "bert-transformer": ("bert-transformer", "none"),
    "joint": ("paper", "none"),
    "joint-abstract-rouge": ("paper", "abstract-rouge"),
}
# The same for all three. The paper's rate and batch are for fifty times as much data.
SMALL_RUN = {
    "encoder": "sentence-transformers/all-MiniLM-L6-v2",
    "layers": 3,
    "freeze_embeddings": True,
    "epochs": 1,
    "learning_rate": 1e-4,
    "head_learning_rate": 1e-3,
}
# About 80 sentences a step in each architecture's own windows.
BATCH_SIZES = {"bert-transformer": 3, "paper": 8}
ARTICLE_ROWS = ("first-ten", "tfidf-centrality", "lexrank", "oracle", "ours-no-abstract")


def by_numbers(choose: Callable[[Document], list[int]]) -> Summariser:
    return lambda papers: ([words_of(p.sentences[n].text) for n in choose(p)] for p in papers)


def by_model(model: str | Path, papers: list[Document], **options: bool) -> Iterator[list[Words]]:
    for summary in sentwise.load(model).summarize_all(papers, **options):
        yield [words_of(sentence.text) for sentence in summary.sentences]


def by_training(name: str, data: Path, work: Path, papers: list[Document]) -> Iterator[list[Words]]:
    from sentwise.training import train

    recipe, features = PAPER_ROWS[name]
    if not (work / name).exists():
        train(
            corpus.scisummnet(data, "train")[::4],
            dev=corpus.scisummnet(data, "dev")[:10],  # One epoch leaves dev nothing to choose.
            out=work / name,
            task="summary",
            recipe=recipe,
            summary={"features": features},
            batch_size=BATCH_SIZES[recipe],
            **SMALL_RUN,
        )
    return by_model(work / name, papers)


def summarisers(model: str, data: Path, work: Path) -> dict[str, Summariser]:
    return {
        "first-ten": lambda papers: (first_sentences(p, Length()) for p in papers),
        "tfidf-centrality": by_numbers(baselines.tfidf_centrality),
        "lexrank": by_numbers(baselines.lexrank),
        "abstract-rouge": by_numbers(baselines.abstract_rouge),
        "abstract-overlap": by_numbers(baselines.abstract_overlap),
        "oracle": lambda papers: (oracle(p, reference_of(p), Length()) for p in papers),
        "ours": partial(by_model, model),
        "ours-no-abstract": partial(by_model, model, ignore_abstract=True),
        "ours-top-ten": partial(by_model, model, allow_repeats=True),
        **{name: partial(by_training, name, data, work) for name in PAPER_ROWS},
    }


def measure(summarise: Summariser, papers: list[Document], result: Path) -> dict[str, float]:
    if not result.exists():
        scores = list(map(Rouge.of, summarise(papers), map(reference_of, papers)))
        means = {key: round(100 * value, 2) for key, value in Rouge.mean(scores)._asdict().items()}
        each = [round(100 * score.rouge2, 1) for score in scores]
        result.write_text(json.dumps(means | {"rouge2_by_paper": each}) + "\n")
    saved = json.loads(result.read_text())
    return {key: saved[key] for key in Rouge._fields}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="the folder that holds summaries/scisummnet")
    parser.add_argument("--articles", type=Path, help="measure on this folder of JATS instead")
    parser.add_argument("--model", default="builtin")
    parser.add_argument("--rows", nargs="+", help="only these")
    parser.add_argument("--work", type=Path, default=Path("runs/summaries"))
    parser.add_argument("--results", type=Path, default=Path(__file__).parent / "results")
    arguments = parser.parse_args()
    rows = summarisers(arguments.model, arguments.data, arguments.work)
    if arguments.articles:
        name, papers, usual = "articles", corpus.articles(arguments.articles), [*ARTICLE_ROWS]
    else:
        name, papers, usual = "scisummnet", corpus.scisummnet(arguments.data, "test"), [*rows]
    papers = [segment(paper) for paper in papers]
    arguments.results.mkdir(parents=True, exist_ok=True)
    print("| Row | ROUGE-1 | ROUGE-2 | ROUGE-Lsum | Per-sentence ROUGE-L |\n|---|---|---|---|---|")
    for row in arguments.rows or usual:
        scores = measure(rows[row], papers, arguments.results / f"{name}-{row}.json")
        print(f"| {row} | {' | '.join(f'{x:.1f}' for x in scores.values())} |", flush=True)


if __name__ == "__main__":
    main()
