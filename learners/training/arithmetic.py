"""The common unit in which engines count weights, so that ties are exact; and its range."""

import math
from dataclasses import dataclass
from fractions import Fraction
from functools import cache, cached_property

import numpy as np

from learners.base import Floats, InputError, Ints, as_typed, is_ours
from learners.grammars.likelihood import FITTED_TIE
from learners.grammars.ranking import ranking_values, strata
from learners.grammars.theory import Theory
from learners.rules.base import ROUNDING_OF_SUMS, Method, Rule, UpdateRule
from learners.rules.calling import can_be_scaled, check_scales
from learners.training.examples import Examples
from learners.training.schedule import Schedule

# Doubles hold every whole number up to here.
EXACT_RANGE = 2**53
FLOAT_RANGE = 1e300
# Room for an exact weight to move by this many times the rate, at the least.
HEADROOM = 2**10
# Weights that are powers are rounded. In a sum of them, this share of the terms times the rate is
# far above that rounding, and far below what one update changes.
ROUNDING_OF_POWERS = 1e-8
# Weights that a rule reads out are not whole, so a lead below this share of the largest is a tie.
NEAR_TIE = 1e-12
# At the usual noise of 2 this gives OTSoft's gap of 20.
NOISES_IN_A_GAP = 10


@dataclass(frozen=True)
class Arithmetic:
    examples: Examples
    schedule: Schedule

    def check(self) -> None:
        if not any(self.factors):
            raise InputError("rate_factors: no constraint could move")
        with np.errstate(over="ignore"):
            largest = abs(self.start).max()
        if largest > self.ceiling:
            raise InputError("initial: the values are too large, or have too many decimals")
        if isinstance(self._rule, UpdateRule) and self.unit > 1 and not is_ours(self._rule.update):
            check_scales(self._rule, self.steps, self.schedule.rates[0], self.unit)

    def check_range(self, values: Floats | Ints) -> None:
        if not abs(values).max() <= self.ceiling:
            raise OverflowError("a weight has left the range in which arithmetic is reliable")

    @property
    def _rule(self) -> Rule:
        return self.examples.learner.rule

    @property
    def is_exact(self) -> bool:
        additive = isinstance(self._rule, UpdateRule) and can_be_scaled(self._rule)
        is_wanted = self.examples.learner.arithmetic == "exact"
        return additive and is_wanted and self.examples.parse != "sum"

    @cached_property
    def unit(self) -> int:
        """Engines hold weights times this, which makes them whole in exact arithmetic."""
        if not (self.is_exact and isinstance(self._rule, UpdateRule)):
            return 1
        rows, rates = self.examples.extreme_rows, self.schedule.rates
        seen = np.vstack([rows, -rows]) if self.examples.learner.corruption else rows
        parts = self._rule.denominator(seen)
        if self._rule.theory is not Theory.OT:
            parts *= self.examples.denominator
        amounts = [
            as_typed(rate) * factor / parts for rate in rates for factor in set(self.factors)
        ]
        amounts += map(as_typed, set(self._initial))
        unit = math.lcm(*(amount.denominator for amount in amounts))
        if unit * as_typed(max(rates)) * HEADROOM > self.ceiling:
            raise InputError("exact updates on these data need over 53 bits; use arithmetic=float")
        return unit

    @property
    def rounding(self) -> float:
        """A score that is at most this share of its terms is a tie."""
        traits = self._rule.traits()
        if traits.method is Method.MULTIPLIES or (traits.harmony and traits.harmony.exponential):
            return ROUNDING_OF_POWERS * min(1, *self.schedule.rates)
        if traits.method in (Method.PROJECTS, Method.ADAPTS, Method.DIVIDES, Method.CUTS):
            return ROUNDING_OF_SUMS
        return 0.0

    def least_lead(self, values: Floats) -> float:
        """A winner that is no further ahead than this, under a run's grammar, only ties."""
        if self._rule.traits().method is Method.MAXIMISES_LIKELIHOOD:
            return FITTED_TIE * self.examples.denominator
        if isinstance(self._rule, UpdateRule) and self._rule.reads_out:
            return float(NEAR_TIE * abs(values).max())
        return 0.0

    def scaled(self, amount: float) -> float:
        return float(as_typed(amount) * self.unit)

    @property
    def _adds_rows(self) -> bool:
        """Whether a row's denominator can move into the rate, so that no product is rounded."""
        return self._rule.traits().method is Method.ADDS_ROWS

    @cached_property
    def steps(self) -> Floats:
        """The `a` that an update is given, for each row."""
        assert isinstance(self._rule, UpdateRule)
        return self._rule.steps(self.examples.extreme_rows / self.row_denominator)

    @property
    def row_denominator(self) -> int:
        """What a row of whole marks is divided by, before an update is given it."""
        return 1 if self._adds_rows else self.examples.denominator

    def step_size(self, rate: float | Fraction) -> float:
        """The `rate` that an update is given."""
        parts = self.examples.denominator // self.row_denominator
        return float(as_typed(rate) * self.unit / parts)

    @cached_property
    def factors(self) -> list[Fraction]:
        """What the rate is multiplied by, for each weight."""
        examples, given = self.examples, self.examples.learner.rate_factors
        if not given:
            return [Fraction(1)] * examples.extreme_rows.shape[1]
        if not examples.weigh_constraints:
            raise InputError(f"rate_factors: rule={self._rule.name} weighs no constraints")
        return list(map(as_typed, examples.tableaux.sets.by_name_or_kind(given, 1, "rate_factors")))

    @property
    def needs_rounding(self) -> bool:
        """Whether an update multiplies by fractions, and so only comes near its whole result."""
        multiplies = self._rule.theory is not Theory.OT and not self._adds_rows
        return self.is_exact and multiplies and self.examples.denominator > 1

    @cached_property
    def _initial(self) -> list[float]:
        initial, names = self.examples.learner.initial, self.examples.tableaux.constraints
        if isinstance(initial, dict):
            return self.examples.tableaux.sets.by_name_or_kind(initial, 0.0, "initial")
        if not isinstance(initial, tuple):
            return [initial] * self.examples.extreme_rows.shape[1]
        if len(initial) != len(names):
            raise InputError(f"initial: {len(initial)} values for {len(names)} constraints")
        return list(initial)

    @cached_property
    def dominations(self) -> Ints:
        """The a priori rankings that an OT learner keeps, as pairs of columns from the top down."""
        rows = self.examples.tableaux.sets.apriori_rows
        rows = rows if self._rule.theory is Theory.OT else rows[:0]
        depth = -ranking_values(strata(rows) or [])
        pairs = np.column_stack([rows.argmax(axis=1), rows.argmin(axis=1)])
        return pairs[depth[pairs[:, 0]].argsort(kind="stable")]

    @property
    def apriori_gap(self) -> float:
        """The gap that an a priori ranking keeps: so wide that noise does not undo it."""
        gap = max(self.schedule.rates[0], NOISES_IN_A_GAP * self.examples.learner.noise.size)
        return float(math.ceil(self.scaled(gap))) if self.is_exact else gap

    @cached_property
    def start(self) -> Floats:
        values = np.array(list(map(cache(self.scaled), self._initial)))
        for higher, lower in self.dominations:
            values[lower] = min(values[lower], values[higher] - self.apriori_gap)
        if not isinstance(self._rule, UpdateRule):
            return values
        return self._rule.start(values, self.rows_to_expect)

    @property
    def rows_to_expect(self) -> Ints:
        """The data's, and for a system the worst that a rival that is not listed could make."""
        examples = self.examples
        if not (examples.tableaux.gen and examples.weigh_constraints):
            return examples.extreme_rows
        return np.vstack([examples.extreme_rows, -examples.tableaux.marks[examples.observed]])

    @cached_property
    def ceiling(self) -> float:
        """The largest held weight for which every score and the next update are still exact."""
        if not self.is_exact:
            return FLOAT_RANGE
        if self._rule.theory is Theory.OT:
            return EXACT_RANGE / 2
        longest_row = int(abs(self.examples.extreme_rows).sum(axis=1).max())
        return float(Fraction(EXACT_RANGE, 2 * longest_row))
