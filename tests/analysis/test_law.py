from collections import Counter
from fractions import Fraction

import numpy as np
import pytest

import erclab
from analysis.theory import law
from learners.learning import learn
from learners.rules import Truncated
from learners.tableaux.families import counterexample
from pipeline.files.sources import Triangular
from tests.helpers import ROOT, long


@pytest.mark.parametrize(
    ("rule", "n", "least", "most", "values", "mean", "sd"),
    [
        ("perceptron", 4, 66, 66, 1, 66, 0),
        ("perceptron", 6, 2929, 3391, 9, 3266.658408, 120.917555),
        ("clip", 4, 60, 79, 18, 65.744943, 2.598861),
        ("clip", 5, 516, 700, 180, 602.344331, 17.923893),
        ("unchanged", 5, 504, 699, 104, 582.410625, 21.222938),
    ],
)
def test_the_known_laws_and_their_replay(cli, monkeypatch, rule, n, least, most, values, mean, sd):
    monkeypatch.setattr(law, "PRUNE_EVERY", 20_000)
    words = (
        ["perceptron"]
        if rule == "perceptron"
        else ["truncated", "--set", f"rule.truncation={rule}"]
    )
    found = cli("law", "--n", n, "--rule", *words, "--json")
    assert (found["min"], found["max"], len(found["distribution"])) == (least, most, values)
    assert (found["mean"], found["sd"]) == pytest.approx((mean, sd), abs=1e-6)
    for path in (found["shortest"], found["longest"]):
        learner = rule if rule == "perceptron" else Truncated(truncation=rule)
        replay = learn(counterexample(n), learner, draw=path)
        assert (replay.status, replay.errors) == ("converged", len(path))


def test_footnote_12(cli):
    words = "law", "--n", 8, "--rule", "edra", "--json"
    assert cli(*words)["exact_distribution"] == {"33": "1"}
    rounded = cli(*words, "--set", "arithmetic=float")["exact_distribution"]
    assert set(rounded) == {"31", "33"}
    assert sum(map(Fraction, rounded.values())) == 1


def test_it_stops_and_says_so(cli):
    assert "the limit is 100,000" in cli(
        "law", "--n", 5, "--rule", "gla", "--max-states", "1e5", status=2
    )
    assert "no noise" in cli("law", "--n", 5, "--rule", "edra", "--set", "noise=uniform", status=2)


@pytest.mark.parametrize(("b", "n"), [(1, 2), (1, 4), long(1, 6), (2, 4), (3, 3)])
def test_on_triangular_rows_every_order_of_the_data_gives_the_best_case(b, n):
    tableaux = Triangular(b=b).tableaux(n)
    assert tableaux.matrix[:2].tolist() == [[1] + [-b] * (n - 1), [0, 1] + [-b] * (n - 2)]
    count = ((b + 1) ** (2 * n) - 1) // ((b + 1) ** 2 - 1)
    found = erclab.law(tableaux, "perceptron")
    assert found.min == found.max == erclab.Bounds(tableaux).best_case == count


def test_it_is_the_law_of_the_learner_that_learn_runs(cli):
    words = ROOT / "tests/cases/grids/skewed.csv", "--rule", "perceptron", "--json"
    found = cli("law", *words)
    assert found["distribution"][str(cli("learn", *words)["errors"])] > 0.99
    assert found["min"] == 2929 and found["mean"] < 2930
    assert cli("law", *words, "--set", "draw=uniform")["mean"] == pytest.approx(3266.658408)
    one_tableau = "counterexample", "--n", 4, "--rule", "perceptron", "--json"
    assert cli("law", *one_tableau)["distribution"] == {
        str(cli("learn", *one_tableau)["errors"]): 1
    }


@pytest.mark.parametrize("loser", ["optimum", "uniform"])
def test_uneven_tableaux_with_several_losers_against_a_plain_recursion(loser):
    tables = [[[0, 1, 1], [1, 0, 0], [2, 0, 1], [1, 1, 0]], [[0, 0, 2], [0, 1, 0], [1, 0, 0]]]
    counts = [7, 2]

    def errors_from(weights):
        options = []
        for (winner, *rivals), count in zip(tables, counts, strict=True):
            rows = np.array(rivals) - winner
            wrong = [row for row in rows if row @ weights <= 0]
            if loser == "uniform":
                options += [(row, Fraction(count, len(rows))) for row in wrong]
            elif wrong:
                options.append((min(wrong, key=lambda row: row @ weights), Fraction(count)))
        law, total = Counter({0: 0 if options else 1}), sum(share for _, share in options)
        for row, share in options:
            for errors, chance in errors_from(weights + row).items():
                law[errors + 1] += chance * share / total
        return +law

    tableaux = erclab.Tableaux.from_violations(tables)
    tableaux = tableaux.with_frequencies(np.array([7, 0, 0, 0, 2, 0, 0]))
    found = erclab.law(tableaux, "perceptron", **{"loser": loser} if loser == "uniform" else {})
    expected = errors_from(np.zeros(3, dtype=int))
    assert len(expected) > 1 and found.exact_distribution == expected
    assert found.distribution == pytest.approx({t: float(p) for t, p in expected.items()})
    assert learn(tableaux, "perceptron", draw=found.longest).errors == found.max
