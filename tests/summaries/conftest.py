import json
import random

import pytest

FILLERS = ["We enrolled adults", "We measured weight", "Homes were randomised", "Costs are rising"]
FINDINGS = ["Risk fell by half", "Scores improved greatly", "Pain was lower"]
ENDINGS = ["here in winter", "at night in winter", "in the north here", "last year at night"]


def make_papers(count, seed):
    """Each one's summary is its two findings, which stand anywhere among ten other sentences."""
    rng = random.Random(seed)
    for _ in range(count):
        summary = rng.sample(FINDINGS, 2)
        findings = [f"{start} {rng.choice(ENDINGS)}." for start in summary]
        others = rng.sample([f"{start} {end}." for start in FILLERS for end in ENDINGS], 10)
        sentences = rng.sample(findings + others, 12)
        yield {"sentences": sentences, "summary": summary, "abstract": summary[0]}


@pytest.fixture(scope="session")
def papers(tmp_path_factory):
    """A folder with train.jsonl and dev.jsonl."""
    folder = tmp_path_factory.mktemp("papers")
    for seed, (name, count) in enumerate([("train", 32), ("dev", 6)]):
        lines = [json.dumps(record) + "\n" for record in make_papers(count, seed)]
        (folder / f"{name}.jsonl").write_text("".join(lines))
    return folder


@pytest.fixture(scope="session")
def train_summary(train_tiny, papers):
    def run(out, data=papers / "train.jsonl", **changes):
        return train_tiny(out, data, **{"dev": papers / "dev.jsonl", "task": "summary"} | changes)

    return run


@pytest.fixture(scope="session")
def labeller(train_tiny, tmp_path_factory):
    """It reads each sentence apart, as so small a model is lost in a long window."""
    folder = tmp_path_factory.mktemp("models") / "labeller"
    train_tiny(folder, recipe="bert-transformer", context_layer=False, epochs=6)
    return folder


@pytest.fixture(scope="session")
def both(train_summary, labeller, tmp_path_factory):
    """The folder of `labeller` with a summary head."""
    folder = tmp_path_factory.mktemp("models") / "both"
    train_summary(folder, recipe="summary-head", encoder=labeller, epochs=20)
    return folder
