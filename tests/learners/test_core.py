"""Tableaux are checked and exact, and rules declare what they are."""

from dataclasses import replace
from fractions import Fraction
from typing import ClassVar

import numpy as np
import pytest

import erclab
from erclab import InputError, Tableaux, Theory, Uniform, UpdateRule, learn, predict
from learners.grammars.noise import Noise
from learners.tableaux.observations import Observations
from learners.training.learner import Learner
from tests import twins
from tests.helpers import EXAMPLES, RUNS_ONLY, random_matrix
from tests.learners.test_engines import RULES
from tests.learners.test_twins_on_tableaux import ranked_tableaux


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        ({"constraints": ("A", "A")}, "two constraints are named 'A'"),
        ({"constraints": ("A",)}, "violations: "),
        ({"starts": [0, 1]}, "starts must rise"),
        ({"inputs": ("a", "b"), "starts": [0, 2, 2]}, "starts must rise"),
        ({"frequencies": [1]}, "1 numbers for 2 candidates"),
        ({"frequencies": [1, -1]}, "frequencies must be"),
        ({"frequencies": [1, np.nan]}, "frequencies must be"),
        ({"violations": [[0, np.nan], [1, 0]]}, "violations must be"),
        ({"violations": [[0, np.pi], [1, 0]]}, "nine decimals"),
        ({"violations": [[0], [1, 0]]}, "rows of one length"),
        ({"kinds": ("markedness",)}, "1 kinds for 2"),
        ({"kinds": ("markedness", "other")}, "markedness or faithfulness"),
    ],
)
def test_tableaux_are_checked_when_made(change, cause):
    with pytest.raises(InputError, match=cause):
        replace(Tableaux.from_matrix([[1, -1]]), **change)


def test_an_observation_belongs_to_one_input():
    sets = Tableaux.from_matrix([[1, -1], [2, -1]]).sets
    assert Observations(sets, np.array([2, 3]), np.array([0, 2]), np.ones(1)).inputs == [1]
    with pytest.raises(InputError, match="share their input"):
        Observations(sets, np.array([1, 2]), np.array([0, 2]), np.ones(1))


def test_fractions_are_read_and_written_exactly(cli, tmp_path):
    (tmp_path / "a.csv").write_text("Input;Output;Frequency;A;B\nx;y;1;0,1;1/3\n;z;0;0.25;\n")
    tableaux = erclab.read_tableaux(tmp_path / "a.csv")
    assert (tableaux.marks.tolist(), tableaux.sets.denominator) == ([[6, 20], [15, 0]], 60)
    for name in ("b.txt", "b.xlsx"):
        cli("convert", tmp_path / "a.csv", tmp_path / name)
        assert erclab.read_tableaux(tmp_path / name).digest == tableaux.digest
    assert "whole" in cli("convert", tmp_path / "a.csv", tmp_path / "b.OTGrammar", status=2)


def test_tenths_tie_exactly():
    tableaux = Tableaux.from_violations([[[0.1, 0.2, 0], [0, 0, 0.3]]])
    assert predict(tableaux, Theory.HG, [1, 1, 1]).tolist() == [0.5, 0.5]
    assert learn(tableaux, "perceptron", initial=1).errors == 1


@pytest.mark.parametrize("delta", [0, 2])
@pytest.mark.parametrize("rule", [*RULES, "maxent"])
def test_fractional_violations_against_the_twin(rule, delta):
    whole = ranked_tableaux(1)
    tableaux = replace(whole, violations=whole.violations * [7, 100, 25, 30] / 100)
    settings = {"loser": "optimum", "rate": 1, "stop": "never", "max_data": 200}
    run = learn(tableaux, RULES.get(rule, rule), Uniform(delta=delta), **settings)
    weights, errors, _ = twins.stream_on_tableaux(tableaux, rule, 0, 200, delta)
    assert (run.weights.tolist(), run.errors) == (list(map(float, weights)), errors)


def test_a_fraction_of_a_violation_counts_everywhere():
    half = Tableaux.from_matrix([[0.5, -0.5]])
    assert predict(half, Theory.MAXENT, [3, 1])[0] == pytest.approx(1 / (1 + np.exp(-1)))
    assert predict(half, Theory.OT, [9, 0], Uniform()).tolist() == [1, 0]
    assert learn(half, "exponential", rate=3).weights.tolist() == [2, 0.5]
    scaled, whole = erclab.counterexample(6) / 10, erclab.counterexample(6)
    assert learn(scaled, "perceptron").errors == learn(whole, "perceptron").errors
    noisy = learn(scaled, "perceptron", Uniform(delta=0.2))
    assert noisy.errors == learn(whole, "perceptron", Uniform(delta=2)).errors
    assert erclab.Bounds(scaled).hg(delta=Fraction(1, 5)) == erclab.Bounds(whole).hg(delta=2)


class Named(UpdateRule):
    name = "named"
    theory = Theory.HG
    times: int = 1
    how: str = "add"
    remarks: dict[str, str] | None = None

    @staticmethod
    def update(theta, a, noisy, rate, settings):
        for _ in range(settings.times):
            if settings.how == "add":
                theta += rate * a


@pytest.mark.slow
def test_settings_are_read_by_name_with_their_types():
    assert learn(
        [[1, -1]], Named(times=3, remarks={"numba": "need not hold this"})
    ).weights.tolist() == [3, -3]
    assert learn([[1, -1]], Named(how="wait"), max_errors=5).weights.tolist() == [0, 0]


def test_a_users_rule_is_exact_on_fractions():
    matrix = random_matrix(3, top=9) * 7 / 100
    ours, theirs = (learn(matrix, rule, engine="stream") for rule in ("perceptron", Named()))
    assert (theirs.errors, theirs.weights.tolist()) == (ours.errors, ours.weights.tolist())


def test_settings_are_never_read_by_position():
    class Numbered(Named):
        def numbers(self):
            return [5]

    with pytest.raises(InputError, match="read settings by name"):
        learn([[1, -1]], Numbered())


def test_a_rule_has_the_version_of_all_that_it_inherits_from_us():
    class Mine(erclab.Perceptron, erclab.NoisyHG):
        version: ClassVar[int] = 99

    assert Learner(rule=Mine()).version == Learner(rule="nhg").version > 1
    assert Learner(rule="perceptron").version == 1


def test_a_rule_that_ignores_its_rate_is_caught():
    class Forgetful(UpdateRule):
        name = "forgetful"
        theory = Theory.HG

        @staticmethod
        def update(theta, a, noisy, rate, settings):
            theta += a

    class Careful(Forgetful):
        additive = False

    with pytest.raises(InputError, match="additive = False"):
        learn([[1, -1]], Forgetful(), rate=0.1)
    assert learn([[1, -1]], Careful(), rate=0.1).weights.tolist() == [1, -1]


def test_a_noise_that_cannot_be_drawn_is_refused():
    class Laplace(Noise):
        name = "laplace"
        size = property(lambda self: 1.0)

    for engine in ("auto", "jump", "stream"):
        with pytest.raises(InputError, match="noise=laplace"):
            learn(erclab.pater(4), "perceptron", Laplace(), engine=engine)
    with pytest.raises(InputError, match="cannot be drawn"):
        predict(Tableaux.from_matrix([[1, -1]]), Theory.HG, [1, 1], Laplace())


def test_batch_maxent_fits_the_sample_that_it_draws():
    tableaux = replace(Tableaux.from_matrix([[1, -1]]), frequencies=[3, 1])
    run = learn(tableaux, "batch_maxent")
    assert (run.status, run.errors) == ("converged", 0)
    assert predict(tableaux, Theory.MAXENT, run.weights) == pytest.approx([0.75, 0.25])
    order, _ = twins.generators(4)
    share = np.mean([twins.drawn(order, [3, 1]) for _ in range(37)])
    sampled = learn(tableaux, "batch_maxent", seed=4, max_data=37).weights
    assert predict(tableaux, Theory.MAXENT, sampled)[1] == pytest.approx(share)


@pytest.mark.slow
def test_batch_maxent_can_be_swept(tmp_path):
    path = EXAMPLES / "deletion.csv"
    runs = erclab.sweep(
        *f"data=file data.path={path} rule=batch_maxent noise=none seed=0 out={tmp_path}".split(),
        *["rule.prior_variance=0.1,10", *RUNS_ONLY],
    )
    for variance, weights in zip(runs["rule.prior_variance"], runs.weights, strict=True):
        fit = erclab.fit_maxent(erclab.read_tableaux(path), prior_variance=variance)
        assert list(fit.weights.values()) == weights.tolist()
    assert runs.weights[0].sum() != runs.weights[1].sum()
