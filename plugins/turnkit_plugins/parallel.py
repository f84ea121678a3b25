"""Work on several chains at once."""

from collections import deque
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from typing import TypeVar

T = TypeVar("T")
R = TypeVar("R")

# Enough that one long chain doesn't idle the other threads, and few enough that results don't pile up.
_AHEAD = 8


def in_parallel(function: Callable[[T], R], items: Sequence[T], threads: int) -> Iterator[R]:
    """Results in order. After a failure, items that have not started never do."""
    pool = ThreadPoolExecutor(threads)
    running: deque[Future[R]] = deque()
    try:
        for item in items:
            running.append(pool.submit(function, item))
            if len(running) > _AHEAD * threads:
                yield running.popleft().result()
        while running:
            yield running.popleft().result()
    finally:
        pool.shutdown(cancel_futures=True)
