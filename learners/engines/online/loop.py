"""The loop of every learner that takes one datum at a time.

numba compiles it once for each choice of the arguments that may be None, without their branches.
A rule's functions are passed by their addresses, so one kernel serves many rules.
"""

from typing import NamedTuple

from learners.base import Floats, Words
from learners.compiling import kernel
from learners.engines.online.parsing import Parsing, find_row, wrong_output
from learners.engines.online.rows import RowTables, is_corrupted, wrong_row
from learners.engines.online.stopping import Goal, first_unlearned
from learners.engines.online.updates import NeedsUpdate, ReadOut, Update, Updating, apply_update
from learners.grammars.compiled.data import FlatData
from learners.grammars.compiled.evaluation import NONE, Evaluation, add_noise
from learners.training.drawing import Source, draw


class Tables(NamedTuple):
    """All that stays the same throughout a stage of training."""

    source: Source
    data: FlatData
    evaluation: Evaluation
    updating: Updating
    goal: Goal
    noisy: Floats  # to write in, like the next
    a: Floats


@kernel
def learn_from_data(
    update: Update,
    needs_update: NeedsUpdate | None,
    read_out: ReadOut | None,
    tables: Tables,
    rows: RowTables | None,
    parsing: Parsing | None,
    theta: Floats,
    state: Floats,
    generators: Words,
    seen: int,
    max_data: int,
    max_errors: int,
) -> tuple[int, int, int, bool]:
    """Returns the new errors, all the data seen, the new corrupted data, and whether it is done."""
    source, data, evaluation, updating, goal, noisy, a = tables
    errors = corrupted = unlearned = 0
    is_test_due = goal.test_every == 0
    while True:
        if goal.stops and is_test_due:
            inputs = state, seen
            unlearned = first_unlearned(
                needs_update, read_out, inputs, rows, goal, evaluation, data, theta, unlearned
            )
        if unlearned == NONE or errors >= max_errors or seen >= max_data:
            break

        datum = draw(source, generators, seen)
        seen += 1
        inputs = state, seen
        add_noise(evaluation, data, datum, theta, noisy, generators)

        # Either of these leaves in `a` the row to update on.
        is_error = has_row = False
        if rows is not None:
            is_reversed = is_corrupted(rows, data, datum, generators)
            corrupted += is_reversed
            is_error = has_row = wrong_row(
                needs_update,
                inputs,
                rows,
                evaluation,
                data,
                datum,
                is_reversed,
                noisy,
                a,
                generators,
            )
        if parsing is not None:
            output = wrong_output(parsing, evaluation, data, datum, noisy, generators)
            is_error = output != NONE
            has_row = is_error and find_row(
                parsing, evaluation, data, datum, output, theta, noisy, a, generators
            )

        errors += is_error
        if has_row and not apply_update(update, inputs, updating, theta, a, noisy):
            break
        if goal.test_every:
            is_test_due = seen % goal.test_every == 0
        else:
            # What a rule says for itself may change with any datum.
            is_test_due = is_error or read_out is not None
    return errors, seen, corrupted, unlearned == NONE
