"""One run on several workers."""

import json
import re

import pytest

import erclab
from pipeline.configuration.composing import load_sweep
from pipeline.execution.backlog import Backlog
from pipeline.execution.jobs import make_jobs
from pipeline.storage.store import Store
from tests.helpers import (
    HURRIED,
    INLINE,
    RUNS_ONLY,
    checkpoints,
    kill,
    outcomes,
    started,
    wait_for,
    working_actors,
)

pytestmark = [pytest.mark.slow, pytest.mark.usefixtures("undrawn")]

ONE = ["n=11", "rule=perceptron", "noise=none", "seed=0,1", "engine=split"]
SHARED = "executor.slice_seconds=0.001"


def test_a_shared_run_skips_and_says_so_unless_told_not_to(cli, tmp_path):
    words = *ONE, *INLINE, SHARED, f"out={tmp_path}"
    plans = cli("plan", *words), cli("plan", *words, "skip=false")
    planned = [float(re.search(r"\S+e\+\d+", plan)[0]) for plan in plans]
    assert "not simulated" in cli("sweep", *words)
    skipping = erclab.load(tmp_path)
    assert skipping.errors_simulated.sum() == pytest.approx(planned[0], rel=0.3)
    assert f"{skipping.errors_simulated.sum():,} errors simulated" in cli("status", tmp_path)
    assert "0 to do" in cli("sweep", *words, "report=false")

    printed = cli("sweep", *words, "skip=false")
    assert "2 to do" in printed and "not simulated" not in printed
    whole = erclab.load(tmp_path)
    assert whole.errors_simulated.sum() == pytest.approx(planned[1], rel=0.1)
    assert whole.errors_simulated.tolist() == whole.errors.tolist() == skipping.errors.tolist()
    alone = erclab.learn_many(erclab.counterexample(11), "perceptron", seeds=[0, 1], engine="split")
    assert whole.errors.tolist() == [run.errors for run in alone]


def test_a_shared_run_keeps_its_trajectory_and_goes_on_past_a_raised_cap(cli, tmp_path):
    words = (
        "sweep",
        *ONE,
        "n=10",
        "seed=0",
        *RUNS_ONLY,
        SHARED,
        "trajectory=true",
        f"out={tmp_path}",
    )
    assert "1 capped" in cli(*words, "max_errors=3000000")
    cli(*words)
    alone = erclab.learn(erclab.counterexample(10), "perceptron", engine="split", trajectory=True)
    (stored,) = erclab.load(tmp_path).itertuples()
    assert stored.errors == alone.errors
    assert [one["weights"].tolist() for one in stored.trajectory] == [
        snapshot.weights for snapshot in alone.trajectory
    ]


@pytest.mark.parametrize(("workers", "is_shared"), [(1, False), (2, True)])
def test_a_run_is_shared_only_if_a_worker_would_lack_one(tmp_path, workers, is_shared):
    backlog = Backlog(make_jobs(load_sweep(ONE)), Store(tmp_path), trajectory=False)
    assert (backlog.take(workers, workers, seconds=0.001).shared is not None) == is_shared


def test_a_size_past_the_exact_range_is_refused_before_any_work(cli, tmp_path):
    complaint = cli(
        "sweep", "n=5,27", "rule=perceptron", *INLINE, f"out={tmp_path / 'out'}", status=2
    )
    assert "n = 27" in complaint and not (tmp_path / "out").exists()


@pytest.mark.long
def test_two_actors_share_one_run_through_kills_in_mid_stretch(tmp_path):
    words = ["n=13", "rule=truncated", "noise=none", "seed=3", "engine=split", "tracking=none"]
    words = "sweep", *words, "executor.workers=2", "executor.slice_seconds=0.1", f"out={tmp_path}"

    def unjoined():
        divisions = [json.loads(state)["division"] for state in checkpoints(tmp_path).state]
        return [one for division in divisions for one in division["stretches"] if one["errors"]]

    with started(*words, program=HURRIED) as sweep:
        wait_for(unjoined)
        kill([*sweep.children(recursive=True), sweep])
    assert any(not stretch["at_end"] for stretch in unjoined())
    with started(*words, program=HURRIED) as sweep:
        wait_for(lambda: len(working_actors(sweep)) == 2)
        wait_for(lambda: working_actors(sweep))[0].kill()
        _, complaints = sweep.communicate(timeout=300)
    assert (sweep.returncode, complaints) == (0, "")
    alone = erclab.learn(
        erclab.counterexample(13), "truncated", seed=3, engine="split", max_errors=10**10
    )
    assert outcomes(tmp_path)[0][1:] == ("converged", alone.errors, tuple(alone.weights))
