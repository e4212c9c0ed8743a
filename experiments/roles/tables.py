"""The tables of docs/results.md, from saved results. A dash is a run that has none."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable, Sequence
from statistics import fmean, stdev
from typing import Any

from plan import ABSTRACTS, ARCHITECTURES, LONG_DOCUMENTS, PUBMED

Results = dict[str, dict[str, Any]]


def print_tables(results: Results) -> None:
    def cell(corpus: str, row: str, split: str = "test", *, unseen: bool = False) -> str:
        found = [r[split] for name, r in results.items() if name.startswith(f"{corpus}.{row}.")]
        scores = [_accuracy(part["right"], part["in_train"] if unseen else ()) for part in found]
        if len(scores) > 1:
            return f"{fmean(scores):.1f} ± {stdev(scores):.1f} ({len(scores)} seeds)"
        return f"{scores[0]:.1f}" if scores else "–"

    _print(
        ["Recipe", "csabstruct", "without duplicates", "nicta", "csabstruct dev", "nicta dev"],
        [
            [
                row,
                cell("csabstruct", row),
                cell("csabstruct", row, unseen=True),
                cell("nicta", row),
                *(cell(corpus, row, "dev") for corpus in ABSTRACTS),
            ]
            for row in ("default", "best", "paper")
        ],
    )
    corpora = (*ABSTRACTS, *PUBMED)
    _print(["Model", *corpora], [[row, *(cell(c, row) for c in corpora)] for row in ARCHITECTURES])
    _print(
        ["Corpus", "Windows", "Dev", "Dev, at an edge", "Test", "Test, at an edge"],
        [
            [corpus, method, *_window_cells(results.get(f"{corpus}.{method}.0"))]
            for corpus in LONG_DOCUMENTS
            for method in ("overlap", "halve")
        ],
    )
    joint, apart = (results.get(f"csabstruct.{row}.0") for row in ("joint", "bert-transformer"))
    if joint and apart:
        pairs = Counter(zip(joint["test"]["right"], apart["test"]["right"], strict=True))
        print(
            f"On CSAbstruct, only the joint model is right on {pairs['1', '0']} sentences, "
            f"and only BERT + Transformer on {pairs['0', '1']}."
        )


def _accuracy(right: str, without: Iterable[int] = ()) -> float:
    left_out = set(without)
    marks = "".join(word for n, word in enumerate(right.split(" ")) if n not in left_out)
    return 100 * marks.count("1") / len(marks)


def _window_cells(result: dict[str, Any] | None) -> list[str]:
    if result is None:
        return ["–"] * 4
    cells = []
    for split in (result["dev"], result["test"]):
        pairs = zip(split["right"], split["edge"], strict=True)
        at_edge = "".join(right for right, edge in pairs if edge == "1")
        cells += [f"{_accuracy(marks):.1f}" for marks in (split["right"], at_edge)]
    return cells


def _print(header: Sequence[str], rows: Sequence[Sequence[str]]) -> None:
    for row in (header, ["---"] * len(header), *rows):
        print(f"| {' | '.join(row)} |")
    print()
