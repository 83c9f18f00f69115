"""Who wins under a grammar without noise. `learners/grammars/compiled` has the same for kernels."""

import numpy as np

from learners import portable
from learners.base import Bools, Floats, Ints
from learners.grammars.contenders import contenders_in_table
from learners.grammars.theory import Theory

# Weights in tenths tie exactly in the engines, but only nearly as doubles.
ROUNDING = 1e-14


def winners(theory: Theory, marks: Ints, starts: Ints, values: Floats) -> Bools:
    """The optima of each tableau. Tableau i has the rows `starts[i]` to `starts[i + 1]`.

    In HG they have the least weighted sum. In OT they are those that some order of the tied
    constraints makes optimal, so a harmonically bounded candidate is never among them.
    """
    if theory is Theory.OT:
        return _survivors(marks, _owners(starts), values)
    return _lightest(marks, starts, values)


def shares(
    theory: Theory, marks: Ints, starts: Ints, values: Floats, denominator: int = 1
) -> Floats:
    """Each candidate's probability. Outside MaxEnt, the winners of a tableau share it equally."""
    if theory is Theory.MAXENT:
        mass = portable.exp(-_excess_cost(marks, starts, values) / denominator)
    else:
        mass = winners(theory, marks, starts, values).astype(np.float64)
    return mass / np.add.reduceat(mass, starts[:-1])[_owners(starts)]


def _owners(starts: Ints) -> Ints:
    return np.repeat(np.arange(len(starts) - 1), np.diff(starts))


def _excess_cost(marks: Ints, starts: Ints, weights: Floats) -> Floats:
    costs = portable.dot(marks, weights)
    return costs - np.minimum.reduceat(costs, starts[:-1])[_owners(starts)]


def _lightest(marks: Ints, starts: Ints, weights: Floats) -> Bools:
    """The optima in HG, by differences from the best so far, in which shared violations cancel."""
    owners, behind = _owners(starts), portable.dot(marks, weights)
    for _ in range(np.diff(starts).max()):
        least = np.flatnonzero(~(behind > np.minimum.reduceat(behind, starts[:-1])[owners]))
        best = least[least.searchsorted(starts[:-1])]
        behind = Theory.HG.scores(marks - marks[best[owners]], weights, ROUNDING)
        if behind.min() >= 0:
            break
    return behind <= 0


def _survivors(marks: Ints, contests: Ints, values: Floats) -> Bools:
    """Each stratum in turn keeps the best of each contest, which at first is a whole tableau."""
    alive = np.arange(len(marks))
    for value in np.unique(values)[::-1]:
        stratum = marks[np.ix_(alive, values == value)]
        firsts = np.flatnonzero(np.diff(contests, prepend=-1))
        if len(firsts) == len(alive):
            break
        if stratum.shape[1] == 1:
            kept = stratum[:, 0] == np.minimum.reduceat(stratum[:, 0], firsts)[contests]
            alive, contests = alive[kept], contests[kept]
            continue
        tables = np.split(stratum, firsts[1:])
        kept = np.concatenate([contenders_in_table(table, Theory.OT) for table in tables])
        # Those that differ on the stratum survive different orders of it, and never meet again.
        outcomes = np.column_stack([contests, stratum])[kept]
        contests = np.unique(outcomes, axis=0, return_inverse=True)[1]
        order = contests.argsort(kind="stable")
        alive, contests = alive[kept][order], contests[order]
    return np.isin(np.arange(len(marks)), alive)
