"""The engines beside the baseline, on the counterexample and on one core."""

from functools import partial
from itertools import product

from benchmarks.baseline import baseline
from benchmarks.timing import Rows, timed
from learners import counterexample, learn, learn_many
from learners.rules import RULES
from learners.rules.base import UpdateRule

MAX_ERRORS = 5_000_000
DATA = 5_000_000


def jump() -> Rows:
    """CPU time for one error"""
    yield ["n", "rule", "noise", "seeds", "baseline", "jump", "ratio"]
    cases = [("none", 10), ("uniform", 10), ("none", 1)]
    for n, (noise, seeds), rule in product((10, 13), cases, ("perceptron", "truncated")):
        train = partial(learn_many, counterexample(n), rule, noise, engine="jump")
        seconds, runs = timed(partial(train, seeds=range(seeds), max_errors=MAX_ERRORS), repeats=3)
        ours, plain = seconds / sum(run.errors for run in runs), baseline(n, rule, noise).per_error
        yield [str(n), rule, noise, str(seeds), *_compared(plain, ours)]


def stream() -> Rows:
    """CPU time for one datum at n = 10, beside the baseline Perceptron with the same noise"""
    yield ["rule", "noise", "baseline", "stream", "ratio"]
    for noise, (name, rule) in product(("none", "uniform"), RULES.items()):
        if issubclass(rule, UpdateRule) and (rule.takes_noise or noise == "none"):
            # A rule that converges sooner than the Perceptron goes on being tested.
            stop = "consistent" if name in ("perceptron", "truncated", "kernel") else "never"
            train = partial(learn, counterexample(10), name, noise, engine="stream", stop=stop)
            seconds, _ = timed(partial(train, max_data=DATA), repeats=3)
            plain = baseline(10, "perceptron", noise).per_datum
            yield [name, noise, *_compared(plain, seconds / DATA)]


def _compared(plain: float, ours: float) -> list[str]:
    return [f"{plain * 1e9:.0f} ns", f"{ours * 1e9:.1f} ns", f"{plain / ours:.1f}×"]
