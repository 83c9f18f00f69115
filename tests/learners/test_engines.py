import itertools
import math
from fractions import Fraction

import numpy as np
import pytest
from numba import njit
from scipy import stats

from learners.base import InputError
from learners.engines import trainer_of
from learners.grammars.compiled import generator
from learners.grammars.noise import Gaussian, Noise, Uniform
from learners.grammars.random_rows import Random
from learners.learning import learn, learn_many
from learners.rules import Truncated
from learners.tableaux import Tableaux
from learners.tableaux.families import counterexample
from learners.training.audit import Audit, AuditError
from learners.training.learner import Learner
from learners.training.task import Task
from learners.training.trainer import Run
from tests import twins
from tests.helpers import random_matrix

HG = {
    "perceptron": "perceptron",
    "clip": "truncated",
    "unchanged": Truncated(truncation="unchanged"),
}
RULES = HG | {name: name for name in ("edra", "gla", "edcd")}


def errors(data, rule, noise="none", runs=2000, **settings):
    return np.array(
        [run.errors for run in learn_many(data, rule, noise, seeds=range(runs), **settings)]
    )


def weights_after_each_error(matrix, learner, engine, seed, most):
    trainer, run = trainer_of(Task(Tableaux.from_matrix(matrix), learner), engine), Run(seed)
    while run.status != "converged" and run.errors < most:
        before = run.errors
        trainer.train([run], before + 1)
        if run.errors > before:
            yield run.weights.tolist()


def same_steps(ours, twin, most):
    return list(ours) == [list(map(float, theta)) for theta in itertools.islice(twin, most)]


def test_the_generator_is_xoshiro256_plus_plus():
    state = np.array([[1, 2, 3, 4]], dtype=np.uint64)
    published = [41943041, 58720359, 3588806011781223, 3591011842654386, 9228616714210784205]
    next_word = njit(lambda state: generator.next_word(state, 0))
    assert [next_word(state) for _ in published] == published
    assert list(itertools.islice(twins.xoshiro(1, 2, 3, 4), 5)) == published


def test_normal_numbers_are_normal_into_the_tails():
    state = np.random.SeedSequence(1).generate_state(4, np.uint64)[None]
    normal = generator.normal
    draws = njit(lambda g: np.array([normal(g, 0) for _ in range(4_000_000)]))(state)
    edges = np.array([-np.inf, *np.linspace(-4.2, 4.2, 43), np.inf])
    expected = np.diff(stats.norm.cdf(edges)) * len(draws)
    assert stats.chisquare(np.histogram(draws, edges)[0], expected).pvalue > 0.001


@pytest.mark.parametrize("delta", [0, 2])
@pytest.mark.parametrize("rule", RULES)
def test_stream_equals_its_twin_step_for_step(rule, delta):
    learner = Learner(rule=RULES[rule], noise=Uniform(delta=delta), initial=0.5)
    for seed in range(5):
        matrix = Random(rows=8, seed=seed).tableaux(5).matrix if seed else counterexample(5)
        twin = twins.stream(matrix.tolist(), rule, seed, delta, 0.5)
        assert same_steps(weights_after_each_error(matrix, learner, "stream", seed, 120), twin, 120)


@pytest.mark.slow
@pytest.mark.parametrize("noise", [Noise(), Uniform(delta=1.5), Gaussian()], ids=lambda n: n.name)
@pytest.mark.parametrize("rule", HG)
@pytest.mark.parametrize(("rows", "n"), [(1, 2), (9, 4), (16, 16), (20, 5)])
def test_jump_equals_its_twin_step_for_step(rule, noise, rows, n):
    matrix = random_matrix(rows, rows, n)
    ours = weights_after_each_error(matrix, Learner(rule=HG[rule], noise=noise), "jump", 3, 40)
    assert same_steps(ours, twins.jump(matrix.tolist(), rule, 3, noise), 40)


@pytest.mark.slow
@pytest.mark.parametrize("noise", [Noise(), Gaussian(sigma=0.5)], ids=lambda n: n.name)
@pytest.mark.parametrize("rule", ["perceptron", "unchanged"])
@pytest.mark.parametrize(
    "matrix",
    [random_matrix(0, 300, 5), random_matrix(0, 5, 300), random_matrix(0, 20, 4) * 12],
    ids=["many rows", "many constraints", "too large for two bytes"],
)
def test_so_it_does_on_large_matrices(rule, noise, matrix):
    ours = weights_after_each_error(matrix, Learner(rule=HG[rule], noise=noise), "jump", 3, 15)
    assert same_steps(ours, twins.jump(matrix.tolist(), rule, 3, noise), 15)


@pytest.mark.parametrize("rule", HG)
def test_jump_is_exact_where_numbers_outgrow_its_window(rule):
    matrix = counterexample(6) * 3
    run = learn(matrix, HG[rule], rate=1, initial=0, seed=1)
    assert run.weights.tolist() == list(twins.jump(matrix.tolist(), rule, 1, Noise()))[-1]
    # The first weight must cross the whole 16-bit range before anything else happens.
    far = learn([[1, -1]], HG[rule], initial=(0, 200_001))
    assert (far.engine, far.errors, far.weights.tolist()) == ("jump", 100_001, [100_001, 100_000])


@pytest.mark.parametrize("engine", ["jump", "stream"])
def test_overflow_is_an_error(engine):
    with pytest.raises(OverflowError):
        learn([[1, -1000]], "perceptron", rate=10**6, initial=4.499e12, engine=engine)


def test_so_is_one_update_that_is_too_large():
    with pytest.raises(OverflowError):
        learn([[1, 10**6]], "perceptron", rate=10**6)


@pytest.mark.slow
@pytest.mark.parametrize("noise", ["none", "uniform", "gaussian"])
@pytest.mark.parametrize("rule", HG)
def test_jump_has_the_law_of_stream(rule, noise):
    for seed, rows in ((0, 6), (1, 20)):
        matrix = random_matrix(seed, rows, 4)
        jump, stream = (errors(matrix, HG[rule], noise, 600, engine=e) for e in ("jump", "stream"))
        assert jump.std() > 0
        assert stats.mannwhitneyu(jump, stream).pvalue > 0.001
        assert stats.ks_2samp(jump, stream, method="asymp").pvalue > 0.001


@pytest.mark.slow
@pytest.mark.parametrize(
    ("rule", "n", "least", "most", "mean", "sd"),
    [
        ("perceptron", 6, 2929, 3391, 3266.658408, 120.917555),
        ("perceptron", 7, 18678, 22372, 21637.331306, 534.942937),
        ("clip", 4, 60, 79, 65.744943, 2.598861),
        ("clip", 5, 516, 700, 602.344331, 17.923893),
        ("clip", 6, 3756, 5200, 4551.645838, 126.415532),
        ("unchanged", 5, 504, 699, 582.410625, 21.222938),
    ],
)
def test_jump_matches_the_exact_laws(rule, n, least, most, mean, sd):
    counts = errors(counterexample(n), HG[rule], runs=4000, engine="jump")
    assert least <= counts.min() and counts.max() <= most
    assert counts.mean() == pytest.approx(mean, abs=4 * sd / math.sqrt(len(counts)))
    assert counts.std() == pytest.approx(sd, rel=0.06)


def test_the_chance_of_an_error_under_uniform_noise():
    noise = np.random.default_rng(0).uniform(-2, 2, (400_000, 4)) @ [1, -3, 1, 1]
    scores = range(-13, 14)
    exact = Uniform().chances_of_error([1, -3, 0, 1, 1], list(map(Fraction, scores)))
    assert exact[0] == 1 and exact[13] == Fraction(1, 2) and exact[-2] == 0
    assert np.allclose(
        np.array(exact, float), [(s + noise <= 0).mean() for s in scores], atol=0.003
    )


@pytest.mark.parametrize("engine", ["jump", "stream"])
@pytest.mark.parametrize("noise", ["none", "uniform"])
def test_batching_caps_and_trajectories_change_no_result(engine, noise):
    data, options = counterexample(6), {"engine": engine}
    together = learn_many(data, "truncated", noise, seeds=range(20), **options)
    alone = learn(data, "truncated", noise, seed=17, trajectory=True, **options)
    resumed = learn(data, "truncated", noise, seed=17, max_errors=1001, **options)
    assert (resumed.status, resumed.errors) == ("capped", 1001)
    task = Task(Tableaux.from_matrix(data), Learner(rule="truncated", noise=noise))
    trainer_of(task, engine).train([resumed], 10**9)
    for run in (alone, resumed):
        assert (run.status, run.errors) == ("converged", together[17].errors)
        assert run.weights.tolist() == together[17].weights.tolist()
    assert [snapshot.errors for snapshot in alone.trajectory[:3]] == [0, 1, 2]
    assert len(alone.trajectory) < (80 if engine == "jump" else 300)


def test_a_cap_at_the_last_error_is_convergence_and_one_less_is_not():
    statuses = [learn(counterexample(5), "perceptron", max_errors=cap).status for cap in (442, 443)]
    assert statuses == ["capped", "converged"]


def test_auto_takes_jump_only_where_it_applies():
    data = counterexample(4)
    assert learn(data, "truncated", "uniform").engine == "jump"
    assert learn(data, "truncated", draw="cycle").engine == "stream"
    with pytest.raises(InputError, match="jump is for perceptron"):
        learn(data, "edra", engine="jump")


def test_the_audit_catches_a_wrong_count_and_wrong_weights():
    audit = Audit(Task(Tableaux.from_matrix(counterexample(5)), Learner(rule="perceptron")))
    state = learn(counterexample(5), "perceptron").state
    state.errors += 1
    with pytest.raises(AuditError, match="no 444 updates"):
        audit.check(state)
    state.values[0] = 0
    with pytest.raises(AuditError, match="row wrong"):
        audit.check(state)
