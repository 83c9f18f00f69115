"""One input's candidates as a graph, and the smaller graphs that a question picks out of it."""

import heapq
from collections.abc import Callable, Hashable, Iterator, Sequence
from typing import NamedTuple, Self

import numpy as np

from learners import portable
from learners.base import Bools, Floats, Ints
from learners.graphs.compiled.building import END, explored, ordered, product
from learners.graphs.compiled.contenders import rows_that_can_win, with_row
from learners.graphs.compiled.optima import distances, optimal
from learners.graphs.compiled.sums import chances, walk
from learners.graphs.kernels import kernel
from learners.graphs.layout import ADDED, BLOCK, FIRST_ARC, LABEL, NOWHERE, ROW, TARGET, Table

Path = tuple[tuple[int, int], ...]  # the label and the row of each arc
USUAL_LENGTH = 16
# A search for contenders that takes more work than this is too slow in Python.
WORK_IN_PYTHON = 10**6


class Graph(NamedTuple):
    """Every path from the first node to the last is a candidate, and every arc is on some path.

    Nodes that reach each other, by loops of insertions, stand together as a block. Outside a
    block, arcs go forward. A graph without candidates has no nodes.
    """

    nodes: Table
    arcs: Table

    @classmethod
    def of_paths(cls, paths: Sequence[Path]) -> Self:
        """A list as a graph, with a branch for each path."""
        end, target = sum(len(path) - 1 for path in paths) + 1, 1
        firsts, others = [], []
        for path in paths:
            targets = [*range(target, target := target + len(path) - 1), end]
            first, *rest = ((to, *arc) for to, arc in zip(targets, path, strict=True))
            firsts.append(first)
            others += rest
        starts = [0, *range(len(paths), len(paths) + end), len(paths) + end - 1]
        nodes = np.column_stack([starts, range(end + 2)])
        return cls(nodes.astype(np.int32), np.array(firsts + others, dtype=np.int32))

    @property
    def is_empty(self) -> bool:
        return not len(self.arcs)

    @property
    def sources(self) -> Ints:
        return np.arange(len(self.nodes) - 1).repeat(np.diff(self.nodes[:, FIRST_ARC]))

    @property
    def in_loops(self) -> Bools:
        blocks = self.nodes[:, BLOCK]
        return blocks[self.arcs[:, TARGET]] == blocks[self.sources]

    def accepted_by(self, symbols: Ints, machine: Table) -> "Graph":
        """The paths that a machine accepts, which reads the symbol of each label."""
        nodes, arcs, _ = product(*self, len(self.nodes) - 2, symbols, machine)
        return Graph(nodes, arcs[:, :ADDED].copy())

    def best(self, criteria: Floats, slack: float = 0, by: int = ROW) -> "Graph | None":
        """The paths of least cost by each criterion in turn; None if a loop gains without end.

        A criterion has a cost for each row, or if `by` says so for each label.
        """
        arcs = self.arcs.copy()
        arcs[:, ROW] = arcs[:, by]
        usable, path = kernel(optimal)(self.nodes, arcs, criteria, float(slack))
        if not len(path):
            return None
        arcs[:, ROW] = self.arcs[:, ROW]
        arcs[~usable, TARGET] = NOWHERE
        return Graph(*ordered(self.nodes, arcs, len(self.nodes) - 2))

    def one_best(self, criteria: Floats, slack: float = 0) -> Path | None:
        if self.is_empty or not len(backwards := kernel(optimal)(*self, criteria, float(slack))[1]):
            return None
        return self._path(backwards[::-1])

    def contenders(self, marks: Ints, most_work: int) -> tuple[Ints, list["Graph"], int]:
        """The violations that some positive weights prefer, the paths of each, and the work done.

        Raises OverflowError if that would be more than `most_work`.
        """
        marks = np.ascontiguousarray(marks)
        rows, spans, work = self._rows_that_can_win(marks, most_work)
        wholes, parts = range(*spans[0]), []
        for whole in wholes:
            found = explored(with_row, (*self, marks, rows, spans, whole), (len(rows),), ADDED)
            parts.append(Graph(*ordered(*found, END)))
        return rows[wholes], parts, work

    def _rows_that_can_win(self, marks: Ints, most_work: int) -> tuple[Ints, Ints, int]:
        search = kernel(rows_that_can_win)
        if most_work > WORK_IN_PYTHON and not search.compiles_for(self.arcs):
            try:
                return search(*self, marks, WORK_IN_PYTHON)
            except OverflowError:
                return search.compiled(*self, marks, most_work)
        return search(*self, marks, most_work)

    def paths(self, most: int, written: Sequence[tuple[Hashable, ...]] | None = None) -> list[Path]:
        """Every path; or, given how each label is `written`, the shortest of those written alike.

        Raises OverflowError if there are more than `most`, as there are with any loop.
        """
        firsts, arcs = self.nodes[:, FIRST_ARC].tolist(), self.arcs[:, :ADDED].tolist()
        onward: dict[int, dict[tuple[Hashable, ...], Path]] = {len(firsts) - 2: {(): ()}}
        for node in reversed(range(len(firsts) - 2)):
            found: dict[tuple[Hashable, ...], Path] = {}
            for target, label, row in arcs[firsts[node] : firsts[node + 1]]:
                if target <= node:
                    raise OverflowError
                signs = written[label] if written else (label,)
                for rest, path in onward[target].items():
                    if (key := signs + rest) not in found or len(path) + 1 < len(found[key]):
                        found[key] = ((label, row), *path)
                if len(found) > most:
                    raise OverflowError
            onward[node] = found
        return list(onward.get(0, {}).values())

    def through_each_arc(self, marks: Ints) -> Ints:
        """The marks of a path through each arc. Any path's are an affine combination of these."""
        sources, targets = self.sources, self.arcs[:, TARGET].astype(np.int64)
        size, own = len(self.nodes) - 1, marks[self.arcs[:, ROW]]

        def by_tree(root: int, tails: Ints, heads: Ints) -> Ints:
            sums, reached = np.zeros((size, marks.shape[1]), np.int64), np.arange(size) == root
            while len(arcs := np.flatnonzero(reached[tails] & ~reached[heads])):
                arcs = arcs[np.unique(heads[arcs], return_index=True)[1]]
                sums[heads[arcs]], reached[heads[arcs]] = sums[tails[arcs]] + own[arcs], True
            return sums[tails]

        return by_tree(0, sources, targets) + own + by_tree(size - 1, targets, sources)

    def chances(self, costs: Floats) -> Floats | None:
        """In MaxEnt, each arc's chance of being taken from its node; None if the sum diverges."""
        _, total, taken = kernel(chances)(*self, costs, portable.powers_of_e())
        return taken if total < np.inf else None

    def sample(self, taken: Floats, uniforms: Callable[[int], Floats]) -> Path:
        """A walk from the start, by the chance that each arc is `taken` and so many `uniforms`."""
        drawn = uniforms(USUAL_LENGTH)
        while not len(arcs := kernel(walk)(*self, taken, drawn)):
            drawn = np.append(drawn, uniforms(len(drawn)))
        return self._path(arcs)

    def _path(self, arcs: Ints) -> Path:
        return tuple(map(tuple, self.arcs[arcs, LABEL:ADDED].tolist()))

    def cheapest_first(self, costs: Floats, within: float) -> Iterator[Path]:
        """The paths that cost at most so much more than the best. No loop may be free."""
        least = np.empty(len(self.nodes) - 1)
        kernel(distances)(*self, costs, 0.0, None, None, least)
        detours = costs[self.arcs[:, ROW]] + least[self.arcs[:, TARGET]] - least[self.sources]
        firsts = self.nodes[:, FIRST_ARC].tolist()
        # Of equal detours the one that has come furthest goes on, so that ties do not multiply.
        waiting: list[tuple[float, int, Path]] = [(0, 0, ())]
        while waiting:
            so_far, behind, path = heapq.heappop(waiting)
            if -behind == len(firsts) - 2:
                yield path
            own = slice(firsts[-behind], firsts[1 - behind])
            for detour, arc in zip(detours[own].tolist(), self.arcs[own].tolist(), strict=True):
                if so_far + detour <= within:
                    longer = (*path, (arc[LABEL], arc[ROW]))
                    heapq.heappush(waiting, (so_far + detour, -arc[TARGET], longer))
