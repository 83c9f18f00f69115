"""Where a run of the Perceptron is heading, worked out from its matrix alone.

Let w be the shortest weighting that scores at least 1 on every row. Each error raises w·θ, so that
is a clock, and no weights ever recur. On hard data the run keeps close to the line along w.
"""

import math
from fractions import Fraction
from functools import cached_property, lru_cache

import numpy as np

from learners.base import Ints
from learners.engines.perceptron.stretches import Weights
from learners.grammars.exact.linear import Big, Rationals, big, rank, solve
from learners.grammars.exact.margin import MAX_CONSTRAINTS, Margin, max_margin
from learners.grammars.weighting import whole_weights
from learners.training.task import Task

# The clock is w times this, rounded. Dummy data this long ask of a weight next to nothing.
FINENESS = 1024


def forecast_of(task: Task) -> "Forecast | None":
    """A task's forecast; None if no weighting is known to fit the data."""
    rows = task.examples.rows
    if rows.shape[1] > MAX_CONSTRAINTS:
        return None
    if task.learner.rule.traits().floor:
        rows = np.vstack([rows, FINENESS * np.eye(rows.shape[1], dtype=np.int64)])
    margin = _margin(rows.tobytes(), rows.shape[1])
    return Forecast(task, rows, margin) if margin.weights else None


@lru_cache(maxsize=8)
def _margin(rows: bytes, n: int) -> Margin:
    return max_margin(np.frombuffer(rows, dtype=np.int64).reshape(-1, n))


def usual_excess(n: int, noise_in_steps: float) -> float:
    """A run's errors over 1/μ², as measured on the counterexample. It decides only speed."""
    return (1 + 1.8 / n) * (1 + noise_in_steps / 9)


class Forecast:
    def __init__(self, task: Task, rows: Ints, margin: Margin) -> None:
        assert margin.weights and margin.inverse_squared
        self._task = task
        self._rows = rows  # with the dummy data, if the rule truncates
        self._margin = margin
        self._w = margin.weights
        self._truncates = bool(task.learner.rule.traits().floor)
        self._step = int(task.arithmetic.step_size(task.schedule.rates[0]))
        self._start = big(task.arithmetic.start.astype(np.int64))
        # A run from zero makes a little more than this many errors.
        self.length: Fraction = margin.inverse_squared

    @cached_property
    def clock(self) -> Big:
        numerators, denominator = self._w
        return whole_weights(self._rows, Rationals(FINENESS * numerators, denominator))

    def time(self, weights: Weights) -> int:
        return int(self.clock @ big(weights))

    @cached_property
    def time_per_error(self) -> Fraction:
        return self._step * self._along_w(self.clock) / self.length

    @cached_property
    def likely_length(self) -> float:
        """A little more than the errors of a run on the counterexample, with this much noise."""
        noise_in_steps = self._task.learner.noise.size / self._task.schedule.rates[0]
        return float(self.length) * usual_excess(self._rows.shape[1], noise_in_steps)

    @cached_property
    def _shares(self) -> dict[int, int]:
        """In what proportion the errors fall on rows. Dummy data are left out."""
        pairs = zip(self._margin.support, self._margin.mixture, strict=True)
        return {row: share for row, share in pairs if row < len(self._task.examples.rows)} or {0: 1}

    @cached_property
    def _rarest_row(self) -> int:
        return min(self._shares, key=self._shares.__getitem__)

    @cached_property
    def gap(self) -> int:
        """The errors between two on the rarest row. Runs take about that long to meet."""
        return math.ceil(Fraction(sum(self._shares.values()), self._shares[self._rarest_row]))

    @property
    def largest_weight(self) -> Fraction:
        """About the largest weight that a run ends with."""
        return Fraction(self._step * abs(self._w.numerators).max(), self._w.denominator)

    def guess(self, weights: Weights, errors: Fraction | int) -> Weights:
        """Weights near the run's, so many errors after it had these."""
        if not self._truncates:
            # The original rule keeps to whole sums of rows.
            updates = _share(self._margin.mixture, Fraction(errors, self._margin.mixture.sum()))
            return list(big(weights) + self._step * updates @ big(self._rows[self._margin.support]))
        # Rounding down suits the small weights: clipping mends a lack, but a surplus lingers.
        steps = _share(self._w.numerators, errors / self.length / self._w.denominator)
        # Late on the line every score is right. One error sets off others, as in the run itself.
        steps += big(self._rows[self._rarest_row])
        return list(np.maximum(big(weights) + self._step * steps, 0))

    @cached_property
    def counts_by_weights(self) -> bool:
        """Whether weights tell how many errors led to them: each adds exactly 1 to w·θ."""
        every_row_is_tight = len(self._margin.support) == len(self._rows)
        return not self._truncates and every_row_is_tight and rank(self._rows) == len(self._rows)

    def errors_at(self, weights: Weights) -> int:
        return int(self._along_w(big(weights) - self._start) / self._step)

    @cached_property
    def fewest_errors(self) -> int:
        """Magri's best case (73), from any start: a score that is right is at least `least`."""
        least = math.gcd(self._step, *(big(self._rows) @ self._start))
        return math.ceil((least * self.length - self._along_w(self._start)) / self._step)

    def scattered(self, weights: Weights, count: int) -> list[Weights]:
        """Weights at the same time, but with scores as different as those of two runs can be."""
        rows = big(self._rows[self._margin.support])
        shares = self._margin.mixture
        gram = rows @ rows.T
        noise_reach = max(map(self._task.learner.noise.reach, rows.tolist()))
        noise_in_steps = math.ceil(noise_reach * self._task.arithmetic.unit / self._step)
        spread = min(gram.max() + noise_in_steps, 2**60)
        rng = np.random.default_rng(0)
        found = []
        for number in range(count):
            # If the data have a second slow direction, these lie far apart on it, and do not meet.
            score_changes = rng.integers(-spread, spread + 1, len(rows))
            updates, denominator = solve(gram, score_changes)
            # Take away the usual mixture of as many updates, so that the clock stays where it is.
            level = updates * shares.sum() - shares * updates.sum()
            whole_updates = level // (denominator * shares.sum())
            if number % 2:
                whole_updates += 1  # half are rounded up
            found.append(list(big(weights) + self._step * (whole_updates @ rows)))
        return found

    def _along_w(self, weights: Big) -> Fraction:
        return Fraction(int(self._w.numerators @ weights), self._w.denominator)


def _share(numbers: Big, part: Fraction) -> Big:
    """That part of each number, rounded down."""
    return numbers * part.numerator // part.denominator
