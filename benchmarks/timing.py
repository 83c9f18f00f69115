"""What the benchmarks share."""

import time
from collections.abc import Callable, Iterator
from typing import TypeVar

T = TypeVar("T")
Rows = Iterator[list[str]]  # a heading, and then the results


def timed(work: Callable[[], T], repeats: int = 1) -> tuple[float, T]:
    """The least CPU time of some repeats, since other programs only ever add to it."""
    times = []
    for _ in range(repeats):
        began = time.process_time()
        result = work()
        times.append(time.process_time() - began)
    return min(times), result
