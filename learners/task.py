"""A learner's settings worked out for one set of tableaux, as the arrays that engines take."""

import math
from dataclasses import dataclass
from fractions import Fraction
from functools import cached_property

import numpy as np

from learners.base import Bools, Floats, InputError, Ints, as_typed
from learners.grammar.tableaux import Pairs, Tableaux
from learners.grammar.theory import Theory
from learners.learner import Learner
from learners.rules.base import MemoryRule, UpdateRule

# Doubles hold every whole number up to here.
EXACT_RANGE = 2**53
# Room for an exact weight to move by this many times the rate, at the least.
HEADROOM = 2**10
VARIATION_RATES = (1.0, 0.1, 0.01, 0.001)
DATA_PER_RATE = 100_000


@dataclass(frozen=True)
class Task:
    """A datum is a winner with the rivals that it must beat: one of them, or all its tableau."""

    tableaux: Tableaux
    learner: Learner

    def check(self) -> None:
        """Raise InputError if the learner cannot be trained on these tableaux."""
        if not len(self.rows):
            raise InputError("nothing to learn: no observed output has a rival that differs")
        if len(self.order) and self.order.max() >= len(self.chances):
            raise InputError(f"draw: the data are numbered 0 to {len(self.chances) - 1}")
        if abs(self.start).max() > self.ceiling:
            raise InputError("initial: the values are too large, or have too many decimals")

    @cached_property
    def learns_variation(self) -> bool:
        """Whether all observed outputs are data. For a categorical learner the commonest wins."""
        stochastic = self.learner.noise.size > 0 or self.learner.rule.theory is Theory.MAXENT
        return stochastic and self.tableaux.has_variation and self.learner.draw == "frequencies"

    @cached_property
    def observed(self) -> Ints:
        if self.learns_variation:
            return np.flatnonzero(self.tableaux.frequencies)
        return self.tableaux.winners

    @cached_property
    def pairs(self) -> Pairs:
        return self.tableaux.pairs(self.observed)

    @cached_property
    def features(self) -> Ints:
        return self.learner.rule.features(self.tableaux.violations, self.pairs)

    @property
    def weight_names(self) -> list[str]:
        """The constraints, or for a rule in dual form the numbered rows."""
        if self.features is self.tableaux.violations:
            return list(self.tableaux.constraints)
        pairs = enumerate(zip(*self.pairs, strict=True))
        return [f"{row}. {self.tableaux.name_pair(*pair)}" for row, pair in pairs]

    @cached_property
    def rows(self) -> Ints:
        return np.ascontiguousarray(self.pairs.differences(self.features))

    @cached_property
    def commonest_rows(self) -> Bools:
        """The rows whose winner is its input's commonest output. With variation, others clash."""
        return np.isin(self.pairs.winners, self.tableaux.winners)

    @cached_property
    def _first_rows(self) -> Ints:
        """Where each observed output's rows begin, and where the last ones end."""
        return np.append(np.searchsorted(self.pairs.winners, self.observed), len(self.rows))

    @cached_property
    def starts(self) -> Ints:
        """Datum d owns rows `starts[d]` to `starts[d + 1]`."""
        if self.learner.loser == "optimum":
            return self._first_rows
        return np.arange(len(self.rows) + 1)

    @cached_property
    def twins(self) -> Floats:
        """For each datum, the candidates with the winner's violations, itself included."""
        if self.learner.loser == "uniform":
            return np.ones(len(self.rows))
        sizes = np.diff(self.tableaux.starts)[self.tableaux.owners[self.observed]]
        return (sizes - np.diff(self.starts)).astype(np.float64)

    @cached_property
    def chances(self) -> Floats:
        """How often each datum is drawn, up to a common factor."""
        if self.learner.draw != "frequencies":
            return np.ones(len(self.starts) - 1)
        own = self.tableaux.frequencies
        counts = (own if self.learns_variation else self.tableaux.by_input(own))[self.observed]
        if self.learner.loser == "optimum":
            return counts
        rivals = np.diff(self._first_rows)
        return np.repeat(counts, rivals) / np.repeat(rivals, rivals)

    @cached_property
    def order(self) -> Ints:
        """The data to present in turn; empty when they are drawn at random."""
        draw = self.learner.draw
        if draw == "cycle":
            return np.arange(len(self.chances))
        return np.array(draw if isinstance(draw, tuple) else (), dtype=np.int64)

    @property
    def draws_rows_evenly(self) -> bool:
        """The paper's protocol: each datum is one row, true, and as likely as any other."""
        one_row_each = (np.diff(self.starts) == 1).all()
        evenly = (self.chances == self.chances[0]).all() and isinstance(self.learner.draw, str)
        return bool(one_row_each and evenly and not len(self.order) and not self.learner.corruption)

    @cached_property
    def rates(self) -> tuple[float, ...]:
        rule, rate = self.learner.rule, self.learner.rate
        if rate is not None:
            return rate if isinstance(rate, tuple) else (rate,)
        usual = rule.usual_rate if isinstance(rule, UpdateRule) else 1.0
        return tuple(usual * r for r in VARIATION_RATES) if self.learns_variation else (usual,)

    @cached_property
    def stops_when_learned(self) -> bool:
        return self.learner.stop != "never" and not self.learns_variation

    @cached_property
    def max_data(self) -> int | None:
        learner = self.learner
        if isinstance(learner.draw, tuple):
            return min(len(learner.draw), learner.max_data or len(learner.draw))
        batch = isinstance(learner.rule, MemoryRule) and learner.rule.batch
        open_ended = self.tableaux.has_variation or learner.stop == "never" or len(self.rates) > 1
        if learner.max_data is None and open_ended and not batch:
            return DATA_PER_RATE * len(self.rates)
        return learner.max_data

    @property
    def is_exact(self) -> bool:
        rule = self.learner.rule
        return self.learner.arithmetic == "exact" and isinstance(rule, UpdateRule) and rule.additive

    @cached_property
    def _initial(self) -> list[float]:
        initial, names = self.learner.initial, self.tableaux.constraints
        if isinstance(initial, dict):
            if unknown := [name for name in initial if name not in names]:
                raise InputError(f"initial: there is no constraint named {unknown[0]!r}")
            return [initial.get(name, 0.0) for name in names]
        if not isinstance(initial, tuple):
            return [initial] * self.rows.shape[1]
        if len(initial) != len(names):
            raise InputError(f"initial: {len(initial)} values for {len(names)} constraints")
        return list(initial)

    @cached_property
    def unit(self) -> int:
        """Engines hold weights times this, which makes them whole in exact arithmetic."""
        rule = self.learner.rule
        if not (self.is_exact and isinstance(rule, UpdateRule)):
            return 1
        seen = np.vstack([self.rows, -self.rows]) if self.learner.corruption else self.rows
        amounts = [as_typed(rate) / rule.denominator(seen) for rate in self.rates]
        amounts += map(as_typed, set(self._initial))
        unit = math.lcm(*(amount.denominator for amount in amounts))
        if unit * as_typed(max(self.rates)) * HEADROOM > self.ceiling:
            raise InputError("exact updates on these data need over 53 bits; use arithmetic=float")
        return unit

    def scaled(self, amount: float) -> float:
        return float(as_typed(amount) * self.unit)

    @cached_property
    def start(self) -> Floats:
        values = np.array([self.scaled(value) for value in self._initial])
        rule = self.learner.rule
        return rule.start(values) if isinstance(rule, UpdateRule) else values

    @cached_property
    def ceiling(self) -> float:
        """The largest held weight for which every score and the next update are still exact."""
        if not self.is_exact:
            return 1e300
        summed = self.learner.rule.theory is not Theory.OT
        return float(Fraction(EXACT_RANGE, 2 * (int(abs(self.rows).sum(1).max()) if summed else 1)))
