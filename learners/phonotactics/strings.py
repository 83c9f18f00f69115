"""All strings of some lengths as one graph, and the weights that fit a list of words."""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

from learners import portable
from learners.base import Floats, InputError, Ints
from learners.graphs.compiled.sums import chances, traffic
from learners.graphs.graph import Graph
from learners.graphs.kernels import kernel
from learners.graphs.layout import LABEL, ROW, TARGET
from learners.phonology.machine import START
from learners.phonotactics.machines import Machine, product
from learners.phonotactics.words import Segments, Words

MAX_ARCS = 20_000_000
# A fit stops where no weight is further than this from its best value, in standard errors.
ROUGHLY, EXACTLY = (0.05,), (1e-2, 1e-4, 1e-6)


class TooLargeError(InputError):
    """The patterns must remember too much at once."""


class StringSums(NamedTuple):
    logs: Floats  # by length, log Σ exp(harmony); NaN where that is too small beside the others
    taken: Floats  # each arc's chance of being taken from its node


@dataclass(frozen=True, eq=False)
class Strings:
    """All strings up to some length, as one graph, so that one sum gives that of every length.

    Its first arc chooses a length. Then a node is a state, with so much left to read.
    """

    segments: Segments
    longest: int
    targets: Ints  # of all the patterns' machines together
    machines: tuple[Machine, ...]
    own_states: NDArray[np.int16]  # for each machine, in each state

    @classmethod
    def of(cls, segments: Segments, longest: int, machines: Iterable[Machine] = ()) -> "Strings":
        one_state = np.zeros((1, len(segments)), np.int64)
        strings: Strings = cls(segments, longest, one_state, (), np.zeros((0, 1), np.int16))
        for machine in machines:
            strings = strings.with_machine(machine)
        return strings

    @classmethod
    def like(cls, words: Words, machines: Iterable[Machine]) -> "Strings":
        """The strings that some words compete with."""
        return cls.of(words.segments, len(words.by_length) - 1, machines)

    def with_machine(self, machine: Machine, most_arcs: int = MAX_ARCS) -> Self:
        targets, old, new = product(self.targets, machine.targets)
        if targets.size * self.longest > most_arcs:
            raise TooLargeError(
                f"the first {len(self.machines) + 1} constraints need a graph of over "
                f"{most_arcs:,} arcs; take fewer tiers, shorter patterns or shorter words"
            )
        own_states = np.vstack([self.own_states[:, old], new], dtype=np.int16, casting="same_kind")
        machines = (*self.machines, machine)
        return type(self)(self.segments, self.longest, targets, machines, own_states)

    @cached_property
    def graph(self) -> Graph:
        """The graph. An arc's row is its state and symbol; the first arcs' has no marks."""
        (states, end), longest = self.targets.shape, self.longest
        layers = 1 + states * np.arange(longest + 2)  # the first node of each
        rows = np.arange(states * (end + 1)).reshape(states, end + 1)
        arcs = np.empty((longest + longest * states * end + states, 3), np.int32)
        first, middle, last = self._parts(arcs)
        first[:, TARGET], first[:, ROW] = layers[:longest][::-1] + START, rows.size
        middle[..., TARGET] = layers[1:-1, None, None] + self.targets
        middle[..., LABEL], middle[..., ROW] = np.arange(end), rows[:, :end]
        last[:, TARGET], last[:, ROW] = layers[-1], rows[:, end]
        first[:, LABEL] = last[:, LABEL] = end
        sizes = np.repeat([0, longest, end, 1, 0], [1, 1, longest * states, states, 1])
        return Graph(np.column_stack([sizes.cumsum(), range(len(sizes))]).astype(np.int32), arcs)

    @property
    def _row_count(self) -> int:
        return self.targets.size + len(self.targets) + 1

    def _parts(self, by_arc: NDArray[Any]) -> list[NDArray[Any]]:
        """A table by arc, in parts: the lengths; the segments, by layer and state; and the ends."""
        first, middle, last = np.split(by_arc, [self.longest, len(by_arc) - len(self.targets)])
        shape = self.longest, *self.targets.shape, *by_arc.shape[1:]
        return [first, middle.reshape(shape), last]

    @cached_property
    def _marks(self) -> tuple[Ints, Ints]:
        """The row and the constraint of each mark. A table of them would be nearly all zeros."""
        rows = []
        for machine, states in zip(self.machines, self.own_states, strict=True):
            marks = machine.outputs[states].ravel()
            marked = np.flatnonzero(marks)
            rows.append(marked.repeat(marks[marked]))
        constraints = np.arange(len(rows)).repeat([len(own) for own in rows])
        return np.concatenate([constraints[:0], *rows]), constraints

    def chances(self, weights: Floats) -> StringSums:
        rows, constraints = self._marks
        costs = _totals(rows, weights[constraints], self._row_count)
        least, total, taken = kernel(chances)(*self.graph, costs, portable.powers_of_e())
        shares = taken[: self.longest]
        logs = np.where(shares > 0, portable.log(shares * total + (shares == 0)) - least, np.nan)
        return StringSums(np.append(0.0, logs), taken)

    def _given(self, by_length: Floats, taken: Floats) -> Floats:
        """The chances, with so many strings of each length in place of the grammar's shares."""
        taken[: self.longest] = by_length[1:]
        return taken

    def violations(self, chances: StringSums, by_length: Floats) -> Floats:
        """The violations that are expected of so many strings of each length."""
        uses = np.zeros(self._row_count)
        kernel(traffic)(*self.graph, self._given(by_length, chances.taken), 1.0, uses)
        rows, constraints = self._marks
        return _totals(constraints, uses[rows], len(self.machines))

    def outputs(
        self, machine: Machine, chances: StringSums, by_length: Floats, kinds: int
    ) -> Floats:
        """How often such strings are expected to give each output of a machine without a weight."""
        targets, states, own_states = product(self.targets, machine.targets)
        visits, passes = np.zeros(len(targets)), np.zeros(targets.shape)
        for layer, entering in zip(self._parts(chances.taken)[1], by_length[:0:-1], strict=True):
            visits[START] += entering
            flow = layer[states]
            flow *= visits[:, None]
            passes += flow
            visits = _totals(targets.ravel(), flow.ravel(), len(targets))
        uses = np.column_stack([passes, visits])
        return _totals(machine.outputs[own_states].ravel(), uses.ravel(), kinds)

    def sample(
        self, weights: Floats, by_length: Floats, count: int, rng: np.random.RandomState
    ) -> Words:
        taken = self._given(by_length / by_length.sum(), self.chances(weights).taken)
        paths = (self.graph.sample(taken, rng.random_sample) for _ in range(count))
        words = [tuple(self.segments[label] for label, _ in path[1:-1]) for path in paths]
        return Words.of(self.segments, words)


def _totals(groups: Ints, values: Floats, size: int) -> Floats:
    """Each group's sum, added in order and so the same on every CPU."""
    return np.bincount(groups, values, size).astype(np.float64, copy=False)


class WordTotals(NamedTuple):
    """All that the likelihood asks of a list of words."""

    violations: Floats
    by_length: Floats

    @classmethod
    def of(cls, words: Words, machines: Iterable[Machine]) -> Self:
        totals = [portable.inner(words.counts, one.marks(words).astype(float)) for one in machines]
        return cls(np.array(totals), words.by_length)

    def with_machine(self, words: Words, machine: Machine) -> Self:
        more = self.of(words, [machine]).violations
        return self._replace(violations=np.append(self.violations, more))

    def log_likelihood(self, weights: Floats, chances: StringSums) -> float:
        """The words' log-likelihood, given their lengths."""
        heard = self.by_length > 0
        harmony = -portable.inner(weights, self.violations)
        return harmony - portable.inner(self.by_length[heard], chances.logs[heard])


def fitted(
    strings: Strings,
    counts: WordTotals,
    variance: float,
    weights: Floats,
    tolerances: tuple[float, ...] = EXACTLY,
) -> Floats:
    """The likeliest weights that are not negative, under a Gaussian prior around zero."""
    # A constraint's curvature is about its expected count, which at the optimum is O + w / σ².
    for tolerance in tolerances if len(weights) else ():
        units = 1 / np.sqrt(1 + counts.violations + (1 + weights) / variance)
        loss = _loss_in(units, strings, counts, variance)
        weights = units * portable.minimum(loss, weights / units, 0 * units, tolerance).place
    return weights


def _loss_in(units: Floats, strings: Strings, counts: WordTotals, variance: float) -> portable.Loss:
    """The negated log posterior and its slope. It is counted from its first value, since the
    optimiser takes a gain to be negligible in proportion to the loss.
    """
    losses = []

    def loss(variables: Floats) -> tuple[float, Floats]:
        weights = variables * units
        chances = strings.chances(weights)
        penalty = portable.inner(weights, weights) / (2 * variance)
        losses.append(np.nan_to_num(penalty - counts.log_likelihood(weights, chances), nan=np.inf))
        expected = strings.violations(chances, counts.by_length)
        return losses[-1] - losses[0], (counts.violations - expected + weights / variance) * units

    return loss
