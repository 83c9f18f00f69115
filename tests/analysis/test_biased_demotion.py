"""BCD and LFCD against a plain twin of the procedures of OTSoft 2.7 (Tesar's and Hayes's)."""

import json
from dataclasses import replace
from itertools import combinations

import numpy as np
import pytest

import erclab
from erclab import Tableaux, rank, read_tableaux
from learners.rules.solvers import BCD
from tests.helpers import ROOT, long

METHODS = [("bcd", False), ("bcd", True), ("lfcd", False)]


class OTSoft:
    """OTSoft's BCD takes no a priori rankings. Here they hold it back as they do its LFCD."""

    def __init__(self, tableaux):
        names, self.marks = tableaux.constraints, tableaux.marks.tolist()
        self.all = range(tableaux.n)
        self.faithful = {k for k in self.all if names[k].startswith("Max")}
        self.apriori = [tuple(map(names.index, pair)) for pair in tableaux.apriori]
        self.pairs = [
            (self.marks[winner], self.marks[rival])
            for winner in tableaux.winners
            for rival in tableaux.spans[tableaux.owners[winner]]
        ]

    def subset(self, j, k):
        is_violated = any(marks[j] > 0 for marks in self.marks)
        return j != k and is_violated and all(marks[j] <= marks[k] for marks in self.marks)

    def open_pairs(self, ranked):
        return [(w, r) for w, r in self.pairs if not any(w[k] < r[k] for k in ranked)]

    def rankable(self, ranked):
        return [
            k
            for k in self.all
            if k not in ranked
            and not any(w[k] > r[k] for w, r in self.open_pairs(ranked))
            and not any(low == k and high not in ranked for high, low in self.apriori)
        ]

    def markedness(self, ranked):
        return [k for k in self.rankable(ranked) if k not in self.faithful]

    def strata(self, method, specific):
        """None where OTSoft says that ranking has failed."""
        strata, ranked = [], []
        while len(ranked) < len(self.all):
            stratum = self.markedness(ranked)
            if not stratum:
                stratum = self.bcd(ranked, specific) if method == "bcd" else self.lfcd(ranked)
            if not stratum:
                return None
            strata.append(stratum)
            ranked = ranked + stratum
        return strata

    def released(self, ranked):
        more = self.markedness(ranked)
        return len(more) + self.released(ranked + more) if more else 0

    def bcd(self, ranked, specific):
        pairs = self.open_pairs(ranked)
        active = [k for k in self.rankable(ranked) if any(w[k] < r[k] for w, r in pairs)]
        if not active:
            return self.rankable(ranked)
        if specific:
            unranked = self.faithful - set(ranked)
            active = [k for k in active if not any(self.subset(j, k) for j in unranked)]
        for size in range(1, len(active) + 1):
            best = max(combinations(active, size), key=lambda s: self.released([*ranked, *s]))
            if self.released([*ranked, *best]):
                return list(best)
        return active

    def lfcd(self, ranked):
        pairs = [(w, r) for w, r in self.open_pairs(ranked) if any(w[k] > r[k] for k in self.all)]
        active = [k for k in self.rankable(ranked) if any(w[k] < r[k] for w, r in pairs)]
        if not active:
            return self.rankable(ranked)
        for k in list(active):
            if any(self.subset(j, k) for j in active):
                active.remove(k)

        def helpers(k):
            general = {j for j in self.faithful if self.subset(k, j)}
            others = set(self.all) - general - {k}
            return min(sum(w[j] < r[j] for j in others) for w, r in pairs if w[k] < r[k])

        return [k for k in active if helpers(k) == min(map(helpers, active))]


def random_language(seed, apriori):
    """Some ranking fits it, and Max3 and Max4 are special cases of Max1 and Max2."""
    rng = np.random.RandomState(seed)
    names = ("*A", "*B", "*C", "Max1", "Max2", "Max3", "Max4", "Max5")
    marks = rng.choice(3, (6, 3, 8), p=[0.6, 0.3, 0.1])
    marks[..., 5:7] = marks[..., 3:5] * rng.randint(2, size=(6, 3, 2))
    if seed % 10 == 0:
        marks[..., 7] *= -1
    order = rng.permutation(8)
    tables = [sorted(table.tolist(), key=lambda row: [row[k] for k in order]) for table in marks]
    pairs = [np.sort(rng.choice(8, 2, replace=False)) for _ in range(apriori)]
    above = tuple({(names[order[high]], names[order[low]]): None for high, low in pairs})
    return replace(Tableaux.from_violations(tables), constraints=names, apriori=above)


def has_equal_columns(tableaux):
    return len(np.unique(tableaux.marks.T, axis=0)) < tableaux.n


def learned_strata(tableaux, method, specific):
    run = erclab.learn(tableaux, BCD(specific=specific) if method == "bcd" else method)
    return [np.flatnonzero(run.weights == x).tolist() for x in np.unique(run.weights)[::-1]]


@pytest.mark.slow
@pytest.mark.parametrize("seeds", [40, long(150)])
@pytest.mark.parametrize("apriori", [0, 3])
@pytest.mark.parametrize(("method", "specific"), METHODS)
def test_the_strata_are_otsofts_wherever_it_finds_any(method, specific, apriori, seeds):
    compared = 0
    for seed in range(seeds):
        tableaux = random_language(seed, apriori)
        ours = learned_strata(tableaux, method, specific)
        if seed < seeds / 10:
            named = [[tableaux.constraints[k] for k in stratum] for stratum in ours]
            assert rank(tableaux, method, specific).strata == named
        order = [k for stratum in ours for k in stratum]
        for row in tableaux.with_apriori_as_data().matrix:
            assert next(row[k] for k in order if row[k]) > 0
        theirs = OTSoft(tableaux).strata(method, specific)
        assert theirs or specific
        if theirs and not has_equal_columns(tableaux):
            assert ours == theirs, seed
            compared += 1
    assert compared > seeds / 2


def test_the_twin_gives_otsofts_own_answers(shared):
    for name, answers in json.loads((shared / "tableaux/otsoft-answers.json").read_bytes()).items():
        tableaux = read_tableaux(shared / "tableaux/otsoft" / name)
        twin = OTSoft(tableaux)
        twin.faithful = {k for k in twin.all if not tableaux.constraints[k].startswith("*")}
        for method, specific in METHODS:
            strata = [[tableaux.constraints[k] for k in s] for s in twin.strata(method, specific)]
            assert strata == answers[method + "_specific" * specific]


@pytest.mark.parametrize("method", ["bcd", "lfcd"])
def test_an_a_priori_ranking_is_no_evidence_of_activity(cli, method):
    path, flag = ROOT / "tests/cases/apriori.csv", ("--apriori", "Ident >> Max")
    found = cli("rank", path, "--method", method, *flag, "--json")
    assert found["strata"] == [["Dep"], ["*Coda"], ["Ident"], ["Max"]]
    learned = cli("learn", path, "--rule", method, *flag, "--json")
    assert learned["weights"] == {"Dep": 0, "*Coda": -1, "Ident": -2, "Max": -3}


def test_specific_bcd_goes_on_where_otsoft_gives_up():
    """Max must be ranked first, but its special case prefers a loser until then."""
    violations = [[[1, 1, 0], [2, 0, 0]], [[0, 0, 1], [1, 0, 0]]]
    tableaux = replace(Tableaux.from_violations(violations), constraints=("Max", "Max-V", "*A"))
    assert OTSoft(tableaux).strata("bcd", True) is None
    assert rank(tableaux, "bcd", specific=True).strata == [["Max"], ["*A"], ["Max-V"]]


def test_lfcd_ranks_equal_constraints_where_otsoft_ranks_the_last_of_them():
    differed = 0
    for seed in range(60):
        tableaux = random_language(seed, apriori=0)
        if has_equal_columns(tableaux) or seed % 10 == 0:
            continue
        doubled = replace(
            tableaux,
            constraints=(*tableaux.constraints, "Max5 again"),
            violations=tableaux.violations[:, [*range(8), 7]],
        )
        theirs = OTSoft(doubled).strata("lfcd", False)
        without_first = ([k for k in stratum if k != 7] for stratum in theirs)
        together = [sorted(s + [7] * (8 in s)) for s in without_first if s]
        assert learned_strata(doubled, "lfcd", False) == together
        differed += theirs != together
    assert differed > 10
