"""Put the routes and the gate together as one application."""

from __future__ import annotations

from fastapi import FastAPI, Response
from fastapi.routing import APIRoute

from sentwise import __version__
from sentwise.inference.hardware import thread_count
from sentwise.inference.model import Model
from sentwise.server.answers import Answers
from sentwise.server.api import api_routes
from sentwise.server.faults import explain_faults
from sentwise.server.gate import Gate
from sentwise.server.metrics import Metrics
from sentwise.server.page import page_routes
from sentwise.server.reference import reference_page
from sentwise.server.settings import MEGABYTE, Settings
from sentwise.server.workers import Workers


def create_app(model: Model, settings: Settings, *, on_loopback: bool) -> FastAPI:
    app = FastAPI(
        title="Sentwise API",
        version=__version__,
        description=(
            f"A body may have {settings.max_body / MEGABYTE:g} MB, "
            f"and {settings.max_queue} requests may be running or waiting."
        ),
        docs_url=None,
        redoc_url=None,
    )
    metrics = Metrics()
    answers = Answers(model, Workers(thread_count(settings.threads)), metrics)
    routers = api_routes(model, answers, metrics), page_routes(model, answers, settings)
    for router in routers:
        app.include_router(router)
    if settings.api_key is not None:
        _describe_key(app)
    reference = reference_page(app.openapi())

    @app.get("/docs", include_in_schema=False)
    async def show_reference() -> Response:
        return Response(reference, media_type="text/html")

    explain_faults(app)
    paths = {r.path for router in routers for r in router.routes if isinstance(r, APIRoute)}
    app.add_middleware(
        Gate, settings=settings, metrics=metrics, routes=paths, on_loopback=on_loopback
    )
    return app


def _describe_key(app: FastAPI) -> None:
    """The gate checks the key before any route is chosen, so FastAPI does not know of it."""
    openapi = app.openapi()
    openapi["components"]["securitySchemes"] = {"key": {"type": "http", "scheme": "bearer"}}
    openapi["security"] = [{"key": []}]
    openapi["paths"]["/healthz"]["get"]["security"] = []
    app.openapi = lambda: openapi  # type: ignore[method-assign]
