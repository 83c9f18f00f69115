"""Guesses at how long runs take. They order the work and foretell its end, and change no result."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from itertools import islice

from analysis.theory.theorems import Guarantee
from learners.engines import ENGINES
from learners.engines.perceptron.forecast import usual_excess
from learners.grammars.theory import Theory
from learners.rules.base import MemoryRule
from learners.training.engine import Engine
from learners.training.trainer import Run
from pipeline.execution.worker import JobSpec, train

SECONDS_PER_RUN = 2e-4
SECONDS_TO_SAMPLE = 0.2  # the predictions of a noisy grammar
DATA_PER_ERROR = 5
TRIAL_SECONDS = 0.15
TRIAL_RUNS = 64


@dataclass
class Experience:
    """How the jobs of one learner have turned out so far: the sums of their seconds for a run."""

    guessed: float = 0.0
    measured: float = 0.0

    @property
    def correction(self) -> float:
        return self.measured / self.guessed if self.guessed else 1


@dataclass
class Estimate:
    """The time of one job. Until it is tried, it is taken to be as far off as its learner's."""

    errors: float  # to simulate in one run
    seconds_per_error: float
    overhead: float
    experience: Experience
    is_tried: bool = False

    @property
    def seconds(self) -> float:
        return self.seconds_for(runs=1, errors=self.errors)

    def seconds_for(self, runs: int, errors: float) -> float:
        correction = 1 if self.is_tried else self.experience.correction
        return correction * (runs * self.overhead + errors * self.seconds_per_error)

    def errors_left(self, run: Run) -> float:
        if run.status != "running":
            return 0
        # A run that has outlasted the estimate is given a little more.
        return max(self.errors - errors_worked(run), 0.02 * errors_worked(run))

    def learn_from(self, runs: list[Run]) -> None:
        if not (runs := [run for run in runs if run.seconds and run.status != "failed"]):
            return
        if self.is_tried:
            self.experience.measured -= self.seconds
        else:
            self.experience.guessed += self.seconds / self.experience.correction
        self.is_tried = True
        seconds, errors = sum(run.seconds for run in runs), sum(map(errors_worked, runs))
        if errors:
            self.seconds_per_error = seconds / errors
        if any(run.status != "running" for run in runs):
            # Those still running count too, or the shortest runs would stand for all.
            self.errors = (errors + sum(map(self.errors_left, runs))) / len(runs)
            self.overhead = SECONDS_PER_RUN + (0 if errors else seconds / len(runs))
        self.experience.measured += self.seconds


def errors_worked(run: Run) -> int:
    """The errors simulated, with those of parts that are not yet joined to the run."""
    if run.state is None or run.status != "running":
        return run.errors_simulated
    return run.errors_simulated + ENGINES[run.engine].errors_not_joined(run.state)


def first_estimate(
    guarantee: Guarantee, engine: type[Engine], spec: JobSpec, experience: Experience
) -> Estimate:
    task = guarantee.task
    errors = min(_errors_expected(guarantee, spec.max_errors), spec.max_errors)
    if task.schedule.max_data:
        errors = min(errors, task.schedule.max_data / DATA_PER_ERROR)
    if spec.skip:
        errors -= engine.expected_skip(task, spec.max_errors)
    is_sampled = spec.is_scored and task.learner.noise.size
    return Estimate(
        errors=max(errors, 1),
        seconds_per_error=engine.seconds_per_error(task),
        overhead=SECONDS_TO_SAMPLE if is_sampled else SECONDS_PER_RUN,
        experience=experience,
    )


def _errors_expected(guarantee: Guarantee, max_errors: int) -> float:
    task = guarantee.task
    n, rule, noise = task.tableaux.n, task.learner.rule, task.learner.noise
    if isinstance(rule, MemoryRule):
        return float(n)
    if not (task.schedule.stops_when_learned and guarantee.converges):
        return max_errors
    # The noise in updates, as the half-width of a uniform one.
    width = noise.size / task.schedule.rates[0]
    if not noise.is_bounded:
        width *= 3**0.5
    if rule.theory is Theory.OT:
        return n**2 / 2 * (1 + 2 * width)
    inverse_squared = guarantee.margin.inverse_squared if guarantee.has_margin_bounds else None
    from_margin = float(min(inverse_squared or max_errors, max_errors))
    return from_margin * usual_excess(n, width) * (1 + float(guarantee.update_margin))


def try_briefly(spec: JobSpec, estimate: Estimate, waiting: Iterable[Run]) -> None:
    """Time the beginning of some runs like those waiting. The first slice only loads."""
    like = list(islice(waiting, TRIAL_RUNS))
    for runs, seconds in ((like[:1], 0), (like, TRIAL_SECONDS)):
        fresh = [Run(run.seed, trajectory=None if run.trajectory is None else []) for run in runs]
        tried = train(replace(spec, skip=False), fresh, seconds)
    estimate.learn_from(tried)
