import numpy as np
import pytest
from scipy.optimize import least_squares

from analysis.fits import Quadratic, fit_growth
from analysis.published import published_errors


def sample(curve, sizes, spread=0.02, runs=10, seed=0):
    rng = np.random.default_rng(seed)
    return {n: curve(n) * rng.lognormal(0, spread, runs) for n in sizes}


def test_each_model_is_recognised():
    exponential = fit_growth(sample(lambda n: 0.1 * 3.0**n, range(5, 11)))
    assert (exponential.verdict, exponential.base) == ("exponential", pytest.approx(3, rel=0.01))
    assert exponential.fits["exponential"].holdout_ratio == pytest.approx(1, abs=0.03)
    assert exponential.ratios[7][0] == pytest.approx(3, rel=0.03)
    quadratic = fit_growth(sample(lambda n: 2 * n * n - n + 3, [5, 10, 20, 50, 200]))
    assert quadratic.verdict == "quadratic"
    assert quadratic.fits["quadratic"].coefficients[0] == pytest.approx(2, rel=0.03)


@pytest.mark.parametrize(
    "errors",
    [
        sample(lambda n: 3.0**n, [5]),
        sample(lambda n: 3.0**n, [5, 6, 7]),
        sample(lambda n: n * n, range(20, 25), spread=0.5, runs=4),
        sample(lambda n: 7, range(5, 11), spread=0),
        sample(lambda n: 0, range(5, 11)),
    ],
)
def test_undecided_when_the_data_cannot_tell(errors):
    assert fit_growth(errors).verdict == "undecided"


def test_intervals_cover_the_true_base():
    fits = [fit_growth(sample(lambda n: 2.0**n, [3, 4], 0.2, 30, seed)) for seed in range(100)]
    intervals = [growth.fits["exponential"].intervals[1] for growth in fits]
    assert 85 <= sum(low < 2 < high for low, high in intervals) < 100


def test_the_quadratic_is_the_least_squares_one_on_a_log_scale():
    sizes, means = np.arange(5.0, 11), np.array([21.5, 36.6, 61.2, 90.7, 148.8, 201.5])
    theirs = least_squares(lambda c: np.log(np.polyval(c, sizes) / means), [1, 1, 1]).x
    assert Quadratic.fit(sizes, means[None])[0] == pytest.approx(theirs, rel=1e-3)


def test_the_published_hg_runs_have_the_known_base():
    for rule in ("perceptron", "truncated"):
        runs = published_errors().sort_index().loc[rule, "none"]
        growth = fit_growth({n: row.to_numpy(float) for n, row in runs.iterrows()})
        assert growth.verdict == "exponential"
        assert 6.345 < growth.base < 6.425
