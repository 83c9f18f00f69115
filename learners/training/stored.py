"""A stored run's row, made into a task and a run again. A user's own code is never run for it."""

import math
from collections.abc import Mapping
from typing import Any

import numpy as np

from learners.base import Bools, InputError
from learners.grammars.theory import Theory
from learners.grammars.winners import winners
from learners.tableaux import Tableaux
from learners.training.engine import State
from learners.training.generations import task_in_order, task_on_counts
from learners.training.learner import Learner
from learners.training.naming import stored_learner
from learners.training.scoring import optima
from learners.training.task import Task
from learners.training.trainer import Run, Snapshot

Row = Mapping[str, Any]


def heard_columns(run: Run) -> Row:
    return {"heard": list(run.heard), "heard_counts": list(run.heard.values())} if run.heard else {}


def heard_in(row: Row) -> dict[int, int] | None:
    """How often a later generation heard each form."""
    if row["heard"] is None:
        return None
    return dict(zip(map(int, row["heard"]), map(int, row["heard_counts"]), strict=True))


def trajectory_in(row: Row) -> list[Snapshot] | None:
    if row["trajectory"] is None:
        return None
    return [
        Snapshot(one["errors"], one["accuracy"], list(one["weights"]), _count(one["data_seen"]))
        for one in row["trajectory"]
    ]


def _count(stored: float | None) -> int | None:
    """pandas holds a missing one as NaN, and then the others as floats."""
    return None if stored is None or math.isnan(stored) else int(stored)


def stored_run(row: Row) -> Run:
    """The run of a row that has converged, or was capped."""
    run = Run(int(row["seed"]), row["engine"], row["status"], int(row["errors"]))
    run.weights, run.accuracy = np.array(row["weights"]), row["accuracy"]
    run.unseen_error, run.seconds = row["unseen_error"], row["seconds"]
    run.data_seen, run.trajectory = _count(row["data_seen"]), trajectory_in(row)
    if isinstance(row["state"], str):
        run.state = State.from_json(row["state"])
    run.generation, run.heard = int(row["generation"]), heard_in(row)
    return run


def restored(row: Row, tableaux: Tableaux) -> tuple[Task, Run]:
    """A row's task and run, given the tableaux of its `data_id`."""
    if row["theory"] not in (theory.name.lower() for theory in Theory):
        raise InputError("a run on a list of words has no inputs to get wrong")
    learner = stored_learner(row)
    if learner is None:
        raise InputError(
            f"{row['learner']} is a user's own, and reading results never runs their code; "
            "repeat the run with `erclab learn`"
        )
    run = stored_run(row)
    return task_in_order(Task(tableaux, learner), run), run


def stored_optima(row: Row, tableaux: Tableaux, learner: Learner | None) -> Bools:
    """The candidates that its noise-free grammar prefers. A user's rule is known by its theory."""
    weights = np.array(row["weights"])
    if learner is None:
        return winners(Theory.named(row["theory"]), tableaux.marks, tableaux.starts, weights)
    return optima(task_on_counts(Task(tableaux, learner), heard_in(row)), weights, tableaux)
