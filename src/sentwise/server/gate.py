"""What every request passes on its way in: access, the queue, the size limit and the count."""

from __future__ import annotations

import asyncio
import logging
import time
import traceback
from collections.abc import Collection, Iterator
from contextlib import contextmanager, suppress

from prometheus_client import Gauge
from starlette.datastructures import Headers
from starlette.exceptions import HTTPException
from starlette.requests import ClientDisconnect
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from sentwise.server import access
from sentwise.server.faults import refusal, too_large
from sentwise.server.metrics import Metrics
from sentwise.server.settings import MAX_FILES, Settings

_CLIENT_LEFT = 499  # As nginx counts it.
_DRAIN_SECONDS = 5
_FILE_ROUTES = ("/page/read", "/page/write")
_HEADERS = [
    (b"cache-control", b"no-store"),
    (b"x-content-type-options", b"nosniff"),
    (b"cross-origin-resource-policy", b"same-origin"),
    (
        b"content-security-policy",
        b"default-src 'none'; script-src 'self'; style-src 'self'; connect-src 'self'; "
        b"img-src data:; base-uri 'none'; form-action 'none'; frame-ancestors 'none'",
    ),
]


class Queue:
    """Places are taken before a body is read, so requests turned away cost no memory."""

    def __init__(self, places: int, max_bytes: int, gauge: Gauge) -> None:
        self.max_bytes = max_bytes
        self._places, self._taken = places, 0
        gauge.set_function(lambda: self._taken)

    @contextmanager
    def place(self) -> Iterator[None]:
        if self._taken >= self._places:
            cause = f"the server is busy: its queue of {self._places} is full"
            raise HTTPException(429, cause, {"Retry-After": "1"})
        self._taken += 1
        try:
            yield
        finally:
            self._taken -= 1


class Exchange:
    """One request and its answer, with limits on the body."""

    def __init__(self, scope: Scope, receive: Receive, send: Send, stall_seconds: float) -> None:
        self.headers = Headers(scope=scope)
        self.status = 0
        self._receive, self._send, self._stall_seconds = receive, send, stall_seconds
        self._limit = self._size = 0
        self._arriving = True

    def limit_to(self, max_bytes: int) -> None:
        self._limit = max_bytes
        if int(self.headers.get("content-length", 0)) > max_bytes:
            raise too_large("the body", max_bytes)

    async def receive(self) -> Message:
        try:
            async with asyncio.timeout(self._stall_seconds if self._arriving else None):
                message = await self._receive()
        except TimeoutError:
            self._arriving = False
            cause = f"the body stopped arriving for {self._stall_seconds:g} seconds"
            raise HTTPException(408, cause, {"Connection": "close"}) from None
        self._arriving = message.get("more_body", False)
        self._size += len(message.get("body", b""))
        if self._size > self._limit:
            raise too_large("the body", self._limit)
        return message

    async def send(self, message: Message) -> None:
        if message["type"] == "http.response.start":
            self.status = message["status"]
            message["headers"] = [*message["headers"], *_HEADERS]
            if self.status >= 400 and (self._size or "expect" not in self.headers):
                await self._drain()
        await self._send(message)

    async def _drain(self) -> None:
        """A client that is still sending would see a broken connection instead of the refusal."""
        with suppress(TimeoutError):
            async with asyncio.timeout(_DRAIN_SECONDS):
                while self._arriving:
                    self._arriving = (await self._receive()).get("more_body", False)


class Gate:
    def __init__(
        self,
        app: ASGIApp,
        *,
        settings: Settings,
        metrics: Metrics,
        routes: Collection[str],
        on_loopback: bool,
    ) -> None:
        self._app, self._settings, self._metrics = app, settings, metrics
        self._routes, self._on_loopback = routes, on_loopback
        self._api = Queue(settings.max_queue, settings.max_body, metrics.queued.labels("api"))
        self._files = Queue(MAX_FILES, settings.max_upload, metrics.queued.labels("files"))

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            await self._app(scope, receive, send)
            return
        started = time.perf_counter()
        route = scope["path"] if scope["path"] in self._routes else "other"
        exchange = Exchange(scope, receive, send, self._settings.stall_seconds)
        try:
            await self._admit(scope, exchange)
        except ClientDisconnect:
            exchange.status = _CLIENT_LEFT
        except Exception as error:
            fault = error if isinstance(error, HTTPException) else _failure(route, error)
            if not exchange.status:
                await refusal(fault)(scope, receive, exchange.send)
        self._metrics.requests.labels(route, exchange.status).inc()
        if exchange.status == 200:
            self._metrics.seconds.labels(route).observe(time.perf_counter() - started)

    async def _admit(self, scope: Scope, exchange: Exchange) -> None:
        if self._settings.api_key is not None:
            access.check_key(scope["path"], exchange.headers, self._settings.api_key)
        elif self._on_loopback:
            access.check_host(exchange.headers)
        if scope["method"] != "POST":
            await self._app(scope, exchange.receive, exchange.send)
            return
        access.check_origin(exchange.headers)
        queue = self._files if scope["path"] in _FILE_ROUTES else self._api
        exchange.limit_to(queue.max_bytes)
        with queue.place():
            await self._app(scope, exchange.receive, exchange.send)


def _failure(route: str, error: Exception) -> HTTPException:
    """Log where it failed, but not the exception's message, which may quote a user's text."""
    frames = "".join(traceback.format_tb(error.__traceback__)).rstrip()
    logging.getLogger("sentwise.server").error("%s in %s\n%s", type(error).__name__, route, frames)
    return HTTPException(500, "the server failed on this request; its log says where")
