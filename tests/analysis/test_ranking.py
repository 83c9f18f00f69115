"""Ranking arguments, against OTSoft, plain Fusional Reduction and brute force."""

import itertools
import json
import re
import zipfile
from dataclasses import replace
from fractions import Fraction

import numpy as np
import pandas as pd
import pytest

import erclab
from analysis.documents import Table
from analysis.documents.tableaux import Sheet
from analysis.theory.arguments import DEMANDS_AT_ONCE
from analysis.theory.conditions import weighting_conditions
from erclab import Grammar, InputError, Tableaux, annotate, rank, read_tableaux
from learners.grammars.weighting import positive_weights
from tests.files.test_formats import AWKWARD, write
from tests.helpers import EXAMPLES, RUNS_ONLY, long, random_matrix

DEVOICING, GANG = EXAMPLES / "devoicing.txt", EXAMPLES / "gang.csv"


@pytest.fixture(autouse=True)
def elsewhere(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def as_sets(basis):
    pairs = (one.values() if isinstance(one, dict) else one for one in basis)
    return {(frozenset(winners), frozenset(losers)) for winners, losers, *_ in pairs}


def test_every_answer_of_otsoft(cli, shared):
    folder = shared / "tableaux/otsoft"
    apriori = ["--apriori", folder / "TinyIllustrativeFile_apriori.txt"]
    for name, answers in json.loads((shared / "tableaux/otsoft-answers.json").read_bytes()).items():
        for key, expected in answers.items():
            flags = apriori * key.endswith("apriori") + ["--specific"] * key.endswith("specific")
            if key == "t_order":
                found = cli("typology", folder / name, "--json")["t_order"]["ot"]
                assert sorted(found) == sorted(expected)
            elif "basis" in key:
                found = cli("rank", folder / name, *flags, "--json")
                assert as_sets(found["arguments" if "skeletal" in key else key]) == as_sets(
                    expected
                )
            else:
                method = key.partition("_")[0]
                found = cli("rank", folder / name, "--method", method, *flags, "--json")
                assert found["strata"] == expected


def fusional_reduction(rows):
    """Brasoveanu and Prince's recursion. Yields Ws, informative Ls and skeletal Ls."""

    def fused(some, sign):
        return {k for row in some for k, a in enumerate(row) if a == sign}

    if not rows:
        return
    losers = fused(rows, -1)
    winners = fused(rows, 1) - losers
    residues = [[row for row in rows if row[k] == 0] for k in winners]
    residue = [row for some in residues for row in some]
    if skeletal := losers - fused(residue, -1):
        yield winners, losers, skeletal
    for some in residues:
        yield from fusional_reduction(some)


def fits(rows, order):
    return all(next(row[k] for k in order if row[k]) > 0 for row in rows)


@pytest.mark.parametrize("seed", [*range(12), *map(long, range(12, 40))])
def test_the_arguments_admit_exactly_the_rankings_that_fit(seed):
    tableaux = erclab.Random(rows=3 + seed % 8, density=0.2 + seed % 3 / 5, seed=seed).tableaux(6)
    rows, names, found = np.sign(tableaux.matrix).tolist(), tableaux.constraints, rank(tableaux)
    orders = list(itertools.permutations(range(6)))

    def admitted(arguments):
        signs = [[(c in one.winners) - (c in one.losers) for c in names] for one in arguments]
        return {order for order in orders if fits(signs, order)}

    fitting = {order for order in orders if fits(rows, order)}
    assert admitted(found.arguments) == admitted(found.most_informative_basis) == fitting
    assert found.rankings == len(fitting)
    for argument in found.arguments:
        proof = [[pair.differences.get(c, 0) for c in names] for pair in argument.pairs]
        assert {order for order in orders if fits(proof, order)} <= admitted([argument])
    twin = [[[names[k] for k in side] for side in one] for one in fusional_reduction(rows)]
    answer = found.json()
    assert as_sets(answer["arguments"]) == as_sets((w, skeletal) for w, _, skeletal in twin)
    assert as_sets(answer["most_informative_basis"]) == as_sets(twin)
    for method in ("bcd", "lfcd"):
        strata = rank(annotate(tableaux, faithfulness=names[:3]), method).strata
        assert tuple(names.index(c) for stratum in strata for c in stratum) in fitting


@pytest.mark.slow
def test_a_tie_is_reported_and_faithfulness_stays_low(cli, tmp_path):
    text = (
        "Input,Output,Frequency,*A,Max,Lin,*B\nKind,,,,,F,\nx,a,1,1\n,b,,,1,1\ny,c,,,,,1\n,d,,,,1\n"
    )
    (tmp_path / "a.csv").write_text(text)
    found = cli("rank", "a.csv", "--method", "bcd", "--json")
    assert found["strata"] == [["*B"], ["Max"], ["*A"], ["Lin"]]
    assert found["ties"] == ["Stratum 2 broke a tie: {Max} was taken, and {Lin} is as good."]
    assert (found["unobserved"], found["r_measure"]) == ([{"input": "y", "outputs": ["d"]}], 3)
    assert cli("rank", "a.csv", "--json")["unobserved"][0]["outputs"] == ["c", "d"]
    assert cli("rank", "a.csv", "--markedness", "Lin", "--json")["kinds"]["Lin"] == "markedness"
    runs = erclab.sweep("experiment=file", "data.path=a.csv", "rule=bcd,lfcd", "seed=0", *RUNS_ONLY)
    assert runs.weights[0].tolist() == [-2, -1, -3, 0] and set(runs.status) == {"converged"}


def test_counting_stops_and_says_so():
    found = rank(erclab.Random(rows=40, seed=1).tableaux(30), seconds=0)
    assert found.rankings is None and "ran out of time" in str(found) and found.arguments


def test_a_priori_rankings_are_kept_by_every_ot_answer(cli, tmp_path):
    (tmp_path / "a.csv").write_text(
        'Input,Output,Frequency,A,"Id(a,b)",C\nx,a,1,,1\n,b,,,,1\ny,c,,1\n,d,,,1\n'
    )
    flag = "--apriori", "Id(a,b) >> A"
    for command in ("check", "rank"):
        assert cli(command, "a.csv", *flag, "--json")["strata"] == [["C"], ["Id(a,b)"], ["A"]]
    languages = cli("typology", "a.csv", *flag, "--json")["ot"]
    assert {one["winners"][0][0]: one["r_volume"] for one in languages} == {"a": "1/3", "b": "2/3"}
    assert all(one["winners"][1] == ["c"] for one in languages)
    for rule, gap in (
        ("gla", 1),
        ("edcd", 1),
        ("mrcd", 1),
        ("rvolume", 1),
        ("gla --noise gaussian", 20),
    ):
        weights = cli("learn", "a.csv", *flag, "--rule", *rule.split(), "--json")["weights"]
        assert weights["C"] > weights["Id(a,b)"] >= weights["A"] + gap
    cli("convert", "a.csv", "a.OTGrammar", *flag)
    assert read_tableaux("a.OTGrammar").apriori == (("Id(a,b)", "A"),)
    assert "a priori: Id(a,b) ≫ C" in cli("check", "a.csv", "--apriori", "{Id(a,b), A} ≫ C")
    assert "cycle: C ≫ A ≫ C" in cli("rank", "a.csv", "--apriori", "A >> C; C >> A", status=2)
    assert "no constraint named 'B'" in cli("rank", "a.csv", "--apriori", "A >> B", status=2)


@pytest.mark.parametrize("seed", range(10))
def test_weighting_conditions_are_the_data_with_nothing_redundant(seed):
    matrix = random_matrix(seed, rows=15, n=4)
    kept, complete = weighting_conditions(matrix, 60)
    assert complete
    for index, row in enumerate(matrix):
        others = matrix[[other for other in kept if other != index]]
        assert (positive_weights(np.vstack([others, -row])) is not None) == (index in kept)


def test_many_rows_give_what_all_of_them_together_prove():
    """There are several batches of demands, and most conditions are dropped without a program."""
    rows = np.random.default_rng(0).integers(-2, 3, (6_000, 8))
    decided = rows[:, :3].any(axis=1)
    rows = rows[decided] * np.sign(rows[decided, (rows[decided] != 0).argmax(axis=1)])[:, None]
    assert len(np.unique(np.sign(rows), axis=0)) > 4 * DEMANDS_AT_ONCE
    found = rank(Tableaux.from_matrix(rows), seconds=60)
    assert list(map(str, found.arguments)) == ["C1 ≫ C2", "C2 ≫ C3", "C3 ≫ C4, C5, C6, C7, C8"]
    kept = [
        [one.pair.differences.get(f"C{k + 1}", 0) for k in range(8)]
        for one in found.weighting_conditions
    ]
    # Weights that differ widely in size, so that many fit and many nearly do.
    weights = np.exp(np.random.default_rng(1).normal([6, 4, 2, 0, 0, 0, 0, 0], 1, (2_000, 8))).T
    fit = (rows @ weights > 0).all(axis=0)
    assert 20 < fit.sum() < 1_000 and (fit == (np.array(kept) @ weights > 0).all(axis=0)).all()
    hurried, is_complete = weighting_conditions(rows, 0)
    assert not is_complete and (fit == (rows[hurried] @ weights > 0).all(axis=0)).all()


def test_gang_effects_are_pointed_out():
    conditions = rank(read_tableaux(GANG)).weighting_conditions
    assert [str(one) for one in conditions if one.gang_effect] == [
        "*VoicedGeminate + *TwoVoiced > Ident(voice)  (a gang effect)"
    ]
    counting = rank(Tableaux.from_matrix([[1, -1], [-1, 2]])).weighting_conditions
    assert [one.gang_effect for one in counting] == [False, True]
    hurried = rank(read_tableaux(GANG), seconds=0).weighting_conditions
    assert {one.gang_effect for one in hurried} == {None}


def test_the_diagram_shows_a_disjunction_as_one():
    diagram = rank(Tableaux.from_matrix([[1, 1, -1, 0, 0], [0, 0, 1, -1, 0]])).diagram()
    edges = {
        (diagram.nodes[a].label, diagram.nodes[b].label, dashed) for a, b, dashed in diagram.edges
    }
    assert edges == {
        ("C1", "or", True),
        ("C2", "or", True),
        ("or", "C3", False),
        ("C3", "C4", False),
    }
    assert "anywhere: C5" in diagram.caption


def test_the_typology_is_one_table(cli):
    printed = cli(
        "typology",
        GANG,
        "--out",
        "t.csv",
        "--out",
        "t.xlsx",
        "--out",
        "t.html",
        "--t-order",
        "t.dot",
    )
    for table in (pd.read_csv("t.csv"), pd.read_excel("t.xlsx", engine="calamine")):
        assert table.baggu.tolist() == ["baggu", *["bakku"] * 4]
        assert table["share of rankings"].sum() == pytest.approx(1)
    assert "baggu → baggu  implies  webbu → webbu" in printed
    found = erclab.typology(read_tableaux(GANG))
    assert sum(one.r_volume for one in found.ot) == Fraction(1)
    assert str(found.ot[0].arguments[0]) == "Ident(voice) ≫ *VoicedGeminate, *TwoVoiced"


def test_hg_can_break_an_implication_of_ot():
    rows = [[1, -1, 0], [1, 0, -1], [1, -1, -1]]
    order = erclab.typology(Tableaux.from_matrix([*rows, [2, -1, 0]])).t_order
    assert ("x4", "y", "x1", "y") in set(order["ot"]) - set(order["hg"])


def grids(tableaux, grammar, style="violation"):
    _, verdict, *blocks = Sheet(tableaux, grammar, style).document()
    return verdict, [one for one in blocks if isinstance(one, Table)]


def texts(grid):
    return [[cell.text + "#" * cell.shaded for cell in row] for row in grid.head + grid.body]


def test_tableaux_follow_the_conventions():
    tableaux = Tableaux.from_violations([[[0, 1, 0, 2], [2, 0, 0, 0], [0, 2, 1, 0]]])
    grammar = Grammar("ot", {"C1": 2, "C2": 1, "C3": 1, "C4": 0})
    _, (grid,) = grids(tableaux, grammar)
    assert texts(grid)[1:] == [
        ["☞", "a. y", "", "*", "", "**#"],
        ["", "b. z1", "*!*", "#", "#", "#"],
        ["", "c. z2", "", "**(!)", "*(!)", "#"],
    ]
    assert grid.dashed == {4}
    assert texts(grids(tableaux, grammar, "comparative")[1][0])[1] == [
        "",
        "a. y ≻ z1",
        "W",
        "L",
        "",
        "L",
    ]
    assert texts(grids(tableaux, grammar, "combined")[1][0])[2][2:4] == ["*!* W", "L#"]


def test_tableaux_tell_the_truth(cli, tmp_path):
    cli(
        "learn", EXAMPLES / "mistake.csv", "--rule", "edcd", "--max-errors", 100, "--html", "x.html"
    )
    page = (tmp_path / "x.html").read_text("utf-8")
    assert (
        "without converging" in page
        and "This grammar fails" in page
        and ">✗<" in page
        and ">☹<" in page
    )
    pair = Tableaux.from_matrix([[1, -1]])
    verdict, (tied,) = grids(pair, Grammar("ot", {"C1": 0, "C2": 0}))
    assert (
        [row[0] for row in texts(tied)[1:]] == ["☞", "✗"]
        and "fails" in verdict
        and tied.dashed == {3}
    )
    varying = replace(pair, frequencies=[70, 30])
    _, (grid,) = grids(varying, erclab.fit_maxent(varying).grammar)
    assert [row[2:4] for row in texts(grid)] == [
        ["observed", "predicted"],
        ["", ""],
        ["0.700"] * 2,
        ["0.300"] * 2,
    ]
    assert texts(grid)[1][1] == "weight"
    assert (
        "does not predict how the data vary" in grids(varying, Grammar("ot", {"C1": 1, "C2": 0}))[0]
    )


@pytest.mark.slow
def test_names_stay_text_in_every_page_and_diagram(cli, tmp_path):
    names = "*Coda <s>", '$a_b$ "&amp;\\n'
    pair = replace(Tableaux.from_matrix([[1, -1]]), constraints=names, inputs=("/ʔəŋ/",))
    flags = [f"--page=a.{end}" for end in ("html", "tex", "docx")] + [
        "--diagram=a.svg",
        "--diagram=a.dot",
    ]
    cli("rank", write(pair, tmp_path / "in.xlsx"), *flags)
    page, latex, drawing, dot = (
        (tmp_path / f"a.{end}").read_text("utf-8") for end in ("html", "tex", "svg", "dot")
    )
    word = zipfile.ZipFile("a.docx").read("word/document.xml").decode()
    for text in (page, drawing, word):
        assert "*Coda &lt;s&gt;" in text and "$a_b$" in text and "<s>" not in text
    assert all("ʔəŋ" in text for text in (page, latex, word))
    assert r"\$a\_b\$" in latex and (tmp_path / re.search(r"\{(\S+pdf)\}", latex)[1]).exists()
    assert r'label="$a_b$ \"&amp;amp;\\n"' in dot
    cli("rank", write(AWKWARD, tmp_path / "b.txt"), "--page", "b.docx", "--tableaux", "combined")


def test_there_is_no_diagram_without_a_ranking():
    with pytest.raises(InputError, match="no ranking fits"):
        rank(read_tableaux(GANG)).diagram()
    assert rank(read_tableaux(DEVOICING)).needed == ["*VoicedCoda", "Ident(voice)"]
