"""Magri's error, row by row: a loser that the winner does not beat. A tie is an error.

The data are those of `FlatData.of_rows`.
"""

import math

import numpy as np

from learners.base import Bools, Floats, Words
from learners.grammars.compiled.data import FlatData, places
from learners.grammars.compiled.evaluation import NONE, Evaluation, lead
from learners.grammars.compiled.generator import u64, uniform
from learners.grammars.noise import NOISE
from learners.inlining import inlined


@inlined
def rows_of(data: FlatData, datum: int) -> range:
    return places(data.rivals.candidates, datum)


@inlined
def score(evaluation: Evaluation, data: FlatData, datum: int, values: Floats, row: int) -> float:
    return lead(evaluation, data, datum, values, None, u64(row))


@inlined
def challenger(
    evaluation: Evaluation,
    data: FlatData,
    datum: int,
    noisy: Floats,
    equal_candidates: Floats,
    wrong: Bools | None,
    generators: Words,
) -> int:
    """The row whose loser the learner would produce in place of the winner, or NONE.

    `wrong` says which rows count as errors, if not those whose score is at most 0.
    """
    if evaluation.is_maxent:
        return _by_probability(evaluation, data, datum, noisy, equal_candidates[datum], generators)
    best = NONE
    for row in rows_of(data, datum):
        is_wrong = score(evaluation, data, datum, noisy, row) <= 0 if wrong is None else wrong[row]
        if not is_wrong:
            continue
        if best == NONE or lead(evaluation, data, datum, noisy, row, u64(best)) > 0:
            best = np.int64(row)  # type: ignore[assignment]
    return best


@inlined
def _by_probability(
    evaluation: Evaluation,
    data: FlatData,
    datum: int,
    noisy: Floats,
    winners: float,
    generators: Words,
) -> int:
    """A row drawn in one pass: each loser takes the choice with its share of exp(harmony) so far.

    `winners` counts the candidates with the winner's violations. The best so far has a mass of 1.
    """
    chosen, total, least_cost = NONE, winners, 0.0
    for row in rows_of(data, datum):
        cost = score(evaluation, data, datum, noisy, row)
        cost /= evaluation.unit * evaluation.denominator
        mass = math.exp(-abs(cost - least_cost))
        if cost < least_cost:
            total *= mass
            mass, least_cost = 1.0, cost
        total += mass
        if uniform(generators, NOISE) * total < mass:
            chosen = np.int64(row)  # type: ignore[assignment]
    return chosen
