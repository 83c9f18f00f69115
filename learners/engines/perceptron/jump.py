"""The tuned engine for the original and truncated Perceptron. It has the law of `stream`.

It keeps the scores Aθ in one vector, so an error is one vector addition.
It jumps from error to error, drawing each row in proportion to its chance of causing one: without
noise that is 0 or 1, and with noise it depends on the score alone.
"""

import numpy as np

from learners.engines.perceptron.lanes import Lanes
from learners.rules.base import UpdateRule
from learners.training.engine import Engine, State
from learners.training.task import Task

# Past these, the tables cost more to build than they save.
MAX_ROWS = 500
MAX_REACH = 500


def why_no_jumps(task: Task, engine: str) -> str | None:
    """Why an engine cannot go from error to error on a task, if it cannot."""
    if task.tableaux.is_hidden:
        return f"{engine} needs observed parses"
    learner, rows, arithmetic = task.learner, task.examples.rows, task.arithmetic
    if not learner.rule.is_perceptron or learner.rule.traits().dual:
        return f"{engine} is for perceptron and truncated"
    if isinstance(learner.rule, UpdateRule) and learner.rule.has_hooks:
        return f"{engine} takes no margin, and keeps no average"
    if not (arithmetic.is_exact and task.has_one_rate):
        return f"{engine} needs exact arithmetic and one rate"
    if not task.examples.are_even_rows:
        return f"{engine} needs uncorrupted rows, drawn uniformly"
    if task.schedule.max_data is not None or learner.stop != "consistent":
        return f"{engine} does not count data, and stops only at a consistent grammar"
    if len(rows) > MAX_ROWS:
        return f"{engine} takes at most {MAX_ROWS} rows"
    if arithmetic.step_size(task.schedule.rates[0]) * abs(rows).max() > arithmetic.ceiling:
        return "a single update leaves the exact range"
    if learner.noise.size and not learner.noise.knows_its_law():
        return f"noise={learner.noise.name} does not give its chances of error"
    if max(map(learner.noise.reach, rows.tolist())) * arithmetic.unit > MAX_REACH:
        return f"the noise is too wide for the tables of {engine}"
    return None


class Jump(Engine):
    name = "jump"
    lanes = 64
    counts_data = False

    @classmethod
    def refusal(cls, task: Task) -> str | None:
        return why_no_jumps(task, cls.name)

    @classmethod
    def seconds_per_error(cls, task: Task) -> float:
        return 8e-9 if task.learner.noise.size else 4e-9

    def __init__(self, task: Task, skip: bool = True) -> None:
        from learners.engines.perceptron.stepping import Stepper

        super().__init__(task)
        self._stepper = Stepper(task, self.lanes, is_hashed=False)

    def advance(self, states: list[State], max_errors: list[int]) -> None:
        errors = np.array([state.errors for state in states])
        lanes = Lanes(
            weights=np.array([state.values for state in states]).astype(np.int64),
            allowed=np.array(max_errors) - errors,
            words=np.array([state.generators[0] for state in states]).view(np.int64),
        )
        learned = self._stepper.advance(lanes)
        for lane, state in enumerate(states):
            state.values = lanes.weights[lane].astype(np.float64)
            state.generators[0] = lanes.words[lane].view(np.uint64)
            state.errors = max_errors[lane] - int(lanes.allowed[lane])
            state.learned = bool(learned[lane])
