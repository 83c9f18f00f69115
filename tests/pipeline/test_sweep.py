"""Sweeps without Ray: what is stored, what is computed again, and what is reported."""

import json
import shutil

import duckdb
import pandas as pd
import pyarrow.parquet as pq
import pytest

import erclab
from analysis.results import Results
from analysis.results.published import agreement
from learners.learning import learn
from learners.tableaux.families import counterexample
from learners.training.audit import Audit
from pipeline.execution.scheduling import Driver
from pipeline.storage.store import Store
from tests.files.test_formats import AWKWARD, write
from tests.helpers import EXAMPLES, INLINE, ROOT, outcomes
from tests.release.test_published import assert_as_published

pytestmark = pytest.mark.slow

ONE = ["n=6", "rule=truncated", "noise=none"]


@pytest.fixture
def out(tmp_path):
    return tmp_path / "my résults (1)"


@pytest.fixture
def sweep(cli, out):
    return lambda *words, **options: cli("sweep", *INLINE, f"out={out}", *words, **options)


@pytest.fixture
def runs_only(sweep):
    return lambda *words, **options: sweep(*words, "report=false", **options)


def files(out):
    return {path.name: path.read_bytes() for path in (out / "runs").iterdir()}


def load(out):
    store = Store(out)
    return Results(store.runs().to_pandas(), store.tableaux(), store.sweeps())


def test_the_whole_paper_replicates(sweep, out):
    printed = sweep()
    assert (
        "360 runs: 360 converged" in printed
        and "All 360 runs that have a bound are within" in printed
    )
    results = load(out)
    assert_as_published("experiment=paper", results.runs)
    cells = agreement(results.series)
    assert cells.result.value_counts().to_dict() == {"agrees": 34, "rounding": 2}
    preferred = (
        pd.read_parquet(out / "fits.parquet").query("preferred").set_index(["rule", "noise"])
    )
    assert list(preferred.model[["perceptron", "truncated"]]) == ["exponential"] * 4
    assert preferred.base.dropna().between(6.2, 6.5).all()
    assert preferred.model["edra", "none"] == "quadratic"
    for name in ("growth", "figure-20", "figure-21", "figure-32", "law"):
        assert {path.suffix for path in out.glob(f"report/figures/{name}.*")} == {".png", ".pdf"}
    assert len(pd.read_csv(out / "report/tables/table-2.csv")) == 12
    assert "Cells marked “rounding”" in (out / "report/index.html").read_text("utf-8")

    # The checks can fail: a count that is off by a tenth differs, and one far off breaks a bound.
    runs = results.runs.copy()
    runs.loc[runs.rule == "truncated", "errors"] *= 20
    runs.loc[runs.rule == "perceptron", "errors"] = runs.errors * 11 // 10
    doctored = Results(runs, results.tableaux, results.sweeps)
    assert (agreement(doctored.series).result == "differs").sum() >= 22
    assert set(doctored.runs.rule[doctored.limits.outside]) == {"truncated"}


@pytest.mark.usefixtures("undrawn")
def test_only_what_is_missing_is_computed(cli, sweep, runs_only, out):
    runs_only(*ONE, "seed=0,1")
    before = files(out)
    assert "0 to do" in runs_only(*ONE, "seed=0,1")
    assert "4 runs, 2 done" in cli("plan", *ONE, "seed=range(0,4)", f"out={out}")
    assert "2 to do" in sweep(*ONE, "seed=range(0,4)")
    assert before.items() < files(out).items()
    assert cli("status", out).startswith("finished: 4 of 4 runs")
    stored = duckdb.execute(
        "select seed, errors from read_parquet(?) order by 1", [f"{out}/runs/*.parquet"]
    )
    assert stored.fetchall() == [
        (s, learn(counterexample(6), "truncated", seed=s).errors) for s in range(4)
    ]
    row = pq.read_table(out / "runs").to_pylist()[0]
    assert json.loads(row["settings"])["rule"] == {"truncation": "clip", "margin": 0}
    assert "numba" in json.loads(row["versions"])
    page = (out / "report/index.html").read_bytes()
    shutil.rmtree(out / "report")
    cli("report", out)
    assert (out / "report/index.html").read_bytes() == page


@pytest.mark.usefixtures("undrawn")
def test_settings_are_never_averaged_together(sweep, out):
    sweep(
        "n=4,5", "rule=edra", "noise=uniform", "noise.delta=1,2", "rule.promotion=0,0.5", "seed=0,1"
    )
    fits = pd.read_parquet(out / "fits.parquet")
    assert (len(fits), fits.learner.nunique(), set(fits.verdict)) == (12, 4, {"undecided"})


@pytest.mark.usefixtures("undrawn")
def test_capped_runs_are_left_out_and_then_continued(sweep, runs_only, out):
    words = "n=4,5,6", "rule=truncated", "noise=uniform", "seed=0,1"
    assert "not all runs converged at n = 6" in sweep(*words, "max_errors=2000")
    runs = pd.read_parquet(out / "runs").query("n == 6")
    assert set(zip(runs.status, runs.errors, strict=True)) == {("capped", 2000)}
    assert "0 to do" in runs_only(*words, "max_errors=1000")
    assert "2 to do" in runs_only(*words)
    runs = pd.read_parquet(out / "runs")
    assert len(runs) == 6
    for run in runs.itertuples():
        assert (
            run.errors == learn(counterexample(run.n), "truncated", "uniform", seed=run.seed).errors
        )


@pytest.mark.usefixtures("undrawn")
def test_trajectories_can_be_added_later(sweep, runs_only, out):
    runs_only(*ONE, "seed=0")
    before = outcomes(out)
    assert "1 to do" in sweep(*ONE, "seed=0", "trajectory=true")
    assert outcomes(out) == before
    assert pd.read_parquet(out / "runs").trajectory[0][-1]["errors"] > before[0][2] / 1.1
    assert (out / "report/figures/trajectory-1.pdf").exists()


@pytest.mark.usefixtures("undrawn")
def test_a_failed_run_is_recorded_and_retried(sweep, runs_only, out, monkeypatch):
    words, check = [*ONE, "seed=range(0,4)"], Audit.check
    unlucky = learn(counterexample(6), "truncated", seed=2).errors
    with monkeypatch.context() as patch:
        patch.setattr(
            Audit,
            "check",
            lambda self, state: 1 / 0 if state.errors == unlucky else check(self, state),
        )
        assert "1 failed" in sweep(*words, status=1)
    runs = pd.read_parquet(out / "runs").set_index("seed").sort_index()
    assert list(runs.status) == ["converged", "converged", "failed", "converged"]
    assert runs.cause[2] == "ZeroDivisionError: division by zero"
    counts = [learn(counterexample(6), "truncated", seed=seed).errors for seed in (0, 1, 3)]
    for read in (runs, erclab.load(out)):
        assert read.errors.mean() == read.errors_simulated.mean() == sum(counts) / 3
    assert "1 to do" in runs_only(*words)
    assert list(pd.read_parquet(out / "runs").status) == ["converged"] * 4


@pytest.mark.usefixtures("undrawn")
def test_a_sweep_on_a_file_follows_its_content(sweep, runs_only, out, tmp_path):
    words = "data=file", "rule=gla,maxent", "noise=gaussian", "max_data=400", "seed=range(0,3)"
    runs_only(*words, f"data.path={write(AWKWARD, tmp_path / 'a.txt')}")
    assert "0 to do" in sweep(*words, f"data.path={write(AWKWARD, tmp_path / 'b (2).xlsx')}")
    page = (out / "report/index.html").read_text("utf-8")
    assert "&lt;s&gt;" in page and "<s>" not in page
    assert "\n'=ta,<s>," in (out / "report/tables/frequencies.csv").read_text("utf-8")
    assert {"errors", "weights", "frequencies"} == {p.stem for p in out.glob("report/figures/*")}
    shutil.copy(EXAMPLES / "gang.csv", tmp_path / "a.txt")
    assert "6 to do" in runs_only(*words, f"data.path={tmp_path / 'a.txt'}")


def test_stored_tableaux_keep_their_words(runs_only, out):
    path = EXAMPLES / "deletion_words.csv"
    runs_only("experiment=file", f"data.path={path}", "rule=maxent", "seed=0", "max_data=50")
    ((data_id, stored),) = Store(out).tableaux().items()
    assert stored.words == erclab.read_tableaux(path).words and stored.digest == data_id


def test_a_sweep_of_over_a_day_says_so_first(runs_only, capsys, monkeypatch):
    said = []

    def stop(*_):
        said.append(capsys.readouterr().out)
        raise KeyboardInterrupt

    monkeypatch.setattr(Driver, "run", stop)
    for n in (20, 13):
        runs_only(f"n={n}", "rule=perceptron", "noise=uniform", status=130)
    assert ["more than a day" in text for text in said] == [True, False]


def test_a_newer_format_is_refused_and_left_alone(cli, sweep, out):
    shutil.copytree(ROOT / "tests/data/format-1", out)
    path = next((out / "runs").iterdir())
    pq.write_table(
        pq.read_table(path).replace_schema_metadata({"erclab.format_version": "99"}), path
    )
    before = files(out)
    assert "upgrade erclab" in sweep(*ONE, status=2)
    assert "upgrade erclab" in cli("report", out, status=2)
    assert files(out) == before
