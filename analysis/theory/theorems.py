"""Which learners each theorem covers, and so what is guaranteed of a run."""

import math
from collections.abc import Callable
from fractions import Fraction
from functools import cached_property
from typing import NamedTuple

import numpy as np

from analysis.theory.bounds import Bounds
from learners.base import as_typed
from learners.grammars.exact.margin import MAX_CONSTRAINTS, Margin
from learners.grammars.theory import Theory
from learners.rules.base import MemoryRule, Method
from learners.training.task import Task
from learners.training.trainer import MAX_ERRORS

UNCERTAIN_MAX_ERRORS = 100_000


class Guarantee:
    """What the theorems say of one learner on one set of tableaux."""

    def __init__(self, task: Task, bounds: Bounds | None = None) -> None:
        # A learner may list more of a system's candidates than those bounds are for.
        self.task, self._bounds = task, None if task.tableaux.gen else bounds
        self.traits = task.learner.rule.traits()
        self.corrupts = bool(task.learner.corruption)
        self.is_perceptron = task.learner.rule.is_perceptron

    @cached_property
    def bounds(self) -> Bounds:
        return self._bounds or Bounds(self.task.tableaux)

    @cached_property
    def delta(self) -> Fraction:
        """The noise, in units of the rate."""
        return as_typed(self.task.schedule.periods[0].noise) / as_typed(self.task.schedule.rates[0])

    @property
    def update_margin(self) -> Fraction:
        """The rule's own margin, in units of the rate."""
        return self.traits.margin / as_typed(self.task.schedule.rates[0])

    @cached_property
    def follows_the_protocol(self) -> bool:
        """What every bound assumes: a level start, bounded noise, one rate and fixed winners."""
        if not self.task.has_fixed_rows or len(self.task.arithmetic.dominations):
            return False
        task, start = self.task, self.task.arithmetic.start
        level = np.ptp(start) == 0 if task.learner.rule.theory is Theory.OT else not start.any()
        if self.traits.method is Method.DIVIDES:
            level = not task.learner.initial and task.schedule.rates[0] == 1
        steady = task.has_one_rate and not task.examples.vary
        return bool(level and steady and task.learner.noise.is_bounded)

    @property
    def has_margin_bounds(self) -> bool:
        return self.is_perceptron and not self.corrupts and self.bounds.n <= MAX_CONSTRAINTS

    @property
    def margin(self) -> Margin:
        """The one that governs this learner."""
        return self.bounds.margin_with_dummy_data if self.traits.floor else self.bounds.margin

    @property
    def converges(self) -> bool:
        """Whether a theorem says that this learner converges."""
        if isinstance(self.task.learner.rule, MemoryRule):
            return True
        is_altered = self.task.learner.rate_factors or len(self.task.arithmetic.dominations)
        if self.corrupts or is_altered or not self.task.has_fixed_rows:
            return False
        if self.traits.method in (Method.CALIBRATES, Method.DEMOTES):
            return self.traits.promotion <= 1 and self.bounds.ot_consistent
        if not self.is_perceptron:
            return self.most() is not None
        # Every ranking has a weighting, which spares the larger matrices their margin.
        if self.bounds.ot_consistent:
            return True
        return self.has_margin_bounds and self.margin.weights is not None

    @property
    def usual_max_errors(self) -> int:
        """No cap for a run that is sure to end."""
        ends = self.task.schedule.max_data is not None or self.converges
        # The ellipsoid needs about n³/4 errors on Magri's rows.
        room = self.task.tableaux.n**3 if self.traits.method is Method.CUTS else 0
        return MAX_ERRORS if ends else max(UNCERTAIN_MAX_ERRORS, room)

    def most(self, corrupted: int = 0) -> Fraction | None:
        """The most errors that a run can make."""
        for theorem in UPPER_BOUNDS:
            if self.follows_the_protocol and theorem.covers(self):
                return theorem.bound(self, corrupted)
        return None

    def least(self) -> Fraction | None:
        """The fewest errors with which a run can converge: (73), for the original Perceptron."""
        covered = self.follows_the_protocol and self.has_margin_bounds and not self.traits.floor
        return self.bounds.best_case if covered else None


class Theorem(NamedTuple):
    source: str
    covers: Callable[[Guarantee], bool]
    bound: Callable[[Guarantee, int], Fraction | None]  # given the number of corrupted data


UPPER_BOUNDS = (
    Theorem(
        "Magri's Theorem 1, (43) and (45a): the original Perceptron",
        lambda run: run.has_margin_bounds and not run.traits.floor,
        lambda run, _: run.bounds.hg(delta=run.delta, margin=run.update_margin),
    ),
    Theorem(
        "Magri's Theorem 2, (44) and (45b): clipping, which on binary rows is the only truncation",
        lambda run: run.has_margin_bounds and (run.traits.floor == "clip" or run.bounds.beta == 1),
        lambda run, _: run.bounds.hg(truncated=True, delta=run.delta, margin=run.update_margin),
    ),
    Theorem(
        "Magri's Theorem 3, (49a) and (49b): calibrated promotion",
        lambda run: run.traits.method is Method.CALIBRATES and not run.corrupts,
        lambda run, _: run.bounds.ot(run.traits.promotion, delta=run.delta),
    ),
    Theorem(
        "Magri's (16): calibrated promotion on corrupted data, without noise",
        lambda run: run.traits.method is Method.CALIBRATES and not run.delta,
        lambda run, corrupted: run.bounds.ot_corrupted(run.traits.promotion, corrupted),
    ),
    Theorem(
        "Tesar and Smolensky: demotion alone, which dividing is too, on true data without noise",
        lambda run: (
            run.traits.method in (Method.DEMOTES, Method.DIVIDES)
            and not (run.delta or run.corrupts)
        ),
        lambda run, _: run.bounds.ot(0),
    ),
    Theorem(
        "Crammer and others: the passive-aggressive step has the Perceptron's bound, without noise",
        lambda run: (
            run.traits.method is Method.PROJECTS
            and not (run.delta or run.corrupts)
            and run.bounds.n <= MAX_CONSTRAINTS
        ),
        lambda run, _: run.bounds.hg(),
    ),
    Theorem(
        "Riggle: each mistake halves the k! rankings",
        lambda run: run.traits.method is Method.HALVES and run.bounds.ot_consistent,
        lambda run, _: Fraction(math.factorial(run.bounds.n).bit_length() - 1),
    ),
)
