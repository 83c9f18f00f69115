"""The tuned engine for the original and truncated Perceptron. It has the law of `stream`.

It keeps the scores Aθ beside the weights θ, in one vector, so an error is one vector addition.
It jumps from error to error, drawing each row in proportion to its chance of causing one: without
noise that is 0 or 1, and with noise it depends on the score alone. This module builds the tables.
"""

import math
from fractions import Fraction
from functools import cache

import numpy as np

from learners.base import Ints
from learners.engines.base import Engine, State
from learners.engines.jump_kernel import Floor, Moves, take_steps
from learners.engines.simd import PACKED
from learners.engines.vectors import Chances, Vectors, places_of_bits
from learners.noise import Noise
from learners.rules.truncated import Truncated
from learners.task import Task

BLOCK = 256
SHORTEST_PACKED_BLOCK = 16
STEPS_PER_CALL = 2**19
# A chance of 1. Sixteen of them must fit a signed 32-bit sum.
CERTAIN = 2**27 - 1


class Jump(Engine):
    lanes = 16

    def __init__(self, task: Task) -> None:
        super().__init__(task)
        rows, rule, noise = task.rows, task.learner.rule, task.learner.noise
        m, n = rows.shape
        updates = rows * int(task.scaled(task.rates[0]))
        # Beyond ±reach a score's chance of error is 0 or 1.
        reach = math.floor(max(map(noise.reach, rows.tolist())) * task.unit) + 1
        # No step, with its dummy data, moves any number by more than this.
        stride = 2 * int(abs(updates).max()) * int(abs(rows).sum(axis=1).max())
        packed = max(m, n) <= PACKED and stride * SHORTEST_PACKED_BLOCK < 2**14 - reach
        self._kind = "int16" if packed else "int64"
        self._scores: int = PACKED if packed else m
        width = 2 * PACKED if packed else m + n
        self._weights = slice(self._scores, self._scores + n)
        # Row k is the vector of a weight of 1 on constraint k.
        self._basis = np.zeros((n, width), dtype=np.int64)
        self._basis[:, :m] = rows.T
        self._basis[:, self._weights] = np.eye(n)
        # Scores start each call below 2⁵³, so they stay far inside 64 bits.
        self._steps = min(STEPS_PER_CALL, 2**60 // stride)
        window = 2**14 if packed else 2**62
        block = min(BLOCK, self._steps, (window - reach - 1) // stride)
        self._tables = (
            Moves(self._aligned(updates @ self._basis), places_of_bits(), window, block),
            self._chances(noise, reach) if noise.size else None,
            Floor(self._aligned(self._basis), self._scores, rule.truncation == "clip")
            if isinstance(rule, Truncated)
            else None,
        )

    def advance(self, states: list[State], max_errors: list[int]) -> None:
        vectors = np.array([state.values for state in states]).astype(np.int64) @ self._basis
        vectors[:, len(self.task.rows) : self._scores] = 1  # unused scores are never wrong
        generators = np.array([state.generators[0] for state in states])
        allowed = np.array(max_errors) - [state.errors for state in states]
        window = self._aligned(np.zeros_like(vectors))
        words = np.empty((BLOCK, len(states)), dtype=np.uint64)
        take_steps(vectors, allowed, generators, window, words, *self._tables, self._steps)
        self._check_range(vectors[:, self._weights])
        least_scores = vectors[:, : self._scores].min(axis=1)
        for run, state in enumerate(states):
            state.values = vectors[run, self._weights].astype(np.float64)
            state.generators[0] = generators[run]
            state.errors = max_errors[run] - int(allowed[run])
            state.learned = bool(least_scores[run] > 0)

    def _aligned(self, vectors: Ints) -> Vectors:
        """A copy in the kernel's type. A packed vector that straddles two cache lines is slow."""
        spare = np.empty(vectors.size + 64, dtype=self._kind)
        copy = spare[-spare.ctypes.data % 64 // spare.itemsize :][: vectors.size]
        copy[:] = vectors.ravel()
        return copy.reshape(vectors.shape)

    def _chances(self, noise: Noise, reach: int) -> Chances:
        table = np.zeros((2 * reach + 1, self._scores), dtype=np.int32)
        for i, row in enumerate(self.task.rows):
            sizes = tuple(sorted(abs(row[row != 0]).tolist()))
            table[:, i] = _chances_by_score(noise, sizes, reach, self.task.unit)
        return table


@cache
def _chances_by_score(noise: Noise, sizes: tuple[int, ...], reach: int, unit: int) -> list[int]:
    scores = [Fraction(score, unit) for score in range(-reach, reach + 1)]
    return [round(chance * CERTAIN) for chance in noise.chances_of_error(list(sizes), scores)]
