"""Show the OpenAPI document as a page. FastAPI's own pages load their scripts from outside."""

from __future__ import annotations

from typing import Any

import jinja2

from sentwise.server.page import asset


def reference_page(openapi: dict[str, Any]) -> str:
    environment = jinja2.Environment(autoescape=True, trim_blocks=True, lstrip_blocks=True)
    return environment.from_string(asset("server", "reference.html")).render(openapi)
