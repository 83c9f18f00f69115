import numpy as np
import parselmouth
import pytest
from parselmouth.praat import call

from learners.grammars.grammar import fraction_correct, predict
from learners.grammars.noise import Gaussian
from learners.grammars.theory import Theory
from learners.learning import learn
from learners.rules import RULES
from learners.tableaux import Tableaux
from pipeline.files.tableaux import read_tableaux
from tests.files.test_formats import AWKWARD, write
from tests.helpers import EXAMPLES, long

STRATEGIES = {
    Theory.OT: "OptimalityTheory",
    Theory.HG: "HarmonicGrammar",
    Theory.MAXENT: "MaximumEntropy",
}


def in_praat(tableaux, folder, theory=Theory.OT):
    parselmouth.praat.run("random_initializeWithSeedUnsafelyButPredictably (1)")
    path = write(tableaux, folder / "data.OTGrammar")
    grammar = parselmouth.read(str(path))
    call(grammar, "Set decision strategy", STRATEGIES[theory])
    return grammar, parselmouth.read(str(path.with_suffix(".PairDistribution")))


def praats_shares(grammar, tableaux, sigma):
    counts = call(grammar, "To output Distributions", 20_000, sigma)
    return (
        np.array([call(counts, "Get value", i + 1, 1) for i in range(len(tableaux.candidates))])
        / 20_000
    )


def test_praat_opens_what_we_write_and_we_what_it_saves(tmp_path):
    grammar, pairs = in_praat(AWKWARD, tmp_path)
    assert call(grammar, "Get constraint", 3) == AWKWARD.constraints[2]
    assert call(grammar, "Get candidate", 3, 2) == AWKWARD.candidates[5]
    for command in ("Save as text file", "Save as short text file"):
        call(grammar, command, str(tmp_path / "g"))
        call(pairs, command, str(tmp_path / "p"))
        assert read_tableaux(tmp_path / "g", tmp_path / "p").digest == AWKWARD.digest


@pytest.mark.parametrize("theory", [Theory.OT, Theory.HG])
def test_the_same_winners_for_random_grammars(tmp_path, theory):
    rng = np.random.default_rng(0)
    tableaux = Tableaux.from_violations(rng.integers(0, 4, (20, 5, 6)))
    grammar, _ = in_praat(tableaux, tmp_path, theory)
    for _ in range(10):
        weights = rng.uniform(1, 10, 6)
        for k, weight in enumerate(weights):
            call(grammar, "Set ranking", k + 1, weight, weight)
        theirs = [
            span[call(grammar, "Get winner", i + 1) - 1] for i, span in enumerate(tableaux.spans)
        ]
        assert (predict(tableaux, theory, weights)[theirs] >= 0.5).all()


@pytest.mark.slow
@pytest.mark.parametrize(("rule", "sigma"), [("gla", 2), ("perceptron", 2), ("maxent", 0)])
@pytest.mark.parametrize("source", ["example", long("finnish")])
def test_the_same_probabilities_after_learning_variation(tmp_path, request, source, rule, sigma):
    path = EXAMPLES / "deletion.csv"
    if source == "finnish":
        path = (
            request.getfixturevalue("shared") / "tableaux/otsoft/AnttilaFinnishGenitivePlurals.txt"
        )
    tableaux, theory, noise = read_tableaux(path), RULES[rule].theory, Gaussian(sigma=sigma)
    grammar, pairs = in_praat(tableaux, tmp_path, theory)
    call([grammar, pairs], "Learn", sigma, "Symmetric all", 1, 100_000, 0.1, 4, 0, "yes", 1)
    theirs = praats_shares(grammar, tableaux, sigma)

    # Praat's grammar means the same to us.
    weights = [call(grammar, "Get ranking value", k + 1) for k in range(tableaux.n)]
    assert predict(tableaux, theory, weights, noise) == pytest.approx(theirs, abs=0.02)

    run = learn(tableaux, rule, noise, loser="optimum", initial=100)
    ours = predict(tableaux, theory, run.weights, noise)
    assert (run.status, run.state.data_seen) == ("capped", 400_000)
    assert fraction_correct(tableaux, ours) == pytest.approx(
        fraction_correct(tableaux, theirs), abs=0.01
    )
    common = tableaux.by_input(tableaux.frequencies) >= 100
    assert ours[common] == pytest.approx(theirs[common], abs=0.05)


def test_the_symmetric_rule_diverges_on_paters_example_as_in_praat(shared):
    tableaux = read_tableaux(shared / "tableaux/otsoft/pater_example.txt")
    run = learn(
        tableaux, "gla", "gaussian", initial=100, max_data=100_000, stop="never", loser="optimum"
    )
    assert run.weights.max() == pytest.approx(5_600, rel=0.15)
