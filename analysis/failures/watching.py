"""What a run does when it is trained past its end. The run itself is left as it was."""

from contextlib import suppress
from copy import deepcopy
from dataclasses import dataclass
from itertools import islice
from typing import NamedTuple

import numpy as np

from learners.base import Floats, InputError, Ints
from learners.engines import trainer_of
from learners.engines.online.engines import Mistake, Online
from learners.tableaux import Tableaux
from learners.training.engine import State
from learners.training.scoring import optima
from learners.training.task import Task
from learners.training.trainer import MAX_ERRORS, Run

FURTHER_DATA = 100_000
LOOKS = 40
ERRORS_RECORDED = 1_000


def work_of_watching(tableaux: Tableaux) -> float:
    """Roughly how many cells a `Sequel` reads: a tableau for each datum, and all at each look."""
    rows = len(tableaux.candidates)
    if tableaux.gen and tableaux.scope and not tableaux.scope.contenders_only:
        rows = sum(len(graph.arcs) for graph in tableaux.gen.graphs.of_inputs)
    return rows * tableaux.n * (FURTHER_DATA / len(tableaux.inputs) + LOOKS)


def wrong_forms(task: Task, values: Floats) -> Ints:
    """The forms that were heard and that `Task.right` finds wrong. Values are in its unit."""
    wrong = np.unique(task.examples.tested[~task.right(values)])
    if task.schedule.stops_when_learned or task.learner.rule.traits().harmony is None:
        return wrong
    # Nothing waits on a tie with a bounded rival, which such a learner would never produce.
    said = np.flatnonzero(optima(task, values / task.arithmetic.unit))
    sets = task.tableaux.sets
    others = said[~np.isin(sets.forms[said], wrong)]
    others = others[~np.isin(sets.first_equal[others], sets.first_equal[wrong])]
    return wrong[np.isin(sets.owners[wrong], sets.owners[others])]


class Look(NamedTuple):
    """The state of a run that is trained further. Data and errors are counted from its end."""

    data: int
    errors: int
    values: Floats
    wrong: list[int]


@dataclass(frozen=True)
class Sequel:
    """What a copy of a run did when it was trained further."""

    looks: list[Look]  # the first is at the run's end
    has_converged: bool
    mistakes: list[Mistake]  # its next ones
    cut_short_by: str | None = None

    @classmethod
    def of(cls, task: Task, seed: int, end: State) -> "Sequel":
        def look(state: State) -> Look:
            wrong = wrong_forms(task, state.grammar_values(task)).tolist()
            values = state.values / task.arithmetic.unit
            if not task.examples.weigh_constraints:
                # Counters can only grow. What stands for weights is the rows' scores.
                values = task.examples.rows @ values
            return Look(state.data_seen - end.data_seen, state.errors - end.errors, values, wrong)

        looks, run = [look(end)], Run(seed, state=_unfinished(end))
        mistakes: list[Mistake] = []
        try:
            trainer = trainer_of(task.until(end.data_seen + FURTHER_DATA))
            if isinstance(trainer.engine, Online):
                with suppress(OverflowError):  # the longer watch meets it too
                    mistakes += islice(trainer.engine.mistakes(_unfinished(end)), ERRORS_RECORDED)
            for state in trainer.in_steps(run, MAX_ERRORS, FURTHER_DATA // LOOKS):
                looks.append(look(state))
        except (InputError, OverflowError) as error:
            return cls(looks, False, mistakes, str(error))
        return cls(looks, run.status == "converged", mistakes)


def _unfinished(end: State) -> State:
    state = deepcopy(end)
    state.solved, state.division = False, None
    return state
