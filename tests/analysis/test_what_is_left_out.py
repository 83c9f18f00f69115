"""Answers say what is impossible, and what the candidates that they do not list are given."""

import math
import re

import pandas as pd
import pytest

import erclab
from erclab import Grammar, Tableaux, apply_grammar, read_system
from tests.helpers import EXAMPLES, INLINE

pytestmark = pytest.mark.slow
DEVOICING = EXAMPLES / "final_devoicing.toml"


@pytest.mark.parametrize(("theory", "is_impossible"), [("ot", True), ("hg", False)])
def test_a_bounded_form_is_impossible_unless_noise_can_make_a_weight_negative(
    theory, is_impossible
):
    data = Tableaux([*"AB"], ["x"], [*"ab"], [0, 2], [9, 1], [[1, 0], [1, 1]])
    found = apply_grammar(Grammar(theory, {"A": 50, "B": 50}, "gaussian"), data)
    assert (found.log_likelihood == -math.inf) == is_impossible
    assert ("impossible: x → b (by a)." in str(found)) == is_impossible
    assert ("half a sample" in str(found)) != is_impossible


def test_a_systems_tableau_in_maxent_accounts_for_all_the_probability():
    system = read_system(DEVOICING)
    found = erclab.tableau(Grammar("maxent", dict.fromkeys(system.constraints, 2)), system, "rad")
    (rest,) = map(float, re.findall(r"together have a probability of (0\.\d+)", str(found)))
    shown = sum(row["predicted"] for row in found.json()["tableaux"])
    assert rest > 0.005 and shown + rest == pytest.approx(1, abs=0.001)


def test_a_reports_shares_for_a_system_add_up(undrawn, tmp_path):
    words = "experiment=file", f"data.path={DEVOICING}", "rule=batch_maxent", "seed=0"
    erclab.sweep(*words, "rule.prior_variance=10", *INLINE, f"out={tmp_path}")
    table = pd.read_csv(tmp_path / "report/tables/frequencies.csv")
    assert table.iloc[:, -1].groupby(table.input).sum().to_numpy() == pytest.approx(1)


def test_a_learner_says_which_candidates_it_met():
    data = erclab.read_tableaux(DEVOICING)
    assert "contenders alone" in str(erclab.train(data, "perceptron", loser="uniform"))
    assert "summed over all that Gen makes" in str(erclab.fit_maxent(data, prior_variance=10))
