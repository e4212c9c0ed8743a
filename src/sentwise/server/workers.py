"""Run the model on a thread for each core, taking the requests in turns."""

from __future__ import annotations

import asyncio
from collections.abc import Awaitable, Callable, Sequence
from concurrent.futures import ThreadPoolExecutor

from starlette.requests import ClientDisconnect

from sentwise.document import Document
from sentwise.formats.writers.json_records import json_line


class Workers:
    def __init__(self, threads: int) -> None:
        self._pool = ThreadPoolExecutor(threads, thread_name_prefix="sentwise")
        # A request has only so many documents in the pool at once: enough to keep every core
        # busy, and few enough that a long request does not hold up a short one.
        self._lanes = 2 * threads

    async def records(
        self,
        work: Callable[[Document], Document],
        documents: Sequence[Document],
        client_left: Callable[[], Awaitable[bool]],
    ) -> list[bytes]:
        """The record of each result, in order."""
        loop = asyncio.get_running_loop()
        records = [b""] * len(documents)
        waiting = enumerate(documents)

        def record(document: Document) -> bytes:
            return json_line(work(document))

        async def lane() -> None:
            for index, document in waiting:
                if index >= self._lanes and await client_left():
                    raise ClientDisconnect
                records[index] = await loop.run_in_executor(self._pool, record, document)

        try:
            async with asyncio.TaskGroup() as lanes:
                for _ in range(min(self._lanes, len(documents))):
                    lanes.create_task(lane())
        except ExceptionGroup as failures:
            raise failures.exceptions[0] from None
        return records
