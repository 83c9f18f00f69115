import json
import shutil
import socket
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager, suppress
from pathlib import Path
from unittest import mock
from urllib.parse import urlsplit

import numpy as np
import pandas as pd
import psutil
import pytest

from pipeline.storage.files import Folder
from pipeline.storage.rows import Rows

ROOT = Path(__file__).parent.parent
EXAMPLES = ROOT / "examples"
ERCLAB = str(Path(sys.executable).with_name("erclab"))
HURRIED = [sys.executable, "-P", str(ROOT / "tests/hurried.py")]
INLINE = ["executor=inline", "tracking=none"]
RUNS_ONLY = [*INLINE, "report=false"]


def long(*values):
    """Parameters with which a test runs only in `make test-long`."""
    return pytest.param(*values, marks=pytest.mark.long)


def random_matrix(seed, rows=6, n=5, top=2):
    """Rows that some positive weights fit."""
    rng = np.random.default_rng(seed)
    matrix = rng.integers(-top, top + 1, (4 * rows + 20, n))
    scores = matrix @ rng.integers(1, 8, n)
    return (matrix * np.sign(scores)[:, None])[scores != 0][:rows]


@contextmanager
def empty_figures():
    """Reports are made whole, but no figure is rendered and no second process started for that."""
    blank = mock.Mock(saved=lambda *_: b"")
    with (
        mock.patch("analysis.documents.figures.drawing.Recording", return_value=blank),
        mock.patch("matplotlib.figure.Figure.savefig", return_value=None),
        mock.patch("pipeline.assistant.processes", ThreadPoolExecutor),
        mock.patch("analysis.report.sketches._call", side_effect=RuntimeError),
    ):
        yield


def erclab(*words, status=0, program=(ERCLAB,), **options):
    done = subprocess.run(
        [*program, *map(str, words)], capture_output=True, text=True, timeout=400, **options
    )
    assert done.returncode == status, done.stderr
    return done


@contextmanager
def started(*words, program=(ERCLAB,), **options):
    """A command in the background. It and its children are ended afterwards, by their ids."""
    process = psutil.Popen(
        [*program, *map(str, words)],
        stdout=subprocess.PIPE,
        stderr=subprocess.PIPE,
        text=True,
        start_new_session=True,
        **options,
    )
    try:
        yield process
    finally:
        if process.poll() is None:
            kill([*process.children(recursive=True), process])
        process.wait()


def kill(processes):
    for process in processes:
        with suppress(psutil.NoSuchProcess):
            process.kill()


def working_actors(sweep):
    found = []
    for child in sweep.children(recursive=True):
        with suppress(psutil.Error):
            if "".join(child.cmdline()).startswith("ray::Actor.work"):
                found.append(child)
    return found


def wait_for(condition, seconds=180):
    deadline = time.monotonic() + seconds
    while not (found := condition()):
        assert time.monotonic() < deadline, "waited in vain"
        time.sleep(0.1)
    return found


def checkpoints(out):
    """The furthest row of each unfinished run, also while a sweep is writing them."""
    rows = Rows(Folder(out)).every().to_pandas().query("status == 'running'")
    return rows.sort_values(["errors", "seconds"]).drop_duplicates("run_id", keep="last")


def checkpointed(out):
    """The errors in a sweep's checkpoints."""
    return checkpoints(out).errors.sum()


def contents(folder):
    """Every file in it, to see that none changes."""
    paths = filter(Path.is_file, folder.rglob("*"))
    return {str(path.relative_to(folder)): path.read_bytes() for path in paths}


def outcomes(out):
    """What must not depend on how a sweep was run."""
    runs = pd.read_parquet(out / "runs")
    return sorted(zip(runs.run_id, runs.status, runs.errors, map(tuple, runs.weights), strict=True))


def free_port():
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        return probe.getsockname()[1]


def answers(port):
    with socket.socket() as probe:
        return probe.connect_ex(("127.0.0.1", port)) == 0


def tracked_runs(uri, out, experiment="erclab"):
    """Each of a folder's runs in MLflow, by the names on the way to it."""
    from mlflow import MlflowClient

    client = MlflowClient(uri)
    folder = json.loads(min(out.glob("sweeps/*")).read_bytes())["folder_id"]
    experiment = client.get_experiment_by_name(experiment).experiment_id
    runs = {
        r.info.run_id: r
        for r in client.search_runs([experiment], f"tags.`erclab.folder` = '{folder}'")
    }

    def path(run):
        parent = run.data.tags.get("mlflow.parentRunId")
        return (*(path(runs[parent]) if parent else ()), run.info.run_name)

    named = {path(run): run for run in runs.values()}
    assert len(named) == len(runs), "a run is doubled"
    return named


@contextmanager
def browser_page():
    """A page, and the requests that it tried to send beyond this machine."""
    from playwright.sync_api import sync_playwright

    chromium = shutil.which("chromium") or shutil.which("google-chrome")
    if chromium is None:
        pytest.skip("there is no chromium on PATH")
    quiet = [
        "--disable-background-networking",
        "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
    ]
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=chromium, args=quiet)
        page, outside = browser.new_page(viewport={"width": 1500, "height": 1100}), []
        page.set_default_timeout(90_000)
        page.on(
            "request",
            lambda r: urlsplit(r.url).hostname in (None, "127.0.0.1") or outside.append(r.url),
        )
        yield page, outside
        browser.close()
