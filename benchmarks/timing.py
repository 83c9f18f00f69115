"""What the benchmarks share."""

import time
from collections.abc import Callable, Iterator
from typing import TypeVar

T = TypeVar("T")
Rows = Iterator[list[str]]  # a heading, and then the results
ROUNDS = 5


def timed(work: Callable[[], T]) -> tuple[float, T]:
    began = time.process_time()
    result = work()
    return time.process_time() - began, result


def race(*entrants: Callable[[], int]) -> list[float]:
    """Each one's CPU time for a unit of the work that it counts.

    They take turns, so that all meet the same conditions. The best round counts, since compiling
    and other programs only ever add time.
    """
    rounds = [[seconds / units for seconds, units in map(timed, entrants)] for _ in range(ROUNDS)]
    return [min(times) for times in zip(*rounds, strict=True)]
