"""An input's graph: the product of Gen's plans for it, and the machine that reads outputs.

On Gen's side a node is a position, a phase, and the number of changes so far if that is limited.
"""

from collections.abc import Iterator, Sequence
from functools import cache
from operator import add
from typing import NamedTuple

import numpy as np

from learners.base import InputError, Ints
from learners.graphs.compiled.building import MAX_ARCS, product
from learners.graphs.graph import Graph, Path
from learners.graphs.graphs import Graphs
from learners.graphs.layout import ADDED, LABEL, ROW, TARGET, Table
from learners.phonology.candidates import Candidate
from learners.phonology.edits import STRAY, ArcLabel, Edge, Edit, Word
from learners.phonology.evaluator import Evaluator
from learners.phonology.gen import Gen
from learners.phonology.machine import Marks, Numbering
from learners.phonology.plans import Choice, Phase, Plan, Planner, Position


class LabelledGraphs(NamedTuple):
    """The graphs of some words, with the edit that each label stands for."""

    graphs: Graphs
    labels: list[ArcLabel]


def candidate_of(word: Word, path: Path, labels: Sequence[ArcLabel]) -> Candidate:
    return Candidate(word, tuple(edit for label, _ in path if (edit := labels[label].edit)))


class Products:
    """Builds graphs whose arcs have a row of faithfulness, and an `ADDED` one from the machine."""

    def __init__(self, segments: Sequence[str], gen: Gen, evaluator: Evaluator) -> None:
        self._gen, self._evaluator, self._machine = gen, evaluator, evaluator.machine
        self._planner = Planner(gen, evaluator)
        self._placements = gen.structure.placements(segments)
        self._left_open = sorted(
            {Edge.NONE, *(one.left_open for own in self._placements.values() for _, one in own)}
        )
        self.labels: Numbering[ArcLabel] = Numbering()
        self._rows: Numbering[Marks] = Numbering()
        self._symbols = np.zeros(0, dtype=np.int64)
        self._nodes_at_a_position = len(Phase) * ((gen.max_changes or 0) + 1)
        self._arcs_at, self._labelled = cache(self._arcs_of), cache(self._labels_and_rows)

    def graph(self, word: Word) -> Graph:
        counts, arcs = _side_by_side(list(map(self._of_plan, self._planner.plans(word))))
        nodes = np.zeros((len(counts) + 2, 2), dtype=np.int32)
        nodes[1:, 0] = np.append(counts, 0).cumsum()
        if new := self.labels[len(self._symbols) :]:
            self._symbols = np.append(self._symbols, list(map(self._machine.symbol, new)))
        while True:
            try:
                *graph, unknown = product(
                    nodes, arcs, len(counts), self._symbols, self._machine.table
                )
            except OverflowError:
                raise InputError(
                    f"its graph has over {MAX_ARCS:,} arcs; shorten the input or some patterns"
                ) from None
            if not len(unknown):
                return Graph(*graph)
            for state, symbol in dict.fromkeys(map(tuple, unknown.tolist())):
                self._machine.learn(state, symbol)

    def _of_plan(self, plan: Plan) -> tuple[Ints, Table]:
        positions = list(map(self._arcs_at, plan))
        counts = np.concatenate([counts for counts, _ in positions])
        arcs = np.concatenate([arcs for _, arcs in positions])
        arcs[:, TARGET] += np.arange(len(counts)).repeat(counts)
        return counts, arcs

    def _arcs_of(self, position: Position) -> tuple[Ints, Table]:
        """How many arcs each of its nodes has, and the arcs, with targets relative to sources."""
        most, size = self._gen.max_changes, self._nodes_at_a_position
        by_node: list[list[tuple[int, int, int]]] = [[] for _ in range(size)]
        for move in position.moves:
            more = move.edit.changes if move.edit and most is not None else 0
            for node, arcs in enumerate(by_node):
                changes, phase = divmod(node, len(Phase))
                if phase in move.phases and changes + more <= (most or 0):
                    target = move.ahead * size + len(Phase) * (changes + more) + move.after
                    arcs += [(target - node, *pair) for pair in self._labelled(move)]
        table = np.array([arc for arcs in by_node for arc in arcs], dtype=np.int32)
        return np.array(list(map(len, by_node))), table.reshape(-1, ADDED)

    def _labels_and_rows(self, move: Choice) -> list[tuple[int, int]]:
        return [
            (self.labels.number(label), self._rows.number(self._faithfulness(move, label.edit)))
            for label in self._labels(move)
        ]

    def _labels(self, move: Choice) -> Iterator[ArcLabel]:
        """Every way in which a move might be put out. The machine says which of them it can be."""
        edit, site = move.edit, move.site
        if not edit:
            yield from (ArcLabel(None, before, site) for before in self._left_open)
        elif not edit.result:
            yield ArcLabel(edit, site=site)
        else:
            for before, placed in self._placements[edit.result]:
                if self._gen.stray or STRAY not in placed.role:
                    yield ArcLabel(
                        edit._replace(role=placed.role, opens=placed.opens), before, site
                    )

    def _faithfulness(self, move: Choice, edit: Edit | None) -> Marks:
        if not edit or not (edit.operation or edit.source != edit.result):
            return self._evaluator.no_marks
        marks = list(self._evaluator.no_marks)
        is_one_morpheme = len({spot.morpheme for spot in move.spots}) == 1
        for column, one in self._evaluator.faithfulness.items():
            holds = [column not in spot.exempt for spot in move.spots]
            marks[column] = one.count(edit, holds, is_one_morpheme)
        return tuple(marks)

    def marks(self, faithfulness: int, markedness: int) -> Marks:
        """An arc's marks, from its two rows."""
        return tuple(map(add, self._rows[faithfulness], self._machine.rows[markedness]))

    def joined(self, graphs: Sequence[Graph]) -> LabelledGraphs:
        """Some of its graphs, with each arc's two rows added into one."""
        markedness = np.array(self._machine.rows)
        is_used = np.full((len(self._rows), len(markedness)), False)
        for graph in graphs:
            is_used[graph.arcs[:, ROW], graph.arcs[:, ADDED]] = True
        of_faithfulness, of_markedness = is_used.nonzero()
        sums = np.array(self._rows)[of_faithfulness] + markedness[of_markedness]
        marks, numbers = np.unique(sums, axis=0, return_inverse=True)
        rows = np.zeros(is_used.shape, dtype=np.int32)
        rows[is_used] = numbers
        whole = []
        for nodes, arcs in graphs:
            whole.append(Graph(nodes, arcs[:, :ADDED].copy()))
            whole[-1].arcs[:, ROW] = rows[arcs[:, ROW], arcs[:, ADDED]]
        return self.written(whole, marks, 1)

    def written(self, graphs: list[Graph], marks: Ints, denominator: int) -> LabelledGraphs:
        """The graphs with their labels' signs, numbered as if nothing had been built before."""
        is_used = np.full(len(self.labels), False)
        for graph in graphs:
            is_used[graph.arcs[:, LABEL]] = True
        used = sorted(np.flatnonzero(is_used).tolist(), key=lambda k: repr(self.labels[k]))
        numbers = np.zeros(len(self.labels), dtype=np.int32)
        numbers[used] = range(len(used))
        for graph in graphs:
            graph.arcs[:, LABEL] = numbers[graph.arcs[:, LABEL]]
        labels = [self.labels[k] for k in used]
        has_copies = any(label.edit and label.edit.is_in_copy for label in labels)
        signs = tuple(
            tuple(map(spelling.of_label, labels))
            for spelling in self._gen.structure.spellings
            if has_copies or not spelling.is_for_copies
        )
        changes = tuple(label.edit.changes if label.edit else 0 for label in labels)
        return LabelledGraphs(Graphs(tuple(graphs), marks, denominator, signs, changes), labels)


def _side_by_side(plans: Sequence[tuple[Ints, Table]]) -> tuple[Ints, Table]:
    """Several plans as one, from a new first node that has the first arcs of each."""
    if len(plans) == 1:
        return plans[0]
    first, end = 1, 1 + sum(len(counts) for counts, _ in plans)
    for counts, arcs in plans:
        arcs[:, TARGET] = np.where(arcs[:, TARGET] < len(counts), arcs[:, TARGET] + first, end)
        first += len(counts)
    starting = np.concatenate([arcs[: counts[0]] for counts, arcs in plans])
    return (
        np.concatenate([[len(starting)], *(counts for counts, _ in plans)]),
        np.concatenate([starting, *(arcs for _, arcs in plans)]),
    )
