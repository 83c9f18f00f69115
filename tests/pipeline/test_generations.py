"""Chains of learners: their law, their rows, and how they are resumed and reported."""

import math
import shutil
from collections import Counter
from itertools import permutations

import numpy as np
import pandas as pd
import pytest
from scipy import stats

import erclab
from learners.engines import choose_engine
from learners.rules import RULES
from learners.training.audit import Audit
from learners.training.defaults import make_learner
from learners.training.generations import ChainTrainer, listen, pupil_of, task_in_order
from learners.training.task import Task
from learners.training.trainer import MAX_ERRORS, Run
from tests.helpers import (
    EXAMPLES,
    HURRIED,
    INLINE,
    ROOT,
    RUNS_ONLY,
    checkpoints,
    kill,
    long,
    outcomes,
    started,
    tracked_runs,
    wait_for,
)

pytestmark = pytest.mark.usefixtures("undrawn")

DELETION = erclab.read_tableaux(EXAMPLES / "deletion.csv")
FEET = erclab.read_tableaux(EXAMPLES / "feet.csv")
ON_DELETION = ["data=file", f"data.path={EXAMPLES / 'deletion.csv'}", "noise=none"]
SHORT = [*ON_DELETION, "rule=maxent", "max_data=50", "seed=0,1,2"]


def chains(tableaux, rule, length, seeds, **settings):
    task = Task(tableaux, make_learner(rule, **settings))
    trainer = ChainTrainer(task, choose_engine(task))
    for seed in seeds:
        runs = [Run(seed)]
        for _ in range(length):
            trainer.train(runs[-1:], MAX_ERRORS)
            runs.append(pupil_of(runs[-1]))
        yield runs[:-1]


def chain(tableaux, rule, length, **settings):
    return next(chains(tableaux, rule, length, [0], **settings))


@pytest.mark.slow
@pytest.mark.parametrize("length", [2, long(4)])
def test_batch_maxent_on_two_candidates_is_wright_and_fishers_drift(length):
    size, start, count = 8, 0.3, 500
    two = erclab.Tableaux(["A", "B"], ["x"], ["a", "b"], [0, 2], [3, 7], np.eye(2))
    runs = pd.DataFrame(
        {"generation": run.generation, "p": 1 / (1 + math.exp(run.weights[0] - run.weights[1]))}
        for runs in chains(two, "batch_maxent", length, range(count), max_data=size)
        for run in runs
    )
    counts = np.arange(size + 1)
    law = stats.binom.pmf(counts, size, start)
    for generation, p in runs.groupby("generation").p:
        assert len(p) == count and abs(p.mean() - start) < 4 * p.sem()
        mixed, expected = p * (1 - p), start * (1 - start) * (1 - 1 / size) ** generation
        # The slack is far less than one more round of sampling would take away.
        assert abs(mixed.mean() - expected) < 4 * mixed.sem() < 0.02
        found = np.bincount((p * size).round().astype(int), minlength=size + 1)
        # The rarest counts are pooled, as the test needs.
        pooled = [np.add.reduceat(one, counts[:-2]) for one in (found, law * count)]
        assert stats.chisquare(*pooled).pvalue > 0.001
        law = law @ stats.binom.pmf(counts, size, counts[:, None] / size)


@pytest.mark.parametrize(
    ("tableaux", "rule", "noise"),
    [(DELETION, "maxent", None), (DELETION, "gla", "gaussian"), (FEET, "nhg", "gaussian")],
)
def test_a_pupil_hears_what_its_teacher_predicts(tableaux, rule, noise):
    first = Task(tableaux, make_learner(rule, noise=noise, max_data=200_000))
    weights = np.array([2.0, 1.0, 0.5, 1.5])
    pupil = pupil_of(Run(0, weights=weights))
    listen(first, pupil)
    values = dict(zip(tableaux.constraints, weights, strict=True))
    learner = first.learner
    grammar = erclab.Grammar(learner.rule.theory, values, noise, learner.rule.traits().harmony)
    of_inputs = tableaux.by_input(tableaux.frequencies) / tableaux.frequencies.sum()
    expected = tableaux.by_form(grammar.predict(tableaux)) * of_inputs
    heard = np.bincount(list(pupil.heard), list(pupil.heard.values()), len(expected))
    assert heard.sum() == 200_000 and heard / 200_000 == pytest.approx(expected, abs=0.005)


@pytest.mark.parametrize("loser", ["uniform", "optimum"])
@pytest.mark.parametrize("draw", ["frequencies", "cycle"])
def test_a_pupil_is_shown_each_output_once(loser, draw):
    tableaux = erclab.Tableaux.from_violations([np.eye(3), np.eye(3)[::-1]])
    settings = {"loser": loser, "draw": draw, "max_data": 60, "stop": "never", "rate": 0.01}
    pupil = chain(tableaux, "maxent", 2, **settings)[1]
    first = Task(tableaux, make_learner("maxent", **settings))
    examples = task_in_order(first, pupil).examples
    shown = examples.winners[examples.order]
    assert Counter(shown.tolist()) == pupil.heard and len(pupil.heard) > 2
    assert len(set(examples.order)) > len(pupil.heard) or loser == "optimum"
    if draw == "cycle":
        inputs = tableaux.owners[first.examples.winners]
        assert tableaux.owners[shown].tolist() == np.resize(inputs, 60).tolist()


def test_every_generation_has_the_schedule_of_the_first():
    """Data that vary would otherwise get falling rates, and those that do not a constant one."""
    settings = {"noise": "gaussian", "max_data": 40, "stop": "never"}
    first = Task(FEET, make_learner("gla", **settings))
    task = task_in_order(first, chain(FEET, "gla", 2, **settings)[1])
    assert task.examples.vary and not first.examples.vary and task.schedule == first.schedule


@pytest.mark.slow
@pytest.mark.parametrize("rule", RULES)
def test_every_rule_passes_on_a_language_only_if_it_hears_enough(rule):
    tableaux = erclab.Random(rows=8, seed=1).tableaux(5)
    quiet = {"rate": 20, "loser": "optimum"} if rule in ("maxent", "nhg") else {}
    # A stochastic learner that stopped at once would still err by chance.
    quiet |= {"stop": "never"} if rule in ("maxent", "nhg", "gla", "averaged") else {}

    def last_heard(max_data, seeds):
        for runs in chains(tableaux, rule, 4, seeds, max_data=max_data, **quiet):
            assert [sum(run.heard.values()) for run in runs[1:]] == [max_data] * 3
            yield sum(count for form, count in runs[-1].heard.items() if form % 2 == 0) / max_data

    assert next(last_heard(3000, [0])) > 0.99
    assert any(share < 1 for share in last_heard(2, range(20)))


def test_ties_are_broken_fairly_and_so_that_some_ranking_fits():
    circle = erclab.Tableaux.from_violations([np.eye(3)[[k, (k + 1) % 3]] for k in range(3)])
    first, heard = Task(circle, make_learner("rcd", max_data=60)), Counter()
    for seed in range(600):
        listen(first, pupil := pupil_of(Run(seed, weights=np.zeros(3))))
        heard[tuple(pupil.heard)] += 1
    rankings = permutations(range(3))
    assert set(heard) == {
        tuple(np.flatnonzero(erclab.predict(circle, "ot", values))) for values in rankings
    }
    assert stats.chisquare(list(heard.values())).pvalue > 0.001


@pytest.fixture
def sweep(cli, tmp_path):
    def run(*words, out="out", report=False, **options):
        how = INLINE if report else RUNS_ONLY
        return cli("sweep", *words, *how, f"out={tmp_path / out}", **options)

    return run


@pytest.mark.slow
def test_a_sweep_becomes_chains_and_they_are_lengthened(sweep, tmp_path):
    sweep(*SHORT)
    plain = outcomes(tmp_path / "out")
    assert "9 runs, 6 to do" in sweep(*SHORT, "generations=3")
    assert "15 runs, 6 to do" in sweep(*SHORT, "generations=5")
    sweep(*SHORT, "generations=5", out="at once")
    assert set(plain) < set(outcomes(tmp_path / "out")) == set(outcomes(tmp_path / "at once"))
    runs = erclab.load(tmp_path / "out")
    assert runs.generation.tolist() == [1, 2, 3, 4, 5] * 3
    assert "0 to do" in sweep(*SHORT, "generations=2")
    printed = sweep(*SHORT, "seed=0", "generations=6", report=True)
    assert "after 5 generations" in printed
    assert "of 3 chains" in printed and "Cut to the length of the shortest: 1 chain." in printed
    last = runs.iloc[-1]
    grammar = erclab.load_grammar(tmp_path / "out", last.run_id)
    assert list(grammar.values.values()) == last.weights.tolist()


@pytest.mark.long
def test_chains_on_ray_survive_a_kill_and_reach_mlflow(cli, sweep, tmp_path):
    """A generation takes several slices here, so some are stopped in the middle."""
    words = "data=metrics", "data.language=3,45", "rule=gla", "noise=gaussian", "parse=eip"
    words += "stop=never", "rate=0.1", "max_data=30000", "seed=0,1", "executor.slice_seconds=0.01"
    out = tmp_path / "killed"

    def later_checkpoint():
        stored = checkpoints(out)
        return len(stored) and stored.generation.max() > 1

    with started("sweep", *words, "generations=1000", f"out={out}", program=HURRIED) as process:
        wait_for(later_checkpoint)
        kill([*process.children(recursive=True), process])
    length = f"generations={max(erclab.load(out).generation.max() + 1, 3)}"
    cli("sweep", *words, length, f"out={out}")
    sweep(*words[:-1], length)
    assert outcomes(out) == outcomes(tmp_path / "out")
    assert ("killed",) in tracked_runs(f"sqlite:///{out}/mlflow.db", out)


@pytest.mark.slow
def test_a_crash_ends_its_chain_until_the_next_sweep(sweep, cli, tmp_path, monkeypatch):
    def check(audit, state):
        if audit._task.examples.given_order is not None:
            raise RuntimeError("a bug")

    with monkeypatch.context() as patch:
        patch.setattr(Audit, "check", check)
        assert "3 failed" in sweep(*SHORT, "generations=4", status=1, report=True)
    assert pd.read_csv(tmp_path / "out/report/tables/failed.csv").generation.tolist() == [2] * 3
    assert "12 runs, 9 to do" in sweep(*SHORT, "generations=4")
    sweep(*SHORT, "generations=4", out="undisturbed")
    assert outcomes(tmp_path / "out") == outcomes(tmp_path / "undisturbed")


@pytest.mark.slow
def test_the_report_agrees_with_the_rows(sweep, tmp_path):
    sweep(*SHORT, "seed=range(0,20)", "generations=6", report=True)
    runs, tables = erclab.load(tmp_path / "out"), tmp_path / "out/report/tables"
    last = runs[runs.generation == 6]

    def language(weights):
        costs = (DELETION.marks @ weights).reshape(3, 2)
        return tuple(DELETION.candidates[2 * i + best] for i, best in enumerate(costs.argmin(1)))

    costs = np.array([DELETION.marks @ weights for weights in last.weights]).reshape(-1, 3, 2)
    is_tied = np.isclose(costs[..., 0], costs[..., 1]).any(axis=1)
    ended = Counter(last.weights[~is_tied].map(language))
    rankings = Counter(language(10.0 ** np.array(order)) for order in permutations(range(4)))
    forms = pd.read_csv(tables / "chain-languages.csv", index_col="language")
    ends = pd.read_csv(tables / "chain-ends.csv", index_col="language")
    assert ends["share at the end"].sum() == pytest.approx(1) and len(ends) > 2
    for name, row in ends.iterrows():
        own, count = tuple(forms.loc[name]), round(20 * row["share at the end"])
        assert ended[own] <= count <= ended[own] + is_tied.sum() < ended[own] + 5
        assert row["share of rankings"] == pytest.approx(rankings[own] / 24)
        assert [row.low, row.high] == pytest.approx(stats.binomtest(count, 20).proportion_ci())

    heard = [dict(zip(*row, strict=True)) for row in last[["heard", "heard_counts"]].to_numpy()]
    share = np.mean([one.get(0, 0) / (one.get(0, 0) + one.get(1, 0)) for one in heard])
    row = pd.read_csv(tables / "form-shares.csv", index_col="form").loc["west end"]
    assert [row["generation 1"], row["generation 6"]] == pytest.approx([0.7, share])
    assert row.low < share < row.high


@pytest.mark.slow
def test_the_languages_of_a_system_are_told_apart(sweep, tmp_path):
    words = "data=syllables data.language=1,7,12 rule=rcd noise=none max_data=500 seed=0,1"
    assert "the same in 6 of 6 chains, or 100.0%" in sweep(
        *words.split(), "generations=2", report=True
    )
    stable = pd.read_csv(tmp_path / "out/report/tables/stable-languages.csv")
    assert sorted(stable.language) == [1, 7, 12]


@pytest.mark.slow
def test_a_learner_that_ends_right_before_its_first_test_succeeds(sweep, tmp_path):
    words = "experiment=file", f"data.path={EXAMPLES / 'feet.csv'}", "rule=gla", "seed=0,1"
    assert "2 capped" in sweep(*words, "max_data=999", report=True)
    success = pd.read_csv(tmp_path / "out/report/tables/success.csv")
    assert success["share that succeed"].tolist() == [1]


@pytest.mark.slow
def test_a_later_generation_is_explained_by_what_it_heard(sweep, tmp_path):
    sweep("data=pater", "n=5", "rule=gla", "noise=none", "max_data=6", "generations=3")
    runs = erclab.load(tmp_path / "out").query("generation > 1 and accuracy < 1")
    for row in runs.head(3).itertuples():
        assert erclab.why_failed(tmp_path / "out", row.run_id).forms == len(row.heard)
    assert len(runs)


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        ("generations=3", "needs max_data"),
        ("generations=0 max_data=5", "generations"),
        ("generations=2,3 max_data=5", "one value"),
        ("generations=3 max_data=50 max_errors=10", "max_errors of at least"),
        (f"generations=3 max_data=5 data.folds=2 {' '.join(ON_DELETION)}", "no folds or holdout"),
        ("generations=3 draw=[0,1]", "a list to draw"),
        ("generations=3 max_data=100000000", "at most 10,000,000"),
        ("generations=100000 max_data=5", "at most 1,000,000 runs"),
    ],
)
def test_refusals(sweep, tmp_path, words, cause):
    assert cause in sweep(*words.split(), status=2)
    assert not (tmp_path / "out").exists()


@pytest.mark.slow
def test_chains_of_format_3_open_and_stay_beside_their_new_version(sweep, tmp_path):
    """That is this sweep, with generations=2."""
    shutil.copytree(ROOT / "tests/data/format-3", tmp_path / "out")
    old = outcomes(tmp_path / "out")
    assert "12 runs, 12 to do" in sweep(*SHORT, "generations=4")
    sweep(*SHORT, "generations=4", out="fresh")
    assert len(old) == 6
    assert set(outcomes(tmp_path / "out")) == {*old, *outcomes(tmp_path / "fresh")}
