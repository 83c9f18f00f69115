"""When each form is acquired, in the runs that have a trajectory."""

from collections.abc import Iterator
from itertools import islice

import pandas as pd

from analysis.answers.acquisition import Acquisition, why_no_path
from analysis.documents import Document, Heading
from analysis.documents.figures.drawing import tag_of
from analysis.report.sketches import sketch
from analysis.report.tables import data_table
from analysis.results import Results
from analysis.results.series import Series
from learners.training.stored import stored_run
from learners.training.task import Task

MOST_SHOWN, MOST_SEEDS = 8, 200


def acquisition_section(results: Results) -> Document:
    for number, (series, found) in enumerate(islice(_paths(results), MOST_SHOWN), 1):
        if number == 1:
            yield Heading("Acquisition")
        name, figure = f"acquisition-{number}", found.plot()
        figure.axes[0].set_gid(tag_of(series.name))
        caption = f"{found.learner}, in {len(found.seeds):,} seeds."
        yield sketch(name, caption, figure)
        table = found.table()
        frame = pd.DataFrame(table.values(), columns=table.column_names)
        yield data_table(name, " ".join([caption, found.method, *found.notes]), frame)


def _paths(results: Results) -> Iterator[tuple[Series, Acquisition]]:
    """For each learner on one set of tableaux: the first of its largest size."""
    for series in results.series:
        rows = series.ended.dropna(subset="trajectory")
        if rows.empty or series.learner is None:
            continue
        chosen = rows.loc[rows.n.idxmax()]
        task = Task(results.tableaux[chosen.data_id], series.learner)
        if why_no_path(task) or len(task.tableaux.observations.outputs) == 1:
            continue
        same_data = rows[rows.data_id == chosen.data_id].head(MOST_SEEDS).to_dict("records")
        runs = [run for run in map(stored_run, same_data) if run.has_path]
        name = series.name
        if series.runs.data_id.nunique() > 1:
            name += f", on the first data with n = {chosen.n}"
        if len(runs) > 1:
            yield series, Acquisition.of(name, task, runs)
