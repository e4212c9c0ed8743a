"""Hold a port, and serve a model on it until told to stop."""

from __future__ import annotations

import socket
from collections.abc import Callable
from contextlib import ExitStack, suppress

import uvicorn

from sentwise.errors import SentwiseError
from sentwise.inference.model import Model
from sentwise.server.access import is_loopback
from sentwise.server.app import create_app
from sentwise.server.settings import Settings


class Listener:
    """Takes the port at once, so that one in use is reported before a model is loaded."""

    def __init__(self, host: str, port: int) -> None:
        self._socket = _bind(host, port)
        self._server: uvicorn.Server | None = None
        address, port = self._socket.getsockname()[:2]
        self.on_loopback = is_loopback(address)
        self.url = f"http://[{address}]:{port}" if ":" in address else f"http://{address}:{port}"

    def __enter__(self) -> Listener:
        return self

    def __exit__(self, *_: object) -> None:
        self._socket.close()

    def serve(self, model: Model, settings: Settings, on_ready: Callable[[], None]) -> None:
        """Returns after Ctrl-C or `stop`, once the requests already taken have their answers."""
        app = create_app(model, settings, on_loopback=self.on_loopback)
        # An access log would hold the names of users' files.
        config = uvicorn.Config(app, access_log=False, log_level="warning", lifespan="off")
        self._server = uvicorn.Server(config)
        self._socket.listen(config.backlog)
        # When it has finished, uvicorn raises the signal that stopped it again.
        with suppress(KeyboardInterrupt):
            on_ready()
            self._server.run([self._socket])

    def stop(self) -> None:
        if self._server:
            self._server.should_exit = True


def _bind(host: str, port: int) -> socket.socket:
    try:
        found = socket.getaddrinfo(host, port, type=socket.SOCK_STREAM, proto=socket.IPPROTO_TCP)
        family, kind, protocol, _, address = found[0]
        with ExitStack() as on_failure:
            # asyncio turns off Nagle's delay only on a socket that names its protocol.
            listener = on_failure.enter_context(socket.socket(family, kind, protocol))
            # On Windows, SO_REUSEADDR would let two servers share the port.
            option = getattr(socket, "SO_EXCLUSIVEADDRUSE", socket.SO_REUSEADDR)
            listener.setsockopt(socket.SOL_SOCKET, option, 1)
            listener.bind(address)
            on_failure.pop_all()
    except (OSError, UnicodeError) as error:
        cause = getattr(error, "strerror", None) or error
        raise SentwiseError(
            f"Cannot listen on {host}, port {port}: {cause}. Choose another --host or --port."
        ) from None
    return listener
