"""Training runs to their end, at once or a slice at a time."""

import math
import time
from bisect import bisect_right
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from typing import Any, Literal, NamedTuple

import numpy as np

from learners.base import Floats
from learners.grammars.grammar import Grammar
from learners.stopwatch import STOPWATCH
from learners.tableaux.folds import Fold
from learners.training.audit import Audit
from learners.training.engine import Engine, State
from learners.training.scoring import Scores, score
from learners.training.task import Task

Status = Literal["running", "converged", "capped", "failed"]

MAX_ERRORS = 2**62


def _marks(growth: float) -> list[int]:
    """Counts from 0, each so many times the last."""
    marks = [0]
    while marks[-1] < MAX_ERRORS:
        marks.append(math.floor(marks[-1] * growth) + 1)
    return marks


# A snapshot is taken at each of these, unless it would be the last one again. So the grammar of
# every run is known at the same counts of data. 197 marks reach a billion errors.
ERROR_MARKS, DATA_MARKS = _marks(1.1), _marks(1.05)


def data_marks(end: int) -> list[int]:
    """The `DATA_MARKS` before the end of training, and then that end."""
    return [*(mark for mark in DATA_MARKS if mark < end), end]


class Snapshot(NamedTuple):
    errors: int
    accuracy: float
    weights: list[float]
    data_seen: int | None = None  # unless the engine goes from error to error


@dataclass
class Run:
    """One seed's progress, and in the end its result.

    Parameters
    ----------
    status : "converged", or "capped" by `max_errors` or `max_data`.
    errors, weights : the exact count, and the weights or ranking values in the constraints' order.
    accuracy : the share of rows that the noise-free grammar gets right.
    unseen_error : for a batch rule, the share wrong among the rows outside its sample.
    grammar : the same as a `Grammar`, to save or to predict with.
    data_seen : how many data it was shown, if its engine counts them.
    trajectory : snapshots of errors, accuracy, weights and data_seen, if they were asked for.

    Examples
    --------
    >>> run = learn(counterexample(4), "edra")
    >>> run.status, run.accuracy
    ('converged', 1.0)
    """

    seed: int
    engine: str = ""
    status: Status = "running"
    errors: int = 0
    weights: Floats = field(default_factory=lambda: np.zeros(0))
    accuracy: float | None = None
    unseen_error: float | None = None
    seconds: float = 0.0
    cause: str | None = None
    trajectory: list[Snapshot] | None = None
    state: State | None = field(default=None, repr=False)
    grammar: Grammar | None = field(default=None, repr=False)
    scores: Scores | None = field(default=None, repr=False)
    test_scores: Scores | None = field(default=None, repr=False)
    generation: int = field(default=1, repr=False)
    data_seen: int | None = field(default=None, repr=False)
    # After the first generation: how often it hears each form, or until it has, from whom.
    heard: dict[int, int] | None = field(default=None, repr=False)
    teacher: "Run | None" = field(default=None, repr=False)
    # What is stored of a run on a list of words, besides its weights.
    columns: dict[str, Any] | None = field(default=None, repr=False)

    def __post_init__(self) -> None:
        # In a run from `learn`. It is no field, so that `asdict` does not copy the data.
        self.task: Task | None = None

    def __getstate__(self) -> dict[str, Any]:
        """A task may hold a user's rule that cannot be pickled."""
        return vars(self) | {"task": None}

    @property
    def errors_simulated(self) -> int:
        """The errors, less those that `split` counted without simulating them."""
        return self.errors - (self.state.skipped if self.state else 0)

    @property
    def last_snapshot(self) -> Snapshot:
        return Snapshot(self.errors, self.accuracy or 0, self.weights.tolist(), self.data_seen)

    @property
    def path(self) -> list[Snapshot]:
        """Its trajectory, and then where it stands."""
        return [*(self.trajectory or ()), self.last_snapshot]

    @property
    def has_path(self) -> bool:
        """Whether its trajectory counts the data, from its start to its end."""
        if not self.trajectory or self.trajectory[0].data_seen != 0:
            return False
        return self.errors < _next_snapshot(self)

    def after(self, counts: Iterable[int]) -> list[Snapshot]:
        """How it stood after so many data. That is known at the `DATA_MARKS`, and from its end."""
        path = self.path
        seen = [snapshot.data_seen or 0 for snapshot in path]
        return [path[bisect_right(seen, count) - 1] for count in counts]


class Trainer:
    """Trains any number of seeds on one task. How they are grouped or sliced changes nothing."""

    def __init__(
        self, task: Task, engine: type[Engine], skip: bool = True, scored_on: Fold | None = None
    ) -> None:
        self._task, self._scored_on = task, scored_on
        self.engine = engine(task, skip)
        self._audit = Audit(task)

    def train(self, runs: list[Run], max_errors: int, seconds: float = math.inf) -> None:
        """Move the runs on, in order, until they have all ended or the time is up."""
        self.engine.check_size(self._task, max_errors)
        deadline = time.perf_counter() + seconds
        waiting = runs[::-1]
        active: list[Run] = []
        while waiting or active:
            while waiting and len(active) < self.engine.lanes:
                active.append(self.begin(waiting.pop()))
            self._advance(active, max_errors)
            active = [run for run in active if run.status == "running"]
            if time.perf_counter() > deadline:
                return

    def in_steps(self, run: Run, max_errors: int, data_per_step: int) -> Iterator[State]:
        """Train a run to its end, and show its state after every so many data."""
        state = self.begin(run).state
        assert state is not None
        while run.status == "running":
            end = state.data_seen + data_per_step
            while run.status == "running" and state.data_seen < end:
                self._advance([run], max_errors, end - state.data_seen)
            yield state

    def begin(self, run: Run) -> Run:
        run.engine, run.status, run.cause = self.engine.name, "running", None
        run.state = run.state or State.begin(self._task, run.seed)
        return run

    def _advance(self, runs: list[Run], max_errors: int, most_data: int = MAX_ERRORS) -> None:
        states = [run.state for run in runs if run.state]
        began, usual = STOPWATCH.now(), self.engine.data_per_call
        self.engine.data_per_call = min(usual, most_data, *map(self._data_to_mark, runs))
        try:
            self.engine.advance(states, [next_stop(run, max_errors) for run in runs])
        finally:
            self.engine.data_per_call = usual
        for run in runs:
            self.follow(run, max_errors)
        spent = STOPWATCH.now() - began
        for run in runs:
            run.seconds += spent / len(runs)

    def _data_to_mark(self, run: Run) -> int:
        if run.trajectory is None or run.state is None or not self.engine.counts_data:
            return MAX_ERRORS
        return _mark_after(DATA_MARKS, run.state.data_seen) - run.state.data_seen

    def follow(self, run: Run, max_errors: int) -> None:
        """Bring a run's result up to date with its state."""
        state = run.state
        assert state is not None
        run.errors = state.errors
        run.data_seen = state.data_seen if self.engine.counts_data else None
        schedule = self._task.schedule
        out_of_data = state.data_seen >= schedule.data_limit(state.errors)
        state.solved |= out_of_data and schedule.max_data is None
        ended = state.learned or state.solved or out_of_data or state.errors >= max_errors
        is_due = self._is_snapshot_due(run, state)
        if ended or is_due:
            self._observe(run, state)
        if is_due and run.trajectory is not None:
            run.trajectory.append(run.last_snapshot)
        if ended:
            self._audit.check(state)
            run.status = "converged" if state.learned else "capped"
            if self._scored_on:
                training, test = self._scored_on
                run.scores = score(self._task, run.weights, training)
                run.test_scores = score(self._task, run.weights, test) if test else None

    def _is_snapshot_due(self, run: Run, state: State) -> bool:
        if state.errors == _next_snapshot(run):
            return True
        seen = run.data_seen
        if not (run.trajectory and seen and _mark_after(DATA_MARKS, seen - 1) == seen):
            return False
        last, weights = run.trajectory[-1], state.grammar_values(self._task)
        is_same = (weights / self._task.arithmetic.unit).tolist() == last.weights
        return state.errors > last.errors or not is_same

    def _observe(self, run: Run, state: State) -> None:
        task = self._task
        values = state.grammar_values(task)
        run.weights = values / task.arithmetic.unit
        right = task.right(values)
        run.accuracy = task.examples.accuracy(right)
        if task.learner.is_batch and len(state.stored) < task.examples.starts[-1]:
            run.unseen_error = float(1 - np.delete(right, state.stored).mean())


def next_stop(run: Run, max_errors: int) -> int:
    """The count of errors that the run must not pass unobserved."""
    return max(run.errors, min(max_errors, _next_snapshot(run)))


def _next_snapshot(run: Run) -> int:
    if run.trajectory is None:
        return MAX_ERRORS
    return _mark_after(ERROR_MARKS, run.trajectory[-1].errors) if run.trajectory else 0


def _mark_after(marks: list[int], count: int) -> int:
    return marks[bisect_right(marks, count)]
