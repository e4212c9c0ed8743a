import threading
from contextlib import ExitStack

import httpx
import pytest

import sentwise
from sentwise.server.listener import Listener
from sentwise.server.settings import Settings


@pytest.fixture(scope="session")
def model_folder(tiny_model, corpus, tmp_path_factory):
    """The tiny model, with a summary head beside its roles."""
    from sentwise.training import train

    papers = list(sentwise.read(corpus / "dev.jsonl"))
    for paper in papers:
        paper.meta["summary"] = paper.sentences[-1].text
    folder = tmp_path_factory.mktemp("served") / "model"
    settings = {"task": "summary", "recipe": "summary-head", "encoder": tiny_model, "epochs": 1}
    train(papers, dev=papers, out=folder, device="cpu", threads=1, quiet=True, **settings)
    return folder


@pytest.fixture(scope="session")
def model(model_folder):
    return sentwise.load(model_folder)


@pytest.fixture
def serve(model):
    """`serve(**settings)` starts a real server on a free port, and returns a client of it."""
    with ExitStack() as stack:

        def start(model=model, **changes):
            limits = {"max_body": 1_000_000, "max_upload": 2_000_000, "max_queue": 8, "threads": 2}
            listener = stack.enter_context(Listener("127.0.0.1", 0))
            ready = threading.Event()
            arguments = model, Settings(**limits | changes), ready.set
            thread = threading.Thread(target=listener.serve, args=arguments, daemon=True)
            thread.start()
            stack.callback(thread.join, 60)
            stack.callback(listener.stop)
            assert ready.wait(60)
            client = httpx.Client(base_url=listener.url, timeout=60, trust_env=False)
            return stack.enter_context(client)

        yield start


@pytest.fixture
def client(serve):
    return serve()


class HeldModel:
    """A model that waits at the text "Wait." until released, and fails at "Fail ..."."""

    def __init__(self, model):
        self.labels, self.summarize, self._label = model.labels, model.summarize, model.label
        self.entered, self.release = threading.Semaphore(0), threading.Event()
        self.texts = []

    def label(self, document, **options):
        text = getattr(document, "text", "")
        self.texts.append(text)
        if text == "Wait.":
            self.entered.release()
            assert self.release.wait(60)
        if text.startswith("Fail"):
            raise ValueError(text)
        return self._label(document, **options)


@pytest.fixture
def held(model, serve):
    held = HeldModel(model)
    yield held
    held.release.set()
