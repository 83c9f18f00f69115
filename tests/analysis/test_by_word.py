"""Adjustments by word, against lme4, exact integrals and simulated truth."""

from dataclasses import replace

import numpy as np
import pytest
from scipy import integrate, optimize, special, stats

from benchmarks.statistics import spread_rates
from erclab import Grammar, InputError, Tableaux, apply_grammar, compare, fit_maxent, read_grammar
from learners.grammars.mixed import Estimates, MixedModel
from tests.analysis.simulated import WEIGHTS, simulated
from tests.helpers import EXAMPLES, ROOT

WORDS = EXAMPLES / "deletion_words.csv"
BEST_POSSIBLE = ROOT / "tests/cases/grids/best-possible.csv"
# From lme4 2.0.6 on R 4.5.3, with each column the second candidate's violations less the first's:
#   glmer(cbind(yes, no) ~ 0 + A + B + C + (0 + A | word) + …, family = binomial)
# With one term it has nAGQ = 25, and its log-likelihood is then relative to the saturated model's.
# Here that is added back, and the binomial coefficients are taken out. Last is ranef() of w0.
GLMER = {
    "A": (
        [1.08825971, 1.45949546, 0.51246148],
        [0.158807028, 0.099131574, 0.076498590],
        [0.9347968],
        -676.75517,
        0.099848357,
    ),
    "ABC": (
        [1.08620388, 1.64267183, 0.54834622],
        [0.16174287, 0.15461244, 0.10357182],
        [0.87486990, 0.59775505, 0.32376726],
        -668.65699,
        0.035779614,
    ),
}


@pytest.mark.parametrize("adjusted", GLMER)
def test_it_agrees_with_glmer(adjusted):
    data = simulated(0, words=60, sds=(1, 0.6, 0))
    found = fit_maxent(data, by_word=list(adjusted), independent_tokens=True)
    ours = (
        list(found.weights.values()),
        list(found.standard_errors.values()),
        list(found.word_sd.values()),
        found.log_likelihood,
        found.word_adjustments["A"]["w0"],
    )
    for own, theirs in zip(ours, GLMER[adjusted], strict=True):
        assert own == pytest.approx(theirs, abs=1e-4)


@pytest.mark.parametrize("adjusted", ["A", "AB"])
def test_the_slope_is_that_of_the_likelihood_with_many_candidates(adjusted):
    model = MixedModel(simulated(1, words=8, sds=(1, 1, 0), candidates=4), list(adjusted))
    point = np.array([0.3, 1, -0.4, 1.2, 0.7][: 3 + len(adjusted)])

    def at(point):
        return Estimates(point[:3], point[3:])

    numerical = optimize.approx_fprime(point, lambda point: model.log_likelihood(at(point)), 1e-6)
    assert model.slope(at(point))[1] == pytest.approx(numerical, rel=1e-3)


def one_word(name, counts=(30, 20)):
    return Tableaux(["A", "B"], [name], ["x", "y"], [0, 2], counts, [[0, 0], [1, 1]])


@pytest.mark.parametrize("sds", [{"A": 1.5}, {"A": 0.9, "B": 1.2}], ids=len)
def test_a_new_word_gets_the_mean_over_words_and_a_known_one_its_own(sds):
    by_word = {name: {"sd": sd, "adjustments": {"old": 0.5 / len(sds)}} for name, sd in sds.items()}
    grammar = Grammar("maxent", {"A": 1, "B": 0.2}, by_word=by_word)
    assert grammar.predict(one_word("old"))[0] == pytest.approx(special.expit(1.7))

    def mean(of_share):
        density = stats.norm(1.2, 1.5).pdf
        return integrate.quad(lambda h: density(h) * of_share(special.expit(h)), -9, 9, epsabs=0)[0]

    new = apply_grammar(grammar, one_word("new"))
    assert new.outputs[0].predicted == pytest.approx(mean(float), abs=3e-4)
    exact = np.log(mean(lambda share: share**30 * (1 - share) ** 20))
    assert new.log_likelihood == pytest.approx(exact, abs=1e-6 if len(sds) == 1 else 0.01)
    assert "knows 0 of these 1 word" in str(new)


def test_words_that_are_alike_give_the_plain_model():
    data = simulated(2, tokens=1000)
    # The very shares that the grammar predicts.
    data = data.with_frequencies((1000 * Grammar("maxent", WEIGHTS).predict(data)).round())
    plain, mixed = fit_maxent(data), fit_maxent(data, by_word="A")
    assert mixed.word_sd == {"A": 0}
    assert mixed.weights == pytest.approx(plain.weights, abs=1e-5)
    assert mixed.standard_errors == pytest.approx(plain.standard_errors, abs=1e-5)
    assert mixed.word_sd_intervals["A"][0] == 0 < mixed.word_sd_intervals["A"][1] < 0.05


def lexicon(tokens):
    """Of 200 words, 150 always have the first output, and the others always the second."""
    violations = np.random.RandomState(0).randint(0, 2, (200, 2, 2)) * [0, 1] + [[0, 0], [1, 0]]
    counts = np.where(np.arange(200)[:, None] < 150, [tokens, 0], [0, tokens])
    return Tableaux.from_violations(list(violations)).with_frequencies(counts.ravel())


def test_words_that_never_vary_get_no_impossible_likelihood():
    spread = {"C1": {"sd": 20}}
    found = apply_grammar(Grammar("maxent", {"C1": 13.5, "C2": 0}, by_word=spread), lexicon(5))
    u = np.linspace(-8, 8, 8001)
    first, weights = special.expit(13.5 + 20 * u), stats.norm.pdf(u) * (u[1] - u[0])
    exact = 150 * np.log(first**5 @ weights) + 50 * np.log((1 - first) ** 5 @ weights)
    assert found.log_likelihood == pytest.approx(exact, abs=0.5)
    assert found.log_likelihood < 150 * np.log(0.75) + 50 * np.log(0.25)


def test_an_sd_that_has_no_best_value_is_refused():
    with pytest.raises(InputError, match="hardly any word varies"):
        fit_maxent(lexicon(5), by_word="C1", prior={"C2": (0, 1e-6)}, prior_variance=1e6)
    with pytest.raises(InputError, match="adjust only one"):
        fit_maxent(lexicon(5), by_word=["C1", "C2"])
    with pytest.raises(InputError, match="two tokens or more"):
        fit_maxent(lexicon(1), by_word="C1")


def test_the_interval_of_an_sd_is_that_of_normal_data_where_tokens_are_many():
    """Each word's log-odds is then known, and its likelihood has one degree of freedom less."""
    log_odds = np.array([-0.9, 0.1, 0.4, 1.3])
    counts = (10**6 * special.expit(np.outer(log_odds, [1, -1]))).round()
    data = Tableaux.from_matrix([[1]] * 4).with_frequencies(counts.ravel())
    found = fit_maxent(data, by_word="C1")

    def excess(sd):
        ratio = log_odds.var(ddof=1) / sd**2
        return 3 * (ratio - 1 - np.log(ratio)) - stats.chi2.ppf(0.95, 1)

    ends = optimize.brentq(excess, 0.1, 0.9), optimize.brentq(excess, 0.9, 9)
    assert found.word_sd["C1"] == pytest.approx(log_odds.std(), abs=1e-3)
    assert found.word_sd_intervals["C1"] == pytest.approx(ends, abs=2e-3)


@pytest.mark.long
def test_the_interval_of_an_sd_holds_the_truth_with_few_words():
    found = spread_rates(words=5, sd=1, sets=400)
    assert found.mean < 0.9 and found.covered >= 0.9


def test_the_interval_of_an_sd_where_one_output_is_far_commoner():
    """The plain twin integrates over each word's log-odds, and then over their mean."""
    rng = np.random.RandomState(1)
    first = rng.binomial(5, special.expit(rng.normal(4, 3, 100)))
    counts = np.column_stack([first, 5 - first])
    data = Tableaux.from_matrix([[1]] * 100).with_frequencies(counts.ravel())
    low, high = fit_maxent(data, by_word="C1").word_sd_intervals["C1"]
    means, u = np.linspace(0, 15, 151), np.linspace(-7, 7, 141)

    def restricted(sd):
        chances = special.expit(means[:, None] + sd * u)
        of_words = stats.binom.pmf(np.arange(6)[:, None, None], 5, chances) @ stats.norm.pdf(u)
        return special.logsumexp(np.bincount(first, minlength=6) @ np.log(of_words))

    peak = -optimize.minimize_scalar(lambda sd: -restricted(sd), bounds=(1, 6)).fun
    deviances = [2 * (peak - restricted(end)) for end in (low, high)]
    # Laplace's method is that close to the integral over the mean.
    assert deviances == pytest.approx([stats.chi2.ppf(0.95, 1)] * 2, abs=0.25)


def test_a_few_exceptional_words_show_that_words_differ():
    first = np.array([20] * 30 + [19] * 3 + [15, 10, 4, 0, 0])
    counts = np.column_stack([first, 20 - first])
    data = Tableaux.from_matrix([[1]] * 38).with_frequencies(counts.ravel())
    assert fit_maxent(data, by_word="C1").word_sd_intervals["C1"][0] > 3


def test_no_fit_is_better_than_the_best_possible(cli):
    """Two words have the same tableau, with opposite frequencies."""
    found = cli("learn", BEST_POSSIBLE, "--rule", "maxent", "--by-word", "Dep", "--json")
    assert found["best_log_likelihood"] == pytest.approx(2 * (np.log(0.1) + 9 * np.log(0.9)))
    known = sum(
        one["tokens"] * one["observed"] * np.log(one["predicted"]) for one in found["outputs"]
    )
    assert found["log_likelihood"] < known < found["best_log_likelihood"]
    low, high = found["word_sd_intervals"]["Dep"]
    assert 0 < low < found["word_sd"]["Dep"] and high is None  # two words set no upper end


def test_models_with_other_words_are_not_compared():
    data = simulated(0)
    with pytest.raises(InputError, match="or words"):
        compare(data, {"words": {}, "inputs": {"tableaux": replace(data, words=None)}})


def test_a_prior_pulls_the_weights_and_narrows_their_errors():
    data = simulated(0, sds=(1, 0, 0))
    found = fit_maxent(data, by_word="A", prior={"A": (2, 1e-3)}, prior_variance=100)
    assert found.weights["A"] == pytest.approx(2, abs=1e-3)
    assert found.standard_errors["A"] == pytest.approx(1e-3, rel=1e-3)
    assert found.word_sd["A"] > fit_maxent(data, by_word="A").word_sd["A"]


def test_folds_keep_a_words_inputs_together():
    data = simulated(0, words=5, sds=(2, 0, 0))
    found = fit_maxent(data, by_word="A", folds=5)
    for number, word in enumerate(dict.fromkeys(one.word for one in found.test.outputs)):
        is_own = np.array(data.words)[data.owners] == word
        rest = fit_maxent(data.with_frequencies(data.frequencies * ~is_own), by_word="A")
        assert word not in rest.word_adjustments["A"]
        alone = apply_grammar(rest.grammar, data.with_frequencies(data.frequencies * is_own))
        assert found.fold_log_likelihoods[number] == pytest.approx(alone.log_likelihood)


def test_without_a_column_of_words_each_input_is_one():
    data = replace(simulated(0, inputs=1, sds=(1, 0, 0)), words=None)
    assert set(fit_maxent(data, by_word="A").word_adjustments["A"]) == set(data.inputs)


def test_it_is_saved_and_predicts_the_same(cli, tmp_path):
    path, words = tmp_path / "my.grammar", ["--rule", "maxent", "--by-word", "Max", "--json"]
    learned = cli("learn", WORDS, *words, "--save", path)
    assert read_grammar(path).by_word["Max"].sd == learned["word_sd"]["Max"]
    assert cli("predict", path, WORDS, "--json")["outputs"] == learned["outputs"]
    assert "without noise" in cli("predict", path, WORDS, "--sigma", 1, status=2)
    assert "Praat" in cli("learn", WORDS, *words, "--save", tmp_path / "a.OTGrammar", status=2)


@pytest.mark.parametrize(
    "wrong", ["by_word = 3", "[by_word.A]\nsd = -1", "[by_word.B]\nsd = 1", "[by_word.A]\nsdd = 1"]
)
def test_a_faulty_grammar_is_refused(tmp_path, wrong):
    path = tmp_path / "my.grammar"
    path.write_text(f'format_version = 3\ntheory = "maxent"\nvalues = {{A = 1}}\n{wrong}')
    with pytest.raises(InputError, match=r"my\.grammar"):
        read_grammar(path)


def test_it_is_compared_as_one_parameter_more():
    data = simulated(0, sds=(1, 0, 0))
    found = compare(data, {"plain": {}, "mixed": {"by_word": ["A"]}})
    plain, mixed = found.models
    (test,) = found.likelihood_ratio_tests
    assert (plain.parameters, mixed.parameters, test.degrees_of_freedom) == (3, 4, 1)
    assert test.chi_squared == pytest.approx(2 * (mixed.log_likelihood - plain.log_likelihood))


@pytest.mark.parametrize(
    ("file", "words", "cause"),
    [
        (WORDS, "--rule nhg --by-word Max", "--rule maxent"),
        (WORDS, "--rule maxent --by-word Dep", "no constraint named 'Dep'"),
        (WORDS, "--rule maxent --by-word Max --bootstrap 20 --resample tokens", "resample inputs"),
        (WORDS, "--rule maxent --by-word Max --by-word *ComplexCoda", "adjust only one"),
        ("metrics", "--language 1 --rule maxent --by-word WSP", "observed structure"),
    ],
)
def test_what_it_cannot_do_is_refused(cli, file, words, cause):
    assert cause in cli("learn", file, *words.split(), status=2)
