"""The public routes."""

from __future__ import annotations

from functools import partial
from typing import Any

from fastapi import APIRouter, HTTPException, Request, Response
from prometheus_client import CONTENT_TYPE_LATEST, generate_latest

from sentwise.inference.model import Model
from sentwise.server.answers import Answers
from sentwise.server.metrics import Metrics
from sentwise.server.schemas import Fault, Health, LabelRequest, Records, SummarizeRequest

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


def api_routes(model: Model, answers: Answers, metrics: Metrics) -> APIRouter:
    router = APIRouter()
    post = partial(router.post, response_model=Records, responses=_REFUSALS)

    @post("/v1/label", operation_id="label")
    async def label(body: LabelRequest, request: Request) -> Response:
        """Label each sentence of each document."""
        work = partial(model.label, ignore_headings=body.ignore_headings)
        return await answers.give(request, "label", work, body.documents)

    @post("/v1/summarize", operation_id="summarize")
    async def summarize(body: SummarizeRequest, request: Request) -> Response:
        """Choose the sentences that best sum up each document."""
        if body.sentences and body.words:
            raise HTTPException(422, 'give "sentences" or "words", not both')
        work = partial(model.summarize, sentences=body.sentences, words=body.words)
        return await answers.give(request, "summarize", work, body.documents)

    @router.get("/healthz", operation_id="health")
    async def health() -> Health:
        """Answers once the model is ready, however full the queue is. Needs no key."""
        return Health(status="ok")

    @router.get("/metrics", operation_id="metrics", response_class=Response)
    async def prometheus_metrics() -> Response:
        """Counts and timings, in Prometheus's text format."""
        return Response(generate_latest(metrics.registry), media_type=CONTENT_TYPE_LATEST)

    return router
