"""A heard form that ties with an unheard one, and rankings from forms with several parses."""

import itertools
from dataclasses import replace

import numpy as np
import pytest
from bs4 import BeautifulSoup

from analysis.answers.evidence import NO_GRAMMAR_ALONE
from erclab import Serial, Tableaux, check, rank, read_system
from tests.helpers import long

TIE = """
[features]
segments = "ʔ l k h n i"
[gen]
syllables = "CV(C)"
delete = true
insert = "i"
[constraints]
Max = "max"
Dep = "dep"
[data]
"ʔilk-hin" = %s
"""
TYPED = Tableaux([*"AB"], ["x"], [*"abc"], [0, 3], [1, 0, 0], [[0, 1], [0, 1], [1, 0]])


def answers(tmp_path, heard):
    (tmp_path / "tie.toml").write_text(TIE % heard, "utf-8")
    system = read_system(tmp_path / "tie.toml")
    serial = Serial(system)
    return check(system.tableaux()), rank(system.tableaux()), serial.check(), serial.rank()


def test_a_tie_with_an_unheard_form_is_said_first_and_the_rest_gets_its_grammar(tmp_path):
    for answer in answers(tmp_path, '"ʔi.lik.hin"'):
        assert str(answer).startswith(NO_GRAMMAR_ALONE) and "a ranking fits" not in str(answer)
        found = answer.json()
        assert found["unheard_ties"] == [
            {"input": "ʔilk-hin", "candidates": ["ʔi.lik.hin", "ʔil.ki.hin"]}
        ]
        assert not found.get("ot_consistent") and not found.get("hg_consistent")
        assert found["strata"] == [["Max"], ["Dep"]]


def test_a_tie_between_heard_forms_fits(tmp_path):
    checked, ranked, *serial = answers(tmp_path, '["ʔi.lik.hin", "ʔil.ki.hin"]')
    assert not any(one.unheard_ties for one in (checked, ranked, *serial))
    assert checked.ot_consistent and serial[0].hg_consistent


def test_typed_tableaux_say_so_too_and_on_their_page(tmp_path):
    found = check(TYPED)
    assert (found.ot_consistent, found.hg_consistent, found.strata) == (
        False,
        False,
        [["A"], ["B"]],
    )
    rank(TYPED).write(tmp_path / "page.html")
    page = BeautifulSoup((tmp_path / "page.html").read_bytes(), "html.parser")
    assert page.main.p.text == NO_GRAMMAR_ALONE


def test_a_form_that_another_trial_heard_is_not_unheard():
    marks = np.tile(TYPED.violations, (2, 1))
    trials = Tableaux([*"AB"], ["x", "x"], [*"abcabc"], [0, 3, 6], [1, 0, 0, 0, 1, 0], marks)
    assert check(trials).ot_consistent


def test_a_parse_that_escapes_the_tie_is_taken():
    for marks in itertools.permutations([[0, 1], [1, 0]]):
        hidden = replace(TYPED, violations=[*marks, [0, 1]], overt=["heard", "heard", "other"])
        found = check(hidden)
        assert found.ot_consistent and found.hg_consistent and found.strata == [["B"], ["A"]]
        assert list(map(str, rank(hidden).arguments)) == ["B ≫ A"]


@pytest.mark.parametrize("seed", [*range(12), *map(long, range(12, 30))])
def test_with_hidden_structure_rank_proves_what_every_fitting_ranking_has(seed):
    random, names = np.random.default_rng(seed), [*"ABCDE"]
    marks = random.integers(0, 3, (3, 5, 5))
    overt = ["heard", "heard", "heard", "x", "y"] * 3
    starts, heard = [0, 5, 10, 15], [1, 0, 0, 0, 0] * 3
    data = Tableaux(names, [*"ijk"], [*"abcde"] * 3, starts, heard, np.vstack(marks), overt=overt)

    def fits(order):
        rows = marks[:, :, order].tolist()
        return all(min(table[:3]) < min(table[3:]) for table in rows)

    fitting = list(filter(fits, itertools.permutations(range(5))))
    found = rank(data)
    assert check(data).ot_consistent == bool(fitting)
    if fitting:
        assert found.rankings == len(fitting)
        assert fits([names.index(name) for stratum in found.strata for name in stratum])
        always = {
            (names[a], names[b])
            for a, b in itertools.permutations(range(5), 2)
            if all(order.index(a) < order.index(b) for order in fitting)
        }
        single = [one for one in found.most_informative_basis if len(one.winners) == 1]
        assert {(one.winners[0], low) for one in single for low in one.losers} <= always
        needed = [
            name
            for k, name in enumerate(names)
            if not any(map(fits, itertools.permutations({*range(5)} - {k})))
        ]
        assert found.needed == needed
