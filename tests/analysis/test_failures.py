"""Each kind of failure, on a case that is built to have it."""

import pickle
from collections import Counter
from dataclasses import replace
from itertools import count, permutations
from unittest.mock import Mock

import numpy as np
import pandas as pd
import pytest

import erclab
from analysis.failures.watching import work_of_watching
from erclab import InputError, Tableaux, counterexample, learn, pater, why_failed
from learners.engines import trainer_of
from learners.training.defaults import make_learner
from learners.training.engine import State
from learners.training.task import Task
from tests.helpers import EXAMPLES, INLINE

FEET = erclab.read_tableaux(EXAMPLES / "feet.csv")
CONTRADICTION = [[1, -1, 0], [-1, 1, 0]]


@pytest.fixture
def short_watch(monkeypatch):
    monkeypatch.setattr("analysis.failures.watching.FURTHER_DATA", 4_000)


def pulls(failure):
    return {(pull.up, pull.down) for circle in failure.pulls for pull in circle}


def test_the_gla_drifts_on_paters_rows_though_a_ranking_fits():
    run = learn(pater(5), "gla", max_errors=1000)
    failure = why_failed(run)
    assert (failure.kind, failure.has_grammar) == ("drifting", True)
    assert {("C3", "C4"), ("C4", "C3")} <= pulls(failure)
    later = learn(pater(5), "gla", max_data=run.state.data_seen + 100_000)
    assert f"by +{(later.weights - run.weights).max():,.0f}" in failure.evidence


@pytest.mark.parametrize("rule", ["gla", "perceptron", "truncated", "averaged", "kernel", "maxent"])
def test_a_contradiction_makes_learners_cycle(rule):
    failure = why_failed(learn(CONTRADICTION, rule, max_errors=100))
    assert (failure.kind, failure.has_grammar) == ("cycling", False)
    assert pulls(failure) == {("C1", "C2"), ("C2", "C1")}


def test_a_cycle_in_step_with_the_looks_is_not_taken_for_standing_still():
    assert why_failed(learn(CONTRADICTION, "gla", draw="cycle", max_data=100)).kind == "cycling"


def test_a_circle_of_three_is_found():
    failure = why_failed(learn([[1, -1, 0], [0, 1, -1], [-1, 0, 1]], "gla", max_errors=100))
    assert pulls(failure) == {("C1", "C2"), ("C2", "C3"), ("C3", "C1")}


def test_a_floor_leaves_a_learner_stuck():
    failure = why_failed(learn([[-1, 0], [0, 1]], "truncated", max_errors=100))
    assert failure.kind == "stuck" and "changed no value" in failure.evidence
    assert [(form.input, form.heard) for form in failure.wrong_forms] == [("x1", "y")]
    assert failure.wrong_forms[0].says == ["y", "z1"] and not failure.pulls


def test_a_value_below_the_floor_of_noisy_hg_drifts():
    assert why_failed(learn([[-1, 0], [0, 1]], "nhg", max_data=1000)).kind == "drifting"


@pytest.mark.slow
@pytest.mark.usefixtures("short_watch")
def test_eip_is_stuck_where_it_never_produces_what_it_hears():
    far = {"Iamb": 100, "FootLeft": 50}
    failure = why_failed(learn(FEET, "gla", "gaussian", parse="eip", initial=far, max_data=1000))
    assert failure.kind == "stuck" and "never produced a parse" in failure.evidence


def test_a_datum_that_is_never_shown_is_never_learned():
    failure = why_failed(learn([[1, -1, 0], [0, 1, -1]], "edcd", draw=[0]))
    assert failure.kind == "stuck" and "no error" in failure.evidence


@pytest.mark.parametrize("rule", ["perceptron", "truncated", "edra", "mrcd"])
def test_a_slow_run_needs_just_the_errors_that_it_lacks(rule):
    engine = "auto" if rule == "mrcd" else "stream"
    run = learn(counterexample(6), rule, max_errors=3, engine=engine)
    before = run.state.to_json()
    lacking = learn(counterexample(6), rule, engine=engine).errors - 3
    failure = why_failed(run)
    assert failure.kind == "slow" and f"after {lacking:,} more errors" in failure.evidence
    assert run.state.to_json() == before


def test_beyond_what_is_watched_only_a_theorem_tells_slow():
    failure = why_failed(learn(counterexample(14), "perceptron", max_errors=1000))
    assert failure.kind == "slow" and "theorem" in failure.evidence
    # This one will converge too, but nothing that is known here says so.
    unproved = learn(counterexample(14), "perceptron", rate_factors={"C1": 2}, max_errors=1000)
    assert why_failed(unproved).kind == "unclear"


def test_steady_movement_towards_the_answer_is_not_drift():
    def kind(gap):
        return why_failed(learn([[1, -1]], "gla", initial=(0, gap), max_errors=10)).kind

    assert (kind(1000), kind(10**6)) == ("slow", "unclear")


def test_a_learner_that_never_stops_is_slow_if_it_becomes_right_and_stays_so():
    run = learn([[1, -1]], "gla", initial=(0, 1000), stop="never", max_data=10)
    assert why_failed(run).kind == "slow"


def test_batch_learners():
    assert why_failed(learn(pater(6), "rcd", max_data=1)).kind == "slow"
    assert why_failed(learn(CONTRADICTION, "batch_maxent")).kind == "stuck"


def test_nothing_is_explained_where_nothing_is_wrong():
    assert why_failed(learn(pater(5), "edra")) is None
    assert erclab.train(erclab.read_tableaux(EXAMPLES / "deletion.csv"), "maxent").failure is None
    # At a weight of zero the loser ties, but it is bounded, and Noisy HG never produces it.
    run = learn([[1, 0]], "nhg", stop="never", max_data=100)
    assert run.accuracy == 0 and why_failed(run) is None


def parses_of_right_rankings(tableaux):
    """By brute force."""
    found = set()
    for ranking in map(list, permutations(range(tableaux.n))):
        best = [
            min(span, key=lambda c: list(tableaux.marks[c, ranking])) for span in tableaux.spans
        ]
        if tableaux.sets.forms[best].tolist() == tableaux.winners.tolist():
            found |= {tableaux.candidates[c] for c in best}
    return found


def random_hidden_language(seed):
    rng, inputs, size = np.random.default_rng(seed), 4, 6
    marks = rng.integers(0, 4, (inputs * size, 5))
    frequencies = np.zeros(len(marks))
    for first in range(0, len(marks), size):
        frequencies[min(range(first, first + size), key=lambda c: list(marks[c])) // 3 * 3] = 1
    names = [f"parse {c}" for c in range(len(marks))]
    overt = [f"form {c // 3}" for c in range(len(marks))]
    starts = range(0, len(marks) + 1, size)
    return Tableaux("ABCDE", "wxyz", names, starts, frequencies, marks, overt=overt)


@pytest.mark.slow
@pytest.mark.usefixtures("short_watch")
def test_a_parse_misleads_just_if_no_right_ranking_has_it():
    named = 0
    for seed in range(15):
        tableaux = random_hidden_language(seed)
        run = learn(tableaux, "gla", initial=(10, 20, 30, 40, 50), max_data=1)
        if (failure := why_failed(run)) is None:
            continue
        right = parses_of_right_rankings(tableaux)
        misleading = {one.parse for one in failure.misleading_parses}
        assert not misleading & right
        assert {one.instead for one in failure.misleading_parses} <= right
        ranking = np.argsort(-run.weights)
        for form in tableaux.winners:
            best = min(range(form, form + 3), key=lambda c: list(tableaux.marks[c, ranking]))
            assert tableaux.candidates[best] in misleading | right
        named += len(misleading)
    assert named > 5


def test_a_grammar_for_hidden_structure_must_keep_the_a_priori_rankings():
    def has_grammar(*apriori):
        return why_failed(learn(replace(FEET, apriori=apriori), "gla", max_data=1)).has_grammar

    assert has_grammar() and not has_grammar(("Iamb", "Trochee"))


def test_the_search_among_parses_is_limited_by_its_steps_and_not_by_the_clock(monkeypatch):
    run, hours = learn(FEET, "edcd", max_errors=100), count(step=3600)
    monkeypatch.setattr("analysis.theory.budget.time", Mock(monotonic=lambda: next(hours)))
    assert why_failed(run).parses_are_all_tested
    monkeypatch.setattr("analysis.failures.mistakes.MOST_STEPS", 1)
    cut_short = why_failed(run)
    assert (cut_short.has_grammar, cut_short.parses_are_all_tested) == (None, False)


@pytest.mark.parametrize(("data", "parse"), [(FEET, "rip"), (FEET, "eip"), (pater(5), None)])
def test_recorded_mistakes_add_up_to_the_change_in_the_weights(data, parse):
    tableaux = data if parse else Tableaux.from_matrix(data)
    settings = {"noise": "gaussian", "parse": parse, "stop": "never", "max_data": 500}
    task = Task(tableaux, make_learner("perceptron", **settings))
    mistakes = list(trainer_of(task).engine.mistakes(State.begin(task, 3)))
    run = learn(tableaux, "perceptron", seed=3, **settings)
    rows = [tableaux.marks[one.output] - tableaux.marks[one.parse] for one in mistakes]
    assert len(rows) == run.errors > 3 and sum(rows).tolist() == run.weights.tolist()
    assert all(tableaux.sets.forms[one.parse] == one.heard for one in mistakes)


@pytest.mark.slow
def test_learn_explains_a_trap_in_its_text_its_json_and_its_page(cli, tmp_path):
    words = "learn", EXAMPLES / "feet.csv", "--rule", "edcd"
    failure = cli(*words, "--json")["failure"]
    assert failure["wrong_forms"] == [{"input": "tata", "heard": "táta", "says": ["tatá"]}]
    (parse,) = failure["misleading_parses"]
    assert (parse["parse"], parse["instead"]) == ("(tatá)ta", "ta(táta)")
    assert "Trochee over Iamb" in cli(*words, "--html", tmp_path / "page.html")
    assert "Why it failed" in (tmp_path / "page.html").read_text("utf-8")
    assert cli("learn", EXAMPLES / "gang.csv", "--rule", "perceptron", "--json")["failure"] is None


def test_a_run_can_still_be_pickled_whatever_its_rule():
    class Local(erclab.GLA):
        name = "local"

    copy = pickle.loads(pickle.dumps(learn(pater(5), Local(), max_errors=10)))
    assert copy.errors == 10
    with pytest.raises(InputError, match="lost its data"):
        why_failed(copy)


@pytest.mark.slow
@pytest.mark.usefixtures("undrawn", "short_watch")
def test_a_report_says_who_turns_into_what(tmp_path, cli, monkeypatch):
    small = erclab.Metrics(max_syllables=3, max_light_syllables=5).tableaux()
    monkeypatch.setattr("analysis.report.failures.MOST_WORK", 3.5 * work_of_watching(small))
    words = "data=metrics data.max_syllables=3 data.max_light_syllables=5 rule=gla noise=gaussian"
    more = "data.language=range(1,125,3) initial=10 rate=0.1 max_data=2000 seed=0,1"
    runs = erclab.sweep(*words.split(), *more.split(), *INLINE, f"out={tmp_path}")
    tables = tmp_path / "report/tables"
    endings = pd.read_csv(tables / "endings.csv", dtype={"language": str, "ended in": str})
    forms = pd.read_csv(tables / "ending-languages.csv", dtype=str, index_col="language")

    def outputs(weights):
        ranking = np.argsort(-weights)
        best = (min(span, key=lambda c: list(sets.marks[c, ranking])) for span in sets.spans)
        return tuple(sets.overt[c] for c in best)

    sets = small.sets
    failed = runs[runs.status == "capped"]
    untied = failed[failed.weights.map(lambda weights: len(set(weights)) == sets.n)]
    expected = Counter(zip(untied.language, untied.weights.map(outputs), strict=True))
    found = {
        (start, tuple(forms.loc[end])): times
        for start, end, times in endings[["language", "ended in", "runs"]].to_numpy()
    }
    assert endings.runs.sum() == len(failed) and len(expected) > 5
    assert all(found[change] >= times for change, times in expected.items())

    explained = pd.read_csv(tables / "failures.csv", dtype=str).iloc[0]
    stored = why_failed(tmp_path, explained.run)
    row = runs[runs.run_id.str.startswith(explained.run)].iloc[0]
    data = erclab.Metrics(language=row.language, max_syllables=3, max_light_syllables=5).tableaux()
    settings = {"initial": 10, "rate": 0.1, "max_data": 2000, "loser": "optimum"}
    assert stored == why_failed(learn(data, "gla", "gaussian", seed=row.seed, **settings))
    assert stored.kind == explained.why
    assert set(endings.language) | set(endings["ended in"]) == set(forms.index)

    # Each language stands once, the hardest first, with its explanation or the command for it.
    first, left = (pd.read_csv(tables / f"{name}.csv") for name in ("failures", "unexplained"))
    both = pd.concat([first, left])
    counts = {f"language {name}": f"{k} of 2" for name, k in Counter(failed.language).items()}
    assert len(first) == 3
    assert sorted(zip(both.data, both.failed, strict=True)) == sorted(counts.items())
    assert both.failed.is_monotonic_decreasing and both.failed.nunique() == 2
    words = left.command[0].replace("DIR", str(tmp_path)).split()[1:]
    assert cli(*words).strip() == str(why_failed(tmp_path, words[-1]))
