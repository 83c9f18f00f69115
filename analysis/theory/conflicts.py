"""Proofs that no grammar fits: a few rows or forms that conflict, or the rivals that bound."""

from collections.abc import Callable
from typing import Literal, NamedTuple

import numpy as np

from analysis.theory.budget import SearchLimitError
from learners.base import Bools, Ints
from learners.grammars.exact.margin import nearest_mixture, with_dummy_data
from learners.grammars.ranking import Conditions
from learners.grammars.theory import Theory
from learners.grammars.weighting import positive_weights
from learners.tableaux import Tableaux


def minimal_conflict(matrix: Ints, theory: Theory) -> list[int] | None:
    """Rows that no grammar fits, though one fits the rest if any is left out; or None."""
    if theory is Theory.OT:
        rows = _ranking_conflict(matrix)
    else:
        mixture = nearest_mixture(with_dummy_data(matrix))
        rows = [] if mixture.weights else [row for row in mixture.support if row < len(matrix)]
    for row in rows.copy():
        rest = [other for other in rows if other != row]
        if not _fits(matrix[rest], theory):
            rows = rest
    return sorted(rows) or None


def _fits(matrix: Ints, theory: Theory) -> bool:
    if theory is Theory.OT:
        conditions = Conditions.of(matrix)
        return conditions.consistent(conditions.rows)
    return positive_weights(matrix) is not None


def _ranking_conflict(matrix: Ints) -> list[int]:
    """At most one row for each constraint that demotion is stuck on: one where it has L."""
    conditions = Conditions.of(matrix)
    _, stuck = conditions.demote(conditions.rows)
    blocking = [loser_rows & stuck for _, loser_rows in conditions.prefers] + [stuck]
    return sorted({_first(rows) for rows in blocking if rows})


def _first(rows: int) -> int:
    """The lowest of a set held as bits, which is the one bit that its negative has too."""
    return (rows & -rows).bit_length() - 1


def small_conflict(heard: list[int], fits: Callable[[list[int]], bool]) -> tuple[list[int], bool]:
    """Of forms that no grammar gives together, a few; and whether none of them can be left out."""
    needed: list[int] = []
    rest = heard
    try:
        while rest and (not needed or fits(needed)):
            # The shortest beginning that conflicts ends in a form that is needed.
            low, high = 0, len(rest) - 1
            while low < high:
                middle = (low + high) // 2
                if fits(needed + rest[: middle + 1]):
                    low = middle + 1
                else:
                    high = middle
            needed, rest = [*needed, rest[low]], rest[:low]
    except SearchLimitError:
        return sorted(needed + rest), False
    return sorted(needed), True


def ties_with_unheard(tableaux: Tableaux) -> Bools:
    """Which candidates have the violations of one whose form was not heard, in any trial."""
    sets = tableaux.sets
    forms = sets.first_trial[sets.forms]
    is_unheard = ~np.isin(forms, forms[tableaux.observations.outputs])
    return np.isin(sets.first_equal, sets.first_equal[is_unheard])


class Bounded(NamedTuple):
    """How a candidate is harmonically bounded."""

    kind: Literal["simply", "collectively"]
    by: list[int]  # candidates


def bounded(tableaux: Tableaux, candidate: int, theory: Theory) -> Bounded | None:
    """The rivals that keep a candidate from winning under any grammar; or None."""
    pairs = tableaux.pairs(np.array([candidate]))
    rows = pairs.differences(tableaux.marks)
    if (never_worse := (rows <= 0).all(axis=1)).any():
        return Bounded("simply", [int(pairs.losers[never_worse.argmax()])])
    # What can win in OT can win in HG, and demotion is much the cheaper test.
    conflict = minimal_conflict(rows, Theory.OT)
    if conflict and theory is not Theory.OT:
        conflict = minimal_conflict(rows, theory)
    return Bounded("collectively", pairs.losers[conflict].tolist()) if conflict else None
