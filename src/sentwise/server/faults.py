"""Word each fault as `{"detail": "where: what"}`, with the status that fits it."""

from __future__ import annotations

from collections.abc import Iterable

from fastapi import FastAPI, Request
from fastapi.exceptions import RequestValidationError
from starlette.exceptions import HTTPException
from starlette.responses import JSONResponse, Response

from sentwise.formats.readers.json_values import parse_failure, safe_text
from sentwise.server.settings import MEGABYTE

_FAULTS_NAMED = 5
_ENVELOPE = 'the body must be a JSON object such as {"documents": [{"text": "..."}]}'


def refusal(fault: HTTPException) -> Response:
    return JSONResponse({"detail": safe_text(fault.detail)}, fault.status_code, fault.headers)


def too_large(what: str, limit: int) -> HTTPException:
    return HTTPException(413, f"{what} is over the limit of {limit / MEGABYTE:g} MB")


def explain_faults(app: FastAPI) -> None:
    """FastAPI's own answers echo the whole input, or leave the cause out."""

    @app.exception_handler(HTTPException)
    async def refused(_: Request, fault: HTTPException) -> Response:
        if fault.status_code == 400 and isinstance(fault.__cause__, ValueError | RecursionError):
            return refusal(_unparsed(fault.__cause__))
        return refusal(fault)

    @app.exception_handler(RequestValidationError)
    async def invalid(_: Request, error: RequestValidationError) -> Response:
        return refusal(_invalid(error))


def _unparsed(error: ValueError | RecursionError) -> HTTPException:
    cause = "not valid UTF-8" if isinstance(error, UnicodeError) else parse_failure(error)
    return HTTPException(400, f"the body: {cause}")


def _invalid(error: RequestValidationError) -> HTTPException:
    if isinstance(error.__cause__, ValueError):
        return _unparsed(error.__cause__)
    if isinstance(error.body, bytes):
        return HTTPException(415, "the Content-Type header must be application/json")
    faults = [
        f"{place}: {fault['msg']}" if (place := _place(fault["loc"][1:])) else _ENVELOPE
        for fault in error.errors()[:_FAULTS_NAMED]
    ]
    return HTTPException(422, "; ".join(faults))


def _place(steps: Iterable[str | int]) -> str:
    return "".join(f"[{s}]" if isinstance(s, int) else f".{s:.60}" for s in steps).removeprefix(".")
