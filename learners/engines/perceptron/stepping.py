"""Taking steps in some lanes, with whichever kernel is faster. Both take the same steps."""

import math
from functools import cached_property

from learners.base import Bools
from learners.engines.perceptron.dynamics import Dynamics
from learners.engines.perceptron.few_lanes import STEPS_PER_CALL, FewLanes
from learners.engines.perceptron.lanes import Lanes
from learners.engines.perceptron.many_lanes.kernel import LONGEST_BLOCK, ManyLanes
from learners.training.task import Task

# With fewer lanes than this, most of each vector would be empty.
FEWEST_OF_MANY = 16
# The kernel of many lanes is compiled for each task, which runs with fewer errors would not repay.
ERRORS_BEFORE_COMPILING = 2**24


class Stepper:
    def __init__(self, task: Task, most_lanes: int, is_hashed: bool) -> None:
        self.dynamics = Dynamics(task)
        self._arithmetic, self._most_lanes, self._is_hashed = task.arithmetic, most_lanes, is_hashed
        self._few = FewLanes(self.dynamics, most_lanes, is_hashed)
        self._errors = 0

    @cached_property
    def _many(self) -> ManyLanes | None:
        is_taken = ManyLanes.takes(self.dynamics)
        return ManyLanes(self.dynamics, self._most_lanes, self._is_hashed) if is_taken else None

    def advance(self, lanes: Lanes) -> Bools:
        """Step for a moment, or until some lanes stop. Returns which are then consistent."""
        near_stop, allowed = None, lanes.allowed.copy()
        steps = STEPS_PER_CALL
        if len(lanes) >= FEWEST_OF_MANY:
            if (errors_to_go := ERRORS_BEFORE_COMPILING - self._errors) > 0:
                steps = math.ceil(errors_to_go / len(lanes))
            elif self._many:
                near_stop = self._many.run(lanes)
        if near_stop is None:
            self._few.run(lanes, steps)
        elif near_stop.any():
            finishing = lanes[near_stop]
            self._few.run(finishing, LONGEST_BLOCK)
            lanes[near_stop] = finishing
        self._errors += int((allowed - lanes.allowed).sum())
        self._arithmetic.check_range(lanes.weights)
        return (lanes.weights @ self.dynamics.rows.T).min(axis=1) > 0
