"""`import erclab`, as a script and a notebook use it."""

import doctest
import inspect
import os
import shutil
import subprocess
import sys
import threading
from pathlib import Path

import nbclient
import nbformat
import numpy as np
import pytest

import erclab
from learners.rules import RULES
from tests.helpers import EXAMPLES, ROOT, RUNS_ONLY, empty_figures

GANG = EXAMPLES / "gang.csv"


@pytest.fixture(autouse=True)
def elsewhere(tmp_path, monkeypatch):
    shutil.copytree(EXAMPLES, tmp_path / "examples")
    monkeypatch.chdir(tmp_path)


def python(*words):
    done = subprocess.run([sys.executable, *words], capture_output=True, text=True, timeout=400)
    assert done.returncode == 0, done.stderr
    return done.stdout


def test_it_loads_none_of_its_names_at_first():
    assert "numpy" not in python("-c", "import erclab, sys; print(*sys.modules)").split()


@pytest.mark.slow
def test_each_public_call_documents_its_parameters_and_its_example_is_true():
    names = {name: getattr(erclab, name) for name in erclab.__all__}
    calls = set(names) - {"InputError", "Theory"}
    for name in sorted(calls, key=lambda name: name != "sweep"):
        text = inspect.getdoc(names[name])
        explained = text.partition("Parameters")[2].partition("Examples")[0]
        if inspect.isfunction(names[name]) and "those of" not in explained:
            assert all(word in explained for word in inspect.signature(names[name]).parameters)
        example = doctest.DocTestParser().get_doctest(text, names | {"np": np}, name, None, 0)
        failed, tried = doctest.DocTestRunner().run(example)
        assert explained and tried and not failed, name


@pytest.mark.parametrize(
    ("words", "call"),
    [
        (["check", GANG], erclab.check),
        (["typology", GANG], erclab.typology),
        (["capacity", GANG], erclab.capacity),
        (["bounds", GANG], erclab.error_bounds),
        (["law", GANG, "--rule", "truncated"], lambda data: erclab.law(data, "truncated")),
    ],
)
def test_python_answers_as_the_command_does(cli, words, call):
    answer = call(erclab.read_tableaux(GANG))
    assert answer.json() == cli(*words, "--json")
    assert f"{answer}\n" == cli(*words)


def test_the_class_of_every_rule_is_exported():
    assert all(getattr(erclab, rule.__name__) is rule for rule in RULES.values())


def test_train_takes_a_variant_as_the_command_does(cli):
    tableaux = erclab.read_tableaux(GANG)
    settings = "--set", "rule.noise_on=cells", "--set", "max_data=200"
    printed = cli("learn", GANG, "--rule", "nhg", *settings, "--json")
    by_class = erclab.train(tableaux, erclab.NoisyHG(noise_on="cells"), max_data=200)
    by_name = erclab.train(tableaux, "nhg", noise_on="cells", max_data=200)
    assert by_class.json() == by_name.json() == printed
    variant = erclab.NoisyHarmony(noise_on="cells")
    assert by_name.grammar == erclab.Grammar("hg", by_name.weights, "gaussian", variant)


def test_a_rule_that_is_named_takes_its_settings_as_keywords():
    matrix, rule = erclab.counterexample(5), erclab.EDRA(promotion=0)
    assert erclab.learn(matrix, "edra", promotion=0).errors == 10
    assert erclab.law(matrix, "edra", promotion=0) == erclab.law(matrix, rule)
    tableaux = erclab.Tableaux.from_matrix(matrix)
    models = {"named": {"rule": "edra", "promotion": 0}, "made": {"rule": rule}}
    named, made = erclab.compare(tableaux, models).models
    assert named.weights == made.weights != erclab.train(tableaux, "edra").weights
    with pytest.raises(ValueError, match="promotion"):
        erclab.learn(matrix, "gla", promotion=0)


def test_train_takes_the_engine(cli):
    erclab.write_tableaux(erclab.Tableaux.from_matrix(erclab.counterexample(6)), "rows.txt")
    tableaux = erclab.read_tableaux("rows.txt")
    usual = erclab.train(tableaux, "perceptron")
    chosen = erclab.train(tableaux, "perceptron", engine="stream")
    assert (usual.run.engine, chosen.run.engine) == ("jump", "stream")
    words = "learn", "rows.txt", "--rule", "perceptron", "--set", "engine=stream", "--json"
    assert cli(*words) == chosen.json() != usual.json()


def test_names_stay_text_in_a_notebook():
    names = ["<b>", "$a$"], ["<script>"], ["<i>", "&"]
    tableaux = erclab.Tableaux(*names, [0, 2], [1, 0], [[1, 1], [0, 0]])
    for shown in (tableaux, erclab.check(tableaux), erclab.typology(tableaux)):
        page = shown._repr_html_()
        assert "&lt;script&gt;" in page
        assert not any(tag in page for tag in ("<script>", "<b>", "<i>"))


@pytest.mark.slow
def test_a_sweep_returns_its_own_runs_with_typed_settings():
    common = ["n=4,5", "seed=0", *RUNS_ONLY]
    erclab.sweep("rule=kernel", "noise=none", "rule.degree=1,2", *common)
    runs = erclab.sweep("rule=edra", "rule.promotion=0,0.5", "rate=1,0.5", *common)
    assert len(runs) == 16
    assert runs.groupby(["rule.promotion", "rate"]).size().tolist() == [4] * 4
    assert runs.rate.dtype == runs["noise.delta"].dtype == np.float64
    every = erclab.load("results/paper")
    assert (len(every), every["rule.degree"].dtype) == (20, "Int64")
    figure = erclab.plot_growth(every[every["rule.degree"] == 1])
    assert [text.get_text() for text in figure.legends[0].texts] == ["kernel"]
    with pytest.raises(erclab.InputError, match="two sizes"):
        erclab.plot_growth(every[every.n == 4])


@pytest.mark.slow
def test_a_sweep_runs_outside_the_main_thread():
    found = []
    thread = threading.Thread(
        target=lambda: found.append(erclab.sweep("n=4", "seed=0", *RUNS_ONLY))
    )
    thread.start()
    thread.join()
    assert len(found[0]) == 6


@pytest.mark.slow
def test_a_rule_that_is_edited_between_sweeps_starts_new_runs(tmp_path, monkeypatch):
    monkeypatch.setattr(sys, "path", sys.path.copy())
    (tmp_path / "rule").mkdir()
    (tmp_path / "rule/edited.yaml").write_text("_target_: edited_rule.SignPerceptron")
    source = (EXAMPLES / "extension/my_lab.py").read_text()
    found = []
    for text in (source, source.replace("+= rate", "+= 2 * rate")):
        (tmp_path / "edited_rule.py").write_text(text)
        words = ["data=pater", "n=4", "rule=edited", "noise=none", "seed=0", "max_errors=1"]
        found.append(erclab.sweep(*words, *RUNS_ONLY, config_dir=tmp_path).iloc[0])
    assert found[0].run_id != found[1].run_id
    assert (2 * found[0].weights == found[1].weights).all()


@pytest.mark.slow
def test_a_script_named_analysis_sweeps_its_own_rule_and_family_twice_with_ray(cli):
    Path("learners.py").write_text("raise SystemExit('not erclab')")
    Path("pipeline.py").write_text("mine = 1")
    Path("analysis.py").write_text(
        "import pipeline, erclab\n"
        "print(pipeline.mine, erclab.check(erclab.pater(4)).hg_consistent)\n"
        "for seed in (0, 1):\n"
        "    words = 'experiment=chains', 'n=4'\n"
        "    words += 'executor.workers=1', 'tracking=none', 'report=false', f'seed={seed}'\n"
        "    print(*erclab.sweep(*words, config_dir='examples/extension').status)\n"
    )
    lines = python("analysis.py").splitlines()
    assert lines[0] == "1 True"
    assert lines.count("converged converged") == 2
    assert set(erclab.load("results/chains").rule) == {"sign", "perceptron"}
    with empty_figures():
        assert "sign #" in cli("report", "results/chains")


@pytest.mark.long
def test_the_example_notebook_runs(tmp_path, monkeypatch):
    monkeypatch.setenv("PATH", f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}")
    notebook = nbformat.read(ROOT / "examples/notebook.ipynb", as_version=4)
    nbclient.execute(notebook, cwd=tmp_path / "examples", timeout=400)
    shown = [cell.outputs[-1].data for cell in notebook.cells if cell.cell_type == "code"]
    assert "*VoicedGeminate" in shown[0]["text/html"]
    assert "no ranking fits" in shown[1]["text/html"]
    assert "image/png" in shown[2] and "image/png" in shown[-1]
