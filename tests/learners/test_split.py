"""A run of `split` depends on its seed alone, and has the law of `jump`."""

import copy
import random

import numpy as np
import pytest
from scipy import linalg, stats

import erclab
from analysis.results import Results
from erclab import InputError, Tableaux, Uniform, counterexample, learn, learn_many
from learners.engines import choose_engine
from learners.engines.perceptron import dividing, skipping
from learners.engines.perceptron.forecast import Forecast, forecast_of
from learners.engines.perceptron.split import Split
from learners.grammars.noise import Noise
from learners.training.engine import State
from learners.training.learner import Learner
from learners.training.task import Task
from learners.training.trainer import MAX_ERRORS
from tests import twins
from tests.helpers import RUNS_ONLY, long, random_matrix
from tests.learners.test_engines import HG, errors, same_steps, weights_after_each_error

HARD = {
    "counterexample": counterexample(8),
    "doubling": np.eye(8, 9, dtype=int) - 2 * np.eye(8, 9, 1, dtype=int),
    "tripling": np.eye(6, 7, dtype=int) - 3 * np.eye(6, 7, 1, dtype=int),
    "dependent rows": np.vstack([counterexample(7), counterexample(7)[:2].sum(axis=0)]),
    "two slow directions": linalg.block_diag(counterexample(7), counterexample(7)),
    "over 16 rows": linalg.block_diag(counterexample(7), np.eye(12, dtype=int)),
}


@pytest.fixture
def small_cuts(monkeypatch):
    """So that runs of a hundred thousand errors have many stretches."""
    monkeypatch.setattr(dividing, "SHORTEST_STRETCH", 200)
    monkeypatch.setattr(dividing, "CLOSEST_GUESSES", 1000)


def outcome(run):
    return run.status, run.errors, run.weights.tolist(), run.trajectory


def plain(*arguments, **settings):
    """In one lane and one stretch, with no guess."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(dividing, "LANES", 1)
        patch.setattr(dividing, "SHORTEST_STRETCH", 2**50)
        patch.setattr(dividing, "CLOSEST_GUESSES", 2**50)
        runs = learn_many(*arguments, engine="split", skip=False, **settings)
    assert all(run.state.division.made <= 1 for run in runs)
    return list(map(outcome, runs))


@pytest.mark.slow
@pytest.mark.parametrize("noise", [Noise(), Uniform()], ids=["none", "uniform"])
@pytest.mark.parametrize("rule", HG)
def test_split_equals_its_twin_step_for_step(rule, noise):
    learner = Learner(rule=HG[rule], noise=noise)
    contradictory = np.array([[1, -1, 0], [-1, 1, 0], [0, 1, -1]])
    matrices = [counterexample(n) for n in (5, 17, 18, 32, 34)] + [random_matrix(1), contradictory]
    for seed, matrix in enumerate(matrices):
        ours = weights_after_each_error(matrix, learner, "split", seed, 60)
        twin = twins.split(matrix.tolist(), rule, seed, noise, matrix is not contradictory)
        assert same_steps(ours, twin, 60)


@pytest.mark.slow
@pytest.mark.parametrize("seeds", [range(1), long(range(1, 6))])
@pytest.mark.parametrize("noise", ["none", "uniform"])
@pytest.mark.parametrize("rule", HG)
@pytest.mark.parametrize("data", HARD)
def test_plain_split_and_skipping_runs_agree(small_cuts, data, rule, noise, seeds):
    arguments = HARD[data], HG[rule], noise
    expected = plain(*arguments, seeds=seeds)
    for skip in (False, True) if rule == "perceptron" else (True,):
        runs = learn_many(*arguments, seeds=seeds, engine="split", skip=skip)
        assert list(map(outcome, runs)) == expected
        assert all(run.state.division.made > 3 for run in runs)
    skipped = [run.errors_simulated < run.errors for run in runs]
    if rule != "perceptron" or data in ("dependent rows", "two slow directions"):
        assert not any(skipped)
    if (rule, data) == ("perceptron", "counterexample"):
        assert all(skipped)


@pytest.mark.slow
@pytest.mark.parametrize("seeds", [range(20), long(range(20, 100))])
def test_they_agree_at_the_default_cuts_over_many_seeds(seeds):
    runs = learn_many(counterexample(9), "perceptron", seeds=seeds, engine="split")
    assert list(map(outcome, runs)) == plain(counterexample(9), "perceptron", seeds=seeds)
    assert all(run.errors_simulated < run.errors / 3 for run in runs)


@pytest.mark.slow
@pytest.mark.parametrize(
    "settings",
    [
        {"rate": 0.1, "initial": 0.25},
        {"initial": {"C1": 40}},
        {"initial": {"C1": -300, "C9": 77}},
        {"max_errors": 400_000},
        {"max_errors": 700_001, "trajectory": True},
        {"trajectory": True},
    ],
    ids=str,
)
def test_starts_caps_and_trajectories_give_the_plain_runs_values(small_cuts, settings):
    arguments, settings = (counterexample(9), "perceptron"), settings | {"seeds": range(3)}
    runs = learn_many(*arguments, engine="split", **settings)
    assert list(map(outcome, runs)) == plain(*arguments, **settings)
    if "trajectory" not in settings:
        assert all(run.errors_simulated < run.errors for run in runs)


def test_a_trajectory_is_exact_inside_the_skipped_part():
    settings = {"seeds": [5], "trajectory": True, "max_errors": 20_000_000}
    (run,) = learn_many(counterexample(11), "perceptron", engine="split", **settings)
    assert [outcome(run)] == plain(counterexample(11), "perceptron", **settings)
    assert run.errors_simulated < 0.8 * run.errors


@pytest.mark.slow
@pytest.mark.parametrize("rule", ["perceptron", "truncated"])
@pytest.mark.parametrize("how", ["off the lattice", "consistent", "far behind"])
def test_bad_guesses_change_nothing(small_cuts, monkeypatch, rule, how):
    expected = plain(counterexample(8), rule, seeds=[0])
    guess = Forecast.guess
    spoiled = {
        "off the lattice": lambda *given: [weight + 900 for weight in guess(*given)],
        "consistent": lambda *_: [4**k for k in range(8, 0, -1)],
        "far behind": lambda forecast, weights, _: guess(forecast, weights, 0),
    }
    monkeypatch.setattr(Forecast, "guess", spoiled[how])
    runs = learn_many(counterexample(8), rule, seeds=[0], engine="split", skip=False)
    assert list(map(outcome, runs)) == expected


def test_no_guess_of_the_truncated_rule_is_consistent():
    """One that was would look like the run's end, and the lanes after it would stand idle."""
    matrix = counterexample(12)
    forecast = forecast_of(Task(Tableaux.from_matrix(matrix), Learner(rule="truncated")))
    guesses = np.array([forecast.guess([0] * 12, forecast.length * t / 200) for t in range(300)])
    assert guesses.min() >= 0
    assert ((guesses @ matrix.T).min(axis=1) <= 0).all()


def test_scouts_that_do_not_meet_prevent_the_skip(monkeypatch):
    monkeypatch.setattr(skipping, "SCOUTING_GAPS", (0, 0))
    run = learn(counterexample(9), "perceptron", engine="split")
    assert (run.errors_simulated, run.state.division.failed_skips) == (run.errors, 2)
    assert [outcome(run)] == plain(counterexample(9), "perceptron", seeds=[0])


@pytest.mark.slow
@pytest.mark.parametrize("rule", ["perceptron", "truncated"])
def test_workers_that_come_back_in_any_order_or_never_change_nothing(small_cuts, rule):
    task = Task(Tableaux.from_matrix(counterexample(8)), Learner(rule=rule))
    engine, state, rng = Split(task), State.begin(task, 2), random.Random(0)
    divider, lent = engine.divide(state), []
    while not state.learned:
        while len(lent) < 4 and (part := divider.lend(MAX_ERRORS, workers=4)):
            lent.append(copy.deepcopy(part))
        part = lent.pop(rng.randrange(len(lent)))
        if rng.random() < 0.8:
            engine.advance_part(part, seconds=0)
        divider.take_back(part, MAX_ERRORS)
        if rng.random() < 0.05:
            state = State.from_json(state.to_json())
            divider, lent = engine.divide(state), []
    ours = "converged", state.errors, state.values.tolist(), None
    assert [ours] == plain(counterexample(8), rule, seeds=[2])


@pytest.mark.slow
@pytest.mark.parametrize(("rule", "n"), [("perceptron", 6), ("truncated", 5)])
@pytest.mark.parametrize("runs", [2_000, long(10_000)])
def test_it_has_the_exact_law(rule, n, runs):
    law = erclab.law(counterexample(n), rule)
    counts = errors(counterexample(n), rule, runs=runs, engine="split")
    assert set(counts) <= set(law.distribution)
    exact = np.cumsum(list(law.distribution.values()))
    sampled = np.searchsorted(np.sort(counts), list(law.distribution), "right") / len(counts)
    assert stats.kstwo.sf(abs(sampled - exact).max(), len(counts)) > 0.001
    assert abs(counts.mean() - law.mean) < 3.3 * law.sd / len(counts) ** 0.5


@pytest.mark.slow
@pytest.mark.parametrize("rule", ["perceptron", "truncated"])
@pytest.mark.parametrize("runs", [1_000, long(5_000)])
def test_with_noise_it_has_the_law_of_jump(rule, runs):
    both = (errors(counterexample(5), rule, "uniform", runs, engine=e) for e in ("split", "jump"))
    assert stats.ks_2samp(*both).pvalue > 0.001


def test_auto_takes_it_for_runs_of_over_a_hundred_million_errors():
    def engine(matrix, rule, noise="none"):
        return choose_engine(
            Task(Tableaux.from_matrix(matrix), Learner(rule=rule, noise=noise))
        ).name

    for rule, noise in [("perceptron", "none"), ("truncated", "uniform")]:
        assert [engine(counterexample(n), rule, noise) for n in (11, 12)] == ["jump", "split"]
    assert engine(erclab.pater(30), "perceptron") == "jump"
    assert engine(counterexample(16), "edra") == "stream"


@pytest.mark.slow
def test_a_series_joins_both_engines_and_has_each_seed_once(tmp_path):
    def series_after(*settings):
        erclab.sweep("rule=perceptron", "noise=none", *settings, *RUNS_ONLY, f"out={tmp_path}")
        every = Results(erclab.load(tmp_path), {}, []).series
        return {one.engine: one.runs[["n", "seed"]].to_numpy().tolist() for one in every}

    series_after("n=4,5", "seed=0,1", "engine=jump")
    whole = [[n, seed] for n in (4, 5, 6) for seed in (0, 1)]
    assert series_after("n=6", "seed=0,1", "engine=split") == {"jump and split": whole}
    both = series_after("n=5", "seed=1", "engine=split")
    assert {engine: sorted(runs) for engine, runs in both.items()} == {
        "jump and split": whole,
        "jump": [[5, 1]],
    }


def test_a_size_past_the_exact_range_is_refused_unless_it_is_capped():
    with pytest.raises(InputError, match="exact range"):
        learn(counterexample(26), "perceptron", max_errors=MAX_ERRORS)
    assert learn(counterexample(26), "perceptron", max_errors=1000).errors == 1000
    run = learn(counterexample(14), "perceptron", engine="split", max_errors=5 * 10**9 + 1)
    assert (run.status, run.errors) == ("capped", 5 * 10**9 + 1)
