"""Magri's bounds on the number of errors, as exact rationals."""

from fractions import Fraction
from functools import cached_property

import numpy as np
from numpy.typing import ArrayLike

from learners.base import InputError, Ints
from learners.grammars.exact.linear import big, slack
from learners.grammars.exact.margin import Margin, max_margin, with_dummy_data
from learners.grammars.exact.simplex import minimise
from learners.grammars.ranking import strata
from learners.tableaux import Tableaux, as_whole_matrix

# Program (73) has a variable and a condition for each distinct row.
MAX_BEST_CASE_ROWS = 2_000
Amount = Fraction | int


class Bounds:
    """The geometry of one matrix, and the bounds that follow. A bound that does not exist is None.

    HG bounds are for zero initial weights and a rate of 1; `delta` is the size of uniform noise.

    Parameters
    ----------
    data : tableaux, or a matrix. Fractions are made whole, by multiplying by their `denominator`.

    Examples
    --------
    >>> bounds = Bounds(counterexample(5))
    >>> bounds.best_case, bounds.ot()
    (Fraction(1966, 5), Fraction(20, 1))
    """

    def __init__(self, data: Tableaux | ArrayLike) -> None:
        self.matrix, self.denominator = as_whole_matrix(data)
        if not len(self.matrix):
            raise InputError(
                "no observed output is more frequent than a rival that differs, "
                "so there are no rows"
            )
        self.n = self.matrix.shape[1]
        self.beta = int(abs(self.matrix).max())

    @cached_property
    def squared_radius(self) -> int:
        return int((big(self.matrix) ** 2).sum(axis=1).max())

    @cached_property
    def margin(self) -> Margin:
        return max_margin(self.matrix)

    @cached_property
    def margin_with_dummy_data(self) -> Margin:
        return max_margin(with_dummy_data(self.matrix))

    @cached_property
    def ot_consistent(self) -> bool:
        return strata(self.matrix) is not None

    @cached_property
    def best_case(self) -> Fraction | None:
        """(73): the original Perceptron cannot converge in fewer errors."""
        rows = np.unique(self.matrix, axis=0)
        if self.margin.weights is None or len(rows) > MAX_BEST_CASE_ROWS:
            return None
        # Where the best weights score just 1 on every row, their mixture solves (73) and its dual.
        if not slack(rows, self.margin.weights, 1).any():
            return self.margin.inverse_squared
        return fewest_updates(rows)

    def hg(
        self, *, truncated: bool = False, delta: Amount = 0, margin: Amount = 0
    ) -> Fraction | None:
        """(43) and (44), and with noise (45): (ρ² + 2nΔβ) / μ².

        nΔβ is the highest score at which noise can cause an update. A rule's `margin` adds to it.
        """
        inverse = (self.margin_with_dummy_data if truncated else self.margin).inverse_squared
        # A run on the whole matrix has weights, and so noise, that many times as large.
        noise = delta * self.denominator
        highest_score = self.n * noise * self.beta + margin * self.denominator**2
        return inverse and (self.squared_radius + 2 * highest_score) * inverse

    def ot(self, promotion: Amount = Fraction(1, 2), *, delta: Amount = 0) -> Fraction | None:
        """(49): n(n − 1)(1 + 2Δ) / 2(1 − c), for a calibrated promotion c·ℓ/w."""
        if promotion >= 1 or not self.ot_consistent:
            return None
        return self.n * (self.n - 1) * (1 + 2 * delta) / (2 * (1 - Fraction(promotion)))

    def ot_corrupted(self, promotion: Amount, corrupted: Amount) -> Fraction | None:
        """(16) as printed, with B.2's calibration: (n² + n × corrupted data) / 2(1 − c)."""
        if self.ot(promotion) is None:
            return None
        return self.n * (self.n + corrupted) / (2 * (1 - Fraction(promotion)))


def fewest_updates(matrix: Ints) -> Fraction:
    """Program (73), for a matrix A that some weights fit: the least Σα with AAᵀα ≥ 1 and α ≥ 0.

    Few rows matter. It is solved exactly on those, and any other row that breaks the solution or
    its dual joins them.
    """
    fits = int(abs(matrix).max()) ** 2 * matrix.shape[1] < 2**62
    gram = matrix @ matrix.T if fits else big(matrix) @ big(matrix).T
    chosen = _suggestion(matrix)
    while True:
        ones = np.ones(len(chosen), dtype=np.int64)
        optimum = minimise(ones, gram[np.ix_(chosen, chosen)], ones)
        assert optimum is not None
        too_low = slack(gram[:, chosen], optimum.x, 1) < 0
        too_high = slack(gram[:, chosen], optimum.dual, 1) > 0
        if not (too_low | too_high).any():
            return optimum.value
        chosen = np.union1d(chosen, np.flatnonzero(too_low | too_high)[: 2 * matrix.shape[1]])


def _suggestion(matrix: Ints) -> Ints:
    """The rows that a floating-point solver uses, with θ = Aᵀα as variables to keep it small."""
    m, n = matrix.shape
    if m <= 2 * n:
        return np.arange(m)
    from scipy.optimize import linprog

    found = linprog(
        c=np.append(np.ones(m), np.zeros(n)),
        A_ub=np.hstack([np.zeros((m, m)), -matrix]),
        b_ub=-np.ones(m),
        A_eq=np.hstack([matrix.T, -np.eye(n)]),
        b_eq=np.zeros(n),
        bounds=[(0, None)] * m + [(None, None)] * n,
    )
    if not found.success:
        return np.arange(n)
    return np.flatnonzero((found.x[:m] > 0) | (found.ineqlin.marginals < 0))
