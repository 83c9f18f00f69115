"""MaxEnt's sum over all paths, by solving (I − A)β = e, where A has the arcs' exp(harmony).

Each arc's cost is counted beyond that of the best path, so no mass overflows and the sum is at
least 1. There are only +, −, × and ÷, in a fixed order, so it is the same on every CPU.
"""

import numpy as np

from learners.base import Floats, Ints
from learners.graphs.compiled.optima import distances
from learners.graphs.layout import BLOCK, FIRST_ARC, ROW, TARGET, Table
from learners.portable import LEAST_POWER, PARTS

Powers = tuple[Floats, Floats]  # the tables of `portable.exp`
# Costs within this are equal enough for scaling the masses.
SLACK = 1e-9
# Smaller masses change no sum, and are slow to work with.
NEGLIGIBLE_HARMONY = -200


def _exp(power: float, powers: Powers) -> float:
    """e to a power up to 0, by the method of `portable.exp`."""
    if power < NEGLIGIBLE_HARMONY:
        return 0.0
    parts = int(power * PARTS - 0.5)
    rest = power - parts * (1 / PARTS)
    series = (((rest * (1 / 24) + 1 / 6) * rest + 1 / 2) * rest + 1) * rest + 1
    return series * powers[1][parts & (PARTS - 1)] * powers[0][parts // PARTS - LEAST_POWER]


def chances(
    nodes: Table, arcs: Table, costs: Floats, powers: Powers
) -> tuple[float, float, Floats]:
    """The best path's cost; the sum over all paths, beside that path's mass; and each arc's chance
    of being taken from its node. The sum is ∞ if it diverges.
    """
    size = len(nodes) - 1
    least, sums, masses = np.empty(size), np.empty(size), np.empty(len(arcs))
    distances(nodes, arcs, costs, SLACK, None, None, least)
    if least[0] == -np.inf:
        return 0.0, np.inf, masses
    for node in range(size):
        sums[node] = node == size - 1
        for arc in range(nodes[node, FIRST_ARC], nodes[node + 1, FIRST_ARC]):
            cost = costs[arcs[arc, ROW]] + least[arcs[arc, TARGET]]
            masses[arc] = _exp(least[node] - cost, powers)
    if not _solve_backwards(nodes, arcs, masses, sums, np.empty(_largest_system(nodes))):
        return 0.0, np.inf, masses
    for node in range(size):
        share = 1 / sums[node]
        for arc in range(nodes[node, FIRST_ARC], nodes[node + 1, FIRST_ARC]):
            masses[arc] *= sums[arcs[arc, TARGET]] * share
    return least[0], sums[0], masses


def _solve_backwards(
    nodes: Table, arcs: Table, masses: Floats, values: Floats, system: Floats
) -> bool:
    """Turn e into β, where β = e + Aβ. False if A's loops are too heavy for that to be a sum."""
    stop = len(nodes) - 1
    while stop:
        first = nodes[stop - 1, BLOCK]
        _identity(system, stop - first)
        for node in range(first, stop):
            value = 0.0
            for arc in range(nodes[node, FIRST_ARC], nodes[node + 1, FIRST_ARC]):
                target = arcs[arc, TARGET]
                if target < stop:
                    system[node - first, target - first] -= masses[arc]
                else:
                    value += masses[arc] * values[target]
            values[node] += value
        if not _eliminate(system, values, first, stop - first):
            return False
        stop = first
    return True


def traffic(nodes: Table, arcs: Table, taken: Floats, tokens: float, uses: Floats) -> Floats:
    """How often a path is expected to visit each node, from the chance that each arc is `taken`.

    It adds to `uses` how often so many paths are expected to have each row.
    """
    system, visits, first = np.empty(_largest_system(nodes)), np.empty(len(nodes) - 1), 0
    for node in range(len(visits)):
        visits[node] = node == 0
    while first < len(visits):
        stop = first + 1
        while nodes[stop, BLOCK] == first:
            stop += 1
        _identity(system, stop - first)
        for node in range(first, stop):
            for arc in range(nodes[node, FIRST_ARC], nodes[node + 1, FIRST_ARC]):
                target = arcs[arc, TARGET]
                if target < stop:
                    system[target - first, node - first] -= taken[arc]
        _eliminate(system, visits, first, stop - first)
        for node in range(first, stop):
            for arc in range(nodes[node, FIRST_ARC], nodes[node + 1, FIRST_ARC]):
                passes, target = visits[node] * taken[arc], arcs[arc, TARGET]
                uses[arcs[arc, ROW]] += tokens * passes
                if target >= stop:
                    visits[target] += passes
        first = stop
    return visits


def _largest_system(nodes: Table) -> tuple[int, int]:
    """The shape of the equations of the largest block."""
    largest = 1
    for node in range(len(nodes)):
        largest = max(largest, node + 1 - nodes[node, BLOCK])
    return largest, largest


def _identity(system: Floats, size: int) -> None:
    for row in range(size):
        for column in range(size):
            system[row, column] = row == column


def _eliminate(system: Floats, values: Floats, first: int, size: int) -> bool:
    """Gauss's method. I + A + A² + … converges just if every pivot of I − A is positive."""
    for pivot in range(size):
        if system[pivot, pivot] <= 1e-12:
            return False
        for row in range(pivot + 1, size):
            if system[row, pivot]:
                factor = system[row, pivot] / system[pivot, pivot]
                for column in range(pivot + 1, size):
                    system[row, column] -= factor * system[pivot, column]
                values[first + row] -= factor * values[first + pivot]
    for row in range(size - 1, -1, -1):
        for column in range(row + 1, size):
            values[first + row] -= system[row, column] * values[first + column]
        values[first + row] /= system[row, row]
    return True


def surprises(nodes: Table, arcs: Table, marks: Ints, taken: Floats) -> tuple[Floats, Floats]:
    """The marks that a path is expected to have, and how much taking each arc changes that.

    A path's marks are the first plus its arcs' changes, and those are uncorrelated.
    """
    size, n = len(nodes) - 1, marks.shape[1]
    ahead, changes = np.zeros((n, size)), np.empty((len(arcs), n))
    for node in range(size):
        for arc in range(nodes[node, FIRST_ARC], nodes[node + 1, FIRST_ARC]):
            for k in range(n):
                ahead[k, node] += taken[arc] * marks[arcs[arc, ROW], k]
    system = np.empty(_largest_system(nodes))
    for k in range(n):
        _solve_backwards(nodes, arcs, taken, ahead[k], system)
    for node in range(size):
        for arc in range(nodes[node, FIRST_ARC], nodes[node + 1, FIRST_ARC]):
            target, row = arcs[arc, TARGET], arcs[arc, ROW]
            for k in range(n):
                changes[arc, k] = marks[row, k] + ahead[k, target] - ahead[k, node]
    return ahead[:, 0], changes


def walk(nodes: Table, arcs: Table, taken: Floats, uniforms: Floats) -> Ints:
    """The arcs of a sample, with one uniform number for each; or none, if those run out."""
    node, path = 0, np.empty(len(uniforms), np.int64)
    for step, left in enumerate(uniforms):
        arc = nodes[node, FIRST_ARC]
        while left >= taken[arc] and arc + 1 < nodes[node + 1, FIRST_ARC]:
            left -= taken[arc]
            arc += 1
        path[step], node = arc, arcs[arc, TARGET]
        if node == len(nodes) - 2:
            return path[: step + 1]
    return path[:0]
