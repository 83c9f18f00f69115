"""Magri's bounds on the number of errors, as exact rationals."""

from dataclasses import dataclass
from fractions import Fraction
from functools import cached_property

import numpy as np
from numpy.typing import ArrayLike

from analysis.theory.best_case import fewest_updates
from learners.base import InputError, Ints, as_typed
from learners.exact.margin import MAX_CONSTRAINTS, Margin, max_margin, with_dummy_data
from learners.grammar.ranking import strata
from learners.grammar.tableaux import Tableaux, as_matrix
from learners.grammar.theory import Theory
from learners.noise import Gaussian
from learners.rules import EDCD, EDRA, MRCD, Kernel, Perceptron, RVolume, Truncated
from learners.rules.base import MemoryRule
from learners.task import Task
from learners.training import MAX_ERRORS

# Program (73) has a variable and a condition for each distinct row.
MAX_BEST_CASE_ROWS = 2_000
UNCERTAIN_MAX_ERRORS = 100_000
Amount = Fraction | int


class Bounds:
    """The geometry of one matrix, and the bounds that follow. A bound that does not exist is None.

    HG bounds are for zero initial weights and a rate of 1; `delta` is the size of uniform noise.
    """

    def __init__(self, data: Tableaux | ArrayLike) -> None:
        self.matrix: Ints = as_matrix(data)
        if not len(self.matrix):
            raise InputError("no observed output has a rival that differs, so there are no rows")
        self.n = self.matrix.shape[1]
        self.squared_radius = int((self.matrix**2).sum(axis=1).max())
        self.beta = int(abs(self.matrix).max())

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
        return fewest_updates(rows)

    def hg(self, *, truncated: bool = False, delta: Amount = 0) -> Fraction | None:
        """(43) and (44), and with noise (45): (ρ² + 2nΔβ) / μ²."""
        inverse = (self.margin_with_dummy_data if truncated else self.margin).inverse_squared
        return inverse and (self.squared_radius + 2 * self.n * delta * self.beta) * inverse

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


@dataclass(frozen=True)
class Guarantee:
    """The bounds that apply to one learner on one set of tableaux."""

    task: Task
    bounds: Bounds

    @cached_property
    def _delta(self) -> Fraction | None:
        """The noise in units of the rate, if the run meets the theorems' other conditions."""
        task, learner = self.task, self.task.learner
        level = (
            np.ptp(task.start) == 0 if learner.rule.theory is Theory.OT else not task.start.any()
        )
        bounded = not (isinstance(learner.noise, Gaussian) and learner.noise.size)
        if level and bounded and len(task.rates) == 1 and not task.learns_variation:
            return as_typed(learner.noise.size) / as_typed(task.rates[0])
        return None

    @property
    def _adds_rows(self) -> bool:
        rule = self.task.learner.rule
        return type(rule) is Perceptron or rule == Kernel(degree=1)

    @cached_property
    def _hg_theorems_apply(self) -> bool:
        small = self.bounds.n <= MAX_CONSTRAINTS
        return self._delta is not None and not self.task.learner.corruption and small

    @property
    def converges(self) -> bool:
        """Whether the rule is known to converge, from any start and with noise."""
        learner, bounds = self.task.learner, self.bounds
        rule = learner.rule
        if isinstance(rule, MemoryRule):
            return True
        if learner.corruption:
            return False
        if type(rule) is EDRA:
            return rule.promotion <= 1 and bounds.ot_consistent
        if type(rule) is EDCD:
            return bounds.ot_consistent
        if not (self._adds_rows or type(rule) is Truncated):
            return False
        # Every ranking has a weighting, which spares the larger matrices their margin.
        if bounds.ot_consistent or bounds.n > MAX_CONSTRAINTS:
            return bounds.ot_consistent
        margin = bounds.margin if self._adds_rows else bounds.margin_with_dummy_data
        return margin.weights is not None

    @property
    def usual_max_errors(self) -> int:
        """No cap for a run that is sure to end."""
        ends = self.task.max_data is not None or self.converges
        return MAX_ERRORS if ends else UNCERTAIN_MAX_ERRORS

    def most(self, corrupted: int = 0) -> Fraction | None:
        """The most errors that a run can make."""
        rule, delta, bounds = self.task.learner.rule, self._delta, self.bounds
        if delta is None:
            return None
        if type(rule) is EDRA and self.task.learner.corruption:
            return None if delta else bounds.ot_corrupted(as_typed(rule.promotion), corrupted)
        if type(rule) is EDRA:
            return bounds.ot(as_typed(rule.promotion), delta=delta)
        if type(rule) in (EDCD, MRCD) and not delta and not self.task.learner.corruption:
            return bounds.ot(0)
        if type(rule) is RVolume and bounds.ot_consistent:
            return Fraction(int(np.log2(np.arange(1, bounds.n + 1)).sum() + 1e-9))
        # Theorem 2 is proved for clipping. On binary rows, leaving unchanged is the same rule.
        clips = type(rule) is Truncated and (rule.truncation == "clip" or bounds.beta == 1)
        if self._hg_theorems_apply and (self._adds_rows or clips):
            return bounds.hg(truncated=clips, delta=delta)
        return None

    def least(self) -> Fraction | None:
        """The fewest errors with which a run can converge."""
        return self.bounds.best_case if self._adds_rows and self._hg_theorems_apply else None
