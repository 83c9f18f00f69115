"""Training, saving, testing and comparing stochastic grammars, as a phonologist does."""

import json
import math
from dataclasses import replace

import numpy as np
import parselmouth
import pytest
from parselmouth.praat import call
from scipy.stats import chi2

import erclab
from erclab import InputError, Tableaux, read_tableaux
from learners.tableaux.folds import HeldOut
from pipeline.files.priors import read_prior
from tests.helpers import EXAMPLES, INLINE, RUNS_ONLY, empty_figures, long
from tests.learners.test_against_praat import praats_shares

DELETION, WUGS, DEVOICING = (
    EXAMPLES / n for n in ("deletion.csv", "deletion_wugs.csv", "devoicing.txt")
)


@pytest.fixture(autouse=True)
def elsewhere(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def predicted(answer):
    return np.array([row["predicted"] for row in answer["outputs"]])


@pytest.mark.parametrize(
    "words", ["maxent", "nhg", "gla --noise gaussian", "truncated --noise gaussian"]
)
def test_ilokano_is_learned(cli, shared, words):
    path = shared / "tableaux/otsoft/IlokanoHiatusResolution.txt"
    found = cli("learn", path, "--rule", *words.split(), "--json")
    assert found["fraction_correct"] > 0.98 and found["data_seen"] == 400_000


@pytest.mark.slow
@pytest.mark.usefixtures("undrawn")
def test_a_users_schedule_is_not_cut_short_and_an_early_stop_is_pointed_out(cli):
    words = "learn", DEVOICING, "--rule", "maxent", "--set"
    assert cli(*words, "rate=[1,0.1]", "--json")["data_seen"] == 200_000
    assert "not the grammar that predicts" in cli(*words, "stop=consistent")
    sweep = "sweep", "experiment=file", f"data.path={DEVOICING}", "rule=maxent", "seed=0", *INLINE
    assert "not the one that predicts" in cli(*sweep, "stop=consistent")


def test_negative_noisy_weights_are_pointed_out(cli, tmp_path):
    (tmp_path / "a.csv").write_text(
        "Input,Output,Frequency,A,B,C\nx,a,1,1\n,b,1,,1\ny,c\n,d,,,,1\n"
    )
    printed = cli("learn", "a.csv", "--rule", "truncated")
    assert "bounded candidate gets a probability of 0.50" in printed
    assert "y      c       –" in printed
    assert predicted(cli("learn", "a.csv", "--rule", "nhg", "--json"))[2:].tolist() == [1, 0]


def test_theories_and_weights_go_by_name():
    tableaux, wugs = read_tableaux(DELETION), read_tableaux(WUGS)
    run = erclab.learn(tableaux, "batch_maxent")
    expected = pytest.approx(tableaux.shares)
    assert erclab.predict(wugs, "MaxEnt", run.grammar.values) == expected
    assert erclab.predict(tableaux, "MaxEnt", run.weights) == expected
    gang = Tableaux.from_violations([[[0, 2], [1, 0]]])
    assert [erclab.predict(gang, name, [3, 2])[0] for name in ("ot", "hg")] == [1, 0]
    for theory, weights, cause in [("nhg", [1, 2], "theory"), ("hg", [1], "1 values for 2")]:
        with pytest.raises(InputError, match=cause):
            erclab.predict(gang, theory, weights)


@pytest.mark.slow
@pytest.mark.parametrize("path", [DELETION, DEVOICING], ids=lambda path: path.stem)
def test_the_file_experiment_has_the_learners_of_learn(cli, path):
    words = "experiment=file", f"data.path={path}", "seed=3", "rule=gla,nhg,maxent,edcd"
    for run in erclab.sweep(*words, *RUNS_ONLY).itertuples():
        learned = cli("learn", path, "--rule", run.rule, "--seed", 3, "--json")
        assert learned == erclab.train(read_tableaux(path), run.rule, seed=3).json()
        assert run.weights.tolist() == list(learned["weights"].values())
        assert run.mean_absolute_error == learned["mean_absolute_error"]
        likelihood = learned["log_likelihood"]
        assert run.log_likelihood == (-math.inf if likelihood is None else likelihood)
        cli("extract", "results/file", "g", "--run", run.run_id[:8])
        assert cli("predict", "g", path, "--json")["outputs"] == learned["outputs"]


def test_likelihood_prefers_the_grammar_that_matches_variation(cli):
    matching, ignoring = (cli("learn", DELETION, "--rule", r, "--json") for r in ("gla", "rcd"))
    assert matching["fraction_correct"] < ignoring["fraction_correct"]
    assert matching["mean_absolute_error"] < ignoring["mean_absolute_error"]
    assert ignoring["log_likelihood"] is None and len(ignoring["unpredicted"]) == 3
    counts = read_tableaux(DELETION).frequencies
    assert matching["log_likelihood"] == pytest.approx(counts @ np.log(predicted(matching)))


def test_a_form_that_sampling_never_gave_is_named():
    tableaux = replace(Tableaux.from_matrix([[1, -1]]), frequencies=[9, 1])
    found = erclab.apply_grammar(erclab.Grammar("ot", {"C1": 50, "C2": 0}, "gaussian"), tableaux)
    assert found.log_likelihood == pytest.approx(math.log(0.5 / 100_000))
    assert "no probability by sampling: x1 → z1" in str(found)


@pytest.mark.parametrize(
    ("rare", "rivals"),
    [("0,0,1", None), ("1,1,0", "a"), ("0.5,1.5,0", "a and b")],
    ids=str,
)
def test_a_bounded_form_is_impossible_in_a_sweep_as_in_learn(cli, tmp_path, rare, rivals):
    """Only then has the run another id than it had when such a form counted as half a sample."""
    rows = f"Input,Output,Frequency,A,B,C\nx,a,5,1,0,0\n,b,4,0,2,0\n,c,1,{rare}\n"
    (tmp_path / "a.csv").write_text(rows)
    words = "experiment=file", "data.path=a.csv", "rule=gla", "seed=0", "max_data=100"
    (run,) = erclab.sweep(*words, *RUNS_ONLY).itertuples()
    learned = erclab.train(read_tableaux("a.csv"), "gla", max_data=100)
    assert run.log_likelihood == learned.log_likelihood
    assert (run.log_likelihood == -math.inf, run.results_version == 4) == (bool(rivals),) * 2
    assert (f"impossible: x → c (by {rivals})." in str(learned)) == bool(rivals)
    with empty_figures():
        verdict = cli("report", "results/file")
    assert (f"Harmonically bounded: x → c (by {rivals})" in verdict) == bool(rivals)


@pytest.mark.parametrize(
    "words", ["gla", "nhg", "maxent", "rcd", "nhg --set rule.exponential=true"]
)
def test_a_grammar_survives_its_own_file_and_praat(cli, tmp_path, words):
    learn = "learn", DELETION, "--rule", *words.split(), "--json", "--save"
    learned = cli(*learn, "my.grammar")
    assert cli("predict", "my.grammar", DELETION, "--json")["outputs"] == learned["outputs"]
    assert predicted(cli("predict", "my.grammar", WUGS, "--json")) == pytest.approx(
        predicted(learned), abs=0.01
    )
    cli(*learn, "my.OTGrammar")
    theirs = parselmouth.read("my.OTGrammar")
    call(theirs, "Save as text file", str(tmp_path / "back"))
    assert cli("predict", "back", DELETION, "--json")["outputs"] == learned["outputs"]
    if words != "rcd":
        shares = praats_shares(theirs, read_tableaux(DELETION), 0 if words == "maxent" else 2)
        assert shares == pytest.approx(predicted(learned), abs=0.015)


def test_convert_keeps_praats_values_or_says_that_it_cannot(cli):
    cli("learn", DELETION, "--rule", "nhg", "--save", "a.OTGrammar")
    cli("convert", "a.OTGrammar", "b.OTGrammar")
    assert erclab.read_grammar("b.OTGrammar") == erclab.read_grammar("a.OTGrammar")
    with pytest.warns(UserWarning, match="no place for the ranking values"):
        cli("convert", "a.OTGrammar", "b.csv")


@pytest.mark.parametrize(
    ("old", "new", "cause"),
    [
        ("Max =", "Dep =", "no value for 'Max'; the tableaux have no column for 'Dep'"),
        ("format_version = 2", "format_version = 4", "upgrade"),
        ('theory = "ot"', 'theory = "to"', "theory"),
        ("sigma = 2.0", "sigma = -1", "sigma"),
        ("Max =", "Max", "line"),
        ("Max = ", 'Max = "high" #', "not a number"),
    ],
)
def test_a_grammar_that_was_edited_badly_names_the_cause(cli, tmp_path, old, new, cause):
    names = read_tableaux(DELETION).constraints
    erclab.Grammar("ot", dict.fromkeys(names, 1), "gaussian").save("g")
    (tmp_path / "g").write_text((tmp_path / "g").read_text().replace(old, new))
    assert cause in cli("predict", "g", DELETION, status=2)


def test_the_first_format_of_grammars_opens():
    grammar = erclab.read_grammar(EXAMPLES.parent / "tests/data/format-1.grammar")
    assert (grammar.description, grammar.values["Max"]) == (
        "HG, gaussian noise of 2, noise_on=cells",
        1.5,
    )


@pytest.mark.slow
def test_whites_weights_and_predictions(cli, shared, tmp_path):
    sigma, folder = 0.6**0.5, shared / "tableaux/priors"
    means = {"*V[-cont]V": 0, "*V[-voi]V": 0, "*Map(b-v)": 1.3, "*Map(p-v)": 3.65}
    rows = (f"{name}\t{mu}\t{sigma}\n" for name, mu in means.items())
    (tmp_path / "p").write_text("Constraint\tmu\tsigma\n" + "".join(rows))
    data, test = (folder / f"sample_whiteSalt_{name}_file.txt" for name in ("data", "test"))
    found = cli("learn", data, "--rule", "maxent", "--prior", "p", "--test", test, "--json")
    assert list(found["weights"].values()) == pytest.approx([2.588, 0.801, 1.3, 1.062], abs=6e-4)
    assert predicted(found["test"])[[1, 3]] == pytest.approx([0.911, 0.784], abs=6e-4)
    words = "experiment=file", f"data.path={data}", f"data.test={test}", "rule=batch_maxent"
    runs = erclab.sweep(*words, "rule.prior=p", "seed=0", *RUNS_ONLY)
    assert runs.test_log_likelihood[0] == found["test"]["log_likelihood"]
    for name in ("sample_bias_data_frame.csv", "sample_bias_file_otsoft.txt"):
        assert read_prior(folder / name, "sigma") == {
            "Constraint1": (0, 10),
            "Constraint2": (0, 10),
        }


@pytest.mark.parametrize(
    "text",
    [
        "A,1.5,2\nB,0,3",
        "My priors\n\nname;SIGMA;Mu\nA;2;1,5\nB;3;0\n",
        ",mu,σ²\r\nA,1.5,4\r\nB,0,9",
        "A 1.5 2\nB  0  3",
    ],
)
def test_priors_as_they_are_typed(tmp_path, text):
    (tmp_path / "p").write_text(text, "utf-8")
    assert read_prior(tmp_path / "p", None if "σ" in text else "sigma") == {
        "A": (1.5, 2),
        "B": (0, 3),
    }


def test_standard_errors_are_those_of_logistic_regression():
    tableaux = replace(Tableaux.from_matrix([[0.5, 0], [0, 1]]), frequencies=[30, 10, 5, 20])
    free = erclab.fit_maxent(tableaux, negative_weights=True)
    assert list(free.weights.values()) == pytest.approx([2 * math.log(3), -math.log(4)])
    errors = [2 * (1 / 30 + 1 / 10) ** 0.5, (1 / 5 + 1 / 20) ** 0.5]
    assert list(free.standard_errors.values()) == pytest.approx(errors)
    held = erclab.fit_maxent(tableaux)
    assert (held.weights["C2"], held.standard_errors["C2"], held.unidentified) == (0, None, [])


def test_negative_weights_online(cli, tmp_path):
    (tmp_path / "a.csv").write_text("Input,Output,Frequency,A\nx,a,1,0\n,b,4,1\n")
    found = cli("learn", "a.csv", "--rule", "maxent", "--negative-weights", "--json")
    assert found["weights"]["A"] == pytest.approx(-math.log(4), abs=0.1)


def test_weights_that_are_not_identified_are_named():
    rows = [[1, 1, 0, 0, 0], [0, 0, 1, 0, 0], [0, 0, 0, 1, 0]]
    tableaux = replace(Tableaux.from_matrix(rows), frequencies=[30, 10, 9, 0, 8, 2])
    found = erclab.fit_maxent(tableaux)
    assert found.unidentified == ["C1", "C2", "C3", "C5"]
    assert "Not identified: C3. The fit improves without end" in str(found)
    assert found.standard_errors["C4"] == pytest.approx((1 / 8 + 1 / 2) ** 0.5)
    assert erclab.fit_maxent(tableaux, prior_variance=10).unidentified == []


@pytest.mark.parametrize("split_by", ["inputs", "tokens"])
def test_folds_share_out_the_data(split_by):
    tableaux = Tableaux.from_matrix(np.ones((9, 2)))
    tableaux = replace(tableaux, inputs=tuple("aabbcdefg"), frequencies=np.arange(18) % 4)
    folds = HeldOut(folds=3, split_by=split_by).split(tableaux)
    assert (sum(fold.test.frequencies for fold in folds) == tableaux.frequencies).all()
    for training, test in folds:
        assert (training.frequencies + test.frequencies == tableaux.frequencies).all()
        words = [{one.inputs[i] for i in one.observations.inputs} for one in (training, test)]
        assert (split_by == "inputs") == (not words[0] & words[1])


@pytest.mark.slow
@pytest.mark.parametrize("rule", ["batch_maxent", "gla", "kernel"])
def test_cross_validation_is_the_same_in_learn_and_in_a_sweep(cli, rule):
    learned = cli("learn", DELETION, "--rule", rule, "--folds", 3, "--json")["test"]
    words = "experiment=file", f"data.path={DELETION}", "data.folds=3", f"rule={rule}", "seed=0"
    runs = erclab.sweep(*words, *RUNS_ONLY)
    assert sorted(runs.fold) == [0, 1, 2] and runs.dataset.nunique() == 1
    assert runs.test_mean_absolute_error.mean() == pytest.approx(learned["mean_absolute_error"])
    assert learned["mean_absolute_error"] > 0.1
    held = cli("learn", DELETION, "--rule", rule, "--holdout", 0.3, "--json")
    seen = [
        {row["input"] for row in one["outputs"] if row["has_data"]} for one in (held, held["test"])
    ]
    assert list(map(len, seen)) == [2, 1] and not seen[0] & seen[1]


@pytest.mark.slow
def test_compare(cli):
    found = cli("compare", DELETION, "--without", "Max/_V", "Max/_Pause", "--json")
    full, small = found["models"]
    pooled = 155 * math.log(155 / 300) + 145 * math.log(145 / 300)
    assert small["log_likelihood"] == pytest.approx(pooled)
    assert (small["aic"], small["bic"]) == pytest.approx(
        (2 - 2 * pooled, math.log(300) - 2 * pooled)
    )
    (test,) = found["likelihood_ratio_tests"]
    assert test["p"] == pytest.approx(chi2.sf(2 * (full["log_likelihood"] - pooled), 2))
    mixed = cli(
        "compare",
        DELETION,
        "--rule",
        "batch_maxent",
        "--rule",
        "gla",
        "--prior-variance",
        1,
        "--json",
    )
    assert (len(mixed["models"]), mixed["likelihood_ratio_tests"]) == (3, [])
    assert "other outputs" in cli("compare", DELETION, DEVOICING, status=2)
    assert "only one model" in cli("compare", DELETION, status=2)


def test_stages_have_their_own_data_rate_and_noise():
    tableaux, stages = read_tableaux(DELETION), [(300, 2, 10), (200, 0.5, 0), (100, 0.25)]
    whole = erclab.learn(tableaux, "gla", stages=stages, loser="optimum")
    first = erclab.learn(
        tableaux, "gla", erclab.Gaussian(sigma=10), rate=2, max_data=300, loser="optimum"
    )
    begun = erclab.learn(tableaux, "gla", stages=stages, loser="optimum", max_errors=first.errors)
    assert begun.weights.tolist() == first.weights.tolist()
    assert whole.state.data_seen == 600 and (whole.weights % 0.5).any()
    quiet = erclab.learn([[1, -1]], "gla", "gaussian", stages=[(50, 0.001, 0)])
    assert quiet.errors == 1


def test_boersma_and_hayes_schedule_is_one_command(cli):
    stages = "stages=[[7000,2,10],[7000,0.2,2],[7000,0.02,2]]"
    words = "learn", DELETION, "--rule", "gla", "--set", stages, "--set", "initial=100"
    found = cli(*words, "--plot", "c.svg", "--against", "data", "--json")
    assert found["data_seen"] == 21_000 and found["mean_absolute_error"] < 0.06


def test_the_curve_against_data_ends_at_the_learned_weights():
    learned = erclab.train(read_tableaux(DELETION), "nhg", max_data=4000)
    axes = learned.plot("data").axes[0]
    assert (axes.get_xscale(), axes.lines[0].get_xdata()[-1]) == ("linear", 4000)
    assert [line.get_ydata()[-1] for line in axes.lines] == list(learned.weights.values())


@pytest.mark.parametrize(("rule", "moved"), [("gla", 11), long("truncated", 12)])
def test_rates_and_initial_values_by_kind(cli, tmp_path, rule, moved):
    (tmp_path / "a.csv").write_text("Input,Output,Frequency,*Coda,Max\nx,a,1,0,1\n,b,0,2,0\n")
    sets = "initial={markedness:10}", "rate_factors={faithfulness:0.1}"
    tableaux = read_tableaux("a.csv")
    settings = {"initial": {"markedness": 10, "Max": 30}, "rate_factors": {"faithfulness": 0.1}}
    run = erclab.learn(tableaux, rule, draw=[0], **settings)
    assert run.weights.tolist() == [moved, 29.9]
    words = [word for setting in sets for word in ("--set", setting)]
    found = cli("learn", "a.csv", "--rule", rule, *words, "--json")
    assert found["weights"] == {"*Coda": 10, "Max": 0}
    assert "faithfulness, by their names: Max." in json.dumps(found)


def test_a_weight_that_must_keep_up_with_an_endless_one_is_endless_too():
    """The first input decides C1 − C2, and the second wants C1 ever higher."""
    tableaux = replace(Tableaux.from_matrix([[1, -1], [1, 0]]), frequencies=[30, 10, 9, 0])
    assert "Not identified: C1, C2. The fit improves without end" in str(
        erclab.fit_maxent(tableaux)
    )
