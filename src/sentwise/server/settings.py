"""Who may use a server, and how much they may ask of it."""

from dataclasses import dataclass

MEGABYTE = 1_000_000

MAX_DOCUMENTS = 1000
"""In one request to the API."""

MAX_FILES = 4
"""The page's files that may be running or waiting. Each is far larger than an API request."""


@dataclass(frozen=True, kw_only=True)
class Settings:
    max_body: int
    """Bytes in a request to the API."""
    max_upload: int
    """Bytes in a file from the page, and in the records read from it."""
    max_queue: int
    """API requests that may be running or waiting."""
    api_key: str | None = None
    threads: int | None = None
    stall_seconds: float = 30
    """How long a body may stop arriving before its place in the queue is given up."""
