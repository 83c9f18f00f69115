"""Checks on a finished run that share no code with the engines, and never replay the run."""

import numpy as np
from flint import fmpz_mat

from learners.base import as_typed
from learners.engines.base import State
from learners.rules.perceptron import Perceptron
from learners.task import Task


class AuditError(Exception):
    """A run's result is impossible."""


class Audit:
    def __init__(self, task: Task) -> None:
        self._task = task
        self._dual = None
        rows, learner = task.rows, task.learner
        only_adds_rows = type(learner.rule) is Perceptron and not learner.corruption
        if only_adds_rows and task.is_exact and len(task.rates) == 1 and len(rows) <= rows.shape[1]:
            matrix = fmpz_mat(rows.tolist())
            if matrix.rank() == len(rows):
                # θ − θ₀ = rate·Aᵀα, so the updates α on each row are G⁻¹A(θ − θ₀) / rate.
                step = int(as_typed(task.rates[0]) * task.unit)
                self._dual = (matrix * matrix.transpose() * step).solve(matrix).numer_denom()

    def check(self, state: State) -> None:
        task = self._task
        scores = task.learner.rule.theory.scores(task.rows, state.values)
        # Floating-point sums depend on their order, so they are given a little room.
        room = 0 if task.is_exact else 1e-9 * abs(state.values).max()
        if state.learned and not (scores + room > 0).all():
            raise AuditError("the run converged, but its grammar gets a row wrong")
        if self._dual is not None:
            numerators, denominator = self._dual
            change = (state.values - task.start).astype(np.int64)
            updates = (numerators * fmpz_mat(change[:, None].tolist())).entries()
            whole = all(count >= 0 and count % denominator == 0 for count in updates)
            if not whole or sum(updates) != state.errors * denominator:
                raise AuditError(f"no {state.errors} updates lead to the run's weights")
