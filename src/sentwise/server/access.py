"""Turn away requests that lack the API key, or that another website sent."""

from __future__ import annotations

import hmac
import ipaddress
import re

from starlette.datastructures import Headers
from starlette.exceptions import HTTPException

_HOST = re.compile(r"(?:\[([^\]]+)\]|([^:]+))(?::\d+)?")
# These hold nothing that is not in the source, and a browser asks for them without a key.
_OPEN = re.compile(r"/(?:healthz|docs|openapi\.json|page/assets/[\w.]+)?")


def is_loopback(name: str) -> bool:
    try:
        return ipaddress.ip_address(name).is_loopback
    except ValueError:
        return name.lower() == "localhost"


def check_host(headers: Headers) -> None:
    """A website can point its own name at 127.0.0.1, but the browser then sends that name."""
    host = _HOST.fullmatch(headers.get("host", "localhost"))
    if not host or not is_loopback(host[1] or host[2]):
        cause = "the Host header must name this machine, as localhost or 127.0.0.1 does"
        raise HTTPException(403, f"{cause}. To serve other names, set an API key")


def check_origin(headers: Headers) -> None:
    """Browsers say which site sent a request. Other clients send neither header."""
    if site := headers.get("sec-fetch-site"):
        foreign = site not in ("same-origin", "none")
    else:
        origin = headers.get("origin")
        foreign = origin is not None and origin.partition("://")[2] != headers.get("host")
    if foreign:
        raise HTTPException(403, "the request's Origin is another website")


def check_key(path: str, headers: Headers, key: str) -> None:
    if _OPEN.fullmatch(path):
        return
    scheme, _, given = headers.get("authorization", "").partition(" ")
    if scheme.lower() != "bearer":
        cause = 'an API key is needed: send the header "Authorization: Bearer KEY"'
    elif not hmac.compare_digest(given.strip().encode(), key.encode()):
        cause = "the API key is wrong"
    else:
        return
    raise HTTPException(401, cause, {"WWW-Authenticate": "Bearer"})
