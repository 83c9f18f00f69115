"""Shortest paths. Costs are given for each row of marks."""

import numpy as np

from learners.base import Bools, Floats, Ints
from learners.graphs.layout import BLOCK, FIRST_ARC, ROW, TARGET, Table


def distances(
    nodes: Table,
    arcs: Table,
    costs: Floats,
    slack: float,
    reached: Bools | None,
    usable: Bools | None,
    least: Floats,
) -> None:
    """Fill in the `least` cost from each node to the end, by Bellman and Ford's method.

    It keeps to the `reached` nodes and the `usable` arcs, if those are given. A gain of `slack` or
    less is rounding. If a loop gains more, the start's cost is −∞.
    """
    for node in range(len(least)):
        least[node] = np.inf
    least[-1], stop = 0, len(nodes) - 2
    while stop:
        first = nodes[stop - 1, BLOCK]
        for _ in range(stop - first + 2):
            has_gained = has_loop = False
            for node in range(stop - 1, first - 1, -1):
                if reached is not None and not reached[node]:
                    continue
                best = np.inf
                for arc in range(nodes[node, FIRST_ARC], nodes[node + 1, FIRST_ARC]):
                    if usable is None or usable[arc]:
                        cost = costs[arcs[arc, ROW]] + least[arcs[arc, TARGET]]
                        best = cost if cost < best else best
                        has_loop |= arcs[arc, TARGET] <= node
                if best < least[node] - slack:
                    least[node], has_gained = best, True
            if not (has_gained and has_loop):
                break
        else:
            least[0] = -np.inf
            break
        stop = first


def optimal(nodes: Table, arcs: Table, criteria: Floats, slack: float) -> tuple[Bools, Ints]:
    """The arcs of the paths that are best by each criterion in turn; and one such path, backwards.

    That is empty if no path is best.
    """
    size = len(nodes) - 1
    least, reached, usable = np.empty(size), np.empty(size, np.bool_), np.empty(len(arcs), np.bool_)
    by_node = np.empty((3, size), np.int64)
    sources, entries, waiting = by_node[0], by_node[1], by_node[2]
    _fill(reached, True)
    _fill(usable, True)
    for criterion in range(len(criteria)):
        costs = criteria[criterion]
        distances(nodes, arcs, costs, slack, reached, usable, least)
        if least[0] == -np.inf:
            return usable, entries[:0]
        _fill(reached, False)
        reached[0], waiting[0], height = True, 0, 1
        while height:
            height -= 1
            node = waiting[height]
            for arc in range(nodes[node, FIRST_ARC], nodes[node + 1, FIRST_ARC]):
                target = arcs[arc, TARGET]
                usable[arc] &= costs[arcs[arc, ROW]] + least[target] <= least[node] + slack
                if usable[arc] and not reached[target]:
                    reached[target], sources[target], entries[target] = True, node, arc
                    waiting[height], height = target, height + 1
    path, length, node = waiting, 0, size - 1
    while node:
        path[length], node = entries[node], sources[node]
        length += 1
    return usable, path[:length]


def _fill(flags: Bools, truth: bool) -> None:
    for index in range(len(flags)):
        flags[index] = truth
