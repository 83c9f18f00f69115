"""Batch MaxEnt under any prior that is allowed, against arithmetic of 4,000 bits."""

from dataclasses import replace

import numpy as np
import pytest
from flint import arb, arb_mat, ctx
from scipy.optimize import brentq
from scipy.special import expit

from erclab import Tableaux, fit_maxent
from tests.helpers import ROOT

CASES = ROOT / "tests/cases"
SIGMAS = [1e-12, 1e-8, 1e-4, 0.1, 10, 1e4, 1e8, 1e30, 1e100]


def derivatives(tableaux, weights, prior):
    """The gradient and the Hessian of the negated log posterior, from their definitions."""
    n = tableaux.n
    gradient, hessian = arb_mat(n, 1), arb_mat(n, n)
    for k, (mean, sigma) in enumerate(prior.values()):
        gradient[k, 0] = (weights[k] - mean) / arb(sigma) ** 2
        hessian[k, k] = 1 / arb(sigma) ** 2
    for span in tableaux.spans:
        columns = [arb_mat(n, 1, tableaux.violations[c].tolist()) for c in span]
        counts = [arb(tableaux.frequencies[c]) for c in span]
        masses = [(-(arb_mat([weights]) * v)[0, 0]).exp() for v in columns]
        chances = [mass / sum(masses) for mass in masses]
        mean = sum((v * p for v, p in zip(columns, chances, strict=True)), arb_mat(n, 1))
        for v, p, count in zip(columns, chances, counts, strict=True):
            gradient += (v - mean) * count
            hessian += (v - mean) * (v - mean).transpose() * (p * sum(counts))
    return gradient.mid(), hessian.mid()


def inverse_among(hessian, some):
    return arb_mat([[hessian[j, k] for k in some] for j in some]).inv().mid()


def exact_optimum(tableaux, start, prior, free):
    """Newton's method, which from so near a start doubles its digits at each step."""
    weights = list(map(arb, start))
    for _ in range(10):
        gradient, hessian = derivatives(tableaux, weights, prior)
        step = inverse_among(hessian, free) * arb_mat([[gradient[k, 0]] for k in free])
        for place, k in enumerate(free):
            weights[k] = (weights[k] - step[place, 0]).mid()
    return weights


def random_problem(seed):
    """Some have equal columns, and most have candidates that were never heard."""
    rng = np.random.RandomState(seed)
    violations = rng.choice(3, (4, 3, 5), p=[0.5, 0.35, 0.15])
    if seed % 3 == 0:
        violations[..., 4] = violations[..., 3]
    counts = rng.randint(1, 20, 12) * (rng.rand(12) < rng.choice([0.1, 0.5, 1]))
    counts[::3] += 1
    tableaux = Tableaux.from_violations(list(violations))
    sigmas = rng.choice(rng.choice(SIGMAS, 3), 5).tolist()
    means = rng.choice([-1, 0, 0, 0.5, 2, 30], 5).tolist()
    prior = dict(zip(tableaux.constraints, zip(means, sigmas, strict=True), strict=True))
    return replace(tableaux, frequencies=counts * rng.choice([0.3, 1, 1e4])), prior


@pytest.mark.parametrize("seed", range(40))
def test_weights_and_standard_errors_under_any_prior(seed):
    (tableaux, prior), negative = random_problem(seed), seed % 2 == 1
    found = fit_maxent(tableaux, prior=prior, negative_weights=negative, independent_tokens=True)
    weights, errors = list(found.weights.values()), list((found.standard_errors or {}).values())
    free = [k for k, weight in enumerate(weights) if negative or weight > 0]
    with ctx.workprec(4000):
        best = exact_optimum(tableaux, weights, prior, free) if free else list(map(arb, weights))
        assert weights == pytest.approx(list(map(float, best)), abs=1e-4)
        gradient, hessian = derivatives(tableaux, best, prior)
        for k in set(range(tableaux.n)) - set(free):
            rise = -gradient[k, 0] * inverse_among(hessian, [k, *free])[0, 0]
            assert float(rise) < 1e-4
        with_errors = [k for k, error in enumerate(errors) if error is not None]
        assert set(free) <= set(with_errors) or (tableaux.frequencies % 1).any()
        for place, k in enumerate(with_errors):
            exact = inverse_among(hessian, with_errors)[place, place].sqrt()
            assert errors[k] == pytest.approx(float(exact), rel=1e-4, abs=0)


def test_a_tiny_sigma_pins_only_its_own_weight(cli):
    words = "--rule", "maxent", "--batch", "--prior", CASES / "pinned-prior.csv", "--json"
    found = cli("learn", CASES / "two.csv", *words)
    b = brentq(lambda b: 30 - 40 * expit(2 - b) + b / 100, 0, 2)
    error = (40 * expit(2 - b) * expit(b - 2) + 1 / 100) ** -0.5
    assert round(b, 3) == 0.9
    assert found["weights"] == pytest.approx({"A": 2, "B": b})
    assert found["standard_errors"] == pytest.approx({"A": 1e-8, "B": error})


@pytest.mark.parametrize("sigma", [1e-12, 1e-8, 1e-5, 1e-3])
@pytest.mark.parametrize("mean", [2, -5])
def test_a_tiny_sigma_with_hidden_structure(sigma, mean):
    """The form `a` has two parses, so it is heard with odds of (exp(−A) + 1) to exp(−B)."""
    violations, overt = [[1, 0], [0, 0], [0, 1]], ("a", "a", "b")
    tableaux = Tableaux(
        ("A", "B"), ("x",), ("p", "q", "r"), [0, 3], [90, 0, 10], violations, overt=overt
    )
    found = fit_maxent(tableaux, prior={"A": (mean, sigma), "B": (0, 10)})
    a = max(mean, 0)
    b = brentq(lambda b: 10 - 100 * expit(-b - np.log1p(np.exp(-a))) + b / 100, 0, 9)
    assert found.weights == pytest.approx({"A": a, "B": b}, abs=1e-4)
