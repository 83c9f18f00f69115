"""Guesses at how long runs take. They order the work and drive the progress bar, nothing else."""

from dataclasses import dataclass

from analysis.theory.bounds import Guarantee
from learners.exact.margin import MAX_CONSTRAINTS
from learners.grammar.theory import Theory
from learners.noise import Uniform
from learners.rules import Truncated
from learners.training import Run
from pipeline.worker import Order, work

# Rough costs on one core, until a job has been measured.
SECONDS_PER_ERROR = {"jump": 4e-9, "stream": 3e-7, "memory": 1e-3}
JUMP_NOISE_FACTOR = 4
SECONDS_PER_RUN = 2e-4
CALIBRATION_SECONDS = 0.05


@dataclass
class Estimate:
    errors: float  # in one run
    seconds_per_error: float

    @property
    def seconds(self) -> float:
        return SECONDS_PER_RUN + self.errors * self.seconds_per_error

    def errors_left(self, run: Run) -> float:
        # A run that has outlasted the estimate is given a little more.
        return max(self.errors - run.errors, 0.02 * run.errors)

    def learn_from(self, runs: list[Run]) -> None:
        if errors := sum(run.errors for run in runs):
            self.seconds_per_error = sum(run.seconds for run in runs) / errors
        if ended := [run.errors for run in runs if run.status in ("converged", "capped")]:
            self.errors = sum(ended) / len(ended)


def first_estimate(guarantee: Guarantee, engine: str, max_errors: int) -> Estimate:
    task, bounds = guarantee.task, guarantee.bounds
    rule, noise = task.learner.rule, task.learner.noise
    width = noise.size / task.rates[0] * (1 if isinstance(noise, Uniform) else 3**0.5)
    if engine == "memory":
        errors = float(bounds.n)
    elif not (task.stops_when_learned and guarantee.converges):
        errors = max_errors
    elif rule.theory is Theory.OT:
        errors = bounds.n**2 / 2 * (1 + 2 * width)
    else:
        # On the counterexample the count stays near 1.15/μ², and noise adds to it in proportion.
        margin = bounds.margin_with_dummy_data if isinstance(rule, Truncated) else bounds.margin
        inverse = margin.inverse_squared if bounds.n <= MAX_CONSTRAINTS else None
        errors = 1.15 * float(min(inverse or max_errors, max_errors)) * (1 + width / 8)
    factor = JUMP_NOISE_FACTOR if engine == "jump" and noise.size else 1
    most = min(max_errors, (task.max_data or float("inf")) / 5)
    return Estimate(min(errors, most), SECONDS_PER_ERROR[engine] * factor)


def calibrate(order: Order, estimate: Estimate, seeds: list[int]) -> None:
    """Time a few of a job's runs briefly. The first slice only compiles and loads."""
    for seconds in (0, CALIBRATION_SECONDS):
        runs = work(order, [Run(seed) for seed in seeds[:16]], seconds)
    estimate.learn_from(runs)
