"""The report: one self-contained page, and its figures and tables as files."""

import json
from collections.abc import Sequence
from concurrent.futures import Executor
from itertools import chain
from typing import NamedTuple

import pandas as pd

from analysis.documents import Block, Document, Heading, Picture, Table
from analysis.documents.escapes import readable_block
from analysis.documents.figures.drawing import tag_of
from analysis.documents.pages import html_page
from analysis.report import explanations
from analysis.report.acquisition import acquisition_section
from analysis.report.comparison import comparison_sections
from analysis.report.experiments import experiment_sections, findings_of
from analysis.report.failures import failures_section
from analysis.report.generations import generations_sections, generations_verdict
from analysis.report.growth import forecast_section, growth_section
from analysis.report.hidden import hidden_section
from analysis.report.paper import paper_section
from analysis.report.runs import law_section, metrics_section, trajectory_section
from analysis.report.sketches import drawn
from analysis.report.tables import data_table
from analysis.report.verdict import verdict
from analysis.results import Results
from analysis.results.chains import Chains, chains_in
from analysis.results.published import agreement

SUBFOLDERS = {Picture: "figures", Table: "tables"}


class Report(NamedTuple):
    verdict: list[str]
    files: dict[str, bytes]  # by their paths within the report's folder

    @classmethod
    def of(cls, verdict: list[str], page: str, blocks: list[Block]) -> "Report":
        downloads = {
            f"{SUBFOLDERS[type(block)]}/{file.name}.{file.kind}": file.content
            for block in blocks
            if isinstance(block, Picture | Table)
            for file in block.files
        }
        return cls(verdict, {"index.html": page.encode(), **downloads})


def make_report(
    results: Results, name: str, forecast: Sequence[int] = (), assistant: Executor | None = None
) -> Report:
    """`name` is that of the results folder, and `forecast` has the sizes to forecast.

    The `assistant` is a process that may draw some of the figures.
    """
    results = results.with_short_names()
    cells = agreement(results.series)
    chains = chains_in(results)
    findings = findings_of(results, cells, chains)
    answers = [line for found in findings.values() for line in found.answer]
    lines = [
        *answers,
        *generations_verdict(results, chains),
        *(line for line in verdict(results, cells, forecast) if line not in answers),
    ]
    title = f"erclab: {name}"
    sections = experiment_sections(results, findings), _sections(results, cells, chains, forecast)
    blocks = [Heading(title, 1), *drawn(chain(*sections), assistant)]
    _explain_columns(blocks)
    origins = results.runs[["versions", "commit"]].drop_duplicates().fillna("").to_numpy()
    content = html_page(
        title,
        map(readable_block, blocks),
        "report.html.jinja",
        package=__package__,
        verdict=lines,
        answers=answers,
        questions=_distinct(results, "question"),
        what_was_run=_what_was_run(results),
        key=explanations.key(results),
        commands=_distinct(results, "command"),
        learners={series.name: tag_of(series.name) for series in results.series},
        origins=[(json.loads(versions), commit) for versions, commit in origins],
    )
    return Report.of(lines, content, blocks)


def _sections(
    results: Results, cells: pd.DataFrame, chains: list[Chains], forecast: Sequence[int]
) -> Document:
    yield from metrics_section(results)
    yield from acquisition_section(results)
    yield from generations_sections(results, chains)
    yield from hidden_section(results)
    yield from growth_section(results)
    yield from forecast_section(results, forecast)
    yield from paper_section(results, cells)
    yield from law_section(results)
    yield from comparison_sections(results)
    yield from failures_section(results)
    yield from trajectory_section(results)
    yield from _troubles(results)
    yield from _full_names(results)


def _explain_columns(blocks: list[Block]) -> None:
    """Each in the caption of the first table that has it."""
    explained: set[str] = set()
    for block in blocks:
        if isinstance(block, Table) and block.body:
            columns = [cell.text for cell in block.head[0]]
            if meanings := explanations.new_columns(columns, explained):
                block.caption += f" ({meanings}.)"


def _distinct(results: Results, key: str) -> list[str]:
    return list(dict.fromkeys(sweep[key] for sweep in results.sweeps if sweep.get(key)))


def _what_was_run(results: Results) -> str:
    runs = results.runs
    datasets, sizes = list(runs.dataset.unique()), sorted({runs.n.min(), runs.n.max()})
    data = "; ".join(datasets) if len(datasets) <= 4 else f"{len(datasets):,} sets of data"
    return (
        f"Runs: {len(runs) + len(results.later):,}. Learners: {runs.learner.nunique():,}. "
        f"Seeds: {runs.seed.nunique():,}. "
        f"Data: {data}, with n = {' to '.join(map(str, sizes))} constraints. "
        "In Optimality Theory (OT) constraints are ranked, and in Harmonic Grammar (HG) they have "
        "weights. A run shows a learner data, in an order that its seed decides, and counts its "
        "errors. It has converged once its grammar gets all the data right, and is capped if it "
        "reached a limit on errors or data first."
    )


def _troubles(results: Results) -> Document:
    runs = pd.concat(series.runs.assign(learner=series.name) for series in results.series)
    runs, names = runs.join(results.limits), ["learner", "dataset", "n", "seed"]
    if len(outside := runs.loc[runs.outside, [*names, "errors", "corrupted", "least", "most"]]):
        caption = "Runs whose errors lie outside the least and most that Magri's theorems allow."
        yield Heading("Outside a bound")
        yield data_table("outside-bounds", caption, outside)
    if len(results.later):
        later = (results.later_runs(one).assign(learner=one.name) for one in results.series)
        runs, names = pd.concat([runs, *filter(len, later)]), [*names, "generation"]
    if len(failed := runs.loc[runs.status == "failed", [*names, "cause"]]):
        yield Heading("Failed runs")
        yield data_table("failed", "The next sweep retries them.", failed)


def _full_names(results: Results) -> Document:
    """So that a downloaded table can be matched with the runs."""
    rows = [[series.name, series.runs.learner.iloc[0]] for series in results.series]
    if results.shared_settings:
        yield Heading("Full names")
        caption = "Each learner as it is named here and in the downloads, and in the stored runs."
        yield data_table("names", caption, pd.DataFrame(rows, columns=["learner", "in the runs"]))
