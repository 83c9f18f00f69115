"""Single runs: their counts beside the exact law, their trajectories, and users' own metrics."""

import json
from collections.abc import Iterator
from itertools import islice

import numpy as np
import pandas as pd
from matplotlib.ticker import MaxNLocator

from analysis.documents import Document, Heading
from analysis.documents.figures.curves import learning_curve
from analysis.documents.figures.drawing import legend, panels, tag_of, text
from analysis.remembering import remembered
from analysis.report.sketches import sketch
from analysis.report.styles import series_styles
from analysis.report.tables import data_table
from analysis.results import Results
from analysis.results.series import Series
from analysis.theory.law import exact_law
from learners.base import InputError
from learners.training.naming import learner_id
from learners.training.stored import stored_run
from learners.training.task import Task

MAX_STATES = 1_500_000
MAX_ERRORS = 4_000
FEWEST_RUNS = 10
MOST_TRIED = 12
MOST_SHOWN = 4
MOST_CURVES = 12


def _samples(results: Results) -> Iterator[tuple[Series, pd.DataFrame]]:
    """Runs on the same data that are enough, and short enough, to set beside their law."""
    for series in results.series:
        if series.noise != "none" or series.is_hidden:
            continue
        for _, runs in series.complete.groupby(["n", "data_id"]):
            vary = runs.errors.nunique() > 1
            if len(runs) >= FEWEST_RUNS and vary and runs.errors.max() <= MAX_ERRORS:
                yield series, runs


def _law(task: Task) -> dict[int, float]:
    """The chance of each count; empty for too many states, or for other than uniform data."""

    def worked_out() -> bytes:
        try:
            return json.dumps(list(exact_law(task, MAX_STATES).distribution.items())).encode()
        except InputError:
            return b"[]"

    key = task.tableaux.digest, learner_id(task.learner), MAX_STATES
    return dict(json.loads(remembered("law", key, worked_out)))


def law_section(results: Results) -> Document:
    found: list[tuple[Series, pd.DataFrame, dict[int, float]]] = []
    for series, runs in islice(_samples(results), MOST_TRIED):
        guarantee = series.guarantee(runs.data_id.iloc[0])
        if guarantee and len(found) < MOST_SHOWN and (law := _law(guarantee.task)):
            found.append((series, runs, law))
    if not found:
        return
    styles = series_styles(results.series)
    figure, all_axes = panels(len(found), height=2.8)
    for axes, (series, runs, law) in zip(all_axes, found, strict=True):
        counts, chances = list(law), np.cumsum(list(law.values()))
        axes.step(
            [counts[0], *counts], [0, *chances], where="post", color="0.25", label="exact law"
        )
        sampled = runs.errors.value_counts(normalize=True).sort_index().cumsum()
        axes.plot(sampled, label=text(series.label), **styles[series] | {"linestyle": ""})
        title = text(f"{series.name}, n = {runs.n.iloc[0]}")
        axes.set_gid(styles[series]["gid"])
        axes.set(title=title, xlabel="errors", ylabel="cumulative share of runs")
        axes.xaxis.set_major_locator(MaxNLocator(6, integer=True))
    caption = "The distribution over all training sequences, and the sampled runs."
    yield Heading("The exact law")
    yield sketch("law", caption, legend(figure))


def trajectory_section(results: Results) -> Document:
    recorded = []
    for series in results.series:
        runs = series.ended.dropna(subset="trajectory")
        if len(runs):
            recorded.append((series, runs))
    if not recorded:
        return
    yield Heading("Trajectories")
    yield (
        "Each learner's first run at its largest size: every constraint's value, "
        "and the share of winner–loser pairs that are right, as the errors add up."
    )
    for number, (series, runs) in enumerate(recorded[:MOST_CURVES], 1):
        run = runs.loc[runs.n.idxmax()]
        tableaux = results.tableaux[run.data_id]
        names = list(tableaux.constraints)
        if series.learner:
            names = Task(tableaux, series.learner).examples.weight_names
        title = f"{series.name}, n = {run.n}, seed {run.seed}"
        figure = learning_curve(stored_run(run).path, names, title)
        figure.axes[0].set_gid(tag_of(series.name))
        yield sketch(f"trajectory-{number}", title, figure)


def metrics_section(results: Results) -> Document:
    if results.metrics.empty:
        return
    yield Heading("Your own metrics")
    runs = pd.concat(series.runs.assign(learner=series.name) for series in results.series)
    for name, values in results.metrics_of(runs).items():
        by_size = values.groupby([runs.learner, runs.n], sort=False)
        summary = by_size.agg(measured="count", average="mean", lowest="min", highest="max")
        caption = f"{name}, over the runs of each learner and size that have a value."
        yield data_table(f"metric-{name}", caption, summary.reset_index())
