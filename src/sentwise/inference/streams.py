"""Spread work over threads while keeping its order and a flat use of memory."""

from __future__ import annotations

from collections import deque
from collections.abc import Callable, Iterable, Iterator
from typing import TypeVar

Item = TypeVar("Item")
Result = TypeVar("Result")

# Enough read-ahead that one long document leaves no other thread idle.
_AHEAD_PER_THREAD = 8


def map_in_order(
    work: Callable[[Item], Result], items: Iterable[Item], threads: int
) -> Iterator[Result]:
    """Like `map`. If `items` raises, the results of the items before that come first."""
    if threads == 1:
        yield from map(work, items)
        return
    from concurrent.futures import Future, ThreadPoolExecutor

    pending: deque[Future[Result]] = deque()
    source = iter(items)
    failure = None
    pool = ThreadPoolExecutor(threads, thread_name_prefix="sentwise")
    try:
        while True:
            try:
                pending.append(pool.submit(work, next(source)))
            except StopIteration:
                break
            except Exception as error:
                failure = error
                break
            while pending and (len(pending) > threads * _AHEAD_PER_THREAD or pending[0].done()):
                yield pending.popleft().result()
        while pending:
            yield pending.popleft().result()
        if failure:
            raise failure
    finally:
        pool.shutdown(cancel_futures=True)
