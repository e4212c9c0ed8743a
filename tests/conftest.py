import functools
import json
import random
import shutil
from pathlib import Path

import pytest
from hypothesis import settings

settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
settings.load_profile("seeded")


@pytest.fixture(scope="session")
def shared():
    """The folder of real data beside the checkout."""
    folder = Path(__file__).resolve().parents[2] / "shared"
    if not folder.is_dir():
        pytest.skip("the real data in ../shared is absent")
    return folder


# Each label has words of its own, so that a tiny model learns them in a few steps.
PHRASES = {
    "background": ["Falls are common", "Little is known about sleep", "Costs are rising"],
    "method": ["We enrolled adults", "We measured weight", "Homes were randomised"],
    "result": ["Risk fell by half", "Scores improved greatly", "Pain was lower"],
}
ENDINGS = ["here", "in winter", "at night", "in the north", "last year"]


def make_records(count, seed):
    rng = random.Random(seed)
    for _ in range(count):
        labels = rng.choices(list(PHRASES), k=rng.randint(2, 6))
        sentences = [f"{rng.choice(PHRASES[label])} {rng.choice(ENDINGS)}." for label in labels]
        yield {"sentences": sentences, "labels": labels}


@pytest.fixture(scope="session")
def corpus(tmp_path_factory):
    """A folder with train.jsonl and dev.jsonl."""
    folder = tmp_path_factory.mktemp("corpus")
    for seed, (name, count) in enumerate([("train", 80), ("dev", 20)]):
        lines = [json.dumps(record) + "\n" for record in make_records(count, seed)]
        (folder / f"{name}.jsonl").write_text("".join(lines))
    return folder


@pytest.fixture(scope="session")
def make_encoder(tmp_path_factory):
    """Writes a tiny Hugging Face encoder of a family, with random weights."""
    import tokenizers
    import torch
    import transformers

    text = " ".join([*ENDINGS, *(p for phrases in PHRASES.values() for p in phrases)])
    # The special tokens stand where no published vocabulary has them.
    words = ["[UNK]", "[PAD]", ".", *sorted(set(text.lower().split())), "[SEP]", "[CLS]"]

    @functools.cache
    def make(family="bert", spread=0.02):
        vocabulary = {word: number for number, word in enumerate(words)}
        tokenizer = tokenizers.Tokenizer(tokenizers.models.WordPiece(vocabulary, unk_token="[UNK]"))
        tokenizer.normalizer = tokenizers.normalizers.BertNormalizer()
        tokenizer.pre_tokenizer = tokenizers.pre_tokenizers.BertPreTokenizer()
        special = {f"{name}_token": f"[{name.upper()}]" for name in ("unk", "pad", "sep", "cls")}
        config = transformers.AutoConfig.for_model(
            family,
            vocab_size=len(words),
            hidden_size=32,
            num_attention_heads=2,
            num_hidden_layers=3,
            max_position_embeddings=200,
            initializer_range=spread,
            pad_token_id=1,
            **{"hidden_dim" if family == "distilbert" else "intermediate_size": 64},
        )
        folder = tmp_path_factory.mktemp(family)
        torch.manual_seed(0)
        transformers.AutoModel.from_config(config).save_pretrained(folder)
        fast = transformers.PreTrainedTokenizerFast(tokenizer_object=tokenizer, **special)
        fast.save_pretrained(folder)
        return folder

    return make


@pytest.fixture(scope="session")
def train_tiny(corpus, make_encoder):
    """`train_tiny(out, **changes)` trains a tiny model in a second or two."""
    from sentwise.training import train

    def run(out, data=corpus / "train.jsonl", **changes):
        settings = {
            "dev": corpus / "dev.jsonl",
            "encoder": make_encoder(),
            "epochs": 2,
            "batch_size": 4,
            "learning_rate": 3e-3,
            "head_learning_rate": 3e-3,
            "freeze_embeddings": False,
            "precision": "fp32",
            "device": "cpu",
            "threads": 1,
            "quiet": True,
        }
        return train(data, out=out, **settings | changes)

    return run


@pytest.fixture(scope="session")
def tiny_model(train_tiny, make_encoder, tmp_path_factory):
    """The folder of a model that has learned `corpus`."""
    folder = tmp_path_factory.mktemp("models") / "tiny"
    # With rotary positions, an untrained encoder soon finds the sentence before each separator.
    train_tiny(folder, encoder=make_encoder("modernbert"), epochs=15, dropout=0)
    return folder


@pytest.fixture(scope="session")
def cli():
    """`cli("label", path)` runs the command in this process. A traceback fails the test."""
    from typer.testing import CliRunner

    from sentwise.cli import app

    def run(*arguments, stdin=None):
        return CliRunner().invoke(app, list(map(str, arguments)), stdin, catch_exceptions=False)

    return run


@pytest.fixture(scope="module")
def browser():
    """Headless Chromium. It closes with the module, since Playwright holds an event loop."""
    executable = shutil.which("chromium")
    if executable is None:
        pytest.skip("chromium is not on PATH")
    playwright = pytest.importorskip("playwright.sync_api")
    with playwright.sync_playwright() as driver:
        chromium = driver.chromium.launch(executable_path=executable)
        yield chromium
        chromium.close()
