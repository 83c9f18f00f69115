"""How a vector of values decides between candidates."""

from enum import IntEnum

import numpy as np

from learners import portable
from learners.base import Bools, Floats, InputError, Ints


class Theory(IntEnum):
    """`OT` ranks constraints, `HG` sums their weights, and `MAXENT` gives probabilities."""

    OT = 0
    HG = 1
    MAXENT = 2

    @classmethod
    def named(cls, theory: object) -> "Theory":
        """The theory of that name, in any letter case."""
        for known in cls:
            if theory == known or str(theory).upper() == known.name:
                return known
        raise InputError(f"theory: {theory!r} is not one of ot, hg, maxent")

    def scores(self, rows: Ints | Floats, values: Floats, rounding: float = 0) -> Floats:
        """How far each row's winner is ahead, by (13) or (36a). Zero is a tie, and an error.

        Where weights are not exact, a sum within `rounding` times its terms is zero.
        """
        if self is not Theory.OT:
            sums = portable.dot(rows, values)
            if rounding:
                sums[abs(sums) <= rounding * portable.dot(abs(rows), abs(values))] = 0
            return sums
        below_all = values.min() - 1
        # With a row for each constraint, NumPy finds the highest several times as quickly.
        columns = np.ascontiguousarray(rows.T)
        top_winner = np.where(columns > 0, values[:, None], below_all).max(axis=0)
        top_loser = np.where(columns < 0, values[:, None], below_all).max(axis=0)
        return top_winner - top_loser

    def right(self, rows: Ints | Floats, values: Floats) -> Bools:
        return self.scores(rows, values) > 0

    def optimum(self, violations: Ints | Floats, values: Floats) -> int:
        """The first to survive a knock-out, which is how a learner picks its rival.

        A grammar's outputs, with ties, are those of `winners.py`.
        """
        best = 0
        for rival in range(1, len(violations)):
            if self.right(violations[[best]] - violations[rival], values)[0]:
                best = rival
        return best
