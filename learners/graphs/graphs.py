"""The graphs of some inputs, with what their labels and rows stand for."""

import hashlib
import json
from collections.abc import Sequence
from dataclasses import dataclass, fields
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np

from learners import portable
from learners.base import Floats, InputError, Ints
from learners.graphs.compiled.sums import chances, surprises, traffic
from learners.graphs.graph import Graph, Path
from learners.graphs.kernels import kernel
from learners.graphs.layout import LABEL, NOWHERE, Table

NULL = "∅"
# The last sign of every path.
END = "#"
# How much is written beside the sounds: nothing, the structure, the correspondence, or both.
SOUND, STRUCTURE, CORRESPONDENCE, FULL = range(4)
Signs = tuple[str, ...]


class EndlessError(InputError):
    """A loop of insertions leaves no best candidate, no end of ties, or no finite sum."""


class Form(NamedTuple):
    """What is heard or typed. It stands for every candidate that is written so."""

    signs: Signs
    detail: int

    @property
    def text(self) -> str:
        return "".join(self.signs) or NULL


class Sums(NamedTuple):
    logs: Floats  # for each graph, log Σ exp(harmony); ∞ from the first on which that diverges
    violations: Floats  # those expected of all the tokens together


@dataclass(frozen=True, eq=False)
class Graphs:
    """All that Gen makes of some inputs. It is only numbers and text, so it can be stored."""

    of_inputs: tuple[Graph, ...]
    marks: Ints  # of each row
    denominator: int
    signs: tuple[tuple[Signs, ...], ...]  # in each detail, of each label
    changes: tuple[int, ...]  # of each label

    def __getstate__(self) -> dict[str, Any]:
        """The fields, without what is cached."""
        return {field.name: getattr(self, field.name) for field in fields(self)}

    @cached_property
    def digest(self) -> str:
        """A hash of the content, the same on every machine."""
        content = hashlib.sha256(json.dumps([self.denominator, self.signs]).encode())
        content.update(self.marks.astype("<i8").tobytes())
        for graph in self.of_inputs:
            for table in graph:
                content.update(table.astype("<i4", copy=False).tobytes())
        return content.hexdigest()[:16]

    def are_those_of(self, other: "Graphs", columns: Sequence[int]) -> bool:
        """Whether they have the other's candidates, and its violations in some of its columns."""
        if self.signs != other.signs or len(self.of_inputs) != len(other.of_inputs):
            return False
        # Fewer constraints may need fewer nodes. Then equal sums under random weights tell.
        weights = np.zeros(other.marks.shape[1])
        weights[columns] = np.random.RandomState(0).uniform(5, 6, len(columns))
        own = self.sums(self.of_inputs, weights[columns]).logs
        return np.allclose(own, other.sums(other.of_inputs, weights).logs, rtol=0, atol=1e-11)

    def form(self, path: Path, detail: int = STRUCTURE) -> Form:
        signs = self.signs[detail]
        return Form(tuple([sign for label, _ in path for sign in signs[label]][:-1]), detail)

    def fits(self, path: Path, form: Form) -> bool:
        return self.form(path, form.detail) == form

    def changes_of(self, path: Path) -> int:
        return sum(self.changes[label] for label, _ in path)

    def most_faithful(self, graph: Graph) -> Path:
        """A path with the fewest changes, and of those the fewest marks."""
        changes, marks = self._changes_and_marks
        return (graph.best(changes, by=LABEL) or graph).one_best(marks) or ()

    @cached_property
    def _changes_and_marks(self) -> tuple[Floats, Floats]:
        return np.array([self.changes], dtype=np.float64), self.marks.sum(axis=1)[None] * 1.0

    def marks_of(self, paths: Sequence[Path]) -> Ints:
        if not paths:
            return self.marks[:0]
        rows = [row for path in paths for _, row in path]
        return np.add.reduceat(self.marks[rows], np.cumsum([0, *map(len, paths[:-1])]))

    def violations_of(self, paths: Sequence[Path]) -> Ints | Floats:
        marks = self.marks_of(paths)
        return marks if self.denominator == 1 else marks / self.denominator

    @cached_property
    def columns(self) -> Floats:
        """The marks, with a row for each constraint."""
        return np.ascontiguousarray(self.marks.T, dtype=np.float64)

    def costs(self, weights: Floats) -> Floats:
        """Each row's weighted violations."""
        return (self.columns * weights[:, None]).sum(axis=0) / self.denominator

    def fitting(self, index: int, form: Form) -> Graph:
        """The candidates of an input that are written so: every parse and every correspondence."""
        if (index, form) not in self._parts:
            graph = self.of_inputs[index]
            self._parts[index, form] = graph.accepted_by(*self._reader(form, accepts_it=True))
        return self._parts[index, form]

    def other_than(self, index: int, forms: Sequence[Form]) -> Graph:
        graph = self.of_inputs[index]
        for form in forms:
            if not graph.is_empty:
                graph = graph.accepted_by(*self._reader(form, accepts_it=False))
        return graph

    @cached_property
    def _parts(self) -> dict[tuple[int, Form], Graph]:
        return {}

    @cached_property
    def _pieces(self) -> list[tuple[dict[Signs, int], Ints, int]]:
        """In each detail: a number for each label's signs, those by label, and the most signs."""
        found = []
        for signs in self.signs:
            numbers = {piece: number for number, piece in enumerate(dict.fromkeys(signs))}
            found.append((numbers, np.array([numbers[one] for one in signs]), max(map(len, signs))))
        return found

    def _reader(self, form: Form, accepts_it: bool) -> tuple[Ints, Table]:
        """A machine that accepts only this form, or all but it. Its state is the signs read."""
        numbers, symbols, longest = self._pieces[form.detail]
        signs = (*form.signs, END)
        whole, astray = len(signs), len(signs) + 1
        machine = np.full(
            (astray + 1, len(numbers), 2), NOWHERE if accepts_it else astray, np.int32
        )
        for read in range(whole):
            for after in range(read, min(read + longest, whole) + 1):
                if (symbol := numbers.get(signs[read:after])) is not None:
                    machine[read, symbol] = after if accepts_it or after < whole else NOWHERE
        return symbols, machine

    def inserted_in_loop(self, graph: Graph) -> str:
        """What is put out in some of its loops, for a message."""
        labels = np.unique(graph.arcs[graph.in_loops, LABEL]).tolist()
        return " and ".join(sorted({self.signs[SOUND][label][-1] for label in labels}))

    def sums(self, graphs: Sequence[Graph], weights: Floats, tokens: Floats | None = None) -> Sums:
        """MaxEnt's sum over each of some graphs, with the violations of so many tokens of each."""
        costs, powers, uses = self.costs(weights), portable.powers_of_e(), np.zeros(len(self.marks))
        least, totals = np.full(len(graphs), -np.inf), np.ones(len(graphs))
        chances_in, traffic_in = kernel(chances), kernel(traffic)
        for index, graph in enumerate(graphs):
            cost, total, taken = chances_in(*graph, costs, powers)
            if total == np.inf:
                break
            if tokens is not None:
                traffic_in(*graph, taken, float(tokens[index]), uses)
            least[index], totals[index] = cost, total
        return Sums(
            portable.log(totals) - least, portable.dot(self.marks.T, uses) / self.denominator
        )

    def finite_logs(self, weights: Floats, names: Sequence[str]) -> Floats:
        """The logarithm of each input's sum, or an error for the first that has none."""
        logs = self.sums(self.of_inputs, weights).logs
        for index in np.flatnonzero(logs == np.inf)[:1]:
            raise EndlessError(
                f"{names[index]}: inserting {self.inserted_in_loop(self.of_inputs[index])} is so "
                "cheap under these weights that MaxEnt's sum over the candidates is infinite; "
                "raise the weight of Dep, or give --max-changes"
            )
        return logs

    def moments(self, graph: Graph, costs: Floats) -> tuple[Floats, Floats]:
        """The mean and the covariance of a graph's violations in MaxEnt, whose sum is finite."""
        taken = graph.chances(costs)
        mean, changes = kernel(surprises)(*graph, self.marks, taken)
        visits = kernel(traffic)(*graph, taken, 0.0, np.zeros(len(self.marks)))
        covariance = changes.T @ ((visits[graph.sources] * taken)[:, None] * changes)
        return mean / self.denominator, covariance / self.denominator**2


@dataclass(frozen=True, eq=False)
class AllOfGen:
    """The graphs behind a system's tableaux, and which of their paths are listed there."""

    graphs: Graphs
    paths: tuple[Path, ...]  # of each listed candidate
    forms: tuple[Form | None, ...]  # the typed form that it stands for, if any
    is_bare: bool = False  # whether no rivals have yet been looked for
    is_a_language: bool = False  # whether the data are from its typology, where ties win together

    def form_of(self, candidate: int) -> Form:
        return self.forms[candidate] or self.graphs.form(self.paths[candidate])

    def parts(self, candidates: Ints, inputs: Ints) -> list[Graph]:
        """For each of some listed candidates of some inputs, all that fit its form."""
        each = zip(inputs.tolist(), map(self.form_of, candidates.tolist()), strict=True)
        return [self.graphs.fitting(index, form) for index, form in each]
