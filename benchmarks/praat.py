"""Praat's `Learn` beside ours, on the same tableaux and for the same number of data."""

import tempfile
from functools import partial
from pathlib import Path

import parselmouth
from parselmouth.praat import call

from benchmarks.timing import Rows, timed
from learners import Gaussian, Tableaux, counterexample_tableau, learn, read_tableaux
from learners.formats import render_files

ROOT = Path(__file__).parent.parent
# Anttila's data are not ours to include.
FINNISH = ROOT.parent / "shared/tableaux/otsoft/AnttilaFinnishGenitivePlurals.txt"
STRATEGIES = {
    "gla": "OptimalityTheory",
    "perceptron": "HarmonicGrammar",
    "maxent": "MaximumEntropy",
}
DATA = 1_000_000


def against_praat() -> Rows:
    """data for each second of CPU time"""
    yield ["data", "rule", "σ", "Praat", "erclab", "ratio"]
    path = FINNISH if FINNISH.exists() else ROOT / "examples/deletion.csv"
    cases = [("counterexample, n = 10", counterexample_tableau(10), "perceptron", 0)]
    cases += [(path.name, read_tableaux(path), r, 0 if r == "maxent" else 2) for r in STRATEGIES]
    for name, tableaux, rule, sigma in cases:
        train = partial(learn, tableaux, rule, Gaussian(sigma=sigma), loser="optimum")
        train = partial(train, initial=100, rate=1, stop="never", max_data=DATA)
        ours, theirs = timed(train, repeats=3)[0], _in_praat(tableaux, rule, sigma)
        speeds = (f"{DATA / seconds:,.0f}" for seconds in (theirs, ours))
        yield [name, rule, str(sigma), *speeds, f"{theirs / ours:.1f}×"]


def _in_praat(tableaux: Tableaux, rule: str, sigma: int) -> float:
    with tempfile.TemporaryDirectory() as folder:
        objects = []
        for path, content in render_files(tableaux, Path(folder) / "data.OTGrammar").items():
            path.write_bytes(content)
            objects.append(parselmouth.read(str(path)))
    call(objects[0], "Set decision strategy", STRATEGIES[rule])
    one_plasticity = sigma, "Symmetric all", 1, DATA, 0.1, 1, 0, "yes", 1
    return timed(lambda: call(objects, "Learn", *one_plasticity), repeats=3)[0]
