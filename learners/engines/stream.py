"""The general engine: one datum at a time, for any update rule, noise and data (Magri's (38))."""

from collections.abc import Callable
from functools import cache
from typing import Any, NamedTuple

import numpy as np
from numba import njit, typeof, types

from learners.base import Floats, Words
from learners.engines.base import Engine, State
from learners.engines.evaluation import (
    DATA,
    NO_ROW,
    Contests,
    Source,
    challenger,
    draw,
    lead,
    perturb,
    rows_of,
)
from learners.engines.generator import inlined, uniform
from learners.grammar.theory import Theory
from learners.rules.base import UpdateRule
from learners.task import Task

Update = Callable[[Floats, Floats, Floats, float, Floats], None]
_VECTOR = types.float64[::1]
UPDATE = types.FunctionType(types.void(_VECTOR, _VECTOR, _VECTOR, types.float64, _VECTOR))

CELLS_PER_CALL = 2**24


class Training(NamedTuple):
    steps: Floats  # what the rule is given for each row
    settings: Floats
    slack: Floats  # the lead that each row needs before it counts as learned
    corruption: float
    ceiling: float
    stops: bool


@inlined
def _unlearned(contests: Contests, slack: Floats, theta: Floats, first: int) -> int:
    """A datum that the noise-free grammar gets wrong, if any.

    The search starts at the one found last time, which is usually still wrong.
    """
    datum, data = first, len(contests.twins)
    for _ in range(data):
        for row in rows_of(contests, datum):
            ahead = lead(contests, datum, theta, row, NO_ROW)
            if ahead <= 0 or ahead < slack[row]:
                return datum
        datum = datum + 1 if datum + 1 < data else 0
    return -1


def _run(
    update: Update,
    source: Source,
    contests: Contests,
    training: Training,
    theta: Floats,
    generators: Words,
    scratch: Floats,
    rate: float,
    seen: int,
    max_data: int,
    max_errors: int,
) -> tuple[int, int, int, bool]:
    """Returns the new errors, all the data seen, the new corrupted data, and whether it is done."""
    noisy, a = scratch[0], scratch[1]
    errors = corrupted = 0
    unlearned = _unlearned(contests, training.slack, theta, 0) if training.stops else 0
    while unlearned >= 0 and errors < max_errors and seen < max_data:
        datum = draw(source, generators, seen)
        seen += 1
        perturb(contests, datum, theta, noisy, generators)
        rivals = rows_of(contests, datum)
        if training.corruption and uniform(generators, DATA) < training.corruption and len(rivals):
            # A corrupted datum presents one of the losers as beating the winner.
            corrupted += 1
            sign, row = -1, int(rivals.start + uniform(generators, DATA) * len(rivals))
            if lead(contests, datum, noisy, row, NO_ROW) < 0:
                continue
        else:
            sign, row = 1, challenger(contests, datum, noisy, generators)
            if row == NO_ROW:
                continue
        errors += 1
        for k in range(len(a)):
            a[k] = sign * training.steps[row, k]
        update(theta, a, noisy, rate, training.settings)
        out_of_range = 0
        for k in range(len(theta)):
            out_of_range += not abs(theta[k]) <= training.ceiling
        if out_of_range:
            break
        if training.stops:
            unlearned = _unlearned(contests, training.slack, theta, unlearned)
    return errors, seen, corrupted, unlearned < 0


@cache
def compile_update(update: Update) -> Any:
    # A user's rule may have no file to cache beside, and its indices are worth checking.
    ours = update.__module__.startswith("learners.")
    return njit(UPDATE.signature, cache=ours, boundscheck=not ours, _nrt=not ours)(update)


@cache
def _compile_run(*tables: Any) -> Any:
    # With the rule declared as a function type, one cached kernel serves every rule.
    state = _VECTOR, types.uint64[:, ::1], types.float64[:, ::1]
    signature = (UPDATE, *tables, *state, types.float64, types.int64, types.int64, types.int64)
    return njit(signature, cache=True, _nrt=False, error_model="numpy")(_run)


class Stream(Engine):
    def __init__(self, task: Task) -> None:
        super().__init__(task)
        learner, rule = task.learner, task.learner.rule
        assert isinstance(rule, UpdateRule)
        contests = Contests.of(
            task.rows, task.starts, task.twins, rule.theory, learner.noise, task.unit
        )
        # The most that uniform noise can take from a lead, in units of its size.
        loss = np.full(len(task.rows), 2) if rule.theory is Theory.OT else abs(task.rows).sum(1)
        training = Training(
            steps=rule.steps(contests.rows),
            settings=np.array(rule.numbers(), dtype=np.float64),
            slack=loss * task.scaled(learner.noise.size if learner.stop == "robust" else 0),
            corruption=float(learner.corruption),
            ceiling=task.ceiling,
            stops=task.stops_when_learned,
        )
        self._update = compile_update(rule.update)
        self._tables = Source.of(task.order, task.chances), contests, training
        self._run = _compile_run(*map(typeof, self._tables))
        self._rates = [task.scaled(rate) for rate in task.rates]
        self._scratch = np.zeros((2, task.rows.shape[1]))
        widest = int(np.diff(task.starts).max()) * task.rows.shape[1]
        self._data_per_call = max(1, CELLS_PER_CALL // widest)

    def advance(self, states: list[State], max_errors: list[int]) -> None:
        total, stages = self.task.max_data or 2**62, len(self._rates)
        for state, limit in zip(states, max_errors, strict=True):
            stage = min(state.data_seen * stages // total, stages - 1)
            stage_end = -(-(stage + 1) * total // stages)
            errors, state.data_seen, corrupted, state.learned = self._run(
                self._update,
                *self._tables,
                state.values,
                state.generators,
                self._scratch,
                self._rates[stage],
                state.data_seen,
                min(stage_end, state.data_seen + self._data_per_call),
                limit - state.errors,
            )
            state.errors += errors
            state.corrupted += corrupted
            self._check_range(state.values)
