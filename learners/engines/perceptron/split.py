"""The engine for one long run of the Perceptron: it fills every lane, core and machine with it.

It takes the steps of `jump`, but draws each from a hash of the seed and the current weights. So two
runs that meet stay together, and a later stretch of a run can be found from a guess.
"""

import time
from functools import cached_property
from itertools import pairwise
from typing import TYPE_CHECKING, NamedTuple, Self

import numpy as np

from learners.base import InputError, Ints, Words
from learners.engines.perceptron.dividing import LANES, StretchDivider
from learners.engines.perceptron.forecast import forecast_of
from learners.engines.perceptron.jump import why_no_jumps
from learners.engines.perceptron.lanes import OVERTIME, Lanes
from learners.engines.perceptron.skipping import Skipper
from learners.engines.perceptron.stretches import Division, Loan, Stretch
from learners.grammars.exact.linear import big
from learners.training.engine import Engine, State
from learners.training.schedule import ENDLESS
from learners.training.task import Task

if TYPE_CHECKING:
    from learners.engines.perceptron.stepping import Stepper

SECONDS_PER_CALL = 0.2
# `auto` leaves runs up to these sizes to `jump`, since dividing them costs more than it saves.
LARGEST_N_OF_JUMP = 10
LONGEST_RUN_OF_JUMP = 10**8


class HashKeys(NamedTuple):
    """A run's hash is the offset plus each weight times its key, and is then scrambled."""

    offset: np.int64
    by_error: np.int64  # for the count of errors, where that is hashed too
    by_weight: Ints

    @classmethod
    def of(cls, generators: Words, n: int) -> Self:
        seeded = np.random.SeedSequence(generators.ravel().tolist())
        words = seeded.generate_state(n + 2, np.uint64).view(np.int64)
        return cls(offset=words[0], by_error=words[1], by_weight=words[2:])


class Split(Engine):
    name = "split"
    counts_data = False
    divides_runs = True

    @classmethod
    def refusal(cls, task: Task) -> str | None:
        return why_no_jumps(task, cls.name)

    @classmethod
    def suits(cls, task: Task) -> bool:
        if cls.refusal(task) or task.tableaux.n <= LARGEST_N_OF_JUMP:
            return False
        forecast = forecast_of(task)
        return forecast is not None and forecast.length > LONGEST_RUN_OF_JUMP

    @classmethod
    def check_size(cls, task: Task, max_errors: int) -> None:
        if max_errors < ENDLESS or (forecast := forecast_of(task)) is None:
            return
        too_long = forecast.length > ENDLESS / 2
        too_heavy = forecast.largest_weight > task.arithmetic.ceiling / 2
        if too_long or too_heavy:
            raise InputError(
                f"at n = {task.tableaux.n} a run would leave the exact range, of 2⁶² errors and "
                "53 bits for weights; give a max_errors"
            )

    @classmethod
    def seconds_per_error(cls, task: Task) -> float:
        return 4e-9 if task.learner.noise.size else 2e-9

    @classmethod
    def expected_skip(cls, task: Task, max_errors: int) -> int:
        skipper = cls(task)._skipper
        return skipper.landing(max_errors) if skipper else 0

    @classmethod
    def errors_not_joined(cls, state: State) -> int:
        return sum(stretch.errors for stretch in Division.of(state).stretches)

    def __init__(self, task: Task, skip: bool = True) -> None:
        super().__init__(task)
        self._forecast = forecast_of(task)
        self._skipper = None
        if skip and self._forecast and self._forecast.counts_by_weights:
            self._skipper = Skipper(self._forecast, task.arithmetic.ceiling)

    def advance(self, states: list[State], max_errors: list[int]) -> None:
        for state, limit in zip(states, max_errors, strict=True):
            divider = self.divide(state)
            if part := divider.lend(limit, workers=1):
                self.advance_part(part, SECONDS_PER_CALL)
                divider.take_back(part, limit)

    def divide(self, state: State) -> StretchDivider:
        return StretchDivider(state, self._forecast, self._skipper, self.task.arithmetic.ceiling)

    def advance_part(self, part: Loan, seconds: float) -> None:
        """Move its stretches on, until the time is up or the run may have ended in one."""
        deadline = time.perf_counter() + seconds
        keys = HashKeys.of(part.generators, n=self.task.examples.rows.shape[1])
        following = {a.number: b for chain in part.chains for a, b in pairwise(chain)}
        running = {stretch.number: stretch for stretch in part.stretches if stretch.is_running}
        while running:
            self._take_steps(list(running.values()), keys, part.errors_before)
            # From the last, so that one which is entered afresh has passed on its exit.
            for number in sorted(running, reverse=True):
                if (done := running[number]).is_running:
                    continue
                if done.consistent or done.errors_allowed <= 0:
                    return
                del running[done.number]
                if after := following.get(done.number):
                    after.follow(done)
                    if after.is_running:
                        running[after.number] = after
            if time.perf_counter() > deadline:
                return

    @cached_property
    def _stepper(self) -> "Stepper":
        from learners.engines.perceptron.stepping import Stepper

        return Stepper(self.task, LANES, is_hashed=True)

    def _take_steps(self, stretches: list[Stretch], keys: HashKeys, errors_before: int) -> None:
        lanes = self._in_lanes(stretches, keys, errors_before)
        consistent = self._stepper.advance(lanes)
        for lane, stretch in enumerate(stretches):
            stretch.weights = lanes.weights[lane].tolist()
            stretch.errors += stretch.errors_allowed - int(lanes.allowed[lane])
            stretch.consistent = bool(consistent[lane])
            stretch.at_end = bool(lanes.words[lane, OVERTIME] >= 0)

    def _in_lanes(self, stretches: list[Stretch], keys: HashKeys, errors_before: int) -> Lanes:
        """One in each. The hash and the clock wrap at 2⁶⁴; the clock's difference stays small."""
        updates = self._stepper.dynamics.updates
        weights = [stretch.weights for stretch in stretches]
        hashes = np.array(weights) @ keys.by_weight + keys.offset
        hash_by_row = updates @ keys.by_weight
        if self._forecast is None:
            # Here weights may recur, and would repeat their step. So the count is hashed too.
            counts = np.array([errors_before + stretch.errors for stretch in stretches])
            hashes += keys.by_error * counts
            hash_by_row += keys.by_error
            # A clock that stands still, just before the end.
            clock = np.zeros_like(keys.by_weight)
            overtimes = [-1] * len(stretches)
        else:
            clock = (self._forecast.clock % 2**64).astype(np.uint64).view(np.int64)
            times = big(weights) @ self._forecast.clock
            ends = big([stretch.end for stretch in stretches])
            overtimes = (times - ends).clip(-ENDLESS, ENDLESS).tolist()
        by_row = np.column_stack([hash_by_row, updates @ clock])
        return Lanes(
            weights=np.array(weights),
            allowed=np.array([stretch.errors_allowed for stretch in stretches]),
            words=np.column_stack([hashes, overtimes]),
            tallies_by_move=np.vstack([by_row, np.column_stack([keys.by_weight, clock])]),
        )
