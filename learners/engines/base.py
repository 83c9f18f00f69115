"""What all engines share: a run's state, and the one method that moves it on."""

from abc import ABC, abstractmethod
from dataclasses import dataclass, field
from typing import ClassVar, Self

import numpy as np

from learners.base import Floats, Ints, Words
from learners.task import Task


def seed_generators(seed: int) -> Words:
    """One for the data and one for noise, so that noise never shifts the data."""
    words = np.random.SeedSequence(seed).generate_state(8, np.uint64)
    return words.astype(np.uint64).reshape(2, 4)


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

    @classmethod
    def begin(cls, task: Task, seed: int) -> Self:
        return cls(task.start.copy(), seed_generators(seed))


class Engine(ABC):
    # How many runs it pays to advance together.
    lanes: ClassVar[int] = 1

    def __init__(self, task: Task) -> None:
        self.task = task

    @abstractmethod
    def advance(self, states: list[State], max_errors: list[int]) -> None:
        """Move the runs on for a fraction of a second, none of them past its limit."""

    def _check_range(self, values: Floats | Ints) -> None:
        if not abs(values).max() <= self.task.ceiling:
            raise OverflowError("a weight has left the range in which arithmetic is reliable")
