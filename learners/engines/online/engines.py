"""The two engines that take one datum at a time. They differ only in what an error is."""

from abc import abstractmethod
from collections.abc import Iterator
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from learners.grammars.noise import numpy_generator
from learners.grammars.theory import Theory
from learners.rules.base import UpdateRule
from learners.training.engine import Engine, State
from learners.training.schedule import Period
from learners.training.task import Task

if TYPE_CHECKING:
    from learners.engines.online.parsing import Parsing
    from learners.engines.online.rows import RowTables
    from learners.grammars.compiled.data import FlatData

CELLS_PER_CALL = 2**24
# A learner that restarts does so only if it still errs on this share of its last data.
STUCK_SHARE = 0.01
# Its values are then drawn from this many times the rate above their initial ones.
RESTART_RANGE = 100


class Mistake(NamedTuple):
    """One error, in candidates."""

    heard: int  # the form, by its first parse
    parse: int | None  # None if no parse was found, or if all of them counted
    output: int
    has_moved: bool  # whether it changed a value


class Online(Engine):
    @abstractmethod
    def _prepare(self) -> tuple["FlatData", "RowTables | None", "Parsing | None"]:
        """The data, and one of the two ways of finding an error in them."""

    @abstractmethod
    def _cells_per_datum(self, data: "FlatData") -> int:
        """A rough measure of the work."""

    @abstractmethod
    def _last_mistake(self, has_moved: bool) -> Mistake | None:
        """The last error; None if its datum was corrupted."""

    def __init__(self, task: Task, skip: bool = True) -> None:
        from learners.engines.online.loop import Tables, learn_from_data
        from learners.engines.online.stopping import Goal, evaluation_of
        from learners.engines.online.updates import Updating, compile_function

        super().__init__(task)
        rule, unit = task.learner.rule, task.arithmetic.unit
        assert isinstance(rule, UpdateRule)
        data, self._rows, self._parsing = self._prepare()
        self.data_per_call = max(1, CELLS_PER_CALL // self._cells_per_datum(data))
        evaluation = evaluation_of(task)
        goal = Goal.of(task, data)
        self._tables = {
            period: Tables(
                source=self.source,
                data=data,
                evaluation=evaluation._replace(noise=float(period.noise * unit)),
                updating=Updating.of(task, period.rate),
                goal=goal,
                noisy=np.zeros(len(task.arithmetic.start)),
                a=np.zeros(len(task.arithmetic.start)),
            )
            for period in task.schedule.periods
        }
        self._update = compile_function(rule, "update")
        self._needs_update = compile_function(rule, "needs_update") if rule.has_hooks else None
        self._read_out = compile_function(rule, "read_out") if rule.has_hooks else None
        self._loop = learn_from_data

    def advance(self, states: list[State], max_errors: list[int]) -> None:
        for state, limit in zip(states, max_errors, strict=True):
            period = self.task.schedule.period_after(state.data_seen)
            last_datum = min(period.end, self.last_datum(state))
            if every := self.task.learner.restart_every:
                last_datum = min(last_datum, self._restart_if_stuck(state, every))
            self._learn(state, period, last_datum, limit)

    def mistakes(self, state: State) -> Iterator[Mistake]:
        """Move a run on, an error at a time and without restarts, until its data end."""
        period = self.task.schedule.period_after(state.data_seen)
        while not state.learned:
            errors, values = state.errors, state.values.copy()
            self._learn(state, period, self.task.schedule.data_limit(errors), errors + 1)
            if state.errors == errors:
                return
            if mistake := self._last_mistake(bool((state.values != values).any())):
                yield mistake

    def _learn(self, state: State, period: Period, last_datum: int, max_errors: int) -> None:
        errors, state.data_seen, corrupted, state.learned = self._loop(
            self._update,
            self._needs_update,
            self._read_out,
            self._tables[period],
            self._rows,
            self._parsing,
            state.values,
            state.rule_state,
            state.generators,
            state.data_seen,
            last_datum,
            max_errors - state.errors,
        )
        state.errors += errors
        state.recent_errors += errors
        state.corrupted += corrupted
        self.task.arithmetic.check_range(state.values)

    def _restart_if_stuck(self, state: State, every: int) -> int:
        """Restart a run that errs in the last tenth of a spell. Returns when to ask again."""
        watched, into_spell = max(1, every // 10), state.data_seen % every
        is_stuck = into_spell == 0 and state.recent_errors >= STUCK_SHARE * watched
        if is_stuck:
            arithmetic = self.task.arithmetic
            rng = numpy_generator(state.generators)
            steps = rng.randint(RESTART_RANGE + 1, size=len(state.values))
            state.values = arithmetic.start + steps * arithmetic.scaled(self.task.schedule.rates[0])
        if into_spell <= every - watched:
            state.recent_errors = 0
        spell_began = state.data_seen - into_spell
        return spell_began + (every - watched if into_spell < every - watched else every)


class Stream(Online):
    """Magri's learner (38). It asks only whether a loser beats a fixed winner."""

    name = "stream"

    @classmethod
    def refusal(cls, task: Task) -> str | None:
        if not isinstance(task.learner.rule, UpdateRule):
            return "it stores data"
        if task.needs_production:
            return "it must produce its own outputs"
        return task.learner.noise.why_not_drawn()

    @classmethod
    def seconds_per_error(cls, task: Task) -> float:
        return 3e-7

    def _prepare(self) -> tuple["FlatData", "RowTables", None]:
        from learners.engines.online.rows import RowTables, data_of_rows

        return data_of_rows(self.task), RowTables.of(self.task), None

    def _last_mistake(self, has_moved: bool) -> Mistake | None:
        assert self._rows is not None
        (row,) = self._rows.last_error
        if row < 0:
            return None
        winner, loser = (int(side[row]) for side in self.task.examples.pairs)
        return Mistake(winner, winner, loser, has_moved)

    def _cells_per_datum(self, data: "FlatData") -> int:
        return int(np.diff(self.task.examples.starts).max()) * data.marks.shape[1]


class Production(Online):
    """The learner produces an output of its own.

    That allows hidden structure, noise on cells or candidates, and ties that chance decides.
    """

    name = "production"
    version = 2

    @classmethod
    def refusal(cls, task: Task) -> str | None:
        learner = task.learner
        if not isinstance(learner.rule, UpdateRule):
            return "it stores data"
        if not task.needs_production:
            return "production is for nhg, and for hidden structure"
        if learner.corruption or learner.stop == "robust":
            return "production takes neither corruption nor stop=robust"
        if learner.rule.says_when_to_update:
            return "a margin, or a rule's own needs_update, needs rows with a known winner"
        return learner.noise.why_not_drawn()

    @classmethod
    def seconds_per_error(cls, task: Task) -> float:
        return 1e-5 if task.examples.parse == "eip" else 2e-6

    def _prepare(self) -> tuple["FlatData", None, "Parsing"]:
        from learners.engines.online.parsing import Parsing
        from learners.grammars.compiled.data import FlatData

        task, rule = self.task, self.task.learner.rule
        heard = task.examples.winners
        data = FlatData.of_tableaux(task.examples.sets, heard, rule.theory, rule.traits().harmony)
        return data, None, Parsing.of(task, data)

    def _last_mistake(self, has_moved: bool) -> Mistake:
        assert self._parsing is not None
        datum, output, parse = self._parsing.last_error.tolist()
        heard = int(self.task.examples.winners[datum])
        return Mistake(heard, parse if parse >= 0 else None, output, has_moved)

    def _cells_per_datum(self, data: "FlatData") -> int:
        cells = len(data.rivals.blocks) // len(self.task.tableaux.inputs) + 1
        is_slow = (
            self.task.examples.parse == "eip" or self.task.learner.rule.theory is Theory.MAXENT
        )
        return 5 * cells if is_slow else cells
