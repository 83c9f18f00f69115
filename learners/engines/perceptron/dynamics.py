"""What an error does on some task, and how likely each is. Both kernels lay out tables from it."""

import math
from fractions import Fraction
from functools import cache
from typing import Any

import numpy as np

from learners.base import Floats, Ints
from learners.grammars.noise import Noise
from learners.training.task import Task

CACHE_LINE_BYTES = 64
CERTAIN = 2**27 - 1  # a chance of 1


class Dynamics:
    def __init__(self, task: Task) -> None:
        self._noise, self._unit = task.learner.noise, task.arithmetic.unit
        self.rows = task.examples.rows
        self.floor = task.learner.rule.traits().floor
        self.is_noisy = bool(self._noise.size)
        # What an error on each row adds to the weights.
        self.updates = self.rows * int(task.arithmetic.step_size(task.schedule.rates[0]))
        # Beyond ±reach a score's chance of error is 0 or 1.
        self.reach = math.floor(max(map(self._noise.reach, self.rows.tolist())) * self._unit) + 1
        # No step, with its dummy data, moves any score or weight by more than the longest row
        # moves its own score (Cauchy and Schwarz).
        self.stride = max(1, int((self.updates * self.rows).sum(axis=1).max()))

    def chances(self) -> Ints:
        """The chances of an error, by row, and by score from −reach to reach."""
        sizes = [tuple(sorted(abs(row[row != 0]).tolist())) for row in self.rows]
        return np.array([_by_score(self._noise, own, self.reach, self._unit) for own in sizes])


@cache
def _by_score(noise: Noise, sizes: tuple[int, ...], reach: int, unit: int) -> list[int]:
    scores = [Fraction(score, unit) for score in range(-reach, reach + 1)]
    return [round(chance * CERTAIN) for chance in noise.chances_of_error(list(sizes), scores)]


def aligned(table: Floats | Ints, kind: type | str) -> Any:
    """A copy in a kernel's type. A vector that straddles two cache lines is slow."""
    spare: Any = np.empty(table.size + CACHE_LINE_BYTES, dtype=kind)
    bytes_to_next_line = -spare.ctypes.data % CACHE_LINE_BYTES
    first = bytes_to_next_line // spare.itemsize
    copy = spare[first : first + table.size]
    copy[:] = table.ravel()
    return copy.reshape(table.shape)
