"""What a run hears, counts and concludes is the same on every CPU."""

import math
import os
import platform
import subprocess
import sys
from dataclasses import replace

import numpy as np
import pytest
from scipy.optimize import Bounds, minimize

from erclab import Tableaux, learn, read_tableaux
from learners import portable
from learners.grammars.likelihood import Prior, log_likelihood, loss_and_slope
from learners.grammars.threads import one_thread
from learners.training.scoring import optima
from tests.fingerprint import fits_and_chains
from tests.helpers import EXAMPLES, ROOT

# BLAS, NumPy and the C library each choose their code by the CPU, and can be told otherwise.
OLD_CPU = {
    "OPENBLAS_CORETYPE": "Nehalem",
    "NPY_DISABLE_CPU_FEATURES": "X86_V3 X86_V4 AVX512_ICL AVX512_SPR",
    "GLIBC_TUNABLES": "glibc.cpu.hwcaps=-AVX2,-FMA",
}


def fingerprint(*words, **environment):
    command = [sys.executable, "-m", "tests.fingerprint", *words]
    return subprocess.check_output(command, cwd=ROOT, env=os.environ | environment).splitlines()


@pytest.mark.slow
@pytest.mark.skipif(platform.machine() != "x86_64", reason="the other kernels are those of x86")
def test_fits_and_chains_are_the_same_with_other_kernels_of_blas_and_numpy(capsys, monkeypatch):
    monkeypatch.chdir(ROOT)
    fits_and_chains()
    ours = capsys.readouterr().out.encode().splitlines()
    assert ours == fingerprint(**OLD_CPU) and len(ours) == 77


@pytest.mark.long
def test_so_are_the_engines_without_modern_vector_instructions(tmp_path):
    plain = {"NUMBA_CPU_NAME": "generic", "NUMBA_CACHE_DIR": str(tmp_path)}
    ours = fingerprint("kernels")
    assert ours == fingerprint("kernels", **plain) and len(ours) == 12


def test_exp_and_log_are_right_to_their_last_digits():
    rng = np.random.default_rng(0)
    powers = np.append(rng.uniform(-700, 700, 2000), rng.normal(size=2000))
    exact = np.array(list(map(math.exp, powers)))
    assert portable.exp(powers) == pytest.approx(exact, rel=6e-16, abs=0)
    assert portable.log(exact) == pytest.approx(list(map(math.log, exact)), rel=6e-16, abs=0)
    assert portable.exp(np.array([0, -800, -np.inf])).tolist() == [1, 0, 0]


@pytest.mark.parametrize("shape", [(3000, 12), (12, 3000)])
def test_a_product_in_blas_rounds_no_sum_and_loses_few_digits(shape):
    rng = np.random.default_rng(0)
    table, values = rng.integers(-9, 10, shape).astype(float), rng.normal(size=shape[1]) ** 3
    product, order = portable.product_with(table)(values), rng.permutation(shape[1])
    assert product.tolist() == portable.product_with(table[:, order])(values[order]).tolist()
    exact = [math.fsum(row * values) for row in table]
    assert product == pytest.approx(exact, rel=0, abs=1e-11 * abs(values).sum())


@pytest.mark.parametrize("seed", range(25))
def test_a_fit_is_as_good_as_scipys(seed):
    """With floors that bind, equal columns, rare inputs, and columns of very different sizes."""
    inputs = 12 if seed < 21 else 200
    rng = np.random.RandomState(seed)
    n, negative = rng.randint(2, 25), seed % 3 == 0
    violations = rng.poisson(0.6, (inputs, 4, n)) * rng.choice([1, 1, 1, 10], n)
    violations[..., 0] = violations[..., seed % 2]
    counts = rng.randint(1, 30, (inputs, 4)) * rng.choice([1, 100], (inputs, 1))
    counts[:, 1:] *= rng.rand(inputs, 3) < rng.choice([0, 0.3, 1])
    tableaux = replace(Tableaux.from_violations(list(violations)), frequencies=counts.ravel())
    ours = learn(tableaux, "batch_maxent", negative_weights=negative).weights
    with one_thread():
        theirs = minimize(
            loss_and_slope,
            np.zeros(n),
            (tableaux, Prior(np.zeros(n), np.full(n, np.inf))),
            jac=True,
            bounds=Bounds(-np.inf if negative else 0),
            options={"ftol": 1e-15, "gtol": 1e-10},
        )
    assert negative or ours.min() >= 0
    assert log_likelihood(tableaux, ours) > log_likelihood(tableaux, theirs.x) - 1e-8 * counts.sum()


def test_a_fit_that_only_ties_prefers_neither_output():
    violations = [[[1, 0, 0], [0, 1, 1]], [[1, 0, 0], [0, 1, 0]]]
    for count in range(2, 20):
        counts = [count, count, 70, 30 - count]
        run = learn(
            replace(Tableaux.from_violations(violations), frequencies=counts),
            "batch_maxent",
            negative_weights=True,
        )
        assert optima(run.task, run.weights).tolist() == [True, True, True, False]
    opposed = replace(
        Tableaux.from_matrix([[1, -1, 0], [-1, 1, 0], [1, 0, -1]]), frequencies=[7, 3, 7, 3, 9, 2]
    )
    assert learn(opposed, "batch_maxent").accuracy == 1 / 3


def test_a_column_of_parses_changes_no_fit_where_each_form_has_one():
    plain = read_tableaux(EXAMPLES / "deletion.csv")
    fits = [learn(one, "batch_maxent") for one in (plain, replace(plain, overt=plain.candidates))]
    assert fits[0].weights.tolist() == fits[1].weights.tolist()


def test_a_fit_does_not_creep_towards_a_floor():
    """The valley leads below the first floor, and the least allowed place is on it."""
    places = []

    def valley(place):
        places.append(place)
        across, along = place[0] - place[1] + 1, place[0] + place[1] + 10
        slope = 1e6 * across * np.array([1, -1]) + 1e-2 * along
        return (1e6 * across**2 + 1e-2 * along**2) / 2, slope

    found = portable.minimum(valley, np.array([3.0, 9.0]), np.zeros(2), 1e-10)
    assert found.place == pytest.approx([0, 1], abs=1e-4) and len(places) < 60
