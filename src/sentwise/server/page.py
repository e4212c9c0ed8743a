"""The page and the routes that only it uses. They are not public, and may change."""

from __future__ import annotations

import asyncio
import json
import tempfile
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from importlib.resources import files
from typing import IO, Any, Literal, TypeVar

from fastapi import APIRouter, HTTPException, Request, Response

from sentwise.document import Document
from sentwise.errors import SentwiseError
from sentwise.formats.readers.source import Options
from sentwise.inference.model import Model
from sentwise.report.reading import UNCERTAIN_BELOW
from sentwise.server.answers import Answers
from sentwise.server.files import read_upload, write_download
from sentwise.server.schemas import SummarizeRequest
from sentwise.server.settings import Settings
from sentwise.server.titles import pack_titles, unpack_titles

Result = TypeVar("Result")

_ASSETS = {
    "report": ("base.css", "reading.css", "reading.js"),
    "server": ("page.css", "page.js", "client.js", "corrections.js", "editor.js", "view.js"),
}
_SPOOL_BYTES = 1_000_000


def asset(package: str, name: str) -> str:
    return files(f"sentwise.{package}").joinpath("assets", name).read_text(encoding="utf-8")


def page_routes(model: Model, answers: Answers, settings: Settings) -> APIRouter:
    router = APIRouter(include_in_schema=False)
    assets = {name: asset(package, name) for package, names in _ASSETS.items() for name in names}
    page = asset("server", "page.html")
    # One file at a time: that bounds memory, and the PDF library is not safe across threads.
    file_thread = ThreadPoolExecutor(1, thread_name_prefix="sentwise-files")

    async def with_body(request: Request, work: Callable[[IO[bytes]], Result]) -> Result:
        with tempfile.SpooledTemporaryFile(_SPOOL_BYTES) as file:
            async for chunk in request.stream():
                file.write(chunk)
            file.seek(0)
            try:
                return await asyncio.wrap_future(file_thread.submit(work, file))
            except SentwiseError as error:
                raise HTTPException(422, str(error)) from None

    @router.get("/")
    async def show_page() -> Response:
        return Response(page, media_type="text/html")

    @router.get("/page/assets/{name}")
    async def show_asset(name: str) -> Response:
        if name not in assets:
            raise HTTPException(404)
        kind = "text/css" if name.endswith(".css") else "text/javascript"
        return Response(assets[name], media_type=kind)

    @router.get("/page/settings")
    async def show_settings() -> dict[str, Any]:
        return {
            "labels": model.labels,
            "uncertainBelow": UNCERTAIN_BELOW,
            "tasks": answers.tasks,
            "maxBody": settings.max_body,
            "maxUpload": settings.max_upload,
        }

    @router.post("/page/read")
    async def read(
        request: Request,
        name: str,
        part: Literal["abstract", "body"] = "abstract",
        column: str = "",
    ) -> Response:
        options = Options(column or None, part)
        work = partial(read_upload, name=name, options=options, limit=settings.max_upload)
        return Response(await with_body(request, work), media_type="application/json")

    @router.post("/page/summarize")
    async def summarize(body: SummarizeRequest, request: Request) -> Response:
        def work(document: Document) -> Document:
            return pack_titles(model.summarize(unpack_titles(document), sentences=body.sentences))

        return await answers.give(request, "summarize", work, body.documents)

    @router.post("/page/write")
    async def write(
        request: Request,
        extension: Literal["xlsx", "csv", "html"],
        rows: Literal["records", "sentences"] = "records",
        task: Literal["label", "summarize"] = "label",
    ) -> Response:
        labels = model.labels if task == "label" else ()
        work = partial(write_download, extension=extension, rows=rows, labels=labels)
        content, warnings = await with_body(request, work)
        headers = {"Sentwise-Warnings": json.dumps([text[:1000] for text in warnings])}
        return Response(content, headers=headers, media_type="application/octet-stream")

    return router
