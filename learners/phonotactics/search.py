"""The pattern that some words most conspicuously lack, of all those of up to three classes.

Banning a pattern that is observed O times and expected E times raises the log-likelihood by about

    gain = E − O + O ln(O/E).

Its merit is that less the price of its classes. Where O/E ≤ a, gain ≤ E − (1 − ln a) O. That bound
is a sum over trigrams, so it rules out nearly all patterns by their first slots alone.
"""

import math
from collections.abc import Collection
from typing import NamedTuple

import numpy as np

from learners import portable
from learners.base import Bools, Floats
from learners.phonotactics.classes import EDGE, NO_SLOT, Classes, Slots

# Counts are rounded to so many bits of their total. Their sums are then exact in any order.
BITS = 44
# Rounding could move a bound by far less than this share of the total.
ROOM = 1e-9


class Proposal(NamedTuple):
    """The greater is the better: of equal merits, the one that bans more trigrams."""

    merit: float
    breadth: float
    slots: Slots
    observed: float
    expected: float


def best_pattern(
    classes: Classes,
    observed: Floats,
    expected: Floats,
    accuracy: float,
    longest: int,
    barred: Collection[Slots] = (),
    least_merit: float = 0,
) -> Proposal | None:
    """The best pattern by counts of trigrams, with O/E ≤ `accuracy` and at most one complement."""
    members, prices, total = classes.members, classes.prices, float(expected.sum())
    unit, room = math.ldexp(1, math.frexp(total)[1] - BITS), ROOM * total
    observed, expected = (np.rint(counts / unit) * unit for counts in (observed, expected))
    bounds = np.tensordot(members, expected - (1 - math.log(accuracy)) * observed, 1)
    promises = bounds.clip(min=0).sum(axis=(1, 2)) - prices
    best, longest = None, min(longest, classes.tier.longest)
    for first in range(len(members)) if longest > 2 else [NO_SLOT]:
        if promises[first] < (needed := least_merit - room):
            continue
        pairs = members @ bounds[first]
        is_promising = pairs.clip(min=0).sum(axis=1) - prices - prices[first] >= needed
        seconds = np.flatnonzero(is_promising & _can_be_second(classes, first, longest))
        costs = prices[first] + prices[seconds, None] + prices
        rows, thirds = np.nonzero(pairs[seconds] @ members.T - costs >= needed)
        if not len(rows):
            continue
        o, e = (
            (members[seconds] @ np.tensordot(members[first], counts, 1) @ members.T)[rows, thirds]
            for counts in (observed, expected)
        )
        slots = np.column_stack([np.full(len(rows), first), seconds[rows], thirds])
        is_fit = (o <= accuracy * e) & (e > 0) & (thirds != NO_SLOT)
        is_fit &= classes.are_complements[slots].sum(axis=1) <= 1
        for other in (one for one in barred if one[0] == first):
            is_fit &= (slots != other).any(axis=1)
        o, e, slots, price = o[is_fit], e[is_fit], slots[is_fit], costs[rows, thirds][is_fit]
        merits = e - o + o * portable.log(np.where(o > 0, o / e, 1)) - price
        for k in np.flatnonzero(merits == merits.max(initial=least_merit)):
            breadth = float(members[slots[k]].sum(axis=1).prod())
            found = Proposal(float(merits[k]), breadth, tuple(slots[k].tolist()), o[k], e[k])
            best = max(best or found, found)
            least_merit = best.merit
    return best


def _can_be_second(classes: Classes, first: int, longest: int) -> Bools:
    can = np.full(len(classes.listed), longest > 1)
    can[NO_SLOT] = first == NO_SLOT
    can[EDGE] &= first == NO_SLOT
    return can & ~(classes.are_complements & classes.are_complements[first])
