"""Riggle's search: shortest paths, where each node keeps every row of violations that can win.

A row that no weighting prefers from a node on cannot win by any beginning, in HG or in OT. Loops
only add violations, so the search ends.
"""

import numpy as np

from learners.base import Ints
from learners.graphs.compiled.building import END, NODE, START, STATE
from learners.graphs.compiled.pruning import can_win_in_hg, unbounded
from learners.graphs.layout import BLOCK, FIRST_ARC, LABEL, NOWHERE, ROW, TARGET, Table

# Weighing more rows than this against each other drops few of them, so it waits for the start.
FEW = 32


def rows_that_can_win(nodes: Table, arcs: Table, marks: Ints, most: int) -> tuple[Ints, Ints, int]:
    """The rows from each node to the end; where each node's begin and stop; and the work done.

    Raises OverflowError if that is over `most`. Its unit is about one comparison of two marks.
    """
    n, stop, work = marks.shape[1], len(nodes) - 2, 0
    spans, rows = np.zeros((len(nodes) - 1, 2), np.int64), np.zeros((1, n), np.int64)
    spans[-1, 1] = used = 1
    # The pruning's room, which grows with the rows.
    spare, by_row = np.empty((0, n), np.int64), np.empty((4, 0), np.int64)
    table = np.empty((n + 1, n + 1), np.int64)
    while stop:
        first, has_changed = nodes[stop - 1, BLOCK], True
        while has_changed:
            has_changed = has_loop = False
            for node in range(stop - 1, first - 1, -1):
                own, count = arcs[nodes[node, FIRST_ARC] : nodes[node + 1, FIRST_ARC]], 0
                for arc in range(len(own)):
                    has_loop |= own[arc, TARGET] <= node
                    count += spans[own[arc, TARGET], 1] - spans[own[arc, TARGET], 0]
                if used + count > len(rows):
                    room = 2 * (used + count)
                    spare, by_row = np.empty((room, n), np.int64), np.empty((4, room), np.int64)
                    _copy(rows[:used], spare)
                    rows, spare = spare, np.empty((room, n), np.int64)
                _along(own, marks, rows, spans, spare)
                count, spent = unbounded(spare[:count], rows[used:], by_row, most - work)
                work += spent
                if not _are_equal(rows[used : used + count], rows[spans[node, 0] : spans[node, 1]]):
                    spans[node, 0], spans[node, 1] = used, used + count
                    used, has_changed = used + count, True
            has_changed &= has_loop
        for node in range(first, stop):
            if node and spans[node, 1] - spans[node, 0] > FEW:
                continue
            found = rows[spans[node, 0] : spans[node, 1]]
            count, spent = can_win_in_hg(found, spare, table, most - work)
            spans[node, 1], work = spans[node, 0] + count, work + spent
        stop = first
    return rows[:used], spans, work


def _along(arcs: Table, marks: Ints, rows: Ints, spans: Ints, found: Ints) -> None:
    """Fill `found` with the sums of each arc's marks and each row of its target."""
    count = 0
    for arc in range(len(arcs)):
        for row in range(spans[arcs[arc, TARGET], 0], spans[arcs[arc, TARGET], 1]):
            for k in range(marks.shape[1]):
                found[count, k] = marks[arcs[arc, ROW], k] + rows[row, k]
            count += 1


def _copy(rows: Ints, into: Ints) -> None:
    for row in range(len(rows)):
        for k in range(rows.shape[1]):
            into[row, k] = rows[row, k]


def _are_equal(some: Ints, others: Ints) -> bool:
    if len(some) != len(others):
        return False
    for row in range(len(some)):
        for k in range(some.shape[1]):
            if some[row, k] != others[row, k]:
                return False
    return True


def with_row(
    nodes: Table,
    arcs: Table,
    marks: Ints,
    rows: Ints,
    spans: Ints,
    whole: int,
    numbers: Table,
    pairs: Table,
    found: Table,
) -> int:
    """Explores the paths that have one of the start's rows. A state is what is left of that."""
    pairs[START, NODE], pairs[START, STATE], numbers[whole] = 0, whole, START + 1
    pairs[END, NODE], pairs[END, STATE], numbers[0] = len(spans) - 1, 0, END + 1
    done, size, count = 0, 2, 0
    while done < size:
        node, left, pairs[done, FIRST_ARC] = pairs[done, NODE], pairs[done, STATE], count
        done += 1
        for arc in range(nodes[node, FIRST_ARC], nodes[node + 1, FIRST_ARC]):
            target = arcs[arc, TARGET]
            rest = _rest(rows, left, marks[arcs[arc, ROW]], spans[target, 0], spans[target, 1])
            if rest == NOWHERE:
                continue
            if count == len(found):
                return 0
            if not numbers[rest]:
                pairs[size, NODE], pairs[size, STATE] = target, rest
                numbers[rest] = size = size + 1
            found[count, TARGET] = numbers[rest] - 1
            found[count, LABEL], found[count, ROW] = arcs[arc, LABEL], arcs[arc, ROW]
            count += 1
    pairs[size, FIRST_ARC] = count
    return size


def _rest(rows: Ints, whole: int, part: Ints, first: int, stop: int) -> int:
    """Which of some rows is the whole less a part."""
    for row in range(first, stop):
        for k in range(len(part)):
            if rows[row, k] + part[k] != rows[whole, k]:
                break
        else:
            return row
    return NOWHERE
