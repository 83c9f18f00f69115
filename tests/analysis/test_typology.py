import math
from collections import Counter
from fractions import Fraction
from itertools import combinations, permutations, product

import numpy as np
import pytest
from scipy.optimize import linprog

from analysis.documents.numbers import share_error
from analysis.theory.capacity import pac_sample_sizes, vc_dimensions, vc_entropy
from analysis.theory.conflicts import bounded
from analysis.theory.shattering import (
    binary_points,
    impossible_orientation,
    shattered_tableaux,
    shattering,
)
from analysis.theory.volumes import WEIGHT_SAMPLES, r_volumes, sample_weight_space
from learners.grammars.grammar import predict
from learners.grammars.ranking import ranking_values
from learners.grammars.theory import Theory
from learners.grammars.typology import Typology
from learners.tableaux import Tableaux
from learners.tableaux.families import counterexample_tableau
from tests.helpers import long

OT, HG = Theory.OT, Theory.HG
# The figures of Bane, Riggle and Sonderegger.
FIGURES = {
    1: [[[0, 3, 2], [0, 3, 1], [1, 1, 1], [3, 0, 1]]],
    3: [[[1, 4, 0], [0, 0, 4], [0, 1, 2]], [[2, 2, 0], [3, 1, 0], [0, 5, 1]]],
    5: [[[1, 1, 1, 0], [0, 1, 2, 0]], [[1, 0, 2, 0], [0, 1, 1, 1]], [[0, 0, 2, 1], [0, 2, 2, 0]]],
    8: [[[0, 1, 0, 0], [1, 0, 0, 0]], [[0, 0, 1, 0], [0, 1, 0, 0]], [[0, 0, 0, 1], [0, 0, 1, 0]]],
    10: [[[0, 1, 0], [1, 0, 0]], [[0, 0, 1], [0, 1, 0]], [[0, 0, 1], [1, 0, 0]]],
}


def figure(number):
    return (
        Tableaux.from_violations(FIGURES[number])
        if number in FIGURES
        else counterexample_tableau(5)
    )


def random_tableaux(seed, shape=(3, 4, 4)):
    return Tableaux.from_violations(np.random.default_rng(seed).integers(0, 3, shape))


def languages(tableaux, theory):
    typology = Typology(tableaux, theory)
    return {
        tuple(tied[0] for tied in typology.winners(picks)): grammar
        for picks, grammar in typology.languages()
    }


def some_weights_fit(rows, signed=False):
    bounds = (None, None) if signed else (0, None)
    return linprog(np.zeros(rows.shape[1]), -rows, -np.ones(len(rows)), bounds=bounds).success


@pytest.mark.parametrize(
    ("number", "hg", "ot", "possible"),
    [(1, 3, 2, 4), (3, 9, 5, 9), (5, 8, 8, 8), (8, 8, 8, 8), (10, 6, 6, 8), (19, 5, 5, 5)],
)
def test_the_papers_figures(number, hg, ot, possible):
    for theory, count in ((HG, hg), (OT, ot)):
        assert len(languages(figure(number), theory)) == count
        assert shattering(figure(number), theory).shattered == (count == possible)


def test_figure_1():
    tableau = figure(1)
    assert predict(tableau, OT, [3, 2, 1]).argmax() == 1
    assert predict(tableau, HG, [0.1, 0.3, 0.5]).argmax() == 3
    assert predict(tableau, HG, [0.4, 0.5, 0.1]).argmax() == 2
    assert bounded(tableau, 0, OT) == bounded(tableau, 0, HG) == ("simply", [1])
    assert (bounded(tableau, 2, OT), bounded(tableau, 2, HG)) == (("collectively", [1, 3]), None)


def test_figures_8_10_and_11():
    assert shattered_tableaux(4).violations.tolist() == figure(8).violations.tolist()
    # a ≻ b, c ≻ d and f ≻ e, or the reverse of all three.
    assert abs(impossible_orientation(binary_points(figure(10))) @ [1, 1, -1]) == 3
    point = binary_points(Tableaux.from_violations([[[1, 1, 2, 0], [0, 1, 1, 1]]]))
    assert point.tolist() == [[-1, 0, -1, 1]]


@pytest.mark.parametrize("seed", range(15))
def test_ot_equals_brute_force_and_lies_within_hg(seed):
    tableaux = random_tableaux(seed, (3, 4, 5))
    brute = Counter(
        tuple(
            min(span, key=lambda c: tableaux.violations[c, order].tolist())
            for span in tableaux.spans
        )
        for order in map(list, permutations(range(5)))
    )
    typology, found = Typology(tableaux, OT), languages(tableaux, OT)
    volumes = {
        tuple(t[0] for t in typology.winners(p)): v for p, v in r_volumes(typology.contests).items()
    }
    assert volumes == {winners: Fraction(count, 120) for winners, count in brute.items()}
    assert set(found) == set(brute) <= set(languages(tableaux, HG))
    for winners, strata in found.items():
        assert OT.right(
            tableaux.pairs(np.array(winners)).differences(tableaux.violations),
            ranking_values(strata),
        ).all()


@pytest.mark.parametrize("seed", range(5))
def test_hg_equals_trying_every_combination(seed):
    tableaux = random_tableaux(seed)
    firsts = [[equals[0] for equals in tableaux.profiles(i)] for i in range(3)]
    rows = {
        w: tableaux.pairs(np.array(w)).differences(tableaux.violations) for w in product(*firsts)
    }
    found = languages(tableaux, HG)
    assert set(found) == {winners for winners in rows if some_weights_fit(rows[winners])}
    assert all(
        (rows[winners] @ weights > 0).all() and min(weights) > 0
        for winners, weights in found.items()
    )


def test_shares_of_weight_space():
    # w₁ > 2w₂ on a third of the line w₁ + w₂ = 1.
    share = sample_weight_space([np.array([[0, 2], [1, 0]])], [(0,)])[0,] / WEIGHT_SAMPLES
    error = share_error(share, WEIGHT_SAMPLES)
    assert abs(share - 1 / 3) < 4 * error < 0.01


@pytest.mark.parametrize("k", [1, 2, 3, 4, long(5), long(6)])
def test_k_minus_one_tableaux_are_shattered_and_no_k_are(k):
    for theory in (OT, HG) if k > 1 else ():
        assert len(shattering(shattered_tableaux(k), theory).grammars) == 2 ** (k - 1)
    for seed in range(20):
        tableaux = random_tableaux(seed, (k, 2, k))
        points = binary_points(tableaux)
        assert not some_weights_fit(points * impossible_orientation(points)[:, None])
        assert len(languages(tableaux, HG)) < 2**k


@pytest.mark.parametrize("seed", range(6))
def test_vc_dimensions_equal_brute_force(seed):
    tableaux = random_tableaux(seed, (2, 3, 4))
    points = [
        tableaux.violations[b] - tableaux.violations[a]
        for s in tableaux.spans
        for a, b in combinations(s, 2)
    ]
    fits = {
        "ot": lambda rows: any(OT.right(rows, np.array(r)).all() for r in permutations(range(4))),
        "hg": some_weights_fit,
        "hg_signed": lambda rows: some_weights_fit(rows, signed=True),
    }
    for theory, found in vc_dimensions(tableaux).items():

        def shattered(rows, theory=theory):
            return all(
                fits[theory](np.array(rows) * np.array(o)[:, None])
                for o in product([1, -1], repeat=len(rows))
            )

        assert found.lower == found.upper
        assert shattered(
            [tableaux.violations[b] - tableaux.violations[a] for a, b in found.shattered]
        )
        assert not any(map(shattered, combinations(points, found.lower + 1)))


def test_a_search_cut_short_gives_bounds():
    found = vc_dimensions(random_tableaux(0, (4, 4, 6)), seconds=0)
    assert found["ot"].lower < found["ot"].upper == 5


def test_sample_sizes_and_entropy():
    assert pac_sample_sizes(3, 0.1, 0.05) == (
        math.ceil(240 * math.log2(130)),
        math.ceil(9 * math.log(20)),
    )
    assert pac_sample_sizes(100, 0.1, 0.05)[1] in (71, 72)
    assert vc_entropy(shattered_tableaux(2), HG, 5) == (1, 0)
