"""The public routes."""

from __future__ import annotations

import asyncio
import io
from collections.abc import Callable, Sequence
from functools import partial
from typing import Any

from fastapi import APIRouter, HTTPException, Request, Response
from prometheus_client import CONTENT_TYPE_LATEST, generate_latest

from sentwise.document import Document, Origin
from sentwise.errors import InputError
from sentwise.formats.readers import json_records
from sentwise.formats.readers.source import Options, Source
from sentwise.formats.readers.streams import Lookahead
from sentwise.inference.model import Model
from sentwise.server.metrics import Metrics
from sentwise.server.schemas import Fault, Health, LabelRequest, Records, SummarizeRequest
from sentwise.server.workers import Workers

_TEXT_FIELDS = frozenset(("text", "sentences", "abstract"))
_REFUSALS: dict[int | str, dict[str, Any]] = {
    status: {"model": Fault, "description": description}
    for status, description in {
        400: "The body is not valid JSON.",
        401: "The API key is missing or wrong.",
        403: "Another website sent the request.",
        408: "The body stopped arriving.",
        413: "The body is too large.",
        415: "The Content-Type is not application/json.",
        422: "A field is wrong, or the model cannot do this task.",
        429: "The queue is full. Retry-After gives the seconds to wait.",
    }.items()
}


def api_routes(model: Model, tasks: Sequence[str], workers: Workers, metrics: Metrics) -> APIRouter:
    router = APIRouter()
    post = partial(router.post, response_model=Records, responses=_REFUSALS)

    def require(task: str) -> None:
        if task not in tasks:
            raise HTTPException(422, f"this server's model cannot {task}: it was not trained to")

    async def answer(
        request: Request, values: Sequence[Any], work: Callable[[Document], Document]
    ) -> Response:
        documents = await asyncio.to_thread(_documents, values)
        try:
            records = await workers.records(work, documents, request.is_disconnected)
        except InputError as error:
            if error.file:  # A request has no file, so the fault is in the model's folder.
                raise
            raise HTTPException(422, str(error)) from None
        metrics.documents.labels(request.scope["path"]).inc(len(records))
        return Response(
            b'{"documents": [%b]}\n' % b",".join(records), 200, None, "application/json"
        )

    @post("/v1/label", operation_id="label")
    async def label(body: LabelRequest, request: Request) -> Response:
        """Label each sentence of each document."""
        require("label")
        work = partial(model.label, ignore_headings=body.ignore_headings)
        return await answer(request, body.documents, work)

    @post("/v1/summarize", operation_id="summarize")
    async def summarize(body: SummarizeRequest, request: Request) -> Response:
        """Choose the sentences that best sum up each document."""
        require("summarize")
        if body.sentences and body.words:
            raise HTTPException(422, 'give "sentences" or "words", not both')
        work = partial(model.summarize, sentences=body.sentences, words=body.words)
        return await answer(request, body.documents, work)

    @router.get("/healthz", operation_id="health")
    async def health() -> Health:
        """Answers once the model is ready, however full the queue is. Needs no key."""
        return Health(status="ok")

    @router.get("/metrics", operation_id="metrics", response_class=Response)
    async def prometheus_metrics() -> Response:
        """Counts and timings, in Prometheus's text format."""
        return Response(generate_latest(metrics.registry), media_type=CONTENT_TYPE_LATEST)

    return router


def _documents(values: Sequence[Any]) -> list[Document]:
    placed = [(Origin(place=f"documents[{index}]"), value) for index, value in enumerate(values)]
    for origin, value in placed:
        if not isinstance(value, dict) or _TEXT_FIELDS.isdisjoint(value):
            cause = 'a document must be an object with "text", "sentences" or "abstract"'
            raise HTTPException(422, str(origin.error(cause)))
    documents = []
    source = Source("", Lookahead(io.BytesIO().read), Options())
    for record in json_records.documents(source, iter(placed)):
        if isinstance(record, InputError):
            raise HTTPException(422, str(record))
        documents.append(record)
    return documents
