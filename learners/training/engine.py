"""What all engines share: a run's state, and the one method that moves it on."""

import json
from abc import ABC, abstractmethod
from dataclasses import asdict, dataclass, field
from functools import cached_property
from typing import TYPE_CHECKING, Any, ClassVar, Self

import numpy as np

from learners.base import Floats, Words
from learners.grammars.noise import seed_generators
from learners.rules.base import UpdateRule
from learners.rules.calling import call
from learners.training.task import Task

if TYPE_CHECKING:
    from learners.training.drawing import Source


@dataclass
class State:
    """All that is needed to go on with a run, anywhere, as if it had never stopped."""

    values: Floats  # weights times the task's unit
    generators: Words
    errors: int = 0
    data_seen: int = 0
    corrupted: int = 0
    learned: bool = False
    stored: list[int] = field(default_factory=list)  # rows, for the rules with a memory
    skipped: int = 0  # errors that were counted without being simulated
    solved: bool = False  # nothing more can be done for it
    recent_errors: int = 0  # for a learner that restarts
    # A `Divider`'s work that is not yet joined to the run. Only its engine looks inside. It may be
    # dataclasses of plain values, which come back from a checkpoint as dicts.
    division: Any = None
    rule_state: Floats = field(default_factory=lambda: np.zeros(0))  # what the rule keeps itself

    @classmethod
    def begin(cls, task: Task, seed: int) -> Self:
        values, rule_state = task.arithmetic.start.copy(), task.first_rule_state.copy()
        return cls(values, seed_generators(seed), rule_state=rule_state)

    def grammar_values(self, task: Task) -> Floats:
        """The values, or what the rule reads out of them and its state; in the task's unit."""
        rule, values = task.learner.rule, self.values.copy()
        if not isinstance(rule, UpdateRule):
            return values
        if rule.reads_out:
            call(rule, rule.read_out, values, state=self.rule_state, seen=self.data_seen)
        return rule.reported(values)

    @property
    def whole_values(self) -> list[int]:
        return list(map(int, self.values))

    def to_json(self) -> str:
        fields = asdict(self)
        if not len(self.rule_state):
            del fields["rule_state"]
        return json.dumps(fields, default=np.ndarray.tolist)

    @classmethod
    def from_json(cls, text: str) -> Self:
        fields: dict[str, Any] = json.loads(text)
        fields["values"] = np.array(fields["values"], dtype=np.float64)
        fields["generators"] = np.array(fields["generators"], dtype=np.uint64)
        fields["rule_state"] = np.array(fields.get("rule_state", ()), dtype=np.float64)
        return cls(**fields)


class Divider(ABC):
    """Divides one run into parts, for several workers at once, and joins them to its state again.

    A part is anything that can be pickled. Parts may come back in any order, or with no work done.
    """

    @abstractmethod
    def lend(self, max_errors: int, workers: int) -> Any | None:
        """A part for one of so many workers. None only if it must wait for one that is lent."""

    @abstractmethod
    def take_back(self, part: Any, max_errors: int) -> None:
        """Move the state on as far as this part allows, but not past `max_errors`."""


class Engine(ABC):
    """A loop that runs rules. Its class says what it can run, without loading numba."""

    name: ClassVar[str]
    # When the result of some seed changes, raise it above every other version, as for a rule.
    version: ClassVar[int] = 1
    lanes: ClassVar[int] = 1  # how many runs it pays to advance together
    counts_data: ClassVar[bool] = True
    divides_runs: ClassVar[bool] = False  # whether it has `divide` and `advance_part`
    data_per_call = 2**20  # at most, if it counts them

    @classmethod
    @abstractmethod
    def refusal(cls, task: Task) -> str | None:
        """Why it cannot run the task, if it cannot."""

    @classmethod
    @abstractmethod
    def seconds_per_error(cls, task: Task) -> float:
        """A rough cost on one core, for ordering work until it has been measured."""

    @classmethod
    def suits(cls, task: Task) -> bool:
        """Whether `auto` may take it."""
        return not cls.refusal(task)

    @classmethod
    def check_size(cls, task: Task, max_errors: int) -> None:
        """Raise InputError if it can tell that a run would leave the exact range."""
        return None

    @classmethod
    def expected_skip(cls, task: Task, max_errors: int) -> int:
        """About how many errors it can count without simulating them."""
        return 0

    def __init__(self, task: Task, skip: bool = True) -> None:
        """With `skip`, it may count errors without simulating them."""
        self.task = task

    @abstractmethod
    def advance(self, states: list[State], max_errors: list[int]) -> None:
        """Move the runs on for a fraction of a second, none of them past its limit."""

    def divide(self, state: State) -> Divider:
        raise NotImplementedError(f"{self.name} does not divide runs")

    def advance_part(self, part: Any, seconds: float) -> None:
        """Work for about so long on what a `Divider` has lent, perhaps in another process."""
        raise NotImplementedError(f"{self.name} does not divide runs")

    @classmethod
    def errors_not_joined(cls, state: State) -> int:
        """The errors that parts have simulated, and that the state does not count yet."""
        return 0

    def last_datum(self, state: State) -> int:
        """Where one call of `advance` stops."""
        data_limit = self.task.schedule.data_limit(state.errors)
        return min(data_limit, state.data_seen + self.data_per_call)

    @cached_property
    def source(self) -> "Source":
        """Where data are drawn from. Engines share it, so a seed gives them the same data."""
        from learners.training.drawing import Source

        return Source.of(self.task.examples.order, self.task.examples.chances)
