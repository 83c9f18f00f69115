"""Making graphs: the product with a machine, and putting the nodes in order.

The loops fill tables, since numba is slow to compile lists and dictionaries.
"""

from collections.abc import Callable
from typing import Any

import numpy as np

from learners.base import Ints
from learners.graphs.kernels import kernel
from learners.graphs.layout import (
    ADDED,
    BLOCK,
    FIRST_ARC,
    LABEL,
    NOWHERE,
    ROW,
    TARGET,
    UNKNOWN,
    Table,
)

MAX_ARCS = 2_000_000
# While a graph is explored, a node is an old node in some state. The second node is the end.
NODE, STATE = 1, 2
START, END = 0, 1
# As the place of a node, in Tarjan's search.
UNSEEN, WAITING, DEAD = -1, -2, -3


def product(
    nodes: Table, arcs: Table, end: int, symbols: Ints, machine: Table
) -> tuple[Table, Table, Table]:
    """The paths that a machine accepts; or no paths, and some of what it has yet to learn.

    The machine reads each label's symbol: `machine[state, symbol]` is its next state, and what it
    adds to the arc. Any node from `end` on ends a path. Raises OverflowError beyond `MAX_ARCS`.
    """
    lacking = np.full((len(arcs) + 1, 2), NOWHERE, dtype=np.int32)
    shape = end + 1, len(machine)
    found = explored(_pair_up, (nodes, arcs, end, symbols, machine, lacking), shape, ADDED + 1)
    if lacking[0, 0] != NOWHERE:
        return found[0][:1], found[1][:0], lacking[lacking[:, 0] != NOWHERE]
    return *ordered(*found, END), lacking[:0]


def explored(
    search: Callable[..., int], arguments: tuple[Any, ...], shape: tuple[int, ...], columns: int
) -> tuple[Table, Table]:
    """The nodes and arcs that a search finds. It says how many nodes, or 0 if it lacks room.

    It also gets an array of that `shape`, for the number that it gives to each new node.
    """
    for room in (MAX_ARCS // 256, MAX_ARCS // 16, MAX_ARCS):
        nodes, arcs = np.empty((room + 3, 3), np.int32), np.empty((room, columns), np.int32)
        if size := kernel(search)(*arguments, np.zeros(shape, np.int32), nodes, arcs):
            arcs = arcs[: nodes[size, FIRST_ARC]]
            kernel(search).compiles_for(arcs)  # a small graph can have a large product
            return nodes[: size + 1], arcs
    raise OverflowError


def _pair_up(
    nodes: Table,
    arcs: Table,
    end: int,
    symbols: Ints,
    machine: Table,
    lacking: Table,
    numbers: Table,
    pairs: Table,
    found: Table,
) -> int:
    """Explores the pairs of a node and a state. `numbers` counts from 1, so that 0 is none."""
    pairs[START, NODE] = pairs[START, STATE] = pairs[END, STATE] = 0
    pairs[END, NODE], numbers[0, 0] = end, START + 1
    done, size, count, unknown = 0, 2, 0, 0
    while done < size:
        node, state, pairs[done, FIRST_ARC] = pairs[done, NODE], pairs[done, STATE], count
        done += 1
        for arc in range(nodes[node, FIRST_ARC], nodes[node + 1, FIRST_ARC]):
            symbol, target = symbols[arcs[arc, LABEL]], arcs[arc, TARGET]
            after = machine[state, symbol, 0]
            if after == UNKNOWN and unknown < len(lacking):
                lacking[unknown, 0], lacking[unknown, 1] = state, symbol
                unknown += 1
            if after < 0:
                continue
            if count == len(found):
                return 0
            if target < end and not numbers[target, after]:
                pairs[size, NODE], pairs[size, STATE] = target, after
                numbers[target, after] = size = size + 1
            found[count, TARGET] = numbers[target, after] - 1 if target < end else END
            found[count, LABEL], found[count, ROW] = arcs[arc, LABEL], arcs[arc, ROW]
            found[count, ADDED] = machine[state, symbol, 1]
            count += 1
    pairs[size, FIRST_ARC] = count
    return size


def ordered(nodes: Table, arcs: Table, end: int) -> tuple[Table, Table]:
    """What lies between node 0 and the end, so that an arc goes back only within a block."""
    kept_nodes, kept_arcs = np.empty((len(nodes), 2), np.int32), np.empty_like(arcs)
    scratch = np.zeros((8, len(nodes)), np.int64)
    size = kernel(_put_in_order)(nodes, arcs, end, scratch, kept_nodes, kept_arcs)
    return kept_nodes[: size + 1].copy(), kept_arcs[: kept_nodes[size, FIRST_ARC]].copy()


def _put_in_order(
    nodes: Table, arcs: Table, end: int, scratch: Ints, kept_nodes: Table, kept_arcs: Table
) -> int:
    order, blocks, places = scratch[0], scratch[1], scratch[2]
    first = _find_blocks(nodes, arcs, end, scratch)
    size, count = len(nodes) - 1 - first, 0
    for place in range(size):
        node = order[first + place]
        kept_nodes[place, FIRST_ARC], kept_nodes[place, BLOCK] = count, blocks[node] - first
        for arc in range(nodes[node, FIRST_ARC], nodes[node + 1, FIRST_ARC]):
            target = arcs[arc, TARGET]
            if target != NOWHERE and places[target] >= 0:
                for column in range(arcs.shape[1]):
                    kept_arcs[count, column] = arcs[arc, column]
                kept_arcs[count, TARGET] = places[target] - first
                count += 1
    kept_nodes[size, FIRST_ARC], kept_nodes[size, BLOCK] = count, size
    return size


def _find_blocks(nodes: Table, arcs: Table, end: int, scratch: Ints) -> int:
    """Tarjan's search for the nodes that reach each other, which finds the last block first.

    It puts the nodes that lead to the end in `order`, from its back, and gives the first place
    that it filled. Each node gets its place, which is negative if it has none, and its block's.
    """
    order, blocks, places, low = scratch[0], scratch[1], scratch[2], scratch[3]
    leads_on, stack, calls, next_arcs = scratch[4], scratch[5], scratch[6], scratch[7]
    free = len(nodes) - 1
    for node in range(free):
        places[node], next_arcs[node] = UNSEEN, nodes[node, FIRST_ARC]
    places[0], leads_on[end], height, depth = WAITING, 1, 1, 1
    while depth:
        node = stack[calls[depth - 1]]
        for arc in range(next_arcs[node], nodes[node + 1, FIRST_ARC]):
            target = arcs[arc, TARGET]
            if target == NOWHERE:
                continue
            if places[target] == UNSEEN:
                next_arcs[node], places[target], stack[height] = arc, WAITING, target
                low[target] = calls[depth] = height
                height, depth = height + 1, depth + 1
                break
            if places[target] == WAITING and low[target] < low[node]:
                low[node] = low[target]
            leads_on[node] |= leads_on[target]
        else:
            depth -= 1
            if low[node] == calls[depth]:
                first = free - (height - low[node])
                while height > low[node]:
                    height -= 1
                    member = stack[height]
                    places[member], leads_on[member] = DEAD, leads_on[node]
                    if leads_on[node]:
                        free -= 1
                        places[member], order[free], blocks[member] = free, member, first
    return free
