"""The error of `stream`, Magri's (38): a row of the datum on which the noisy grammar fails."""

from typing import NamedTuple, Self

import numpy as np

from learners.base import Bools, Floats, Ints, Words
from learners.engines.online.updates import NeedsUpdate, RuleInputs
from learners.grammars.compiled.challenging import challenger, rows_of, score
from learners.grammars.compiled.data import FlatData
from learners.grammars.compiled.evaluation import NONE, Evaluation
from learners.grammars.compiled.generator import u64, uniform
from learners.grammars.noise import DATA
from learners.inlining import inlined
from learners.training.task import Task


class RowTables(NamedTuple):
    steps: Floats  # what the rule is given as `a`, for each row
    equal_candidates: Floats  # for each datum, how many have the winner's violations
    corruption: float
    # To write in: which rows are wrong, and the row of the last error, or NONE if it was corrupted.
    wrong: Bools
    last_error: Ints

    @classmethod
    def of(cls, task: Task) -> Self:
        steps = np.ascontiguousarray(task.arithmetic.steps)
        wrong = np.full(len(steps), False)
        corruption = float(task.learner.corruption)
        return cls(steps, task.examples.equal_candidates, corruption, wrong, np.full(1, NONE))


def data_of_rows(task: Task) -> FlatData:
    examples = task.examples
    return FlatData.of_rows(examples.rows, examples.starts)


@inlined
def is_corrupted(rows: RowTables, data: FlatData, datum: int, generators: Words) -> bool:
    if rows.corruption == 0:
        return False
    return uniform(generators, DATA) < rows.corruption and len(rows_of(data, datum)) > 0


@inlined
def wrong_row(
    needs_update: NeedsUpdate | None,
    inputs: RuleInputs,
    rows: RowTables,
    evaluation: Evaluation,
    data: FlatData,
    datum: int,
    is_reversed: bool,
    noisy: Floats,
    a: Floats,
    generators: Words,
) -> bool:
    """Whether there is one. If so, `a` holds it."""
    own_rows = rows_of(data, datum)
    if is_reversed:
        # A corrupted datum presents one of the losers as beating the winner.
        row = int(own_rows.start + uniform(generators, DATA) * len(own_rows))
        _copy_row(rows, row, -1, a)
        rows.last_error[0] = NONE
        reversed_score = -score(evaluation, data, datum, noisy, row)
        if needs_update is None:
            return reversed_score <= 0
        return needs_update(real_score(evaluation, reversed_score), a, *inputs)
    if needs_update is None:
        row = challenger(evaluation, data, datum, noisy, rows.equal_candidates, None, generators)
    else:
        for one in own_rows:
            ahead = real_score(evaluation, score(evaluation, data, datum, noisy, one))
            rows.wrong[one] = needs_update(ahead, rows.steps[one], *inputs)
        row = challenger(
            evaluation, data, datum, noisy, rows.equal_candidates, rows.wrong, generators
        )
    if row != NONE:
        _copy_row(rows, row, 1, a)
        rows.last_error[0] = row
    return row != NONE


@inlined
def real_score(evaluation: Evaluation, held_score: float) -> float:
    """A score in the user's units. It divides once, so 3 tenths equal a margin typed as 0.3."""
    if evaluation.is_ot:
        return held_score / evaluation.unit
    return held_score / (evaluation.unit * evaluation.denominator)


@inlined
def _copy_row(rows: RowTables, row: int, sign: int, a: Floats) -> None:
    for k in range(len(a)):
        a[k] = sign * rows.steps[u64(row), k]
