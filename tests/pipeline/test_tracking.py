"""A small sweep through real Ray, Parquet and MLflow, and how it looks in a browser."""

import json
import os
from urllib.parse import quote, urlsplit

import pandas as pd
import psutil
import pytest
import requests
from mlflow import MlflowClient
from playwright.sync_api import expect

from pipeline.cli import main
from pipeline.storage.database import database_uri
from tests.helpers import (
    RUNS_ONLY,
    browser_page,
    erclab,
    free_port,
    outcomes,
    started,
    tracked_runs,
)

pytestmark = [pytest.mark.slow, pytest.mark.usefixtures("undrawn")]

SMALL = ["n=4,5,7,8", "rule=perceptron,edra", "noise=none", "seed=0,1,2"]
VERDICT = "h2:text('Verdict') + ul"


@pytest.fixture(scope="module")
def out(tmp_path_factory):
    """Run from a folder with spaces, where the user has modules named like ours."""
    folder = tmp_path_factory.mktemp("my work")
    (folder / "pipeline").mkdir()
    for name in ("analysis.py", "learners.py", "pipeline/__init__.py"):
        (folder / name).write_text("raise SystemExit('this is the user\\'s own module')")
    (folder / "tokenize.py").write_text("raise SystemExit('so is this')")
    # It is too long for the paths of Ray's sockets.
    temporary = tmp_path_factory.mktemp("t" * 80)
    done = erclab("sweep", *SMALL, cwd=folder, env=os.environ | {"TMPDIR": str(temporary)})
    assert "Tracking: results/paper/mlflow.db, in the experiment erclab" in done.stdout
    assert done.stderr == "" and "\x1b" not in done.stdout
    return folder / "results/paper"


@pytest.fixture(scope="module")
def ui(out):
    with started("ui", f"out={out}", "--port", free_port()) as process:
        yield process


@pytest.fixture(scope="module")
def printed_address(ui):
    return ui.stdout.readline().split()[-1]


@pytest.fixture(scope="module")
def server(printed_address):
    return printed_address.partition("/?")[0]


@pytest.fixture
def token(printed_address, monkeypatch):
    """MLflow's client sends it too."""
    token = urlsplit(printed_address).query.removeprefix("token=")
    monkeypatch.setenv("MLFLOW_TRACKING_TOKEN", token)
    return token


def test_ray_and_inline_agree(out, cli, tmp_path):
    cli("sweep", *SMALL, *RUNS_ONLY, f"out={tmp_path}")
    assert outcomes(out) == outcomes(tmp_path)


def test_a_port_in_use(out, server, cli):
    assert "not free" in cli("ui", f"out={out}", "--port", urlsplit(server).port, status=2)


def test_a_database_names_no_other_folder(out):
    """It may be a copy of the first that was made."""
    experiments = MlflowClient(database_uri(out)).search_experiments()
    assert {one.artifact_location for one in experiments} == {(out / "mlflow-artifacts").as_uri()}


def test_the_layout_in_mlflow(out):
    client, runs = MlflowClient(database_uri(out)), tracked_runs(database_uri(out), out)
    assert len(runs) == 1 + 2 + 2 * 4
    learner = runs["paper", "perceptron"]
    curve = {
        point.step: point.value
        for point in client.get_metric_history(learner.info.run_id, "errors")
    }
    means = pd.read_parquet(out / "runs").query("rule == 'perceptron'").groupby("n").errors.mean()
    assert curve == means.to_dict()
    assert learner.data.metrics["base"] == pd.read_parquet(out / "fits.parquet").base.max()
    assert runs["paper", "edra", "edra, n=5"].data.metrics["errors_mean"] == 11
    assert runs["paper", "edra"].data.params["rule.promotion"] == "0.5"
    assert learner.data.params["verdict"] == "exponential"
    assert learner.data.metrics["base_low"] < learner.data.metrics["base_high"]
    assert "its step is n" in learner.data.tags["mlflow.note.content"]
    notes = [runs[key].data.tags["mlflow.note.content"] for key in sorted(runs)]
    assert "`report/index.html`, under Artifacts" in notes[0]
    report = f"/runs/{runs['paper',].info.run_id}/artifacts/report/index.html)"
    assert all(report in note for note in notes[1:])
    assert runs["paper", "edra"].data.params["verdict"] != "exponential"
    assert "base" not in runs["paper", "edra"].data.metrics
    sweep, seconds = runs["paper",].info, pd.read_parquet(out / "runs").seconds.sum()
    assert sweep.end_time - sweep.start_time == pytest.approx(1000 * seconds, abs=1)
    artifacts = {file.path for file in client.list_artifacts(runs["paper",].info.run_id)}
    assert artifacts == {"configuration.json", "fits.parquet", "report"}


def test_the_ui_answers_only_those_who_have_its_token(out, ui, server, printed_address, token):
    search = f"{server}/ajax-api/2.0/mlflow/experiments/search?max_results=9"
    deletion = f"{server}/api/2.0/mlflow/experiments/delete"
    for wrong in ("", "é", token[:-1]):
        for address in (f"{server}/", search, f"{server}/get-artifact", f"{server}/health"):
            assert requests.get(address, {"token": wrong}).status_code == 401
    assert requests.post(deletion, json={"experiment_id": "1"}).status_code == 401

    browser = requests.Session()
    assert token not in browser.get(printed_address).url
    assert "erclab" in [one["name"] for one in browser.get(search).json()["experiments"]]
    assert browser.get(search, headers={"Origin": "http://127.0.0.1:1"}).status_code == 401
    assert requests.get(search, headers={"Authorization": f"token {token}"}).ok
    assert browser.get(f"{server}/ajax-api/3.0/mlflow/assistant/config").status_code == 404

    listening = [one.laddr for one in ui.net_connections() if one.status == psutil.CONN_LISTEN]
    assert set(listening) == {("127.0.0.1", urlsplit(server).port)} and not ui.children()
    assert token not in (out / "mlflow.log").read_text() + " ".join(ui.cmdline())


def test_a_server_named_in_the_environment_catches_up_after_an_outage(
    out, server, token, tmp_path, monkeypatch, capsys
):
    def sweep(uri, *words):
        monkeypatch.setenv("MLFLOW_TRACKING_URI", uri)
        grid = "n=4", "rule=edra", "noise=none", "executor=inline", f"out={tmp_path}"
        assert main(["sweep", *grid, *words]) == 0
        return capsys.readouterr()

    def tracked():
        return tracked_runs(server, tmp_path, "our lab")

    monkeypatch.setenv("MLFLOW_EXPERIMENT_NAME", "our lab")
    monkeypatch.setenv("MLFLOW_HTTP_REQUEST_MAX_RETRIES", "0")
    (warning,) = sweep(f"http://127.0.0.1:{free_port()}").err.splitlines()
    assert warning.startswith("warning: MLflow was not updated")
    said = sweep(server)
    assert f"Tracking: {server}, in the experiment our lab" in said.out and said.err == ""
    first = {run.info.run_id for run in tracked().values()}
    sweep("http://127.0.0.1:1", f"tracking.uri={server}")
    assert {run.info.run_id for run in tracked().values()} == first
    sweep(server, "n=5")
    assert {path[-1] for path in tracked()} == {tmp_path.name, "edra", "edra, n=4", "edra, n=5"}
    assert not (tmp_path / "mlflow.db").exists()


def test_the_report_in_a_browser(out):
    with browser_page() as (page, outside):
        complaints = []
        page.on("console", lambda message: complaints.append(message.text))
        page.on("pageerror", complaints.append)
        page.goto((out / "report/index.html").as_uri())
        assert page.locator("h2").first.inner_text() == "Verdict"
        assert "perceptron: exponential" in page.locator(VERDICT).inner_text()
        widths = page.evaluate("[...document.images].map(image => image.naturalWidth)")
        assert len(widths) >= 3 and min(widths) > 500
        assert (complaints, outside) == ([], [])


@pytest.mark.long
def test_mlflow_in_a_browser(out, server, printed_address, token):
    runs, patience = tracked_runs(server, out), {"timeout": 90_000}
    sweep = runs["paper",].info
    learners = quote(
        json.dumps([runs["paper", rule].info.run_id for rule in ("perceptron", "edra")])
    )
    chosen = f"runs={learners}&experiments={quote(json.dumps([sweep.experiment_id]))}"
    with browser_page() as (page, outside):
        page.goto(printed_address)
        expect(page.get_by_role("link", name="paper", exact=True)).to_be_visible(**patience)
        page.goto(f"{server}/#/compare-runs?{chosen}")
        expect(page.get_by_role("row").filter(has_text="rule.promotion")).to_contain_text(
            "0.5", **patience
        )
        page.get_by_role("link", name="errors", exact=True).click()
        # MLflow draws each curve twice, and the second one is for hovering.
        lines = page.locator(".scatterlayer .js-line")
        expect(lines).to_have_count(4, **patience)
        assert len({line.get_attribute("d") for line in lines.all()}) == 2
        size = runs["paper", "edra", "edra, n=5"].info.run_id
        page.goto(f"{server}/#/experiments/{sweep.experiment_id}/runs/{size}")
        link = page.get_by_role("link", name="among the sweep's artifacts")
        page.goto(f"{server}/{link.get_attribute('href')}")
        expect(page.frame_locator("iframe").locator("#framed")).to_be_visible(**patience)
        expect(page.frame_locator("iframe").locator(VERDICT)).to_contain_text(
            "exponential", **patience
        )
        assert outside == []
