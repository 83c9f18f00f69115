"""Whether the noise-free grammar is right, as `Task.right` has it, in compiled form."""

import math
from typing import NamedTuple, Self

import numpy as np

from learners.base import Floats, Words
from learners.engines.online.rows import RowTables, real_score
from learners.engines.online.updates import NeedsUpdate, ReadOut, RuleInputs
from learners.grammars.compiled.challenging import rows_of, score
from learners.grammars.compiled.data import FlatData, Lists, places
from learners.grammars.compiled.evaluation import NONE, Evaluation, find_weights, lead
from learners.grammars.theory import Theory
from learners.inlining import inlined
from learners.training.arithmetic import NEAR_TIE
from learners.training.task import Task


class Goal(NamedTuple):
    """For each datum, some parse must beat each of its rivals that has another form."""

    stops: bool
    test_every: int  # data; 0 tests whenever the answer may have changed
    rivals: Lists
    slack: Floats  # for each row, the lead that is needed besides
    equals: Words  # for each candidate; those with the same number win together
    # To write in: the weights of the values, and of those that the rule reads out.
    weights: Floats
    read_weights: Floats

    @classmethod
    def of(cls, task: Task, data: FlatData) -> Self:
        sets, n = task.tableaux.sets, data.marks.shape[1]
        rivals = data.rivals.candidates
        if task.tableaux.observations.are_ambiguous:
            everyone = Lists.of(np.arange(len(sets.candidates)), sets.starts)
            rivals = everyone.take(sets.owners[data.heard])
        return cls(
            stops=task.schedule.stops_when_learned,
            test_every=task.examples.test_every,
            rivals=rivals,
            slack=_slack(task) if task.learner.stop == "robust" else np.zeros(len(rivals.entries)),
            equals=task.examples.equals.astype(np.uint64),
            weights=np.zeros(n),
            read_weights=np.zeros(n),
        )


def evaluation_of(task: Task) -> Evaluation:
    """How the task's grammars choose, in its unit."""
    rule, arithmetic = task.learner.rule, task.arithmetic
    scales = arithmetic.unit, task.examples.denominator, arithmetic.rounding
    return Evaluation.of(rule.theory, task.learner.noise, rule.traits().harmony, *scales)


def _slack(task: Task) -> Floats:
    """The most that uniform noise can take from each row's score."""
    rows, size = task.examples.rows, task.arithmetic.scaled(task.learner.noise.size)
    if task.learner.rule.theory is Theory.OT:
        return np.full(len(rows), 2 * size)
    return abs(rows).sum(axis=1) * size


@inlined
def first_unlearned(
    needs_update: NeedsUpdate | None,
    read_out: ReadOut | None,
    inputs: RuleInputs,
    rows: RowTables | None,
    goal: Goal,
    evaluation: Evaluation,
    data: FlatData,
    theta: Floats,
    first: int,
) -> int:
    """A datum that is not learned, or NONE. `first` is tried first, as it usually still is not."""
    weights = theta
    if rows is None:
        weights = goal.weights
        find_weights(evaluation, theta, weights)
    tie = 0.0
    if read_out is not None:
        for k in range(len(theta)):
            goal.read_weights[k] = theta[k]
        read_out(goal.read_weights, *inputs)
        find_weights(evaluation, goal.read_weights, goal.read_weights)
        for k in range(len(theta)):
            tie = max(tie, NEAR_TIE * abs(goal.read_weights[k]))
    datum = first
    for _ in range(len(data.heard)):
        if not _is_right(rows, goal, evaluation, data, datum, weights, 0.0):
            return datum
        if read_out is not None and not _is_right(
            rows, goal, evaluation, data, datum, goal.read_weights, tie
        ):
            return datum
        if _could_update(needs_update, inputs, rows, goal, evaluation, data, datum, weights):
            return datum
        datum = datum + 1 if datum + 1 < len(data.heard) else 0
    return NONE


@inlined
def _is_right(
    rows: RowTables | None,
    goal: Goal,
    evaluation: Evaluation,
    data: FlatData,
    datum: int,
    weights: Floats,
    tie: float,
) -> bool:
    if rows is not None:
        for row in rows_of(data, datum):
            ahead = score(evaluation, data, datum, weights, row)
            if ahead <= tie or ahead < goal.slack[row]:
                return False
        return True
    parses = data.parses.candidates
    for place in places(parses, datum):
        if _beats_its_rivals(goal, evaluation, data, datum, weights, tie, parses.entries[place]):
            return True
    return False


@inlined
def _beats_its_rivals(
    goal: Goal,
    evaluation: Evaluation,
    data: FlatData,
    datum: int,
    weights: Floats,
    tie: float,
    parse: int,
) -> bool:
    for place in places(goal.rivals, datum):
        rival = goal.rivals.entries[place]
        if lead(evaluation, data, datum, weights, parse, rival) > tie:
            continue
        if data.forms[rival] != data.forms[parse] and goal.equals[rival] != goal.equals[parse]:
            return False
    return True


@inlined
def _could_update(
    needs_update: NeedsUpdate | None,
    inputs: RuleInputs,
    rows: RowTables | None,
    goal: Goal,
    evaluation: Evaluation,
    data: FlatData,
    datum: int,
    weights: Floats,
) -> bool:
    """Whether a rule that says when it updates would do so on one of the datum's rows."""
    if needs_update is None or rows is None:
        return False
    for row in rows_of(data, datum):
        lowest = real_score(
            evaluation, score(evaluation, data, datum, weights, row) - goal.slack[row]
        )
        if goal.slack[row]:
            # Noise comes as near as it likes to its bound, but does not reach it.
            lowest = np.nextafter(lowest, math.inf)
        if needs_update(lowest, rows.steps[row], *inputs):
            return True
    return False
