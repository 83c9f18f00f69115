"""The conditions that rows put on positive weights."""

import numpy as np

from analysis.theory.budget import Budget
from learners.base import Ints
from learners.grammars.exact.linear import big, slack
from learners.grammars.exact.margin import nearest_mixture, with_dummy_data
from learners.grammars.weighting import positive_weights


def weighting_conditions(matrix: Ints, seconds: float) -> tuple[list[int], bool]:
    """Of rows that weights fit, those that the others do not imply; and whether all were tried.

    A row is tested against only those kept so far, which stay few if the tightest come first.
    """
    budget = Budget(seconds)
    primitive = matrix // np.gcd.reduce(matrix, axis=1)[:, None]
    distinct = np.unique(primitive, axis=0, return_index=True)[1]
    waiting = distinct[(primitive[distinct] < 0).any(axis=1)]
    weights = positive_weights(primitive[waiting])
    assert weights is not None
    waiting = waiting[slack(primitive[waiting], weights, 0).argsort(kind="stable")]
    kept: list[int] = []
    while len(waiting):
        if budget.is_spent:
            return sorted([*kept, *waiting.tolist()]), False
        row = int(waiting[0])
        if (floor := _implied_floor(primitive[row], primitive[kept])) is None:
            kept.append(row)
            floor = primitive[row]
        # Whatever gives every weight at least as much follows too.
        waiting = waiting[(primitive[waiting] < floor).any(axis=1)]
    for row in kept[::-1]:
        if budget.is_spent:
            return sorted(kept), False
        others = [other for other in kept if other != row]
        if is_implied(primitive[row], primitive[others]):
            kept = others
    return sorted(kept), True


def is_implied(row: Ints, others: Ints) -> bool:
    """Whether all the positive weights that fit the other rows, as some must, fit this one."""
    return _implied_floor(row, others) is not None


def _implied_floor(row: Ints, others: Ints) -> Ints | None:
    """A sum of multiples of the others, rounded up, that is nowhere above the row; or None.

    By Farkas's lemma there is one just if no positive weights fit the others and break the row.
    """
    rows = with_dummy_data(np.vstack([-row, others]))
    proof = nearest_mixture(rows)
    if proof.weights:
        return None
    multiples = big([0] * len(rows))
    multiples[proof.support] = proof.mixture
    total = multiples[1 : 1 + len(others)] @ big(others)
    return (-(-total // multiples[0])).astype(np.int64)


def is_gang_effect(conditions: Ints, row: Ints) -> bool:
    """Whether it takes several violations together: in no fitting weights is one of them enough."""
    step = abs(conditions[conditions != 0]).min()
    favouring = np.flatnonzero(row > 0)
    if len(favouring) == 1 and row[favouring[0]] <= step:
        return False
    for k in favouring:
        # All that favours the loser, against one violation of this constraint.
        alone = np.minimum(row, 0)
        alone[k] = min(step, row[k])
        if positive_weights(np.vstack([conditions, alone])) is not None:
            return False
    return True
