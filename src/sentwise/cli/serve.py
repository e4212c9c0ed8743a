"""`sentwise serve`."""

from __future__ import annotations

import re
from typing import Annotated

import typer

import sentwise
from sentwise.cli import options
from sentwise.cli.messages import say, warn
from sentwise.cli.options import Device


def serve(
    model: options.ModelOption = None,
    host: Annotated[
        str, typer.Option(metavar="ADDRESS", help="0.0.0.0 lets other machines connect.")
    ] = "127.0.0.1",
    port: Annotated[
        int, typer.Option(min=0, max=65535, metavar="N", help="0 takes any free port.")
    ] = 8000,
    api_key: Annotated[
        str | None,
        typer.Option(metavar="KEY", envvar="SENTWISE_API_KEY", help="Ask clients for this key."),
    ] = None,
    max_body: Annotated[
        int, typer.Option(min=1, metavar="MB", help="The largest request to the API.")
    ] = 5,
    max_upload: Annotated[
        int, typer.Option(min=1, metavar="MB", help="The largest file that the page takes.")
    ] = 100,
    max_queue: Annotated[
        int, typer.Option(min=1, metavar="N", help="Requests that may be running or waiting.")
    ] = 64,
    device: options.DeviceOption = Device.auto,
    threads: options.ThreadsOption = None,
) -> None:
    """Serve an HTTP API, and a page to paste text or drop an export on."""
    if api_key is not None and not re.fullmatch(r"[!-~]+", api_key):
        cause = "a key is made of ASCII letters, digits and punctuation, with no spaces"
        raise typer.BadParameter(cause, param_hint="--api-key")
    from sentwise.server.listener import Listener
    from sentwise.server.settings import MEGABYTE, Settings

    settings = Settings(
        max_body=max_body * MEGABYTE,
        max_upload=max_upload * MEGABYTE,
        max_queue=max_queue,
        api_key=api_key,
        threads=threads,
    )
    with Listener(host, port) as listener:
        if api_key is None and not listener.on_loopback:
            warn("anyone who can reach this machine can use the server. Set SENTWISE_API_KEY.")
        listener.serve(
            sentwise.load(model, device=device.value, threads=threads),
            settings,
            on_ready=lambda: say(f"Serving at {listener.url} (API: /docs). Ctrl-C stops it."),
        )
