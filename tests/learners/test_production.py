"""The `production` engine, step for step against its twin; and the one test of being right."""

from dataclasses import replace
from fractions import Fraction
from itertools import product

import numpy as np
import pytest
from scipy.stats import norm

import erclab
from analysis.theory.conflicts import bounded
from erclab import Gaussian, Grammar, Metrics, Tableaux, Theory, Uniform, learn
from learners.engines import trainer_of
from learners.grammars.harmony import NoisyHarmony
from learners.rules import NoisyHG
from learners.training.learner import Learner
from learners.training.task import Task
from learners.training.trainer import Run
from tests.helpers import ROOT, long
from tests.learners.test_twins_on_tableaux import ranked_tableaux
from tests.learners.test_winners import tied_case
from tests.production_twin import Producer

HIDDEN_TIE = ROOT / "tests/cases/hidden-tie.csv"
VARIANTS = [
    {},
    {"bounded_can_tie": True},
    {"exponential": True},
    {"noise_added": "after"},
    {"noise_on": "cells"},
    {"noise_on": "cells", "noise_added": "after"},
    {"noise_on": "cells", "noise_added": "after", "lowest_weight": 1},
    {"noise_on": "cells", "noise_added": "after", "noise_in_empty_cells": True},
    {"noise_on": "candidates"},
]


def steps(tableaux, seed, **settings):
    """The values after each error."""
    trainer, run = trainer_of(Task(tableaux, Learner(stop="never", **settings))), Run(seed)
    while True:
        before = run.errors
        trainer.train([run], before + 1)
        if run.errors == before:
            return
        assert run.engine == "production"
        yield run.weights.tolist()


def can_win(tableaux, variant):
    candidates = range(len(tableaux.candidates))
    if variant in ({}, {"exponential": True}):
        return [bounded(tableaux, one, Theory.HG) is None for one in candidates]
    return [True for _ in candidates]


def as_floats(twin):
    return [list(map(float, theta)) for theta in twin]


@pytest.mark.parametrize("variant", VARIANTS, ids=str)
def test_noisy_hg_equals_its_twin_step_for_step(variant):
    whole = ranked_tableaux(2)
    tableaux = replace(whole, frequencies=whole.frequencies + (np.arange(30) % 7 == 2))
    if not variant.get("exponential"):
        tableaux = replace(tableaux, violations=tableaux.violations / [1, 2, 1, 4])
    ours = list(steps(tableaux, 1, rule=NoisyHG(**variant), noise=Uniform(), rate=1, max_data=150))
    twin = Producer(tableaux, "perceptron", 1, 2, variant, can_win(tableaux, variant))
    expected = list(twin.steps("rip", [Fraction(0)] * tableaux.n, 150))
    if variant.get("exponential"):
        expected = [[value - sum(theta) / len(theta) for value in theta] for theta in expected]
    assert ours == as_floats(expected)
    assert len(ours) > 20


@pytest.mark.slow
@pytest.mark.parametrize(
    ("rule", "parse"),
    [
        *product(["gla", "edra", "perceptron", "nhg"], ["rip", "rrip"]),
        *product(["gla", "nhg"], ["eip"]),
        *(long(rule, "eip") for rule in ("edra", "perceptron")),
    ],
)
def test_each_parse_equals_its_twin_step_for_step(rule, parse):
    tableaux = Metrics(language=3, max_syllables=2, max_light_syllables=3).tableaux()
    # nhg starts low, so that its weights meet their floor.
    update, variant, initial = ("perceptron", {}, 1) if rule == "nhg" else (rule, None, 100)
    settings = {"noise": Uniform(delta=20), "initial": initial, "max_data": 60}
    ours = list(steps(tableaux, 4, rule=rule, parse=parse, **settings))
    twin = Producer(tableaux, update, 4, 20, variant, can_win(tableaux, variant))
    assert ours == as_floats(twin.steps(parse, [Fraction(initial)] * tableaux.n, 60))
    assert len(ours) > 10


def test_noise_added_after_multiplying_is_floored_with_its_weight():
    """The loser's cell, 2·w + ε, falls to zero or below with a known chance. Then the two tie."""
    tableaux = Tableaux.from_violations([[[0], [2]]])

    def chance_of_loser(when):
        harmony = NoisyHarmony(noise_added=when)
        return Grammar("hg", {"C1": 0.5}, Gaussian(), harmony).predict(tableaux)[1]

    assert chance_of_loser("after") == pytest.approx(norm.cdf(-0.5) / 2, abs=0.005)
    assert chance_of_loser("after_floor") == pytest.approx(norm.cdf(-0.5), abs=0.005)


def test_a_grammar_of_format_1_keeps_its_meaning(tmp_path):
    saved, harmony = tmp_path / "saved.grammar", NoisyHarmony(noise_added="after")
    Grammar("hg", {"C1": 0.5}, Gaussian(), harmony).save(saved)
    assert erclab.read_grammar(saved).harmony == harmony
    saved.write_text(saved.read_text().replace("format_version = 2", "format_version = 1"))
    assert erclab.read_grammar(saved).harmony == NoisyHarmony(noise_added="after_floor")
    with pytest.raises(erclab.InputError, match="before or after"):
        learn([[1, -1]], NoisyHG(noise_added="after_floor"))


def test_noisy_hg_need_not_beat_a_rival_that_it_cannot_produce():
    run = learn([[1, 0]], "nhg")
    assert (run.status, run.errors, run.accuracy) == ("converged", 0, 1)
    # Here the first weight is driven below zero, and stays there.
    assert learn([[1, 0], [-1, 1]], "nhg", "none").status == "converged"
    assert learn([[1, 0]], NoisyHG(bounded_can_tie=True)).weights[0] > 0


def test_forms_with_equal_violations_win_together_with_or_without_parses(cli):
    hidden = erclab.read_tableaux(HIDDEN_TIE)
    observed = replace(hidden, overt=None, candidates=hidden.overt)
    for key in ("strata", "weights", "equal_profiles"):
        assert getattr(erclab.check(hidden), key) == getattr(erclab.check(observed), key)
    assert "x: p = q" in cli("check", HIDDEN_TIE)
    for rule in ("gla", "edcd", "perceptron"):
        assert learn(hidden, rule).status == learn(observed, rule).status == "converged"
    assert erclab.train(hidden, "nhg", max_data=100).run.accuracy == 1


def hidden_case(seed):
    """With few overt forms, so that most have several parses."""
    tableaux, values = tied_case(seed)
    tableaux = Tableaux.from_violations([tableaux.marks[span] for span in tableaux.spans[:2]])
    sounds = np.random.default_rng(seed).choice(list("abc"), len(tableaux.candidates))
    return tableaux, replace(tableaux, overt=tuple(sounds)), values


@pytest.mark.slow
@pytest.mark.parametrize("rule", ["gla", "perceptron", "nhg"])
@pytest.mark.parametrize("cases", [40, long(120)])
def test_a_run_stops_exactly_where_its_grammar_is_right(rule, cases):
    """The compiled test against the plain one. At this rate the values hardly leave their ties."""
    outcomes = set()
    for seed in range(cases):
        observed, hidden, values = hidden_case(seed)
        for tableaux in (observed, hidden):
            settings = {"initial": tuple(values), "rate": 1e-20, "arithmetic": "float"}
            task = Task(tableaux, Learner(rule=rule, noise="none", max_data=1000, **settings))
            if tableaux.is_hidden or len(task.examples.rows):
                trainer, run = trainer_of(task), Run(0)
                trainer.train([run], 1000 if tableaux.is_hidden else 0)
                is_right = task.right(run.weights).all()
                assert (run.status == "converged") == is_right
                outcomes.add((tableaux.is_hidden, bool(is_right)))
                if is_right and rule != "perceptron":
                    diagnosis = erclab.check(tableaux)
                    assert diagnosis.hg_consistent or diagnosis.unheard_ties
    assert len(outcomes) == 4


def test_parse_without_hidden_structure_is_not_ignored_in_silence():
    with pytest.warns(UserWarning, match="parse=eip is ignored"):
        learn([[1, -1]], "gla", parse="eip")
