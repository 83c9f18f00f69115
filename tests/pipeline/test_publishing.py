"""A repeat redoes the report and the tracking only if something has changed, and then always."""

import operator
import os
import time
from contextlib import closing

import psutil
import pytest
from mlflow import MlflowClient

from analysis.assistant import AssistantProcess
from pipeline import publishing
from pipeline.configuration.composing import load_sweep
from pipeline.storage.database import database_uri
from pipeline.storage.store import Store
from tests.helpers import tracked_runs, wait_for

pytestmark = [pytest.mark.slow, pytest.mark.usefixtures("undrawn")]

GRID = ["n=4", "rule=edra,perceptron", "noise=none", "seed=0", "executor=inline"]


@pytest.fixture(scope="module")
def out(tmp_path_factory):
    return tmp_path_factory.mktemp("published") / "sweep"


@pytest.fixture
def sweep(cli, out):
    cli("sweep", *GRID, f"out={out}")
    return lambda *words: cli("sweep", *GRID, f"out={out}", *words)


def page_of(out):
    page = out / "report/index.html"
    return page.stat().st_mtime_ns, page.read_text()


def test_a_repeat_says_the_same_and_writes_no_report(sweep, out):
    (out / "published.json").unlink()
    said, before = sweep(), page_of(out)
    assert "converged" in said
    assert (sweep(), page_of(out)) == (said, before)


@pytest.mark.parametrize("name", ["report/index.html", "fits.parquet", "mlflow.db"])
def test_a_file_that_is_deleted_comes_back(sweep, out, name):
    (out / name).unlink()
    sweep()
    assert (out / name).stat().st_size


def test_a_report_of_some_learners_is_replaced(cli, sweep, out):
    whole = page_of(out)[1]
    cli("report", out, "--select", "edra")
    assert page_of(out)[1] != whole
    sweep()
    assert page_of(out)[1] == whole


def test_a_run_that_is_deleted_in_mlflow_comes_back(sweep, out):
    uri = database_uri(out)
    MlflowClient(uri).delete_run(tracked_runs(uri, out)["sweep", "edra", "edra, n=4"].info.run_id)
    sweep()
    runs = tracked_runs(uri, out)
    assert ("sweep", "edra", "edra, n=4") in runs
    assert {run.info.status for run in runs.values()} == {"FINISHED"}


def test_a_damaged_note_is_as_good_as_none(sweep, out):
    said = sweep()
    note = out / "published.json"
    note.write_text(note.read_text().replace("converged", "exploded"))
    assert sweep() == said


def test_with_a_core_to_spare_mlflow_is_prepared_before_there_are_runs(tmp_path, monkeypatch):
    monkeypatch.setattr(publishing, "usable_cores", lambda: 3)
    options = load_sweep([f"out={tmp_path}"]).options
    with closing(publishing.Publisher(Store(tmp_path), options)) as publisher:
        publisher.prepare()
        wait_for((tmp_path / "mlflow.db").exists)
    assert MlflowClient(database_uri(tmp_path)).search_experiments()


@pytest.fixture
def assistant():
    assistant = AssistantProcess()
    yield assistant
    assistant.close()


def test_an_assistant_answers_each_call_in_any_order(assistant):
    large = "x" * 10**6  # more than a pipe holds
    process = assistant.begin(os.getpid)
    failing = assistant.begin(operator.truediv, 1, 0)
    doubled = assistant.begin(operator.mul, large, 2)
    assert doubled() == large * 2
    assert process() != os.getpid()
    with pytest.raises(RuntimeError, match="division by zero"):
        failing()


def test_the_calls_of_a_killed_assistant_are_made_here(assistant):
    process = psutil.Process(assistant.begin(os.getpid)())
    process.kill()
    assert assistant.begin(os.getpid)() == os.getpid()


def test_an_assistant_ends_in_the_middle_of_a_call(assistant):
    process = psutil.Process(assistant.begin(os.getpid)())
    assistant.begin(time.sleep, 3600)
    assistant.close()
    assert not process.is_running()
