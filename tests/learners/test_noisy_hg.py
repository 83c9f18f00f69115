"""Noisy HG and its variants, against exact chances and Praat."""

from dataclasses import replace

import numpy as np
import parselmouth
import pytest
from parselmouth.praat import call
from scipy.stats import norm

import erclab
from analysis.theory.conflicts import bounded
from erclab import Gaussian, Grammar, Tableaux, Theory
from learners.grammars.contenders import contenders
from learners.grammars.harmony import NoisyHarmony
from tests.helpers import EXAMPLES, long
from tests.learners.test_against_praat import in_praat, praats_shares


@pytest.mark.parametrize("theory", [Theory.OT, Theory.HG])
def test_contenders_are_the_candidates_that_are_not_bounded(theory):
    tableaux = Tableaux.from_violations(np.random.default_rng(0).integers(0, 5, (12, 9, 3)))
    free = [bounded(tableaux, index, theory) is None for index in range(108)]
    assert contenders(tableaux.sets, theory).tolist() == free


@pytest.mark.parametrize(
    ("variant", "variance"),
    [
        ({}, 2**2 + 1),
        ({"noise_on": "cells"}, 3**2 + 1 + 1),
        ({"noise_added": "after"}, 1),
        ({"noise_on": "cells", "noise_added": "after"}, 3),
        ({"noise_on": "cells", "noise_added": "after", "noise_in_empty_cells": True}, 4),
        ({"noise_on": "candidates"}, 2),
    ],
    ids=str,
)
def test_each_variant_has_its_exact_chances(variant, variance):
    tableaux = Tableaux.from_violations([[[1, 1], [3, 0]]])
    grammar = Grammar("hg", {"C1": 10, "C2": 19}, Gaussian(sigma=1), NoisyHarmony(**variant))
    assert grammar.predict(tableaux)[0] == pytest.approx(norm.cdf(variance**-0.5), abs=0.005)


def test_a_bounded_candidate_gets_nothing_unless_it_may_tie_as_in_praat(tmp_path):
    tableaux = Tableaux.from_violations([[[0, 0], [1, 0]], [[2, 0], [0, 2], [1, 2]]])
    ours = Grammar("hg", {"C1": 0, "C2": 1}, Gaussian(), NoisyHarmony())
    assert ours.predict(tableaux)[[1, 4]].tolist() == [0, 0]
    assert replace(ours, noise=None).predict(tableaux)[:2].tolist() == [1, 0]
    theirs, _ = in_praat(tableaux, tmp_path)
    call(theirs, "Set decision strategy", "LinearOT")
    for k, value in enumerate(ours.values.values(), 1):
        call(theirs, "Set ranking", k, value, value)
    tying = replace(ours, harmony=NoisyHarmony(bounded_can_tie=True)).predict(tableaux)
    assert tying[1] == pytest.approx(0.25, abs=0.01)
    assert tying == pytest.approx(praats_shares(theirs, tableaux, 2), abs=0.015)


@pytest.mark.slow
@pytest.mark.parametrize(
    ("source", "initial"),
    [
        ("example", 0),
        ("finnish", 1),
        *(long("example", initial) for initial in (1, 100)),
        *(long("finnish", initial) for initial in (0, 100)),
    ],
)
def test_it_learns_what_praat_does_from_small_weights_too(tmp_path, request, source, initial):
    path = EXAMPLES / "deletion.csv"
    if source == "finnish":
        path = (
            request.getfixturevalue("shared") / "tableaux/otsoft/AnttilaFinnishGenitivePlurals.txt"
        )
    tableaux = erclab.read_tableaux(path)
    grammar, pairs = in_praat(tableaux, tmp_path)
    call(grammar, "Set decision strategy", "LinearOT")
    call(grammar, "Reset all rankings", initial)
    call([grammar, pairs], "Learn", 2, "Symmetric all", 1, 100_000, 0.1, 4, 0, "yes", 1)
    ours = erclab.train(tableaux, "nhg", initial=initial).grammar.predict(tableaux)
    common = tableaux.by_input(tableaux.frequencies) >= 100
    assert ours[common] == pytest.approx(praats_shares(grammar, tableaux, 2)[common], abs=0.04)


def test_log_weights_stay_put_and_mean_the_same_in_praat(tmp_path):
    tableaux = erclab.read_tableaux(EXAMPLES / "gang.csv")
    grammar = erclab.train(tableaux, "nhg", exponential=True).grammar
    theirs, pairs = in_praat(tableaux, tmp_path)
    call(theirs, "Set decision strategy", "ExponentialHG")
    call([theirs, pairs], "Learn", 2, "Symmetric all", 1, 100_000, 0.1, 4, 0, "yes", 1)
    values = list(grammar.values.values())
    assert values == pytest.approx(
        [call(theirs, "Get ranking value", k) for k in (1, 2, 3)], abs=0.15
    )
    assert sum(values) == pytest.approx(0, abs=1e-9)
    grammar.save(tmp_path / "saved.OTGrammar", tableaux)
    saved = parselmouth.read(str(tmp_path / "saved.OTGrammar"))
    assert grammar.predict(tableaux) == pytest.approx(praats_shares(saved, tableaux, 2), abs=0.015)
