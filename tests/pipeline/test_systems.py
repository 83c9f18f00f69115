"""A system goes wherever a FILE goes."""

import subprocess
import sys

import pytest

import erclab
from pipeline.storage.store import Store
from tests.helpers import EXAMPLES, INLINE, ROOT, RUNS_ONLY, long

DEVOICING, REPAIRS = EXAMPLES / "final_devoicing.toml", EXAMPLES / "repairs.toml"
SUM = ROOT / "tests/cases/systems/sum.toml"
ON_RAY = "tracking=none", "report=false"


@pytest.fixture(autouse=True)
def elsewhere(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.mark.parametrize("name", ["my.xlsx", "my.txt", "my.csv"])
def test_converted_tableaux_give_the_same_arguments_and_need_no_correction(cli, name):
    assert "the contenders" in cli("convert", REPAIRS, name)
    assert cli("rank", name, "--json")["arguments"] == cli("rank", REPAIRS, "--json")["arguments"]
    found = cli("proofread", name, REPAIRS, "--json")
    assert found["lacking"] == found["wrong_marks"] == found["not_generated"] == []
    assert not found["arguments_change"]


def test_proofreading_finds_what_was_forgotten(cli, tmp_path):
    found = cli("proofread", EXAMPLES / "forgotten.csv", REPAIRS, "--json")
    assert [(one["input"], one["output"]) for one in found["lacking"]] == [
        ("kun", "ku"),
        ("ka-u", "ka.ʔu"),
    ]
    (wrong,) = found["wrong_marks"]
    assert (wrong["output"], wrong["constraint"], wrong["generated"]) == ("ka", "MaxV(suffix)", 1)
    assert found["arguments_change"]
    assert (found["typed"]["languages"], found["generated"]["languages"]) == (4, 9)

    (tmp_path / "my.csv").write_text(
        "Input,Output,Frequency,NOCODA,Max-C,Other\n/pat/,a. [pa],1,,1,\n,pat,,1,,\n,pan,,1,,1\n"
    )
    found = cli("proofread", "my.csv", REPAIRS, "--json")
    assert (
        found["wrong_marks"] == [] and "Only in the file, so not checked: Other." in found["notes"]
    )
    assert "change t to n" in found["not_generated"][0]


def test_explain_says_where_each_violation_falls(cli):
    (found,) = cli("explain", DEVOICING, "badag", "pa.dag", "--json")["analyses"]
    assert found["places"] == {"*VoicedCoda": [4], "*Voiced": [2, 4], "Ident(voice)": [0]}
    assert found["bounded"]["ot"]["kind"] == "simply"
    assert "would have to insert a" in cli("explain", DEVOICING, "bad", "ba.da", status=2)


def test_a_learned_grammar_predicts_new_words(cli, tmp_path):
    learned = cli("learn", DEVOICING, "--rule", "edcd", "--save", "my.grammar", "--json")
    assert learned["fraction_correct"] == 1 and not learned["notes"]
    (tmp_path / "wugs.txt").write_text("vug\nvug-e\n")
    found = cli("predict", "my.grammar", DEVOICING, "--forms", "wugs.txt", "--json")
    assert [one["candidate"] for one in found["outputs"] if one["predicted"]] == ["vuk", "vu.ge"]


def test_maxent_has_a_line_for_the_forms_that_it_does_not_list(cli):
    fit = "learn", SUM, "--rule", "maxent", "--batch", "--set", "rule.prior_variance=100"
    found = cli(*fit, "--bootstrap", 20, "--json")
    of_pat = [one for one in found["outputs"] if one["input"] == "pat"]
    assert of_pat[-1]["candidate"] == "(all others)"
    assert sum(one["predicted"] for one in of_pat) == pytest.approx(1)
    assert all(one["interval"][0] < one["predicted"] < one["interval"][1] for one in of_pat[:3])
    assert "all within 1 change of the input" in cli(*fit, "--max-changes", "1")


def test_no_output_replaces_a_systems_table_of_features(cli, tmp_path):
    (tmp_path / "f.csv").write_text(table := ",voice\nt,-\nd,+\n")
    system = '[features]\ntable = "f.csv"\n[constraints]\nA = "*d"\n[data]\nd = "d"\n'
    (tmp_path / "my.toml").write_text(system)
    assert "f.csv" in cli("convert", "my.toml", "f.csv", status=2)
    assert (tmp_path / "f.csv").read_text() == table


def test_a_priori_rankings_come_before_the_languages_are_numbered(cli):
    given = "--apriori", "NoCoda >> Max", "--apriori", "Max >> DepV"
    assert cli("check", "syllables", *given, "--language", 1, "--json")["ot_consistent"]


def test_checks_weights_are_positive_since_unlisted_candidates_would_tie(cli):
    assert min(cli("check", DEVOICING, "--json")["weights"].values()) > 0


def test_a_language_has_the_number_that_typology_gives_it(cli):
    _, *rows = erclab.typology(erclab.read_system("syllables").tableaux()).table()
    for number in (1, 12, 13, 23):
        found = cli("learn", "syllables", "--language", number, "--rule", "lp", "--json")
        heard = [one["candidate"] for one in found["outputs"] if one["observed"]]
        assert heard == [tied.split(" = ")[0] for tied in rows[number - 1][1:15]]
    assert "from 1 to 23" in cli("check", "syllables", "--language", 24, status=2)


@pytest.mark.parametrize(
    ("words", "message"),
    [
        (["check", EXAMPLES / "gang.csv", "--serial"], "is no system"),
        (["check", "metrics", "--serial"], "is no system"),
        (["check", EXAMPLES / "gang.csv", "--max-changes", "1"], "is for a system"),
        (["check", DEVOICING, "--serial", "--max-changes", "1"], "takes no --max-changes"),
        (["check", DEVOICING, "--sheet", "1"], "is a system, so it takes no sheet"),
        (["rank", "syllables"], "give outputs under [data], --forms or --language"),
        (["rank", "syllables", "--serial"], "no input has an output"),
        (["typology", "syllables", "--serial", "--plot", "a.png"], "parallel typology"),
        (["proofread", DEVOICING, REPAIRS], "give the typed FILE first"),
        (["proofread", REPAIRS, EXAMPLES / "forgotten.csv"], "forgotten.csv is no system"),
    ],
)
def test_what_does_not_go_together_is_refused(cli, words, message):
    assert message in cli(*words, status=2)


@pytest.mark.slow
def test_serial_commands_write_their_pages(cli, tmp_path):
    found = cli("rank", DEVOICING, "--serial", "--page", "a.html", "--diagram", "a.dot", "--json")
    parallel = cli("rank", DEVOICING, "--json")
    assert [one["losers"] for one in found["arguments"]] == [
        one["losers"] for one in parallel["arguments"]
    ]
    assert "/rad/, from rat" in (tmp_path / "a.html").read_text("utf-8")
    cli("learn", DEVOICING, "--rule", "edcd", "--save", "my.grammar")
    printed = cli("predict", "my.grammar", DEVOICING, "--serial", "--page", "b.tex")
    assert "observed for 12 of 12 inputs" in printed and "rad" in (tmp_path / "b.tex").read_text()
    languages = cli("typology", "footing", "--serial", "--only", "ot", "--out", "c.csv", "--json")
    assert len(languages["ot"]) == len((tmp_path / "c.csv").read_text().splitlines()) - 1 == 39
    forced = cli(
        "typology", "footing", "--serial", "--apriori", "Trochee >> Iamb", "--only", "ot", "--json"
    )
    assert len(forced["ot"]) < 39


@pytest.mark.slow
@pytest.mark.parametrize("where", [RUNS_ONLY, long(ON_RAY)])
def test_a_sweep_takes_a_systems_file_and_all_its_languages(where):
    grid = "experiment=file", "rule=edcd", "seed=0", "out=results", *where
    runs = erclab.sweep(*grid, f"data.path={REPAIRS}", "data.inputs=kun,ka-u", "data.language=ot")
    assert sorted(runs["data.language"]) == list(range(1, 10))
    assert (runs.status == "converged").all()
    (dataset,) = runs.dataset.unique()
    assert "repairs.toml" in dataset and "all that Gen makes" in dataset


@pytest.mark.slow
def test_a_sweep_of_maxent_sums_over_gen_and_needs_the_file_no_more(undrawn, cli, tmp_path):
    (own := tmp_path / "my.toml").write_bytes(SUM.read_bytes())
    grid = (
        "experiment=file",
        "rule=batch_maxent",
        "rule.prior_variance=100",
        "seed=0",
        "out=results",
    )
    runs = erclab.sweep(*grid, f"data.path={own}", *INLINE)
    assert runs.log_likelihood.tolist() == pytest.approx([-182.845], abs=5e-4)
    original = erclab.read_tableaux(own)
    own.unlink()
    cli("report", "results")
    (stored,) = Store(tmp_path / "results").tableaux().values()
    assert (stored.digest, stored.scope) == (original.digest, original.scope)


@pytest.mark.slow
def test_a_small_system_is_ranked_without_numba():
    script = (
        "import sys; from pipeline.cli import main; "
        "assert not main(['rank', 'examples/final_devoicing.toml']); "
        "assert 'numba' not in sys.modules"
    )
    subprocess.run([sys.executable, "-c", script], cwd=ROOT, check=True, capture_output=True)
