"""The engine for rules that store data. For one seed it draws the same data as `stream`."""

import time

import numpy as np

from learners.base import Ints, Words
from learners.engines.base import Engine, State
from learners.engines.evaluation import Source, draw
from learners.engines.generator import kernel
from learners.rules.base import MemoryRule
from learners.task import Task

DATA_PER_CALL = 2**20
SECONDS_PER_CALL = 0.2


@kernel
def _draw_until(
    source: Source, generators: Words, wanted: Ints, seen: int, max_data: int
) -> tuple[int, int]:
    """The next datum that is wanted, or −1 if the data run out first; and the data seen."""
    while seen < max_data:
        datum = draw(source, generators, seen)
        seen += 1
        if wanted[datum]:
            return datum, seen
    return -1, seen


class Memory(Engine):
    def __init__(self, task: Task) -> None:
        super().__init__(task)
        assert isinstance(task.learner.rule, MemoryRule)
        self._rule = task.learner.rule
        self._source = Source.of(task.order, task.chances)

    def advance(self, states: list[State], max_errors: list[int]) -> None:
        for state, limit in zip(states, max_errors, strict=True):
            if self._rule.batch:
                self._solve_once(state)
            else:
                self._learn_from_mistakes(state, limit)

    def _draw(self, state: State, wanted: Ints, end: int) -> range:
        datum, state.data_seen = _draw_until(
            self._source, state.generators, wanted, state.data_seen, end
        )
        wanted[datum] &= datum < 0
        return range(*self.task.starts[datum : datum + 2]) if datum >= 0 else range(0)

    def _solve_once(self, state: State) -> None:
        """Solve for a sample of `max_data` data, or for all of them. No errors are counted."""
        task = self.task
        if task.max_data is None:
            state.stored = list(range(len(task.rows)))
        unseen = np.ones(len(task.chances), dtype=np.int64)
        while state.data_seen < (task.max_data or 0):
            state.stored += self._draw(state, unseen, task.max_data or 0)
        state.values, right = self._rule.predict(task.rows[state.stored], task.rows)
        state.learned = bool(right.all())

    def _learn_from_mistakes(self, state: State, max_errors: int) -> None:
        task = self.task
        end = min(task.max_data or 2**62, state.data_seen + DATA_PER_CALL)
        deadline = time.perf_counter() + SECONDS_PER_CALL
        while True:
            state.values, right = self._rule.predict(task.rows[state.stored], task.rows)
            state.learned = task.stops_when_learned and bool(right.all())
            if state.learned or state.errors >= max_errors:
                return
            mistakes = np.diff(np.append(0, (~right).cumsum())[task.starts])
            wrong = [row for row in self._draw(state, mistakes, end) if not right[row]]
            if not wrong:
                return
            state.stored.append(wrong[self._rule.theory.optimum(task.rows[wrong], state.values)])
            state.errors += 1
            if time.perf_counter() > deadline:
                max_errors = state.errors
