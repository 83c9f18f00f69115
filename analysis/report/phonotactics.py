"""The report of a sweep on lists of words."""

import math
from collections.abc import Iterator

import pandas as pd
from matplotlib.figure import Figure

from analysis.documents import Document, Heading, counted
from analysis.documents.escapes import readable_block
from analysis.documents.figures.drawing import legend, numbered_style, panels, picture, text
from analysis.documents.pages import html_page
from analysis.report.page import Report
from analysis.report.tables import data_table
from analysis.results import Results
from analysis.results.phonotactics import HELD_OUT, MEASURES, NAMING, measured, summary

MOST_NAMED, MOST_TICKS = 5, 6


def phonotactic_report(results: Results, name: str) -> Report:
    runs = measured(results)
    lines = list(_verdict(results, runs))
    commands = dict.fromkeys(sweep["command"] for sweep in results.sweeps if sweep.get("command"))
    blocks = [Heading(title := f"erclab: {name}", 1), *lines, *_sections(results, runs), *commands]
    return Report.of(lines, html_page(title, map(readable_block, blocks)), blocks)


def _verdict(results: Results, runs: pd.DataFrame) -> Iterator[str]:
    if len(runs):
        first, *others = map(list, results.runs.constraints[runs.index])
        shared = [name for name in first if all(name in own for own in others)]
        named = ", ".join(shared[:MOST_NAMED]) + ", …" * (len(shared) > MOST_NAMED)
        yield f"Every run has {named}." if shared else "No constraint is in every run."
    for (dataset, learner), own in runs.groupby(NAMING, sort=False):
        means = own[MEASURES].astype(float).mean().dropna()
        found = ", ".join(f"{measure} {mean:.4g}" for measure, mean in means.items())
        yield f"{learner} on {dataset}, over {counted(len(own), 'run')}: {found}."
    if runs[MEASURES[-1]].notna().any():
        yield "Each r is that of exp(harmony / T), with T fitted to the ratings."
    if failed := len(results.runs) - len(runs):
        yield f"{counted(failed, 'run')} failed."


def _sections(results: Results, runs: pd.DataFrame) -> Document:
    if len(runs):
        yield Heading("Learners")
        caption = (
            "Means and standard deviations over the runs. The log-likelihood is of each word given "
            "its length, so nearer to zero is better."
        )
        yield data_table("learners", caption, summary(runs))
        if runs["size"].nunique() > 1:
            caption = "Each point is a run, and each line joins the means of one learner."
            yield picture("sizes", caption, _by_size(runs[runs["size"].notna()]))
        yield Heading("Constraints")
        caption = "The share of the runs that have each constraint, and its mean weight in those."
        yield data_table("constraints", caption, _constraints(results.runs.loc[runs.index]))
        yield Heading("Runs")
        caption = "`erclab extract` saves the grammar of any of them."
        shown = runs.drop(columns="size").dropna(axis="columns", how="all")
        yield data_table("runs", caption, shown)
    if len(failed := results.runs.query("status == 'failed'")[[*NAMING, "seed", "cause"]]):
        yield Heading("Failed runs")
        yield data_table("failed", "The next sweep retries them.", failed)


def _constraints(runs: pd.DataFrame) -> pd.DataFrame:
    rows = []
    for names, own in runs.groupby(NAMING, sort=False):
        each = own[["constraints", "weights"]].explode(["constraints", "weights"]).dropna()
        found = each.groupby("constraints", sort=False).weights.agg(["size", "mean"])
        commonest_first = found.sort_values(["size", "mean"], ascending=False)
        for name, count, weight in commonest_first.itertuples():
            rows.append([*names, name, count / len(own), weight])
    return pd.DataFrame(rows, columns=[*NAMING, "constraint", "share of runs", "weight"])


def _by_size(runs: pd.DataFrame) -> Figure:
    measures = [one for one in (HELD_OUT, *MEASURES[::2]) if runs[one].notna().any()]
    figure, all_axes = panels(len(measures), height=3)
    datasets = runs.dataset.str.replace(r", size=\d+", "", regex=True)
    names = runs.learner + (" on " + datasets if datasets.nunique() > 1 else "")
    for axes, measure in zip(all_axes, measures, strict=True):
        for index, (name, own) in enumerate(runs.groupby(names, sort=False)):
            style = numbered_style(index)
            axes.plot(own.groupby("words")[measure].mean(), label=text(str(name)), **style)
            axes.plot(own.words, own[measure], "o", color=style["color"], alpha=0.4)
        axes.set(xlabel="words learned from", ylabel=measure, xscale="log")
        sizes = sorted(runs["size"].unique())
        named = sizes[:: math.ceil(len(sizes) / MOST_TICKS)]
        axes.set_xticks(named, [f"{size:,.0f}" for size in named])
        axes.minorticks_off()
    return legend(figure)
