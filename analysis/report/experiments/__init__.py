"""Each experiment's answer to its own question, and the figure and tables behind that."""

from collections.abc import Callable
from functools import partial

import pandas as pd

from analysis.documents import Document, Heading
from analysis.documents.figures.drawing import legend
from analysis.report.experiments.efficient import efficient
from analysis.report.experiments.finding import Finding
from analysis.report.experiments.margins import natural, triangular, typical
from analysis.report.experiments.robustness import corruption, noise, sample_complexity
from analysis.report.experiments.sizes import calibration, frontier, mistakes, paper, scaling
from analysis.report.experiments.success import file, generations, hidden
from analysis.report.sketches import sketch
from analysis.report.tables import data_table
from analysis.results import Results
from analysis.results.chains import Chains

MOST_SERIES = 48
PAPERS_QUESTION = "Do Magri's simulations replicate, with HG exponential and OT quadratic?"
# By the name of the experiment's file in conf/experiment.
FINDINGS: dict[str, Callable[[Results], Finding]] = {
    "calibration": calibration,
    "corruption": corruption,
    "efficient": efficient,
    "file": file,
    "frontier": frontier,
    "hidden": hidden,
    "mistakes": mistakes,
    "natural": natural,
    "noise": noise,
    "sample_complexity": sample_complexity,
    "scaling": scaling,
    "triangular": triangular,
    "typical": typical,
}


def findings_of(results: Results, cells: pd.DataFrame, chains: list[Chains]) -> dict[str, Finding]:
    """Those of the experiments that made these runs, by name."""
    replication = partial(paper, cells=cells)
    every: dict[str, Callable[[Results], Finding]] = {
        **FINDINGS,
        "paper": replication,
        "paired": replication,
        "generations": lambda _: generations(chains),
    }
    # Every sweep is `paper` by default, but overrides may have changed its question.
    names = dict.fromkeys(
        sweep["experiment"]
        for sweep in results.sweeps
        if sweep["experiment"] != "paper" or sweep["question"] == PAPERS_QUESTION
    )
    return {name: every[name](results) for name in names if name in every}


def experiment_sections(results: Results, findings: dict[str, Finding]) -> Document:
    questions = {sweep["experiment"]: sweep["question"] for sweep in results.sweeps}
    for name, found in findings.items():
        if found.table is None:
            continue
        yield Heading(questions[name])
        if found.figure is None:
            yield data_table(name, found.caption, found.table)
        elif len(results.series) > MOST_SERIES:
            yield data_table(name, "These are too many learners to draw.", found.table)
        else:
            yield sketch(name, found.caption, legend(found.figure))
            yield data_table(name, "The same runs, in numbers.", found.table)
        yield from found.more
