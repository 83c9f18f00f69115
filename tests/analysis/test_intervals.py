"""Intervals hold the truth as often as they say, and verdicts claim no more than runs show."""

import math
from itertools import product
from unittest.mock import Mock

import numpy as np
import pandas as pd
import pytest
from scipy import stats

import erclab
from analysis import parallel
from analysis.answers import uncertainty
from analysis.documents import estimate
from analysis.statistics.intervals import lead_over_folds, lead_over_seeds, share_in_groups
from erclab import Grammar, Tableaux, apply_grammar, compare, fit_maxent, read_tableaux, train
from tests.analysis.simulated import simulated
from tests.helpers import EXAMPLES, INLINE, long

DELETION = EXAMPLES / "deletion.csv"


def share(table):
    """A row for each language."""
    runs = pd.DataFrame(table).stack()
    return share_in_groups(runs, runs.index.get_level_values(0))


@pytest.mark.parametrize("successes", [0, 3, 10])
def test_one_language_gets_the_exact_binomial_interval(successes):
    exact = stats.binomtest(successes, 10).proportion_ci()
    assert share([np.arange(10) < successes])[1:] == pytest.approx(tuple(exact))


def test_no_success_in_any_language_leaves_room_for_another_language():
    assert share(np.zeros((20, 10))) == pytest.approx((0, 0, 1 - 0.025 ** (1 / 20)))


@pytest.mark.parametrize("shape", [(0.1, 0.1), (0.05, 1), (50, 50), (3, 0.2)], ids=str)
def test_a_success_rate_is_covered_however_languages_differ(shape):
    rng, truth = np.random.default_rng(0), shape[0] / sum(shape)
    tables = rng.random((200, 30, 10)) < rng.beta(*shape, (200, 30, 1))
    assert np.mean([low <= truth <= high for _, low, high in map(share, tables)]) >= 0.95


def test_leads_over_seeds_are_students_and_welchs():
    first, second = map(pd.Series, np.random.default_rng(0).normal(size=(2, 12)))
    paired = stats.ttest_rel(first, second).confidence_interval()
    assert lead_over_seeds(first, second[::-1])[1:] == pytest.approx(tuple(paired))
    unpaired = stats.ttest_ind(first, second[:7], equal_var=False).confidence_interval()
    assert lead_over_seeds(first, second[:7])[1:] == pytest.approx(tuple(unpaired))
    assert not lead_over_seeds(first[:1], second[:1]).has_interval
    assert not lead_over_folds([-math.inf, 0], [0, -math.inf]).is_clear
    assert lead_over_folds([-5, -5], [0, -math.inf]).is_clear


@pytest.mark.slow
@pytest.mark.parametrize("trials", [10, long(20)])
def test_two_identical_learners_are_seldom_told_apart(trials):
    data, settings = simulated(0, words=10), {"rule": "maxent", "max_data": 400}
    seeds = range(trials)
    pairs = ({"a": settings | {"seed": s}, "b": settings | {"seed": s + 100}} for s in seeds)
    assert sum(compare(data, models).best is not None for models in pairs) <= trials / 10


def test_a_model_that_is_far_better_is_called_best():
    found = compare(simulated(0), {"less": {"without": ["B"]}, "full": {}})
    assert found.best == "full"
    assert "Best in cross-validation: full. It leads less by" in str(found)


@pytest.mark.slow
@pytest.mark.usefixtures("undrawn")
def test_a_sweep_names_a_best_learner_only_beyond_the_spread_of_seeds(cli, tmp_path):
    def verdict(name, *words):
        file = "experiment=file", f"data.path={DELETION}", f"out={tmp_path / name}"
        return cli("sweep", *file, "rule=maxent", "seed=range(0,8)", *words, *INLINE)

    assert "No clear difference in mean log-likelihood" in verdict("a", "max_data=2000,2001")
    assert "Best in mean log-likelihood" in verdict("b", "max_data=4,20000")
    assert "With only one seed" in verdict("c", "max_data=4,20000", "seed=0")


@pytest.mark.slow
@pytest.mark.usefixtures("undrawn")
def test_likelihoods_of_folds_are_on_the_scale_of_the_whole(cli, tmp_path):
    file = "experiment=file", f"data.path={DELETION}", "data.split_by=tokens", f"out={tmp_path}"
    cli("sweep", *file, "rule=batch_maxent", "seed=0", "data.folds=2,10", *INLINE)
    fits = pd.concat(map(pd.read_csv, tmp_path.glob("report/tables/learners*.csv")))
    whole = fit_maxent(read_tableaux(DELETION)).log_likelihood
    assert len(fits) == 2
    assert (fits["log-likelihood"] > whole).all() and (fits["test log-likelihood"] < whole).all()
    assert fits["log-likelihood"].to_numpy() == pytest.approx(whole, rel=0.02)
    assert len(erclab.load(tmp_path)) == 12


@pytest.mark.slow
def test_stochastic_ot_gets_differences(cli):
    words = "learn", DELETION, "--rule", "gla", "--set", "max_data=8000", "--bootstrap", 20
    found = cli(*words, "--set", "initial=100", "--json")
    assert len(found["differences"]) == 6 and set(found["intervals"]) == set(found["weights"])
    for difference in found["differences"]:
        higher, lower = (found["weights"][name] for name in difference["terms"])
        assert difference["value"] == higher - lower
    assert all(
        one["interval"][0] < one["observed"] < one["interval"][1] for one in found["outputs"]
    )
    assert "Only the differences" in cli(*words)


@pytest.mark.slow
def test_other_processes_give_the_same_intervals(monkeypatch):
    def intervals():
        return train(simulated(0), "batch_maxent", bootstrap=20, resample="tokens").intervals

    here, drawn_here = intervals(), Mock(wraps=uncertainty.resampled)
    monkeypatch.setattr(parallel, "STARTING_SECONDS", -1)
    monkeypatch.setattr(uncertainty, "resampled", drawn_here)
    assert intervals() == here
    assert drawn_here.call_count == 1


def test_the_combination_that_is_identified_is_the_log_odds():
    tableaux = Tableaux(["*Coda", "Max"], ["pat"], ["pat", "pa"], [0, 2], [30, 10], np.eye(2))
    (found,) = fit_maxent(tableaux).combinations
    assert found.name == "Max − *Coda"
    assert (found.value, found.standard_error) == pytest.approx(
        (math.log(3), math.sqrt(1 / 30 + 1 / 10))
    )


def test_combinations_are_the_weights_of_a_model_without_redundancy():
    data = simulated(3)
    a, b, _ = data.violations.T
    extra = np.column_stack([data.violations, 2 * a + b])
    redundant = Tableaux(
        [*"ABCD"],
        data.inputs,
        data.candidates,
        data.starts,
        data.frequencies,
        extra,
        words=data.words,
    )
    plain, found = fit_maxent(data), fit_maxent(redundant)
    assert [one.name for one in found.combinations] == ["A + 2 × D", "B + D"]
    for one, name in zip(found.combinations, "AB", strict=True):
        assert one.value == pytest.approx(plain.weights[name], abs=1e-5)
        assert one.standard_error == pytest.approx(plain.standard_errors[name], abs=1e-5)


@pytest.mark.slow
def test_four_equal_sampled_shares_look_equal_and_are_marked():
    tableaux = Tableaux([*"ABCD"], ["x"], [*"abcd"], [0, 4], [1] * 4, np.eye(4))
    for theory, value in product(["ot", "hg"], [10, 100]):
        found = apply_grammar(Grammar(theory, dict.fromkeys("ABCD", value), "gaussian"), tableaux)
        assert str(found.table()).count("≈ 0.25") == 4
        assert "estimate from 100,000 evaluations" in str(found)


def test_a_rough_estimate_keeps_its_size():
    tableaux = Tableaux([*"AB"], ["x"], [*"ab"], [0, 2], [60, 40], 1 - np.eye(2))
    found = apply_grammar(Grammar("ot", {"A": 120, "B": 100}, "gaussian"), tableaux)
    assert "log-likelihood: ≈ -490 " in str(found)


def test_a_small_estimate_does_not_seem_to_be_zero():
    assert estimate(0.0048, 0.0006, decimals=4).text == "≈ 0.005"


def test_no_interval_ends_where_the_optimiser_gave_up():
    """A third of the samples lack the one token that keeps B's weight finite."""
    marks = [[0, 0], [1, 0], [0, 0], [0, 1]]
    tableaux = Tableaux([*"AB"], [*"xy"], [*"abab"], [0, 2, 4], [60, 30, 50, 1], marks)
    found = fit_maxent(tableaux, bootstrap=40)
    assert found.intervals["A"] and found.intervals["B"] is None
    assert "no best value: B." in str(found)


def test_what_a_prior_alone_decides_has_no_interval():
    found = fit_maxent(read_tableaux(DELETION), prior_variance=100, bootstrap=20)
    assert [name for name, ends in found.intervals.items() if not ends] == ["*ComplexCoda", "Max"]


@pytest.mark.slow
@pytest.mark.usefixtures("undrawn")
def test_an_error_of_sampling_makes_no_winner(cli, tmp_path):
    """MaxEnt fits these three profiles as well as can be, but sampling flatters Noisy HG."""
    file = "experiment=file", f"data.path={EXAMPLES / 'deletion_words.csv'}", f"out={tmp_path}"
    printed = cli("sweep", *file, "rule=nhg,batch_maxent", "seed=range(0,4)", *INLINE)
    assert "No clear difference" in printed and "batch_maxent has an advantage" in printed
