"""The VC dimension of a user's own constraints, and what it means for learning.

The instances are the binary tableaux: every pair of candidates for one input.
"""

import math
from collections.abc import Callable
from itertools import product
from typing import NamedTuple

import numpy as np
from flint import fmpz_mat, nmod_mat

from analysis.theory.budget import Budget
from learners.base import InputError, Ints
from learners.grammars.exact.linear import rank
from learners.grammars.exact.simplex import minimise
from learners.grammars.ranking import Conditions
from learners.grammars.theory import Theory
from learners.grammars.typology import Typology
from learners.tableaux import Tableaux
from learners.tableaux.candidates import Pairs

MAX_PAIRS = 1_000_000
SEARCH_SECONDS = 10.0
# Checking an OT set tries every orientation, so the search goes no deeper than this.
MAX_OT_SET = 16
ENTROPY_SAMPLES = 20
PRIME = 2**61 - 1
# Past this, the exact program that tightens a bound by one would outlast the search.
MOST_CONSTRAINTS_TIED = 60


class Dimension(NamedTuple):
    lower: int
    upper: int
    shattered: list[tuple[int, int]]  # pairs of candidates, as many as `lower`


def binary_tableaux(tableaux: Tableaux) -> Pairs:
    if (np.diff(tableaux.starts) ** 2).sum() > 2 * MAX_PAIRS:
        raise InputError(f"capacity takes at most {MAX_PAIRS:,} pairs of candidates")
    winners, losers = tableaux.pairs(np.arange(len(tableaux.candidates)))
    return Pairs(winners[winners < losers], losers[winners < losers])


def vc_dimensions(tableaux: Tableaux, seconds: float = SEARCH_SECONDS) -> dict[str, Dimension]:
    """The dimension in OT, HG and HG with signed weights; or bounds, if time runs out."""
    pairs = binary_tableaux(tableaux)
    points = pairs.differences(tableaux.marks)
    # With positive weights, a pair is open only if each candidate is better on something.
    contested = np.flatnonzero((points > 0).any(axis=1) & (points < 0).any(axis=1))

    def dimension(chosen: list[int], upper: int) -> Dimension:
        named = [(int(pairs.winners[i]), int(pairs.losers[i])) for i in chosen]
        return Dimension(len(chosen), upper, named)

    basis, upper = _independent(points), _most_shattered(points[contested])
    # OT sees only the signs of a point.
    ot_pool = _distinct(np.sign(points), contested)
    hg_pool = _distinct(points, contested)
    ot, ot_done = _largest(
        points, ot_pool, _ot_shatters, best=[], upper=min(upper, MAX_OT_SET), seconds=seconds
    )
    # What OT shatters, HG shatters too.
    hg, hg_done = _largest(points, hg_pool, _hg_shatters, best=ot, upper=upper, seconds=seconds)
    upper = len(hg) if hg_done else upper
    return {
        "ot": dimension(ot, len(ot) if ot_done and len(ot) < MAX_OT_SET else upper),
        "hg": dimension(hg, upper),
        "hg_signed": dimension(basis, len(basis)),
    }


def _distinct(points: Ints, among: Ints) -> list[int]:
    """One of each set of points that differ only by a factor, the sparsest first."""
    rows = points[among]
    leading = rows[np.arange(len(rows)), (rows != 0).argmax(axis=1)]
    primitive = rows // (np.gcd.reduce(rows, axis=1) * np.sign(leading))[:, None]
    _, firsts = np.unique(primitive, axis=0, return_index=True)
    nonzeros = (rows[firsts] != 0).sum(axis=1)
    return among[firsts[nonzeros.argsort(kind="stable")]].tolist()


def _independent(points: Ints) -> list[int]:
    """A largest independent set, which is what signed weights shatter."""
    if not points.size:
        return []
    # The pivots of the echelon form are the first columns that are independent. What is so modulo
    # a prime is so in fact, and is much quicker to find, but a small set may have missed some.
    echelon, found = nmod_mat(points.T.tolist(), PRIME).rref()
    if found < min(points.shape):
        echelon, _, found = fmpz_mat(points.T.tolist()).rref()
    pivots, column = [], 0
    for row in range(found):
        while echelon[row, column] == 0:
            column += 1
        pivots.append(column)
    return pivots


def _tied_by_positive_weights(points: Ints) -> bool:
    """Whether some weights 1 + x, with x ≥ 0, give every point a score of zero."""
    both_ways, costs = np.vstack([points, -points]), np.ones(points.shape[1], dtype=np.int64)
    return minimise(costs, both_ways, -both_ways.sum(axis=1)) is not None


def _most_shattered(points: Ints) -> int:
    """An upper bound: to shatter a set that spans them, positive weights must tie them all."""
    spanning = points[_independent(points)]
    if len(spanning) == points.shape[1] or points.shape[1] > MOST_CONSTRAINTS_TIED:
        return min(len(spanning), points.shape[1] - 1)
    return len(spanning) if _tied_by_positive_weights(spanning) else len(spanning) - 1


def _hg_shatters(points: Ints) -> bool:
    """Whether their planes are independent and meet in a positive point, with room all round."""
    return rank(points) == len(points) and _tied_by_positive_weights(points)


def _ot_shatters(points: Ints) -> bool:
    conditions, size = Conditions.of(np.vstack([points, -points])), len(points)
    # For each point, its row and its negation, as sets of one row.
    sides = [(1 << i, 1 << (size + i)) for i in range(size)]
    return all(conditions.consistent(sum(rows)) for rows in product(*sides))


def _largest(
    points: Ints,
    pool: list[int],
    test: Callable[[Ints], bool],
    best: list[int],
    upper: int,
    seconds: float,
) -> tuple[list[int], bool]:
    """The largest shattered set found, and whether the search was complete.

    A subset of a shattered set is shattered, so a point that fails once is dropped for good.
    """
    budget = Budget(seconds)

    def shatters(chosen: list[int]) -> bool:
        return test(points[chosen])

    def extend(chosen: list[int], others: list[int], each_fits: bool) -> bool:
        """`each_fits` if every one of the others is shattered together with the chosen."""
        nonlocal best
        best = max(best, chosen, key=len)
        for index, point in enumerate(others):
            if len(best) >= upper or len(chosen) + len(others) - index <= len(best):
                break
            if budget.is_spent:
                return False
            if each_fits and _most_shattered(points[chosen + others[index:]]) <= len(best):
                break
            if not each_fits and not shatters([*chosen, point]):
                continue
            grown, rest = [*chosen, point], others[index + 1 :]
            # The first descent is greedy, so that a search cut short still has a large set.
            if pruned := len(best) > len(chosen):
                rest = [p for p in rest if budget.is_spent or shatters([*grown, p])]
            if not extend(grown, rest, pruned):
                return False
        return True

    complete = extend([], pool, each_fits=True)
    return best, complete


def pac_sample_sizes(dimension: int, epsilon: float, delta: float) -> tuple[int, int]:
    """The examples that are enough for any consistent learner (12), and that any one needs (13)."""
    if not (0 < epsilon < 1 and 0 < delta < 1):
        raise InputError("epsilon and delta must be between 0 and 1")
    enough = max(4 * math.log2(2 / delta), 8 * dimension * math.log2(13 / epsilon)) / epsilon
    needed = max(
        (1 - epsilon) / epsilon * math.log(1 / delta),
        dimension * (1 - 2 * (epsilon * (1 - delta) + delta)),
    )
    return math.ceil(enough), math.ceil(needed)


def vc_entropy(tableaux: Tableaux, theory: Theory, size: int) -> tuple[float, float]:
    """The mean of log₂(languages) on `size` random binary tableaux, with its standard error."""
    points = binary_tableaux(tableaux).differences(tableaux.marks)
    if not len(points):
        return 0.0, 0.0
    rng, bits = np.random.default_rng(0), []
    for _ in range(ENTROPY_SAMPLES):
        # Constraints that are alike on the sample act as one.
        drawn = np.unique(np.unique(rng.choice(points, size), axis=0), axis=1)
        if theory is Theory.HG and _hg_shatters(drawn):
            bits.append(float(len(drawn)))
            continue
        sample = Tableaux.from_matrix(tableaux.sets.as_violations(drawn))
        bits.append(math.log2(sum(1 for _ in Typology(sample, theory).languages())))
    return float(np.mean(bits)), float(np.std(bits, ddof=1) / math.sqrt(len(bits)))
