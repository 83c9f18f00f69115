"""Patterns as tables, which read many words at once."""

from collections.abc import Iterator
from functools import lru_cache
from typing import NamedTuple, Self

import numpy as np

from learners.base import Ints
from learners.phonology.machine import START, OutputMachine
from learners.phonology.patterns import Pattern
from learners.phonology.structure import Structure
from learners.phonotactics.words import Segments, Words


class Machine(NamedTuple):
    """A machine as two tables, with a row for each state and a column for each segment."""

    targets: Ints
    outputs: Ints  # with one more column, for the end of the word

    @classmethod
    @lru_cache(maxsize=4096)
    def of(cls, pattern: Pattern, segments: Segments) -> Self:
        """The machine whose outputs are a pattern's violations."""
        machine = OutputMachine(Structure(), [pattern])
        targets: list[list[int]] = []
        outputs, last = [], START
        while (state := len(targets)) <= last:
            steps = [machine.transitions(state, segment)[0] for segment in segments]
            targets.append([step.state for step in steps])
            outputs.append([*(step.marks[0] for step in steps), *(machine.ending(state) or ())])
            last = max(last, *targets[-1])
        return cls(np.array(targets), np.array(outputs))

    def read(self, words: Words) -> Iterator[tuple[Ints, Ints]]:
        """At each place: the words that reach it, if only with their end, and their outputs."""
        which = np.arange(len(words))
        states = np.full(len(words), START)
        for column in words.spellings.T:
            symbols = column[which]
            yield which, self.outputs[states, symbols]
            goes_on = symbols != words.end
            which, states = which[goes_on], self.targets[states[goes_on], symbols[goes_on]]

    def marks(self, words: Words) -> Ints:
        marks = np.zeros(len(words), np.int64)
        for which, outputs in self.read(words):
            marks[which] += outputs
        return marks


def product(first: Ints, second: Ints) -> tuple[Ints, Ints, Ints]:
    """The targets of two machines that run together, and each one's own state in each state."""
    size = len(second)
    numbers = np.zeros(len(first) * size, np.int32)  # of the pairs reached, counted from 1
    reached, onward = [], []
    new, count = np.array([START]), 0
    while len(new):
        numbers[new] = np.arange(count + 1, (count := count + len(new)) + 1)
        reached.append(new)
        onward.append(first[new // size] * size + second[new % size])
        new = np.unique(onward[-1][numbers[onward[-1]] == 0])
    firsts, seconds = np.divmod(np.concatenate(reached), size)
    return numbers[np.vstack(onward)].astype(np.int64) - 1, firsts, seconds
