"""The verdict on growth, on counts whose truth is known."""

import math

import numpy as np
import pandas as pd
import pytest
from scipy.optimize import least_squares
from scipy.stats import ttest_ind

import erclab
from analysis.growth.curves import fit_curve
from analysis.growth.exact import bounds_to_store, exact_bounds
from analysis.growth.forecast import forecast
from analysis.growth.means import Means
from analysis.growth.verdict import Counts, Growth
from analysis.results.published import published_errors
from analysis.theory.bounds import fewest_updates
from benchmarks.growth import DESIGNS, SIX, TRUTHS, Design, Truth, simulated, tally
from learners.tableaux.families import Counterexample
from learners.training.learner import Learner
from tests.helpers import long

PERCEPTRON = Learner.model_validate({"rule": "perceptron"})


def exact(mean, sizes=SIX, **more):
    return Growth(Counts({n: [mean(n)] * 3 for n in sizes}, **more))


def runs_of(counts, first=5):
    return pd.DataFrame({"n": range(first, first + len(counts)), "errors": counts})


def foretold(growth, n):
    found = forecast(growth.judged, growth.shape, growth.bounds, n)
    return found and found.errors


@pytest.mark.parametrize("truth", [one if one in ("nᵈ", "bⁿ") else long(one) for one in TRUTHS])
def test_under_one_verdict_in_twenty_is_wrong(truth):
    """Thirty trials say little of one design, so they are pooled. The benchmark has each apart."""
    wrong = [tally(TRUTHS[truth], design, 30)["wrong"] for design in DESIGNS.values()]
    assert sum(wrong) < 0.05 * 30 * len(DESIGNS) and max(wrong) <= 4


def test_with_six_sizes_and_ten_seeds_most_tenfold_growth_is_decided():
    for truth in ("nᵈ", "nᵈ⁻¹(n + 5)", "bⁿ"):
        found = tally(TRUTHS[truth], DESIGNS["6 sizes, 10 seeds"], 63)
        assert found["decided"] > 0.8 * found["grows"]
        assert found["missed"] < 0.05 * found["forecasts"]


@pytest.mark.parametrize(
    "design",
    [Design(SIX, 3, 0.2), Design(SIX, 3, 1.0), Design(SIX, 10, 0.1, groups=10)],
    ids=["three seeds", "heavy tails", "groups"],
)
def test_the_interval_of_a_base_holds_it(design):
    rng, truth = np.random.default_rng(0), Truth(lambda n: 2**n, "exponential")
    every = (Growth(simulated(truth, design, rng)).means for _ in range(1000))
    bases = [fit_curve("exponential", means).coefficients["base"] for means in every]
    held = np.mean([base.low < 2 < base.high for base in bases])
    # Two standard errors of this share are 0.014. Groups get the wider of two intervals.
    assert held > 0.936 and (design.groups or held < 0.985)


def test_runs_that_share_a_grammar_count_as_one():
    rng = np.random.default_rng(0)
    rows = [(n, g, 2**n * rng.lognormal(0, 0.3)) for n in SIX for g in range(4)]
    once = pd.DataFrame(rows, columns=["n", "grammar", "errors"])
    often = pd.concat([once] * 25)
    ends = [erclab.fit_growth(runs).base_high[0] for runs in (once, often, often[["n", "errors"]])]
    assert ends[0] == pytest.approx(ends[1]) and ends[2] < ends[1] - 0.05


def test_a_cubic_without_noise():
    growth = exact(lambda n: n * (n + 1) * (2 * n + 1) / 6)
    value, low, high = growth.shape.degree
    assert (growth.verdict, value) == ("polynomial", 3) and 2 < low < 3 < high < 4
    assert foretold(growth, 40).value == pytest.approx(22_140, rel=0.02)
    assert foretold(growth, 40).low < 22_140 < foretold(growth, 40).high


def test_a_quartic_whose_odd_and_even_sizes_differ():
    """The errors of edra with promotion=1 on Pater's rows."""
    counts = [20, 55, 84, 175, 240, 440, 550, 898, 1092, 1638, 1960, 2798]
    growth = exact(lambda n: counts[n - 5], range(5, 17))
    assert (growth.verdict, growth.shape.degree.value) == ("polynomial", 4)
    assert foretold(growth, 21).value == pytest.approx(21 * 22 * 20**2 / 24, rel=0.05)


@pytest.mark.parametrize("seeds", [1, 3])
@pytest.mark.parametrize(
    ("mean", "sizes", "verdict", "reason"),
    [
        (lambda n: n * (n - 1) / 2, SIX, "quadratic", "near 2"),
        (lambda n: n**2 * 2**n, SIX, "exponential", "grows"),
        (lambda n: 1.1**n, range(5, 55, 5), "exponential", "grows"),
        (lambda n: 1.1**n, SIX, "undecided", "constant term"),
        (lambda n: 100 + n**2, SIX, "undecided", "constant term"),
        (lambda n: 5000 + n**5, SIX, "undecided", "constant term"),
        (lambda n: n * math.log(n), [20, 40, 80, 160, 320], "undecided", "no whole number"),
        (lambda n: math.exp(4 * n ** (1 / 3)), SIX, "undecided", "still rising"),
        (lambda n: math.exp(4 * n**0.5), SIX, "undecided", "between"),
        (lambda n: math.exp(4 * n**0.6), SIX, "undecided", "between"),
        (lambda n: math.exp(2 * n**0.75), range(5, 45, 5), "undecided", "between"),
        (math.factorial, SIX, "undecided", "ratio between sizes is still rising"),
        (lambda n: 7, SIX, "undecided", "flat"),
        (lambda n: 500 / n, SIX, "undecided", "fall"),
        (lambda n: 100 - 0.5 * (n - 8.5) ** 2 * 8, SIX, "undecided", "then fall"),
        (lambda n: n**3 * (4 if n > 7 else 1), SIX, "undecided", "misses"),
        (lambda n: 3**n, [5, 6, 7], "undecided", "run 1 more"),
    ],
)
def test_counts_without_noise(mean, sizes, verdict, reason, seeds):
    growth = Growth(Counts({n: [mean(n)] * seeds for n in sizes}))
    assert growth.verdict == verdict and reason in growth.reason
    assert (foretold(growth, 1000) is None) == (verdict == "undecided")


def test_the_sizes_that_it_asks_for_decide_most_cases():
    rng, truth, decided = np.random.default_rng(0), Truth(lambda n: n**2, "polynomial", 2), []
    for _ in range(40):
        growth = Growth(simulated(truth, Design(SIX, 5, 0.2), rng))
        if "both fit" in growth.reason:
            enough = int(growth.reason.split("n = ")[1].split()[0])
            more = tuple(np.unique(np.geomspace(5, enough, 8).round().astype(int)).tolist())
            decided.append(Growth(simulated(truth, Design(more, 5, 0.2), rng)).verdict)
    assert len(decided) > 20 and decided.count("undecided") < 0.2 * len(decided)


@pytest.mark.parametrize(
    ("cap", "verdict"), [(1_300, "polynomial"), (5_000, "undecided"), (10**6, "diverges")]
)
def test_a_capped_run_is_evidence(cap, verdict):
    runs = runs_of([n**3 for n in SIX] + [cap]).assign(status=["converged"] * 6 + ["capped"])
    fits = erclab.fit_growth(runs)
    assert set(fits.verdict) == {verdict} and set(fits.sizes_left_out) == {1}


def test_a_table_of_caps_alone_shows_no_divergence():
    """An exponential learner at large sizes would look the same."""
    capped = runs_of([10**6] * 6).assign(status="capped")
    assert erclab.fit_growth(capped).verdict[0] == "undecided"


def test_the_quadratic_is_the_least_squares_one_on_a_log_scale():
    sizes, means = np.arange(5.0, 11), np.array([21.5, 36.6, 61.2, 90.7, 148.8, 201.5])
    theirs = least_squares(lambda c: np.log(np.polyval(c, sizes) / means), [1, 1, 1]).x
    ours = erclab.fit_growth(runs_of(means)).set_index("model").loc["quadratic"]
    assert ours[["a", "b", "c"]].tolist() == pytest.approx(theirs, rel=1e-3)


def test_the_interval_of_a_ratio_is_welchs():
    rng = np.random.default_rng(0)
    small, large = rng.lognormal(3, 0.01, 4), rng.lognormal(4, 0.03, 9)
    _, low, high = Means.of({5: small, 6: large}).over_samples(np.array([-1.0, 1]))
    theirs = ttest_ind(np.log(large), np.log(small), equal_var=False).confidence_interval()
    assert high - low == pytest.approx(theirs.high - theirs.low, rel=0.02)


def test_the_published_runs():
    runs = published_errors().stack().rename("errors").reset_index()
    named = erclab.fit_growth(runs).query("preferred and rule != 'edra'")
    assert list(named.model) == ["exponential"] * 4 and named.base.between(6.2, 6.5).all()


@pytest.mark.parametrize(
    ("runs", "cause"),
    [
        (runs_of([1, 2]).drop(columns="n"), "columns n and errors"),
        (runs_of([1, -2]), "errors must be a count, not -2"),
        (runs_of([1, "many"]), "errors must be a count, not many"),
        (runs_of([1, 2], first=0), "n must be a whole number from 1, not 0"),
        (runs_of([1, 2]).assign(status="done"), "status must be one of"),
    ],
)
def test_bad_tables_are_refused(runs, cause):
    with pytest.raises(erclab.InputError, match=cause):
        erclab.fit_growth(runs)


def test_a_run_without_a_count_has_failed_and_takes_its_size_with_it():
    runs = pd.concat([runs_of([2**n for n in SIX]), runs_of([None], first=10)])
    assert erclab.fit_growth(runs).iloc[0][["sizes", "base"]].tolist() == pytest.approx([5, 2])


def test_the_exact_bounds_decide_where_the_runs_cannot():
    bounds = exact_bounds(Counterexample(), PERCEPTRON)
    assert bounds.limits[10].least == float(fewest_updates(erclab.counterexample(10)))
    counts = Counts({5: [443]}, {6: [1000]}, frozenset([6]))
    assert (Growth(counts).verdict, Growth(counts, bounds).verdict) == ("undecided", "exponential")


class Doubling(erclab.Family):
    """Its tableaux double with each constraint."""

    name = "doubling"

    def tableaux(self, n):
        assert n < 16, "this would take all the memory in the end"
        return erclab.Tableaux.from_matrix(np.tile(np.eye(n), (2**n // n, 1)))


class Even(erclab.Family):
    name = "even"

    def tableaux(self, n):
        return erclab.Tableaux.from_matrix(np.eye(n) / (1 - n % 2 or int("odd")))


def test_a_users_family_is_taken_only_as_far_as_it_can_go(monkeypatch):
    asked, make = [], Doubling.tableaux
    monkeypatch.setattr(Doubling, "tableaux", lambda self, n: asked.append(n) or make(self, n))
    points = [(family, PERCEPTRON, n) for family in (Doubling(), Even()) for n in (4, 6)]
    _, even = bounds_to_store(points, forecast=[])
    assert max(asked) < 14
    assert [row[:2] for row in even["limits"]] == [[n, n] for n in range(4, 41, 2)]
