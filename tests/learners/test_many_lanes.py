"""The kernel of many lanes takes the steps of the other, which the twins check one by one."""

import copy
import os
import subprocess
import sys
from itertools import product

import numpy as np
import pytest
from scipy import linalg

from erclab import Gaussian, Tableaux, Uniform, counterexample, learn, learn_many
from learners.engines.perceptron import stepping
from learners.engines.perceptron.dynamics import Dynamics
from learners.engines.perceptron.few_lanes import FewLanes
from learners.engines.perceptron.forecast import forecast_of
from learners.engines.perceptron.lanes import Lanes
from learners.engines.perceptron.many_lanes.kernel import ManyLanes
from learners.grammars.noise import Noise
from learners.training.learner import Learner
from learners.training.task import Task
from tests.helpers import ROOT
from tests.learners.test_engines import HG

pytestmark = pytest.mark.slow

LANES = 70
CONTRADICTORY = np.array([[1, -1, 0], [-1, 1, 0], [0, 1, -1]])
CASES = {
    "one page of rows": (counterexample(12), 1),
    "a full page": (counterexample(17), 1),
    "two pages": (counterexample(32), 1),
    "six pages": (linalg.block_diag(*[counterexample(10)] * 9), 1),
    "inconsistent": (np.vstack([counterexample(9), -counterexample(9)[:1]]), 1),
    "small": (CONTRADICTORY, 1),
    "a large rate": (CONTRADICTORY, 24),
    "large violations": (CONTRADICTORY * 5, 1),
    "many rows wrong": (np.random.default_rng(0).integers(-1, 2, (30, 6)), 2),
}
NOISES = {
    "none": Noise(),
    "uniform": Uniform(),
    "narrow": Uniform(delta=0.1),
    "gaussian": Gaussian(sigma=0.5),
}
# Each matrix is compiled for, so only these are quick. The kernel takes them all.
QUICK = [
    ("one page of rows", "clip", "uniform", True),
    ("one page of rows", "unchanged", "none", False),
    ("a full page", "perceptron", "gaussian", False),
    ("a full page", "clip", "none", True),
    ("two pages", "perceptron", "uniform", True),
    ("six pages", "perceptron", "none", True),
    ("inconsistent", "unchanged", "narrow", True),
    ("small", "clip", "gaussian", False),
    ("a large rate", "clip", "uniform", False),
    ("a large rate", "perceptron", "none", True),
    ("large violations", "unchanged", "none", True),
    ("many rows wrong", "clip", "uniform", True),
    ("many rows wrong", "clip", "none", False),
]


def scattered_lanes(task, dynamics, is_hashed, rng):
    """Some are on the run's path, some near it, and some far off."""
    n = dynamics.rows.shape[1]
    weights = rng.integers(0, 10 ** rng.integers(0, 9, (LANES, 1)), (LANES, n))
    if forecast := forecast_of(task):
        on_path = forecast.guess([0] * n, min(forecast.length // 2, 10**9))
        weights[::2] = weights[::2] % 200 * (weights[::2, :1] % 2) + on_path
    allowed = rng.integers(0, 20_000, LANES)
    if not is_hashed:
        return Lanes(weights, allowed, words=rng.integers(-(2**63), 2**63, (LANES, 4)))
    by_weight = np.column_stack([rng.integers(-(2**63), 2**63, n), np.zeros(n, dtype=int)])
    if forecast and forecast.clock.max() < 2**40:
        by_weight[:, 1] = forecast.clock
    by_lane = np.column_stack([weights @ by_weight[:, 0], -rng.integers(1, 10**7, LANES)])
    by_row = dynamics.updates @ by_weight + [12345, 0]
    return Lanes(weights, allowed, by_lane, np.vstack([by_row, by_weight]))


def compare(matrix, learner, is_hashed):
    """Returns the errors that were compared, or None if the kernel does not take the task."""
    task = Task(Tableaux.from_matrix(matrix), learner)
    dynamics = Dynamics(task)
    if not ManyLanes.takes(dynamics):
        return None
    ours = scattered_lanes(task, dynamics, is_hashed, np.random.default_rng(1))
    theirs = copy.deepcopy(ours)
    ManyLanes(dynamics, LANES, is_hashed).run(ours)
    assert (ours.allowed >= 0).all()
    theirs.allowed = theirs.allowed - ours.allowed
    errors, few = theirs.allowed.sum(), FewLanes(dynamics, 1, is_hashed)
    for alone in np.eye(LANES, dtype=bool):
        lane = theirs[alone]
        few.run(lane)
        theirs[alone] = lane
    assert not theirs.allowed.any()
    assert (ours.weights == theirs.weights).all()
    assert (ours.words == theirs.words).all()
    return errors


@pytest.mark.parametrize(
    ("case", "rule", "noise", "is_hashed"),
    [
        pytest.param(*one, marks=() if one in QUICK else pytest.mark.long)
        for one in product(CASES, HG, NOISES, (False, True))
    ],
)
def test_bytes_never_overflow_unnoticed(case, rule, noise, is_hashed):
    matrix, rate = CASES[case]
    errors = compare(matrix, Learner(rule=HG[rule], noise=NOISES[noise], rate=rate), is_hashed)
    if errors is None:
        assert noise != "none" and (case, rule, noise, is_hashed) not in QUICK
    else:
        assert errors > 1000


@pytest.mark.long
@pytest.mark.parametrize(
    "other",
    [
        "simd.WIDTH = 64; simd.HAS_AVX2 = False",
        "simd.WIDTH = 32",
        "simd.WIDTH = 16; simd.HAS_AVX2 = False",
    ],
)
def test_the_vectors_of_other_cpus_take_the_same_steps(tmp_path, other):
    script = f"""
from learners.engines.perceptron import simd
{other}
from tests.learners.test_many_lanes import *
assert compare(counterexample(18), Learner(rule="truncated", noise="uniform"), is_hashed=True)
assert compare(counterexample(18), Learner(rule="perceptron"), is_hashed=True)
assert compare(counterexample(12), Learner(noise="uniform", rule="perceptron"), is_hashed=False)
"""
    environment = os.environ | {"NUMBA_CACHE_DIR": str(tmp_path)}
    subprocess.run([sys.executable, "-c", script], cwd=ROOT, env=environment, check=True)


@pytest.mark.parametrize("settings", [{}, {"max_errors": 800_001, "trajectory": True}], ids=str)
def test_many_seeds_of_jump_are_the_runs_of_each_alone(monkeypatch, settings):
    calls, run = [], ManyLanes.run
    monkeypatch.setattr(stepping, "ERRORS_BEFORE_COMPILING", 0)
    monkeypatch.setattr(ManyLanes, "run", lambda *given: calls.append(1) or run(*given))
    together = learn_many(counterexample(9), "truncated", seeds=range(70), **settings)
    assert calls
    for one in together[::23]:
        alone = learn(counterexample(9), "truncated", seed=one.seed, **settings)
        assert (one.errors, one.trajectory) == (alone.errors, alone.trajectory)
        assert (one.weights == alone.weights).all()


@pytest.mark.parametrize("rate", [1, 3, 1000])
def test_split_gives_one_result_with_either_kernel(monkeypatch, rate):
    def outcome():
        run = learn(counterexample(11), "perceptron", engine="split", skip=False, rate=rate)
        return run.errors, run.weights.tolist()

    monkeypatch.setattr(stepping, "ERRORS_BEFORE_COMPILING", 0)
    with_both = outcome()
    monkeypatch.setattr(stepping, "FEWEST_OF_MANY", 1000)
    assert outcome() == with_both
