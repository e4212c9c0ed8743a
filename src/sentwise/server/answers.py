"""From a request's documents to the answer with their records."""

from __future__ import annotations

import asyncio
import io
from collections.abc import Callable, Sequence
from typing import Any

from fastapi import HTTPException, Request, Response

from sentwise.document import Document, Origin
from sentwise.errors import InputError, SentwiseError
from sentwise.formats.readers import json_records
from sentwise.formats.readers.source import Options, Source
from sentwise.formats.readers.streams import Lookahead
from sentwise.inference.model import Model
from sentwise.server.metrics import Metrics
from sentwise.server.workers import Workers

_TEXT_FIELDS = frozenset(("text", "sentences", "abstract"))


class Answers:
    def __init__(self, model: Model, workers: Workers, metrics: Metrics) -> None:
        self.tasks = _tasks(model)
        self._workers, self._metrics = workers, metrics

    async def give(
        self,
        request: Request,
        task: str,
        work: Callable[[Document], Document],
        values: Sequence[Any],
    ) -> Response:
        if task not in self.tasks:
            raise HTTPException(422, f"this server's model cannot {task}: it was not trained to")
        try:
            documents = await asyncio.to_thread(_documents, values)
            records = await self._workers.records(work, documents, request.is_disconnected)
        except InputError as error:
            if error.file:  # A request has no file, so the fault is in the model's folder.
                raise
            raise HTTPException(422, str(error)) from None
        self._metrics.documents.labels(request.scope["path"]).inc(len(records))
        content = b'{"documents": [%b]}\n' % b",".join(records)
        return Response(content, media_type="application/json")


def _tasks(model: Model) -> list[str]:
    """What the model can do, found by trying. That also readies it for the first request."""
    tasks, failures = [], []
    for task, work in (("label", model.label), ("summarize", model.summarize)):
        try:
            work("This is a test. It has two sentences.")
        except SentwiseError as error:
            failures.append(error)
        else:
            tasks.append(task)
    if not tasks:
        raise failures[0]
    return tasks


def _documents(values: Sequence[Any]) -> list[Document]:
    placed = [(Origin(place=f"documents[{index}]"), value) for index, value in enumerate(values)]
    for origin, value in placed:
        if not isinstance(value, dict) or _TEXT_FIELDS.isdisjoint(value):
            cause = 'a document must be an object with "text", "sentences" or "abstract"'
            raise origin.error(cause)
    documents = []
    source = Source("", Lookahead(io.BytesIO().read), Options())
    for record in json_records.documents(source, iter(placed)):
        if isinstance(record, InputError):
            raise record
        documents.append(record)
    return documents
