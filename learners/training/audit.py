"""Checks on a finished run that share no code with the engines, and never replay the run."""

import numpy as np
from flint import fmpz_mat

from learners.rules.base import Method, Traits
from learners.training.engine import State
from learners.training.task import Task


class AuditError(Exception):
    """A run's result is impossible."""


class Audit:
    def __init__(self, task: Task) -> None:
        self._task = task
        self._dual = None
        learner = task.learner
        traits = learner.rule.traits()
        only_adds_rows = traits == Traits(Method.ADDS_ROWS, margin=traits.margin)
        in_equal_steps = task.arithmetic.is_exact and task.has_one_rate
        if not (only_adds_rows and in_equal_steps and task.has_fixed_rows) or learner.corruption:
            return
        rows = task.examples.rows
        if len(rows) <= rows.shape[1]:
            matrix = fmpz_mat(rows.tolist())
            if matrix.rank() == len(rows):
                # θ − θ₀ = rate·Aᵀα, so the updates α on each row are G⁻¹A(θ − θ₀) / rate.
                step = int(task.arithmetic.step_size(task.schedule.rates[0]))
                self._dual = (matrix * matrix.transpose() * step).solve(matrix).numer_denom()

    def check(self, state: State) -> None:
        rule, arithmetic = self._task.learner.rule, self._task.arithmetic
        # Floating-point sums depend on their order, so they are given a little room.
        is_rounded = rule.traits().harmony or not arithmetic.is_exact
        values = state.grammar_values(self._task)
        room = 1e-9 * abs(values).max() if is_rounded else 0
        must_fit = state.learned and rule.traits().method is not Method.MAXIMISES_LIKELIHOOD
        if must_fit and not self._task.right(values, room).all():
            raise AuditError("the run converged, but its grammar gets a row wrong")
        if self._dual is not None:
            numerators, denominator = self._dual
            change = (state.values - arithmetic.start).astype(np.int64)
            updates = (numerators * fmpz_mat(change[:, None].tolist())).entries()
            whole = all(count >= 0 and count % denominator == 0 for count in updates)
            if not whole or sum(updates) != state.errors * denominator:
                raise AuditError(f"no {state.errors} updates lead to the run's weights")
