"""No sweep, merge or kill loses anything that a folder knew of a run."""

import json
import random
import shutil
from contextlib import contextmanager, suppress
from functools import cache
from itertools import count, permutations
from pathlib import Path
from typing import NamedTuple
from unittest import mock

import pandas as pd
import pyarrow.parquet as pq
import pytest

import erclab
from learners.engines import ENGINES
from learners.training.audit import Audit
from pipeline import sweep as sweeping
from pipeline.configuration.composing import load_sweep
from pipeline.execution import scheduling
from pipeline.execution.backlog import Backlog
from pipeline.execution.jobs import make_jobs
from pipeline.storage.store import Store
from tests.helpers import EXAMPLES, ROOT, RUNS_ONLY, checkpointed, long, outcomes

pytestmark = pytest.mark.slow

# At this size `split` skips, unless it is capped early.
N = 9
ONE_RUN = [f"n={N}", "rule=perceptron", "noise=none", "engine=split", "seed=0", *RUNS_ONLY]
CAPS = 3, 100, 50_000, 600_000, 10**9
# Each is one call of the kernel.
SHORT_SLICES = "executor.slice_seconds=1e-9"


class Killed(BaseException):
    pass


class Request(NamedTuple):
    max_errors: int
    trajectory: bool = False
    skip: bool = True

    def sweep(self, out, *words):
        own = [f"{key}={str(value).lower()}" for key, value in self._asdict().items()]
        return load_sweep([*ONE_RUN, *own, f"out={out}", *words])

    def run(self, out, *words):
        sweeping.run_sweep(self.sweep(out, *words))

    def queue(self, out):
        return Backlog(jobs_of(self), Store(out), self.trajectory).queues[0]


@cache
def jobs_of(request):
    return make_jobs(request.sweep("anywhere"))


class Seen(NamedTuple):
    """A row that once stood in some Parquet file."""

    status: str
    errors: int
    has_trajectory: bool
    is_whole: bool

    def serves(self, request):
        return self.has_trajectory >= request.trajectory and (self.is_whole or request.skip)


def seen_in(path):
    return {as_seen(row) for row in pq.read_table(path).to_pylist() if "run_id" in row}


def as_seen(row):
    errors, simulated = row["errors"], row["errors_simulated"]
    if row["status"] == "failed":  # it has no counts, but goes on from its state
        state = json.loads(row["state"] or '{"errors": 0, "skipped": 0}')
        errors, simulated = state["errors"], state["errors"] - state["skipped"]
    return Seen(row["status"], errors, row["trajectory"] is not None, simulated == errors)


@contextmanager
def watched(seen, killed_after):
    """Notes every row that reaches the disk, and kills after so many changes to files."""
    changes, replace, unlink = count(1), Path.replace, Path.unlink

    def changed():
        if next(changes) == killed_after:
            raise Killed

    def replacing(path, target):
        replace(path, target)
        if target.suffix == ".parquet":
            seen.update(seen_in(target))
        changed()

    def unlinking(path, missing_ok=False):
        existed = path.exists()
        unlink(path, missing_ok)
        if existed:
            changed()

    with (
        mock.patch.multiple(Path, replace=replacing, unlink=unlinking),
        mock.patch.multiple(scheduling, SAVE_SECONDS=0, LONGEST_REST=0),
        suppress(Killed),
    ):
        yield


@cache
def alone(max_errors):
    """The run without any sweep."""
    data = erclab.counterexample(N)
    return erclab.learn(data, "perceptron", engine="split", max_errors=max_errors, trajectory=True)


def merge(source, target):
    shutil.copytree(source, target, dirs_exist_ok=True)


def check_results(folder, seen):
    results = [one for one in seen if one.status in ("converged", "capped")]
    runs = erclab.load(folder)
    if not results:
        assert set(runs.status) == {one.status for one in seen} - {"running"}
        return
    (run,) = runs.itertuples()
    furthest = max(one.errors for one in results)
    assert (run.status, run.errors) == (alone(furthest).status, furthest)
    assert run.weights.tolist() == alone(furthest).weights.tolist()
    is_whole = any(one.is_whole for one in results if one.errors == furthest)
    assert (run.errors_simulated == run.errors) == is_whole
    recorded = [one.errors for one in seen if one.has_trajectory and one.status != "running"]
    assert (run.trajectory is not None) == bool(recorded)
    if longest := max(recorded, default=0):
        expected = [snapshot.weights for snapshot in alone(longest).trajectory]
        assert [snapshot["weights"].tolist() for snapshot in run.trajectory] == expected


def check_going_on(folder, seen):
    """Whatever a sweep asks, it starts from the furthest row that ever served it."""
    for trajectory, skip in [(False, True), (False, False), (True, True), (True, False)]:
        request = Request(CAPS[-1], trajectory, skip)
        serving, queue = [one for one in seen if one.serves(request)], request.queue(folder)
        if any(one.status == "converged" for one in serving):
            assert not queue.unfinished
        else:
            assert queue.waiting[0].errors == max((one.errors for one in serving), default=0)


@pytest.mark.parametrize("seed", [0, *(long(i) for i in (1, 2, 3))])
def test_any_order_of_sweeps_merges_and_kills(tmp_path, seed):
    chance = random.Random(seed)
    known = {tmp_path / name: set() for name in "abc"}
    for folder in known:
        (folder / "runs").mkdir(parents=True)
    for step in range(14):
        folder, other = chance.sample(list(known), 2)
        if chance.random() < 0.3:
            merge(other, folder)
            known[folder] |= known[other]
        else:
            # Early sweeps are short, so that later ones have something left to do.
            cap = chance.choice(CAPS[: 2 + step // 3])
            request = Request(cap, trajectory=chance.random() < 0.4, skip=chance.random() < 0.5)
            is_killed, fails = chance.random() < 0.4, chance.random() < 0.15
            audit = (lambda *_: 1 / 0) if fails else Audit.check
            slices = [SHORT_SLICES] if is_killed else []
            with (
                watched(known[folder], killed_after=chance.randint(1, 16) if is_killed else None),
                mock.patch.object(Audit, "check", audit),
            ):
                request.run(folder, *slices)
            if not is_killed:
                assert len(pd.read_parquet(folder / "runs")) == 1
                assert fails or not request.queue(folder).unfinished
        check_results(folder, known[folder])
        check_going_on(folder, known[folder])


@pytest.fixture(scope="module")
def rivals(tmp_path_factory):
    """Each knows something that the others do not."""
    requests = Request(CAPS[-1]), Request(600_000, skip=False), Request(100, trajectory=True)
    folders = [tmp_path_factory.mktemp("rival") for _ in requests]
    for request, folder in zip(requests, folders, strict=True):
        request.run(folder)
    return dict(zip(folders, requests, strict=True))


def stored_rows(folder, place):
    rows = [row for path in folder.glob(f"{place}/*") for row in pq.read_table(path).to_pylist()]
    return sorted(rows, key=repr)


@pytest.mark.long
def test_the_order_of_merges_does_not_matter(rivals, tmp_path):
    endings = []
    for number, order in enumerate(permutations(rivals)):
        out = tmp_path / str(number)
        for folder in order:
            merge(folder, out)
            before = erclab.load(out)
            rivals[order[0]].run(out)
            pd.testing.assert_frame_equal(erclab.load(out), before)
        assert not any(request.queue(out).unfinished for request in rivals.values())
        endings.append((stored_rows(out, "runs"), stored_rows(out, "checkpoints")))
    assert all(ending == endings[0] for ending in endings)
    (counting,), others = endings[0]
    assert counting["errors_simulated"] < counting["errors"] == alone(CAPS[-1]).errors
    assert sorted(row["errors"] for row in others) == [100, 600_000]


def test_a_kill_at_every_step_of_tidying(rivals, tmp_path):
    seen = {one for folder in rivals for path in folder.glob("runs/*") for one in seen_in(path)}
    for changes in range(1, 6):
        out = tmp_path / str(changes)
        for folder in rivals:
            merge(folder, out)
        with watched(set(), killed_after=changes):
            Request(100).run(out)
        check_results(out, seen)
        check_going_on(out, seen)


def test_a_row_that_has_everything_leaves_no_other(rivals, tmp_path):
    for folder in rivals:
        merge(folder, tmp_path)
    Request(CAPS[-1], skip=False, trajectory=True).run(tmp_path)
    assert (len(stored_rows(tmp_path, "runs")), stored_rows(tmp_path, "checkpoints")) == (1, [])


def test_a_run_killed_before_its_skip_goes_on_without_skipping(tmp_path):
    """Its checkpoint holds scouts, which a run that does not skip would wait for in vain."""
    with mock.patch.object(ENGINES["split"], "advance_part"), watched(set(), killed_after=5):
        Request(CAPS[-1]).run(tmp_path, SHORT_SLICES)
    assert Request(CAPS[-1]).queue(tmp_path).waiting[0].state.division["scouts"]
    with watched(set(), killed_after=20):
        Request(CAPS[-1], skip=False).run(tmp_path, SHORT_SLICES)
    assert Request(CAPS[-1], skip=False).queue(tmp_path).waiting[0].errors > 0


def test_the_checkpoints_of_two_killed_sweeps_both_survive(tmp_path):
    seen, furthest = set(), []
    for name, changes in (("far", 40), ("near", 20)):
        with watched(seen, killed_after=changes):
            Request(CAPS[-1], trajectory=True).run(tmp_path / name, SHORT_SLICES)
        furthest.append(checkpointed(tmp_path / name))
    assert furthest[0] > furthest[1]
    merge(tmp_path / "near", tmp_path / "far")
    check_going_on(tmp_path / "far", seen)


def test_of_equal_counts_the_one_that_saw_more_data_counts(cli, tmp_path):
    words = (
        "sweep",
        "data=file",
        f"data.path={EXAMPLES / 'gang.csv'}",
        "rule=perceptron",
        *RUNS_ONLY,
    )
    words += "noise=none", "seed=0", "stop=never", "max_data=500"
    cli(*words, f"out={tmp_path / 'whole'}")
    (whole,) = erclab.load(tmp_path / "whole").itertuples()
    cli(*words, f"max_errors={whole.errors}", f"out={tmp_path / 'cut'}")
    assert erclab.load(tmp_path / "cut").data_seen[0] < whole.data_seen == 500
    merge(tmp_path / "whole", tmp_path / "cut")
    assert erclab.load(tmp_path / "cut").data_seen.tolist() == [500]


def test_scores_outlive_a_row_without_them(cli, tmp_path):
    """Format 1 had no such columns."""
    words = "data=file", f"data.path={EXAMPLES / 'gang.csv'}", "rule=perceptron", "noise=none"
    cli("sweep", *words, "seed=0", *RUNS_ONLY, f"out={tmp_path}")
    (path,) = tmp_path.glob("runs/*")
    scored = pq.read_table(path)
    old_columns = pq.read_schema(min((ROOT / "tests/data/format-1/runs").iterdir())).names
    old = scored.select(old_columns).replace_schema_metadata({"erclab.format_version": "1"})
    for name in ("0-earlier", f"{2**63}-later"):
        pq.write_table(old, path.with_stem(name))
    cli("sweep", *words, "seed=0", *RUNS_ONLY, f"out={tmp_path}")
    assert stored_rows(tmp_path, "runs") == scored.to_pylist()


def test_folders_of_every_format_merge(cli, tmp_path):
    folders = [ROOT / "tests/data" / name for name in ("format-1", "format-2", "6c71fde")]
    begun = []
    for number, folder in enumerate(folders):
        merge(folder, tmp_path)
        # As the manual says to, for a folder that an earlier release left unfinished.
        if (checkpoint := tmp_path / "checkpoint.parquet").exists():
            begun += pd.read_parquet(checkpoint)[["run_id", "errors"]].to_numpy().tolist()
            (tmp_path / "checkpoints").mkdir(exist_ok=True)
            checkpoint.rename(tmp_path / f"checkpoints/old-{number}.parquet")
    # Two runs of format 1 are capped at 2,000. Their newer rows are no news.
    words = "n=7", "rule=truncated", "noise=uniform", "seed=0,1", "max_errors=100", *RUNS_ONLY
    cli("sweep", *words, f"out={tmp_path / 'newer'}")
    merge(tmp_path / "newer", tmp_path)
    assert "0 to do" in cli("sweep", *words, f"out={tmp_path}")
    every = sorted((one for folder in folders for one in outcomes(folder)), key=lambda one: one[2])
    furthest = {one[0]: one for one in every}
    assert outcomes(tmp_path) == sorted(furthest.values()) and len(furthest) < len(every)
    kept = [[row["run_id"], row["errors"]] for row in stored_rows(tmp_path, "checkpoints")]
    assert sorted(kept) == sorted(begun) and len(begun) == 2


def test_a_sweep_takes_over_the_checkpoints_of_an_earlier_release(tmp_path):
    merge(ROOT / "tests/data/format-1", tmp_path)
    (begun,) = pd.read_parquet(tmp_path / "checkpoint.parquet").itertuples()
    Request(100).run(tmp_path)
    assert [row["state"] for row in stored_rows(tmp_path, "checkpoints")] == [begun.state]
    assert not (tmp_path / "checkpoint.parquet").exists()


def test_reading_while_a_sweep_moves_rows(rivals, tmp_path):
    for folder in rivals:
        merge(folder, tmp_path)
    before, read_bytes, reads = erclab.load(tmp_path), Path.read_bytes, count()

    def overtaken(path):
        if next(reads) == 0:
            Store(tmp_path).tidy()
        return read_bytes(path)

    with mock.patch.object(Path, "read_bytes", overtaken):
        pd.testing.assert_frame_equal(erclab.load(tmp_path), before)
    assert len(stored_rows(tmp_path, "checkpoints")) == 2
