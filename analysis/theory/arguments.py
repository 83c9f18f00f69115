"""Ranking arguments: the bases that Brasoveanu and Prince's Fusional Reduction gives.

Their recursion can visit exponentially many sets of rows. The bases are unique, so they are found
here another way: each L of each row keeps only the Ws that it needs, and what the others entail is
dropped. Sets of constraints, and of rows, are held as bits.
"""

import math
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from functools import cache
from typing import NamedTuple

import numpy as np

from analysis.theory.budget import Budget, SearchLimitError
from learners.base import Ints
from learners.grammars.ranking import Conditions, bits

DEMANDS_AT_ONCE = 256


class Domination(NamedTuple):
    """A ranking argument, by the constraints' numbers: a winner dominates all the losers."""

    winners: list[int]
    losers: list[int]


class Demand(NamedTuple):
    """An argument whose sets of constraints are bits."""

    winners: int
    losers: int

    @classmethod
    def of(cls, argument: Domination) -> "Demand":
        return cls(_mask(argument.winners), _mask(argument.losers))


def members(mask: int) -> list[int]:
    return [k for k, bit in enumerate(reversed(f"{mask:b}")) if bit == "1"]


def _mask(positions: Iterable[int]) -> int:
    return sum(1 << position for position in set(positions))


def _has(mask: int, position: int) -> bool:
    return bool(mask & (1 << position))


def _without(mask: int, position: int) -> int:
    return mask & ~(1 << position)


def _held_down(conditions: Conditions, rows: int, withheld: int) -> tuple[int, int]:
    """The constraints that must wait for one of the withheld, and the rows that say so."""
    waiting = [
        (k, *prefers) for k, prefers in enumerate(conditions.prefers) if not _has(withheld, k)
    ]
    while True:
        stuck = []
        for constraint in waiting:
            _, winner_rows, loser_rows = constraint
            if loser_rows & rows:
                stuck.append(constraint)
            else:
                rows &= ~winner_rows
        if len(stuck) == len(waiting):
            return _mask(k for k, _, _ in stuck), rows
        waiting = stuck


def _entails(conditions: Conditions, rows: int, winners: int, losers: int) -> bool:
    held, _ = _held_down(conditions, rows, winners)
    return (losers & held) == losers


def _irredundant(demands: list[Demand], n: int) -> list[Demand]:
    """The demands that the others do not entail.

    Few are left of any number, so a batch is tested against only what is left of those before it.
    """
    demands = sorted(set(demands), key=lambda demand: (demand.winners.bit_count(), demand))
    kept: list[Demand] = []
    for first in range(0, len(demands), DEMANDS_AT_ONCE):
        kept += demands[first : first + DEMANDS_AT_ONCE]
        conditions = Conditions.of(as_rows([Domination(*map(members, one)) for one in kept], n))
        rows = conditions.rows
        for row in reversed(range(len(kept))):  # the widest first
            if _entails(conditions, _without(rows, row), *kept[row]):
                rows = _without(rows, row)
        kept = [kept[row] for row in members(rows)]
    return kept


def skeletal_basis(matrix: Ints) -> list[Domination]:
    """For rows that a ranking fits: the fewest arguments, without the Ls that chains give."""
    n, conditions = matrix.shape[1], Conditions.of(matrix)
    signs = np.sign(matrix[(matrix < 0).any(axis=1)])
    demands = [Demand(bits(row > 0), bits(row < 0)) for row in np.unique(signs, axis=0)]
    narrowest = []
    for winners, losers in _irredundant(demands, n):
        for loser in members(losers):
            needed = winners
            for winner in members(winners):
                if _entails(conditions, conditions.rows, _without(needed, winner), _mask([loser])):
                    needed = _without(needed, winner)
            narrowest.append(Demand(needed, _mask([loser])))
    by_winners: dict[int, int] = defaultdict(int)
    for winners, loser in _irredundant(narrowest, n):
        by_winners[winners] |= loser
    return sorted(
        Domination(members(winners), members(losers)) for winners, losers in by_winners.items()
    )


def as_rows(basis: Sequence[Domination], n: int) -> Ints:
    """Each argument as a row, with a W for each of its winners and an L for each loser."""
    rows = np.zeros((len(basis), n), dtype=np.int64)
    for signs, (winners, losers) in zip(rows, basis, strict=True):
        signs[winners], signs[losers] = 1, -1
    return rows


def common_basis(matrices: Sequence[Ints]) -> list[Domination]:
    """The skeletal basis of what each of several sets of rows entails: Merchant's join."""
    if len(matrices) == 1:
        return skeletal_basis(matrices[0])
    n, each = matrices[0].shape[1], list(map(Conditions.of, matrices))
    shared = [
        Domination(members(winners), [loser])
        for loser in range(n)
        for winners in _dominators(each, loser)
    ]
    return skeletal_basis(as_rows(shared, n))


def _dominators(each: list[Conditions], loser: int) -> list[int]:
    """The least sets of constraints, of which one dominates the loser under all the conditions."""
    others = [k for k in range(len(each[0].prefers)) if k != loser]

    def dominate(winners: int, conditions: Conditions) -> bool:
        return _entails(conditions, conditions.rows, winners, _mask([loser]))

    found: list[int] = []
    tried = [0]
    # The list grows as it is read, from the smaller sets to the larger.
    for winners in tried:
        if any(least & winners == least for least in found):
            continue
        if (exception := next((one for one in each if not dominate(winners, one)), None)) is None:
            found.append(winners)
            continue
        # Any set that does must have one from outside the largest set that fails there.
        failing = winners
        for k in others:
            if not dominate(failing | _mask([k]), exception):
                failing |= _mask([k])
        wider = (winners | _mask([k]) for k in others if not _has(failing, k))
        tried += [one for one in wider if one not in tried]
    return found


def most_informative(matrix: Ints, argument: Domination) -> Domination:
    """The argument, with every constraint that its winners must dominate among its losers."""
    conditions = Conditions.of(matrix)
    losers, _ = _held_down(conditions, conditions.rows, _mask(argument.winners))
    return Domination(argument.winners, members(losers))


def proof(matrix: Ints, argument: Domination) -> list[int]:
    """Rows that entail the argument, of which none can be left out."""
    conditions = Conditions.of(matrix)
    winners, losers = Demand.of(argument)
    held, unexplained = _held_down(conditions, conditions.rows, winners)
    # A plain row has few Ws, and among those few marks of any kind.
    complexity = (matrix > 0).sum(axis=1) * matrix.shape[1] + (matrix != 0).sum(axis=1)
    # For each constraint that is held down, the plainest row that does it.
    rows = 0
    for constraint in members(held):
        _, loser_rows = conditions.prefers[constraint]
        rows |= _mask([min(members(loser_rows & unexplained), key=complexity.__getitem__)])
    for row in sorted(members(rows), key=complexity.__getitem__, reverse=True):
        if _entails(conditions, _without(rows, row), winners, losers):
            rows = _without(rows, row)
    return members(rows)


def count_rankings(basis: list[Domination], n: int, budget: Budget) -> int | None:
    """How many rankings meet the arguments; or None if the budget ends, as that is #P-hard."""

    @cache
    def orders(unranked: int, demands: tuple[Demand, ...]) -> int:
        """The number of orders of some constraints that the demands connect."""
        budget.spend()
        blocked = _mask(k for demand in demands for k in members(demand.losers))
        total = 0
        for highest in members(unranked & ~blocked):
            unmet = [demand for demand in demands if not _has(demand.winners, highest)]
            total += interleaved(_without(unranked, highest), unmet)
        return total

    def interleaved(unranked: int, demands: list[Demand]) -> int:
        """The number of orders: each connected part allows its share, whatever the others do."""
        total = math.factorial(unranked.bit_count())
        for part, own in _connected(demands):
            total = total // math.factorial(part.bit_count()) * orders(part, own)
        return total

    try:
        return interleaved(_mask(range(n)), list(map(Demand.of, basis)))
    except (SearchLimitError, RecursionError):
        return None


def _connected(demands: list[Demand]) -> Iterator[tuple[int, tuple[Demand, ...]]]:
    """The sets of constraints that the demands connect, each with its own demands."""
    parts: list[int] = []
    for winners, losers in demands:
        joined = winners | losers
        apart = []
        for part in parts:
            if part & joined:
                joined |= part
            else:
                apart.append(part)
        parts = [*apart, joined]
    for part in parts:
        yield part, tuple(demand for demand in demands if demand.winners & part)
