"""Standard errors, tests and the bootstrap allow for words that differ, or say that they cannot."""

from dataclasses import replace

import numpy as np
import pytest
from scipy import linalg, special, stats

from benchmarks.statistics import Design, bootstrap_coverage, rates
from erclab import InputError, Tableaux, compare, fit_maxent, read_tableaux, train
from tests.analysis.simulated import simulated
from tests.helpers import EXAMPLES, INLINE, ROOT, long

EQUAL = Design(words=40, marked=20, are_unequal=False, correlation=0.2)
UNEQUAL = Design(words=15, marked=7, are_unequal=True, correlation=0.2)
PERCENTAGES = ROOT / "tests/cases/grids/percentages.csv"


def the_test(data, without="Test", model=None, **options):
    model = model or {}
    found = compare(data, {"full": model, "less": model | {"without": without}}, folds=2, **options)
    (test,) = found.likelihood_ratio_tests
    return test


def as_logistic(data):
    """For two candidates: each input's predictors, successes, tokens and word."""
    first, second = data.violations[::2], data.violations[1::2]
    tokens = data.frequencies[::2] + data.frequencies[1::2]
    return first - second, data.frequencies[1::2], tokens, np.array(data.words)


def test_a_standard_error_is_the_jackknifes_widened_as_students():
    """The twin is a logistic regression, with whole matrices and each word left out in turn."""
    data = UNEQUAL.tableaux(1, seed=0)
    found = fit_maxent(data, negative_weights=True)
    x, successes, tokens, words = as_logistic(data)
    shares = special.expit(x @ list(found.weights.values()))
    spreads = np.sqrt(tokens * shares * (1 - shares))
    x, y = x * spreads[:, None], (successes - tokens * shares) / spreads
    owns = [words == word for word in set(words)]
    jackknife = sum(np.linalg.lstsq(x[~own], y[~own])[0] ** 2 for own in owns)
    residual_maker = np.eye(len(x)) - x @ np.linalg.pinv(x)
    for k, error in enumerate(found.standard_errors.values()):
        parts = np.array(
            [
                np.linalg.pinv(x)[k, own]
                @ np.linalg.solve(residual_maker[np.ix_(own, own)], residual_maker[own])
                for own in owns
            ]
        )
        sizes = np.linalg.eigvalsh(parts @ parts.T)
        student = stats.t.ppf(0.975, sizes.sum() ** 2 / (sizes**2).sum())
        assert error == pytest.approx(jackknife[k] ** 0.5 * student / 1.959964, rel=1e-5)


def test_p_is_that_of_the_words_scores():
    data = Design(12, 5, False, 0.2).tableaux(1.5, seed=0)
    x, successes, tokens, words = as_logistic(data)
    smaller = fit_maxent(data.with_constraints(["Base", "Context"]), negative_weights=True)
    shares = special.expit(x[:, :2] @ list(smaller.weights.values()))
    spreads = np.sqrt(tokens * shares * (1 - shares))
    x, y = x * spreads[:, None], (successes - tokens * shares) / spreads
    residual_maker = np.eye(len(x)) - x[:, :2] @ np.linalg.pinv(x[:, :2])
    new = residual_maker @ x[:, 2]
    parts = [
        new[own] @ np.linalg.solve(linalg.sqrtm(residual_maker[np.ix_(own, own)]), y[own])
        for own in (words == word for word in set(words))
    ]
    expected = stats.chi2.sf((new @ y) ** 2 / np.square(parts).sum(), 1)
    test = the_test(data, model={"negative_weights": True})
    assert test.p == pytest.approx(expected, rel=1e-5) and not test.for_these_inputs_only


@pytest.mark.slow
@pytest.mark.parametrize(
    ("design", "sets"), [(EQUAL, 30), long(EQUAL, 80), long(UNEQUAL, 80)], ids=str
)
def test_a_constraint_without_effect_is_seldom_significant(design, sets):
    found = rates(design, weight=0, sets=sets)
    # At a true 5%, more than 8 of 80 has a chance of 2%, and more than 3 of 30 one of 6%.
    assert found.significant <= 0.1 and found.covered >= 0.9
    assert found.significant_by_tokens > 0.25


@pytest.mark.slow
def test_a_real_effect_is_found():
    assert rates(Design(40, 20, True, 0.2), weight=1.5, sets=10).significant >= 0.8


@pytest.mark.long
def test_adjustments_by_word_claim_no_more_from_few_words():
    found = rates(Design(8, 4, False, 0.2), weight=0, sets=10, by_word="Base")
    assert found.significant <= 0.1 and found.covered >= 0.9


def test_adjustments_by_word_still_take_the_words_as_the_sample():
    data = Design(8, 4, False, 0.2).tableaux(1, seed=0)
    errors = [
        fit_maxent(data, by_word="Base", independent_tokens=flag).standard_errors["Test"]
        for flag in (False, True)
    ]
    assert errors[0] > 1.2 * errors[1]


@pytest.mark.long
def test_the_bootstrap_of_few_words_covers_the_truth():
    assert bootstrap_coverage(Design(10, 5, False, 0.3), sets=5, samples=40) >= 0.9


def test_both_commands_take_tokens_as_independent_if_asked(cli):
    words = EXAMPLES / "deletion_words.csv", "--independent-tokens", "--json"
    learned = cli("learn", *words, "--rule", "batch_maxent")
    assert learned["for_these_inputs_only"] == ["Max/_V", "Max/_Pause", "*ComplexCoda − Max"]
    (test,) = cli("compare", *words, "--without", "Max/_V")["likelihood_ratio_tests"]
    assert test["p"] == pytest.approx(stats.chi2.sf(test["chi_squared"], 1), abs=0)


def test_words_that_agree_too_well_leave_the_doubt_of_their_tokens():
    data = Tableaux.from_matrix([[1, 0]] * 10 + [[1, 1]] * 10)
    data = data.with_frequencies(np.array([6.0, 4] * 10 + [7, 3] * 10))
    found, by_tokens = (fit_maxent(data, bootstrap=20, independent_tokens=b) for b in (False, True))
    assert found.standard_errors == by_tokens.standard_errors
    assert found.intervals == by_tokens.intervals
    assert (found.for_these_inputs_only, by_tokens.for_these_inputs_only) == ([], ["C1", "C2"])
    test = the_test(data, "C2")
    assert test.p == test.p_for_independent_tokens > 0.1


def test_more_tokens_of_the_same_words_add_no_certainty():
    data = Design(15, 7, False, 0.2).tableaux(1.5, seed=0)
    copied = data.with_frequencies(1000 * data.frequencies)
    errors = [fit_maxent(one).standard_errors["Test"] for one in (data, copied)]
    assert errors[0] == pytest.approx(errors[1], rel=1e-4)
    assert the_test(copied).p == pytest.approx(the_test(data).p, rel=1e-4)
    by_tokens = the_test(copied, independent_tokens=True)
    assert by_tokens.p < 1e-100 and by_tokens.for_these_inputs_only


@pytest.mark.parametrize("prior", [{}, {"prior_variance": 1}], ids=str)
def test_what_rests_on_one_word_holds_for_these_inputs_only(prior):
    data = Design(20, 1, False, 0.2).tableaux(1, seed=1)
    found = fit_maxent(data, negative_weights=True, bootstrap=20, **prior)
    by_tokens = fit_maxent(data, negative_weights=True, independent_tokens=True, **prior)
    assert found.for_these_inputs_only == ["Test"] and all(found.intervals.values())
    assert found.standard_errors["Test"] == by_tokens.standard_errors["Test"]
    assert found.standard_errors["Base"] > 1.2 * by_tokens.standard_errors["Base"]
    scopes = found.tables()["weights"].set_index("constraint")["holds for"]
    assert (scopes["Test"], scopes["Base"]) == ("these inputs only", "words like these")
    assert the_test(data).for_these_inputs_only
    assert not the_test(data, "Context").for_these_inputs_only


def test_a_priors_pull_is_no_difference_between_words():
    data = Tableaux.from_matrix([[1]] * 50).with_frequencies(np.array([9.0, 1] * 50))
    errors = [
        fit_maxent(data, prior_variance=0.01, independent_tokens=flag).standard_errors
        for flag in (False, True)
    ]
    assert errors[0] == errors[1]


def test_a_faint_prior_changes_nothing_beside_weights_that_it_alone_decides():
    data = read_tableaux(EXAMPLES / "deletion_words.csv")
    plain, faint = fit_maxent(data), fit_maxent(data, prior_variance=1e50)
    for name in ("Max/_V", "Max/_Pause"):
        assert faint.standard_errors[name] == pytest.approx(plain.standard_errors[name], rel=1e-4)


def test_the_order_of_rows_and_the_scale_of_a_column_change_nothing():
    data = simulated(0, words=12, sds=(1, 1, 0), candidates=3)
    inputs = np.random.RandomState(0).permutation(len(data.inputs))
    rows = np.concatenate([data.spans[i][::-1] for i in inputs])
    other = Tableaux(
        data.constraints,
        [data.inputs[i] for i in inputs],
        [data.candidates[c] for c in rows],
        data.starts,
        data.frequencies[rows],
        data.violations[rows] * [100, 1, 1],
        words=[data.words[i] for i in inputs],
    )
    errors, scaled = (list(fit_maxent(one).standard_errors.values()) for one in (data, other))
    assert np.multiply(scaled, [100, 1, 1]) == pytest.approx(errors, rel=1e-4)
    assert the_test(other, ["A", "C"]).p == pytest.approx(the_test(data, ["A", "C"]).p, rel=1e-4)


@pytest.mark.parametrize("by_word", [(), "A"])
def test_overt_forms_of_one_parse_each_are_plain_data(by_word):
    plain = simulated(0, words=8, sds=(1, 0, 0))
    data = plain, replace(plain, overt=[f"[{name}]" for name in plain.candidates])
    first, second = (fit_maxent(one, by_word=by_word) for one in data)
    assert (second.standard_errors, second.notes) == (first.standard_errors, first.notes)


def test_hidden_parses_that_change_no_likelihood_change_no_test():
    data = UNEQUAL.tableaux(1.5, seed=0)
    twice = np.repeat(np.arange(len(data.candidates)), 2)
    hidden = Tableaux(
        data.constraints,
        data.inputs,
        [f"parse {c}" for c in range(len(twice))],
        2 * data.starts,
        data.frequencies[twice] * ([1, 0] * len(data.candidates)),
        data.violations[twice],
        overt=[data.candidates[c] for c in twice],
        words=data.words,
    )
    assert the_test(hidden).p == pytest.approx(the_test(data).p, rel=1e-2)


@pytest.mark.parametrize("adjusted", ["Base", "Test"])
def test_a_constraint_and_adjustments_are_not_tested_together(adjusted):
    less, mixed = {"without": "Test"}, {"by_word": adjusted}
    models = {"full": {}, "less": less, "mixed": mixed}
    tests = compare(UNEQUAL.tableaux(0, seed=0), models, folds=2).likelihood_ratio_tests
    assert {(one.smaller, one.larger) for one in tests} == {("less", "full"), ("full", "mixed")}


@pytest.mark.slow
def test_an_online_learners_bootstrap_allows_for_words():
    data = Design(8, 4, False, 0.4).tableaux(1, seed=0)
    data = data.with_frequencies(10 * data.frequencies)

    def width(**settings):
        found = train(data, "maxent", max_data=8000, bootstrap=20, **settings)
        return np.diff(found.outputs[0].interval).item()

    assert width() > 2 * width(resample="tokens")


def test_percentages_give_no_test_and_no_standard_error(cli):
    found = cli("compare", PERCENTAGES, "--without", "MaxStress", "--json")
    assert (found["likelihood_ratio_tests"], found["observations"]) == ([], None)
    assert [(one["aic"], one["bic"]) for one in found["models"]] == [(None, None)] * 2
    learn = "learn", PERCENTAGES, "--rule", "batch_maxent"
    learned = cli(*learn, "--json")
    assert learned["standard_errors"] is None
    assert [one["standard_error"] for one in learned["combinations"]] == [None]
    assert learned["weights"]["MaxStress"] == pytest.approx(2 * np.log(1.5))
    for words in ("--bootstrap 20", "--by-word Max", "--folds 2 --split-by tokens"):
        assert "shares" in cli(*learn, *words.split(), status=2)


def test_shares_take_only_a_prior_that_pulls_alike_for_any_number_of_tokens(cli, tmp_path):
    assert "number of tokens" in cli(
        "learn", PERCENTAGES, "--rule", "batch_maxent", "--prior-variance", 1, status=2
    )
    words = "experiment=file", f"data.path={PERCENTAGES}", "rule=batch_maxent", f"out={tmp_path}"
    assert "number of tokens" in cli("sweep", *words, "rule.prior_variance=1", *INLINE, status=2)
    shares = Tableaux.from_matrix([[1, 1]]).with_frequencies(np.array([0.8, 0.2]))
    found = fit_maxent(shares, prior={"C2": (1, 1e-6)}, prior_variance=1e5)
    assert found.weights == pytest.approx({"C1": np.log(4) - 1, "C2": 1}, abs=1e-3)
    with pytest.raises(InputError, match="number of tokens"):
        fit_maxent(shares.with_frequencies(np.array([66.7, 33.4])), prior_variance=1)
    logged = shares.with_frequencies(np.log([80, 20]))
    doubled = fit_maxent(logged.with_frequencies(2 * logged.frequencies), prior_variance=0.5)
    assert fit_maxent(logged, prior_variance=1).weights == pytest.approx(doubled.weights)
    # Whether they are shares does not depend on how many inputs there are, or are held out.
    many = Tableaux.from_matrix([[1, 1]] * 13)
    assert not many.with_frequencies(np.tile(logged.frequencies, 13)).has_shares
    joint = many.with_frequencies(np.tile([0.8, 0.2], 13) / 13)
    with pytest.raises(InputError, match="number of tokens"):
        fit_maxent(joint, prior_variance=1, holdout=0.2)
    # A sample that is drawn from the shares has counts.
    assert fit_maxent(shares, prior_variance=1, max_data=50).data_seen == 50


def test_shares_give_only_a_bootstrap_of_words():
    data = UNEQUAL.tableaux(1, seed=0)
    data = replace(data, frequencies=data.shares)
    found = fit_maxent(data, bootstrap=20)
    assert found.standard_errors is None and found.intervals["Base"]
    assert not compare(data, {"full": {}, "less": {"without": "Test"}}).likelihood_ratio_tests
    with pytest.raises(InputError, match="not shares"):
        fit_maxent(data, bootstrap=20, resample="tokens")


def test_equally_common_outputs_are_evidence_too():
    found = fit_maxent(Tableaux.from_matrix([[1]]).with_frequencies(np.array([8.0, 8])))
    assert found.standard_errors == {"C1": pytest.approx(0.5)}
