"""Time the whole `sentwise label` command beside the paper's set-up and stock int8.

The first run trains the two baselines on CSAbstruct, which needs the `train` extra, and keeps
them in the work folder.
"""

from __future__ import annotations

import argparse
import json
import statistics
import subprocess
import sys
from collections.abc import Callable
from pathlib import Path

from measuring import Cost, describe_machine, measure, print_table

SENTWISE = Path(sys.executable).with_name("sentwise")
BASELINES = [sys.executable, Path(__file__).with_name("baselines.py")]
EXAMPLE = Path(__file__).parents[1] / "examples" / "abstract.txt"
COLD_STARTS = 21

Command = Callable[[Path, Path], list[str | Path]]


def records(path: Path) -> list[dict]:
    return [json.loads(line) for line in path.read_bytes().splitlines()]


def prepare_baselines(data: Path, work: Path) -> None:
    training = [SENTWISE, "train", data / "train.jsonl", "--dev", data / "dev.jsonl"]
    encoders = {
        "paper": ["--recipe", "paper", "--encoder", "google-bert/bert-base-uncased"],
        "stock": ["--encoder", "sentence-transformers/all-MiniLM-L6-v2"],
    }
    for name, flags in encoders.items():
        if not (work / name).exists():
            subprocess.run([*training, "--out", work / name, *flags], check=True)
    if not (work / "stock.onnx").exists():
        subprocess.run([*BASELINES, "export", work / "stock", work / "stock.onnx"], check=True)


def accuracy(command: Command, gold: Path, output: Path) -> float:
    """On CSAbstruct's test split, whose `result` also covers `conclusion`."""
    measure(*command(gold, output))
    return statistics.fmean(
        sentence["label"].replace("conclusion", "result") == label
        for found, record in zip(records(output), records(gold), strict=True)
        for sentence, label in zip(found["sentences"], record["labels"], strict=True)
    )


def compare(commands: dict[str, Command], texts: Path, gold: Path, repeats: int) -> None:
    output = texts.with_name("output.jsonl")
    scores = {name: accuracy(command, gold, output) for name, command in commands.items()}
    slowest, *faster = commands
    costs: dict[str, list[Cost]] = {name: [] for name in commands}
    # In turns, so that a machine's drift falls on both. The paper's set-up takes minutes.
    for name in [slowest, *faster * repeats]:
        costs[name].append(measure(*commands[name](texts, output)))
    count = len(records(texts))
    rates = {name: sorted(count / cost.seconds for cost in runs) for name, runs in costs.items()}
    ours = statistics.median(rates[faster[-1]])
    rows = [
        [
            name,
            f"{statistics.median(rate):.1f} ({rate[0]:.1f} to {rate[-1]:.1f})",
            f"{ours / statistics.median(rate):.1f}",
            f"{scores[name]:.1%}",
            f"{max(cost.megabytes for cost in costs[name]):.0f}",
        ]
        for name, rate in rates.items()
    ]
    header = ["Set-up", "Abstracts a second", "Sentwise is faster by", "Accuracy", "Peak MB"]
    print_table(header, rows)


def scale(command: Command, texts: Path) -> None:
    rows = []
    for times in (1, 10):
        longer = texts.with_name("repeated.jsonl")
        with longer.open("wb") as file:
            file.writelines([texts.read_bytes()] * times)
        cost = measure(*command(longer, texts.with_name("output.jsonl")))
        count = times * len(records(texts))
        rows.append([f"{count:,}", f"{cost.seconds:.1f}", f"{cost.megabytes:.0f}"])
    print_table(["Abstracts", "Seconds", "Peak MB"], rows)


def cold_start(model: str) -> None:
    commands: dict[str, list[str | Path]] = {
        "Importing onnxruntime and tokenizers": [
            sys.executable,
            "-c",
            "import onnxruntime, tokenizers",
        ],
        "Labelling one abstract": [SENTWISE, "label", EXAMPLE, "--model", model, "--quiet"],
    }
    runs = [[measure(*c).seconds for c in commands.values()] for _ in range(COLD_STARTS)]
    medians = [statistics.median(column) for column in zip(*runs, strict=True)]
    rows = [
        [name, f"{seconds:.3f}", f"{seconds / medians[0]:.2f}"]
        for name, seconds in zip(commands, medians, strict=True)
    ]
    print_table(["From a cold process", "Seconds", "Ratio"], rows)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("csabstruct", type=Path, help="the folder of CSAbstruct's three files")
    parser.add_argument("--work", type=Path, default=Path("runs/benchmarks"))
    parser.add_argument("--model", default="builtin")
    parser.add_argument("--repeats", type=int, default=3)
    parser.add_argument("--documents", type=int, help="time only the first so many abstracts")
    arguments = parser.parse_args()
    data, work = arguments.csabstruct, arguments.work
    work.mkdir(parents=True, exist_ok=True)
    prepare_baselines(data, work)
    texts = work / "texts.jsonl"
    abstracts = records(data / "train.jsonl")[: arguments.documents]
    texts.write_text(
        "".join(json.dumps({"text": " ".join(a["sentences"])}) + "\n" for a in abstracts)
    )

    def ours(source: Path, output: Path) -> list[str | Path]:
        flags = ["--model", arguments.model, "--device", "cpu", "--quiet"]
        return [SENTWISE, "label", source, "-o", output, *flags]

    def baseline(name: str) -> Command:
        graph = work / "stock.onnx"
        return lambda source, output: [*BASELINES, name, work / name, source, output, graph]

    print(f"{describe_machine()}; {len(abstracts):,} abstracts")
    commands = {
        "The paper's: BERT-base, torch fp32": baseline("paper"),
        "MiniLM-L6, stock dynamic int8": baseline("stock"),
        "`sentwise label`": ours,
    }
    cold_start(arguments.model)
    compare(commands, texts, data / "test.jsonl", arguments.repeats)
    scale(ours, texts)


if __name__ == "__main__":
    main()
