"""Overt forms: their files, the metrical tableaux, the learners and the exact answers."""

import csv
import itertools
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from parselmouth.praat import call, run

import erclab
from erclab import InputError, Metrics, Tableaux, Theory, learn, learn_many, read_tableaux
from learners.grammars.likelihood import Prior, log_likelihood, loss_and_slope
from learners.grammars.weighting import positive_weights
from learners.rules import BatchMaxEnt
from pipeline.files.layouts import render_files
from tests.helpers import RUNS_ONLY, long

PROTOCOL = {"initial": 10, "rate": 0.1}
SHORT = {"max_syllables": 3, "max_light_syllables": 4}


@pytest.fixture(scope="module")
def praats():
    words = "Equal", "FtNonfinal", "no", "no", "no", "Nonfinal", "yes", "no", "no"
    return call("Create metrics grammar", *words)


def language_of(tableaux):
    bare = str.maketrans("-", " ", "[]|")
    return {
        tableaux.inputs[tableaux.owners[c]].translate(bare): tableaux.overt[c].translate(bare)
        for c in tableaux.winners
    }


def distributions(tableaux, path):
    rows = "".join(f'"{tableaux.overt[c]}" 1\n' for c in tableaux.winners)
    path.write_text(f'"ooTextFile"\n"Distributions"\n1 "count"\n{len(tableaux.winners)}\n{rows}')
    return path


def random_hidden(seed, inputs=4, n=4):
    rng = np.random.default_rng(seed)
    tableaux = Tableaux.from_violations(rng.integers(0, 3, (inputs, 6, n)))
    return replace(tableaux, overt=tuple("aabbcc" * inputs))


@pytest.mark.slow
def test_the_generated_tableaux_are_praats(praats, tmp_path):
    ours = Metrics(language=7).tableaux()
    call(praats, "Save as text file", str(tmp_path / "g"))
    heard = distributions(ours, tmp_path / "d")
    call(call("Read from file", str(heard)), "Save as text file", str(heard))
    assert read_tableaux(tmp_path / "g", heard).digest == ours.digest
    assert (len(ours.candidates), len(set(ours.sets.forms))) == (15_344, 3_824)


@pytest.mark.slow
def test_every_format_gives_the_published_languages(shared, praats, tmp_path):
    folder = shared / "tableaux/hidden"
    with (folder / "languages.csv").open() as file:
        published = {row.pop("language"): row for row in csv.DictReader(file)}
    for number, forms in published.items():
        assert language_of(Metrics(language=number).tableaux()) == forms
    grammar = folder / "TS2000Grammar_secondary.txt"
    for found in (
        read_tableaux(folder / "ts1.csv"),
        read_tableaux(grammar, folder / "TS1_Dist.txt"),
    ):
        assert language_of(found) == published["1"] and len(set(found.sets.forms)) == 3_824
    assert language_of(read_tableaux(grammar, folder / "languages.csv", None, 9)) == published["9"]
    manual = read_tableaux(folder / "manual-hidden.txt")
    assert language_of(manual) == {"kata": "KAta", "pika": "piKA"} and manual.frequencies.sum() == 2
    pater = read_tableaux(
        *(shared / f"tableaux/praat/Pater2008{end}.txt" for end in ("Grammar", "_dist"))
    )
    assert not pater.is_hidden and pater.winners.tolist() == [0, 2, 4, 6]


def test_rows_with_one_output_are_parses_or_ambiguous(tmp_path):
    rows = ["x,a,(a),3,1,0", "x,b,(b),1,0,1", "x,a,a),3,0,2"]
    (path := tmp_path / "a.csv").write_text(
        "\n".join(["Input,Output,Parse,Frequency,Parse,B", *rows])
    )
    stated = read_tableaux(path)
    assert (stated.constraints, stated.frequencies.tolist()) == (("Parse", "B"), [3, 1, 0])
    assert stated.sets.forms.tolist() == [0, 1, 0]
    path.write_text("Input,Output,Frequency,A,B\nx,a,3,1,0\n,b,1,0,1\n,a,3,0,2")
    with pytest.warns(UserWarning, match="parses"):
        assert read_tableaux(path).sets.forms.tolist() == [0, 1, 0]
    path.write_text("Input,Output,Frequency,A,B\nx,a,3,1,0\nx,b,1,0,1\nx,a,3,0,2")
    with pytest.raises(InputError, match=r"line 4.*column headed Parse"):
        read_tableaux(path)


@pytest.mark.parametrize("name", ["a.csv", "a.txt", "a.xlsx", "a.OTGrammar"])
def test_hidden_structure_survives_conversion(tmp_path, name):
    tableaux = Metrics(language=30, **SHORT).tableaux()
    for path, content in render_files(tableaux, tmp_path / name).items():
        path.write_bytes(content)
    pairs = tmp_path / "a.PairDistribution" if name == "a.OTGrammar" else None
    assert read_tableaux(tmp_path / name, pairs).digest == tableaux.digest


def test_lengths_and_constraints_are_settings():
    def clash(word):
        return sum(a > 0 and b > 0 for a, b in itertools.pairwise(word.stresses))

    short = Metrics(language=40, without=["WSP"], added=[clash], **SHORT).tableaux()
    assert (short.constraints[0], short.constraints[-1], len(short.inputs)) == (
        "FtNonfinal",
        "clash",
        13,
    )
    assert short.violations[:6, -1].tolist() == [0, 0, 1, 0, 0, 1]
    assert language_of(short).items() < language_of(Metrics(language=40).tableaux()).items()


@pytest.mark.slow
@pytest.mark.parametrize(
    ("rule", "strategy"),
    [("gla", "OptimalityTheory"), long("nhg", "LinearOT")],
)
def test_rip_goes_where_praats_learner_does(praats, tmp_path, rule, strategy):
    tableaux = Metrics(language=1).tableaux()
    (heard,) = call("Read from file", str(distributions(tableaux, tmp_path / "d")))
    run("random_initializeWithSeedUnsafelyButPredictably (1)")
    call(praats, "Set decision strategy", strategy)
    theirs = []
    for _ in range(12):
        call(praats, "Reset all rankings", 10)
        call(
            [praats, heard],
            "Learn from partial outputs",
            1,
            2,
            "Symmetric all",
            0.1,
            300,
            1,
            1,
            0,
            "yes",
            1,
            0,
        )
        theirs.append([call(praats, "Get ranking value", k + 1) for k in range(12)])
    runs = learn_many(tableaux, rule, "gaussian", seeds=range(100), max_data=300, **PROTOCOL)
    ours = np.array([one.weights for one in runs])
    error = ours.std(axis=0) * (1 / 12 + 1 / 100) ** 0.5
    assert (abs(ours.mean(axis=0) - np.mean(theirs, axis=0)) < 4 * error).all()


@pytest.mark.slow
@pytest.mark.parametrize(
    ("rule", "parse", "known"),
    [
        ("gla", "rrip", 0.746),
        long("gla", "rip", 0.514),
        long("nhg", "rip", 0.579),
    ],
)
def test_the_known_rates_within_ten_thousand_data(rule, parse, known):
    runs = [
        learn(
            Metrics(language=number).tableaux(),
            rule,
            "gaussian",
            parse=parse,
            seed=number,
            max_data=10_000,
            **PROTOCOL,
        )
        for number in range(1, 125)
    ]
    # With one run a language, the standard error is about two points.
    assert np.mean([one.status == "converged" for one in runs]) == pytest.approx(known, abs=0.06)


@pytest.mark.slow
def test_a_stuck_learner_restarts_whatever_the_slices():
    tableaux = Metrics(language=45).tableaux()
    settings = {"restart_every": 2000, "max_data": 9000, "stop": "never", **PROTOCOL}
    whole = learn(tableaux, "gla", "gaussian", **settings)
    stepped = learn(tableaux, "gla", "gaussian", trajectory=True, **settings)
    plain = learn(tableaux, "gla", "gaussian", **settings | {"restart_every": None})
    assert whole.weights.tolist() == stepped.weights.tolist() != plain.weights.tolist()


def test_maxent_sums_over_parses():
    tableaux = replace(random_hidden(1), frequencies=np.tile([5.0, 0, 2, 0, 1, 0], 4))
    weights = np.array([0.3, 1, 0.5, 2])
    mass = np.exp(-tableaux.violations @ weights).reshape(4, 3, 2).sum(axis=2)
    expected = (np.log(mass / mass.sum(axis=1, keepdims=True)) @ [5, 2, 1]).sum()
    assert log_likelihood(tableaux, weights) == pytest.approx(expected)
    no_prior = Prior(np.zeros(4), np.full(4, np.inf))
    slope = loss_and_slope(weights, tableaux, no_prior)[1]
    nudged = [log_likelihood(tableaux, weights + 1e-6 * unit) for unit in np.eye(4)]
    assert -32 * slope == pytest.approx((np.array(nudged) - expected) / 1e-6, abs=1e-3)
    batch = erclab.fit_maxent(tableaux)
    assert len(batch.outputs) == 12
    slope = loss_and_slope(batch.run.weights, tableaux, no_prior)[1]
    assert (slope > -1e-4).all() and (slope[batch.run.weights > 0] < 1e-4).all()
    # At its last rate an online weight wanders by about 0.035, so a mean of five does by 0.016.
    online = [erclab.train(tableaux, "maxent", seed=seed).run.weights for seed in range(5)]
    assert np.mean(online, axis=0) == pytest.approx(batch.run.weights, abs=0.05)


def test_restarts_get_batch_maxent_out_of_a_local_optimum():
    tableaux = Metrics(language=45).tableaux()
    assert learn(tableaux, BatchMaxEnt(restarts=0)).status == "capped"
    again = [learn(tableaux, BatchMaxEnt(restarts=30), seed=1) for _ in range(2)]
    assert again[0].status == "converged" and again[0].weights.tolist() == again[1].weights.tolist()


def test_what_needs_fixed_rows_is_refused():
    tableaux = Metrics(language=1, **SHORT).tableaux()
    for attempt in (
        erclab.Bounds,
        lambda data: learn(data, "rcd"),
        lambda data: erclab.law(data, "gla"),
    ):
        with pytest.raises(InputError, match=r"hidden|parses"):
            attempt(tableaux)


@pytest.mark.parametrize("seed", range(40))
def test_check_agrees_with_brute_force(seed):
    tableaux = random_hidden(seed)
    tables = tableaux.violations.reshape(4, 6, 4)

    def fits(inputs):
        rankings = (
            all(min(range(6), key=lambda c: (*tables[i][c][list(order)], c)) < 2 for i in inputs)
            for order in itertools.permutations(range(4))
        )
        rows = (
            np.vstack([tables[i] - tables[i][c] for i, c in zip(inputs, parses, strict=True)])
            for parses in itertools.product([0, 1], repeat=len(inputs))
        )
        return {"ot": any(rankings), "hg": any(positive_weights(a[a.any(axis=1)]) for a in rows)}

    found = erclab.check(tableaux)
    for theory, consistent in fits(range(4)).items():
        verdict = found.verdicts[theory == "hg"]
        assert verdict.fits == consistent
        assert getattr(found, f"{theory}_consistent") == (consistent and not verdict.ties)
        if not consistent:
            inputs = [int(form.input[1:]) - 1 for form in getattr(found, f"{theory}_conflict")]
            assert not fits(inputs)[theory]
            assert len(inputs) == 1 or all(
                fits([j for j in inputs if j != i])[theory] for i in inputs
            )


@pytest.mark.slow
def test_check_finds_a_ranking_for_the_benchmark_and_admits_to_running_out_of_time():
    for number in range(1, 125, 27):
        tableaux = Metrics(language=number).tableaux()
        found = erclab.check(tableaux)
        depth = {name: -level for level, names in enumerate(found.strata) for name in names}
        for theory, values in ((Theory.OT, depth), (Theory.HG, found.weights)):
            predicted = tableaux.by_form(erclab.predict(tableaux, theory, values))
            assert predicted[tableaux.winners] == pytest.approx(1)
    assert "ran out of time" in str(erclab.check(tableaux, seconds=0))


@pytest.mark.long
def test_the_metrical_typology():
    found = erclab.typology(Metrics().tableaux())
    assert (len(found.ot), found.overt_languages) == (4_013, {"ot": 2_830})


@pytest.mark.slow
def test_its_overt_languages_are_numbered_after_the_benchmarks():
    assert len({Metrics(language=k).tableaux().digest for k in (1, 124, 125, 126, 2830)}) == 5


@pytest.mark.slow
@pytest.mark.parametrize("executor", ["inline", long("local")])
def test_the_experiment_stores_its_tableaux_once(cli, tmp_path, executor):
    words = "experiment=hidden", "data.language=1,2,3", "seed=0,1", "max_data=2000", "parse=rip"
    words += "data.max_syllables=4", "data.max_light_syllables=4", "tracking=none"
    printed = cli("sweep", *words, f"executor={executor}", f"out={tmp_path / 'a'}")
    assert "of 6 runs succeed" in printed
    cli("sweep", *words, *RUNS_ONLY, f"out={tmp_path / 'b'}")
    first, again = (erclab.load(tmp_path / name) for name in "ab")
    assert first.errors.tolist() == again.errors.tolist()
    assert set(first.language) == {"1", "2", "3"}
    (data,) = (tmp_path / "a/data").iterdir()
    assert pd.read_parquet(data).candidates.notna().sum() == 1
    figures = {path.stem for path in (tmp_path / "a/report/figures").iterdir()}
    assert "success" in figures


@pytest.mark.slow
def test_many_files_are_one_axis(tmp_path):
    for name, count in (("a.csv", 1), ("b.csv", 2), ("c,d.txt", 3)):
        (tmp_path / name).write_text(f"Input,Output,Frequency,A,B\nx,a,{count},1,0\n,b,0,0,1")
    for paths, files in (("a.csv,{0}/b.csv", 2), ("*.*", 3), ("c,d.txt", 1)):
        words = f"data.path={tmp_path}/{paths.format(tmp_path)}", "rule=rcd", "seed=0", *RUNS_ONLY
        runs = erclab.sweep("experiment=file", *words, f"out={tmp_path / 'out'}")
        assert runs.dataset.nunique() == files
