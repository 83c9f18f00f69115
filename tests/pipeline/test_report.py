"""What the report says, and what a reader can do with the page alone."""

import re
import shlex
import shutil
import sys
from types import SimpleNamespace

import numpy as np
import pandas as pd
import pytest
from playwright.sync_api import expect

import erclab
from analysis.documents.figures.drawing import COLOURS
from analysis.report.styles import series_styles
from erclab import Metrics
from learners.learning import learn
from learners.tableaux.families import counterexample
from pipeline.cli import main
from tests.browsing import assert_whole_on_a_phone, assert_whole_on_paper
from tests.helpers import INLINE, RUNS_ONLY, browser_page, outcomes

GRID = ["n=range(5,10)", "rule=perceptron,edra", "noise=none", "seed=range(0,5)"]
# On it the Perceptron's errors grow as n to the power 2 × order + 1.
DIFFERENCES = """
import numpy as np
import erclab

class Differences(erclab.Family):
    name = "differences"
    order: int = 2

    def tableaux(self, n):
        step = np.eye(n) - np.eye(n, k=1)
        return erclab.Tableaux.from_matrix(np.linalg.matrix_power(step, self.order))
"""


@pytest.fixture(scope="module")
def out(tmp_path_factory):
    folder = tmp_path_factory.mktemp("report")
    assert main(["sweep", *GRID, "forecast=11", *INLINE, f"out={folder}"]) == 0
    return folder


@pytest.fixture(scope="module")
def alone(out, tmp_path_factory):
    """The page, sent without its folder, and open in a browser."""
    sent = shutil.copy(out / "report/index.html", tmp_path_factory.mktemp("mail") / "a.html")
    with browser_page() as (page, outside):
        page.goto(sent.as_uri())
        yield page
        assert outside == []


def table(out, name):
    return pd.read_csv(out / f"report/tables/{name}.csv")


@pytest.mark.slow
def test_the_verdict_warns_of_drift(alone):
    verdict = alone.locator("h2:text('Verdict') + ul").inner_text()
    assert re.search(r"perceptron: exponential.* over these sizes only.* falls from 7\.", verdict)


def test_a_forecast_holds_what_the_runs_then_give(out):
    forecasts = table(out, "forecasts").set_index("learner")
    for rule in ("perceptron", "edra"):
        row, observed = forecasts.loc[rule], learn(counterexample(11), rule).errors
        assert row.low < observed < row.high <= row.most
        assert row.forecast == pytest.approx(observed, rel=0.05)
    assert forecasts.by.to_dict() == {"perceptron": "the margin", "edra": "the quadratic"}


def test_fit_growth_gives_what_the_sweep_stored(out):
    stored = pd.read_parquet(out / "fits.parquet")
    pd.testing.assert_frame_equal(erclab.fit_growth(erclab.load(out)), stored)


@pytest.mark.usefixtures("undrawn")
def test_a_users_family_is_settled_by_bounds_that_outlive_its_code(cli, tmp_path):
    lab, folder = tmp_path / "lab", tmp_path / "out"
    (lab / "data").mkdir(parents=True)
    (lab / "data/differences.yaml").write_text("_target_: differences.Differences\norder: 2\n")
    (lab / "differences.py").write_text(DIFFERENCES)
    grid = "data=differences", "data.order=1,4", "rule=perceptron", "noise=none", "seed=0,1,2"
    cli("sweep", "--config-dir", lab, *grid, "n=5,6,7,8", *RUNS_ONLY, f"out={folder}")
    shutil.rmtree(lab)
    sys.modules.pop("differences", None)
    printed = cli("report", folder, "--forecast", 40)
    assert "order=1: polynomial, degree 3 [" in printed
    assert "order=4: polynomial, degree 9 [" in printed
    assert "order=1: 22,140 to 44,280 errors at n = 40" in printed
    assert "order=1: 22,140 [22,140, " in printed
    for row in table(folder, "forecasts").itertuples():
        assert row.least <= row.low <= row.forecast < row.high <= row.most


@pytest.mark.usefixtures("undrawn")
def test_a_cap_that_is_too_low_is_not_taken_for_divergence(cli, tmp_path):
    grid = "rule=perceptron,gla", "noise=gaussian", "n=8,9", "seed=0", "max_errors=20000"
    printed = cli("sweep", *grid, "forecast=12", *INLINE, f"out={tmp_path}")
    assert "\ngla, gaussian noise: diverges" in printed
    assert "\nperceptron, gaussian noise: undecided" in printed
    assert table(tmp_path, "forecasts").forecast.isna().all()


def test_tables_hold_numbers(out):
    assert (table(out, "fits")[["a", "low", "high", "misfit, %"]].dtypes == np.float64).all()
    assert (table(out, "sizes")[["mean", "ratio", "low", "high"]].dtypes == np.float64).all()


@pytest.mark.slow
def test_the_command_on_the_page_repeats_the_sweep(alone, out, cli, tmp_path):
    program, *words = shlex.split(alone.locator("pre").inner_text())
    cli(*words, *RUNS_ONLY, f"out={tmp_path}")
    assert program == "erclab" and outcomes(tmp_path) == outcomes(out)


def test_everything_downloads_from_the_page_alone(alone, out):
    files = {path.name: path for path in out.glob("report/*/*")}
    links = alone.locator("a[download]")
    assert {link.get_attribute("download") for link in links.all()} == set(files)
    for name in ("growth.pdf", "growth.png", "fits.csv"):
        with alone.expect_download() as download:
            alone.locator(f"a[download='{name}']").click()
        assert download.value.path().read_bytes() == files[name].read_bytes()


@pytest.mark.slow
def test_tables_and_figures_follow_the_filter_even_after_back(alone):
    def shown(parts):
        found = alone.locator(f"{parts}[data-learners]:visible").all()
        return {part.get_attribute("data-learners") for part in found}

    alone.get_by_role("button", name="None").click()
    alone.get_by_label("edra").check()
    assert shown(":is(tr, li)") == shown("svg g") == {"edra"}
    assert "Proved for perceptron" not in alone.locator("#verdict").inner_text()
    assert not alone.locator("figure[data-learners*='perceptron'] img:visible").count()
    alone.goto("about:blank")
    alone.go_back()
    alone.wait_for_timeout(100)
    ticked = {box.get_attribute("value") for box in alone.locator("#filter :checked").all()}
    assert shown(":is(tr, li)") == ticked
    alone.get_by_role("button", name="All").click()
    assert shown(":is(tr, li)") == {"edra", "perceptron"}
    assert not alone.locator("svg:visible").count()


@pytest.mark.slow
def test_the_verdict_comes_first_and_nothing_is_cut_off(alone, tmp_path):
    assert alone.locator("#verdict ~ details").count() == 1
    assert_whole_on_a_phone(alone)
    assert_whole_on_paper(alone, tmp_path)


class Named(SimpleNamespace):
    __hash__ = object.__hash__
    dataset = "counterexample"


def test_the_papers_learners_differ_in_symbol():
    every = [
        Named(rule=rule, noise=noise, name=rule, label=f"{rule}, {noise}", engine="jump")
        for rule in ("perceptron", "truncated", "edra")
        for noise in ("none", "uniform", "gaussian")
    ]
    assert len({style["marker"] for style in series_styles(every).values()}) == len(every)


@pytest.mark.slow
def test_a_report_of_hidden_structure_says_which_languages_defeat_whom(alone, cli, tmp_path):
    words = "data.language=1,97", "rule=gla", "parse=rip,eip", "seed=0", "max_data=10000"
    printed = cli("sweep", "experiment=hidden", *words, *INLINE, f"out={tmp_path}")
    rip = "gla, gaussian noise, parse=rip"
    assert f"\n{rip}: 50.0%" in printed and "for gla: initial=10, " in printed
    assert table(tmp_path, "defeats").set_index("learner")["never learned"][rip] == 97
    hardest = table(tmp_path, "success-by-language").iloc[0]
    language = Metrics(language=97).tableaux()
    assert hardest.language == 97
    assert set(hardest.iloc[1:4]) <= {language.outputs[winner] for winner in language.winners}
    page = alone.context.browser.new_page()
    page.goto((tmp_path / "report/index.html").as_uri())
    assert_whole_on_a_phone(page)
    assert_whole_on_paper(page, tmp_path)
    assert page.locator(f"th:has-text('{rip}'):visible").count()
    page.get_by_label(rip).uncheck()
    assert not page.locator(f"th:has-text('{rip}'):visible").count()


def test_a_learner_has_one_style_on_all_data_whichever_engine_auto_took():
    same = dict.fromkeys(["rule", "name", "label"], "perceptron") | {"noise": "none"}
    engines = {"pater": "jump", "triangular": "jump and split"}
    every = [Named(**same, dataset=data, engine=engine) for data, engine in engines.items()]
    first, second = series_styles(every).values()
    assert first == second
    every.append(Named(**same, dataset="pater", engine="stream"))
    first, _, third = series_styles(every).values()
    assert first["color"] != third["color"]


def test_variants_of_a_rule_differ_in_colour():
    every = [
        Named(rule=rule, noise="gaussian", name=rule, label=f"{rule}, {parse}", engine="production")
        for rule in ("gla", "nhg")
        for parse in ("rip", "rrip", "eip")
    ]
    assert {style["color"] for style in series_styles(every).values()} == set(COLOURS[:6])


@pytest.mark.usefixtures("undrawn")
def test_one_run_is_spoken_of_as_one(cli, tmp_path):
    words = "n=5", "rule=edra", "noise=none", "seed=0", f"out={tmp_path}"
    printed = cli("sweep", *words, *INLINE)
    assert "The one run that has" in printed and "The one cell that" in printed


@pytest.mark.slow
def test_in_a_frame_like_mlflows_no_link_is_dead(alone, out):
    page = alone.context.browser.new_page()
    page.set_content('<iframe sandbox="allow-scripts" width="900" height="500"></iframe>')
    fill = "(frame, html) => frame.src = URL.createObjectURL(new Blob([html], {type: 'text/html'}))"
    page.locator("iframe").evaluate(fill, (out / "report/index.html").read_text())
    frame = page.frame_locator("iframe")
    expect(frame.locator("#framed")).to_be_visible(timeout=60_000)
    frame.get_by_role("link", name="Forecasts").click()
    expect(frame.get_by_role("heading", name="Forecasts")).to_be_in_viewport()
    assert not frame.locator("a[download]").count()
    named = re.findall(r"(?:figures|tables)/[\w.-]+", frame.locator("main").inner_text())
    assert {out / "report" / name for name in named} == set(out.glob("report/*/*"))
    assert not alone.locator("#framed").is_visible()
