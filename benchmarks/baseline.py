"""The yardstick: the paper's HG learner as a plain compiled loop.

It draws one row at a time, takes a dense dot product, and tests every row after each error.
"""

from functools import cache
from typing import NamedTuple

import numpy as np
from numba import njit

from benchmarks.timing import timed
from learners import counterexample
from learners.base import Floats

MAX_ERRORS = 1_000_000


class Cost(NamedTuple):
    per_error: float  # in seconds
    per_datum: float


@njit
def _all_right(matrix: Floats, theta: Floats) -> bool:
    for row in range(len(matrix)):
        lead = 0.0
        for k in range(len(theta)):
            lead += matrix[row, k] * theta[k]
        if lead <= 0:
            return False
    return True


@njit
def _train(
    matrix: Floats, truncated: bool, delta: float, rng: np.random.Generator
) -> tuple[int, int]:
    theta = np.zeros(matrix.shape[1])
    errors = data = 0
    while errors < MAX_ERRORS:
        row, lead = rng.integers(0, len(matrix)), 0.0
        data += 1
        for k in range(len(theta)):
            lead += matrix[row, k] * (theta[k] + rng.uniform(-delta, delta) if delta else theta[k])
        if lead > 0:
            continue
        errors += 1
        for k in range(len(theta)):
            theta[k] += matrix[row, k]
            if truncated:
                theta[k] = max(theta[k], 0.0)
        if _all_right(matrix, theta):
            break
    return errors, data


@cache
def baseline(n: int, rule: str, noise: str) -> Cost:
    settings = rule == "truncated", 2.0 if noise == "uniform" else 0.0
    matrix, rng = counterexample(n).astype(np.float64), np.random.default_rng(0)
    # The first of the repeats compiles.
    seconds, (errors, data) = timed(lambda: _train(matrix, *settings, rng), repeats=4)
    return Cost(seconds / errors, seconds / data)
