"""Why learners failed: some runs explained, and the language that each failed run ended in."""

from collections import Counter, defaultdict
from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from matplotlib.axes import Axes

from analysis.answers.failure import failure_of
from analysis.documents import Document, Heading
from analysis.documents.figures.drawing import tag_of, text, titled_panels
from analysis.failures.watching import FURTHER_DATA, work_of_watching
from analysis.report.sketches import sketch
from analysis.report.styles import series_styles
from analysis.report.tables import data_table, forms_table
from analysis.results import ONE_LANGUAGE, Results
from analysis.results.languages import Language, NamedLanguages
from analysis.results.series import Series, naturally
from learners.base import InputError
from learners.training.stored import Row, restored, stored_optima

MOST_EXPLAINED, MOST_HIDDEN = 24, 60
# In cells read: about a minute. A limit on the clock would let the machine decide what is said.
MOST_WORK = 3e10
MOST_PANELS, MOST_LINES = 8, 14
CHANGE = ["learner", "language", "ended in"]


def failures_section(results: Results) -> Document:
    failed = {series: _failed(results, series) for series in results.series}
    failed = {series: rows for series, rows in failed.items() if rows}
    yield from _explanations(results, failed)
    changes = [row for one, rows in failed.items() for row in _changes(results, one, rows)]
    if changes:
        frame = pd.DataFrame(changes)
        yield from _who_turns_into_what(results, frame.drop(columns="outputs"))
        outputs = {name: own for row in changes for name, own in row["outputs"].items()}
        caption = "The languages that they heard, and those that they ended in."
        yield forms_table("ending-languages", caption, outputs)


def _failed(results: Results, series: Series) -> list[Row]:
    """Where a learner learns variation, no form is just right or wrong."""
    runs = series.ended[series.ended.accuracy < 1]
    if series.learner is None or series.learner.is_stochastic:
        varied = [key for key in runs.data_id.unique() if results.tableaux[key].has_variation]
        runs = runs[~runs.data_id.isin(varied)]
    return list(runs.to_dict("records"))


class Defeat(NamedTuple):
    """A learner's failed runs on one set of data. The first stands for them all."""

    series: Series
    rows: list[Row]
    tried: int

    @property
    def run(self) -> str:
        return str(self.rows[0]["run_id"][:8])


def _defeats(results: Results, failed: dict[Series, list[Row]]) -> list[Defeat]:
    """The hardest first: by its share of failed runs, and then by that of all learners."""
    defeats = []
    for series, rows in failed.items():
        # Two languages may have the same data, but their settings name them.
        by_data, tried = defaultdict(list), series.runs.value_counts(["settings", "data_id"])
        for row in rows:
            by_data[row["settings"], row["data_id"]].append(row)
        defeats += [Defeat(series, own, tried[key]) for key, own in by_data.items()]
    of_all = (results.runs.accuracy < 1).groupby(results.runs.data_id).mean()

    def hardness(defeat: Defeat) -> tuple[float, float]:
        return len(defeat.rows) / defeat.tried, of_all[defeat.rows[0]["data_id"]]

    defeats.sort(key=lambda defeat: naturally(results.language_name(defeat.rows[0])))
    return sorted(defeats, key=hardness, reverse=True)


def _explanations(results: Results, failed: dict[Series, list[Row]]) -> Document:
    # A user's own rule cannot be trained again.
    if not (defeats := [one for one in _defeats(results, failed) if one.series.learner]):
        return
    explained, left = [], []
    most = MOST_HIDDEN if any(series.is_hidden for series in failed) else MOST_EXPLAINED
    work = 0.0
    for place, defeat in enumerate(defeats):
        named = _named(results, defeat)
        work += work_of_watching(results.tableaux[defeat.rows[0]["data_id"]])
        if place and (place >= most or work > MOST_WORK):
            left.append(named | {"command": f"erclab report DIR --why {defeat.run}"})
        else:
            explained.append(named | {"run": defeat.run} | _why(results, defeat.rows[0]))
    yield Heading("Why learners failed")
    yield (
        "A run has failed to learn if its noise-free grammar gets some form wrong. To see why, a "
        f"copy is trained on {FURTHER_DATA:,} more data. It is slow if it then succeeds, or a "
        "theorem says that it will; stuck if its errors change nothing; drifting if its values "
        "move on steadily and to no purpose; and cycling if its updates undo each other. It is "
        "unclear if it does none of these, so that more data may or may not help. A misleading "
        "parse is one that no right grammar has."
    )
    if any(series.learner is None for series in failed):
        yield "Rules of the user's own cannot be trained again, and are left out."
    if explained:
        caption = (
            "One failed run of each learner on each set of data, the hardest first. With DIR as "
            "the results folder, erclab report DIR --why RUN says more."
        )
        yield data_table("failures", caption, pd.DataFrame(explained))
    if left:
        caption = f"Not explained: {len(left):,} of {len(defeats):,}. DIR is the results folder."
        yield data_table("unexplained", caption, pd.DataFrame(left))


def _why(results: Results, row: Row) -> dict[str, str]:
    """A run that cannot be made again must not cost the whole report."""
    try:
        failure = failure_of(*restored(row, results.tableaux[row["data_id"]]))
    except (InputError, OverflowError) as error:
        return {"why": "", "evidence": f"It could not be trained again: {error}."}
    if failure is None:
        return {"why": "", "evidence": "It has no form that is simply wrong."}
    return failure.summary()


def _named(results: Results, defeat: Defeat) -> dict[str, str]:
    name = results.language_name(first := defeat.rows[0])
    return {
        "learner": defeat.series.name,
        "data": f"n = {first['n']}" if name == ONE_LANGUAGE else f"language {name}",
        "failed": f"{len(defeat.rows):,} of {defeat.tried:,}",
    }


def _changes(results: Results, series: Series, rows: list[Row]) -> Iterator[dict[str, Any]]:
    """Languages can be compared only on the same candidates."""
    every = results.languages(series)
    if len(every) > 1 or not series.has_known_outputs:
        return
    (languages,) = every.values()
    where = f" of {series.dataset}" * (results.runs.dataset.nunique() > 1)
    ends: Counter[tuple[str, Language]] = Counter()
    for row in rows:
        optimal = stored_optima(row, results.tableaux[row["data_id"]], series.learner)
        ends[results.language_name(row), languages.of(np.flatnonzero(optimal))] += 1
    languages.name_commonest_first(end for _, end in ends.elements())
    for (name, end), count in ends.items():
        if end != languages.given[name]:
            names = {name + where: languages.given[name], languages.name(end) + where: end}
            change = series.name, name, languages.name(end) + where
            yield dict(zip(CHANGE, change, strict=True)) | {
                "runs": count,
                **_difference(languages, languages.given[name], end),
                "outputs": {key: languages.outputs(one) for key, one in names.items()},
            }


def _difference(languages: NamedLanguages, start: Language, end: Language) -> dict[str, object]:
    before, after = languages.outputs(start), languages.outputs(end)
    changed = [
        f"{key}: {before[key]} → {after[key]}" for key in before if before[key] != after[key]
    ]
    return {
        "forms changed": len(languages.differing_inputs(start, end)),
        "such as": next(iter(changed), ""),
    }


def _who_turns_into_what(results: Results, changes: pd.DataFrame) -> Document:
    arrivals = changes.groupby(["learner", "ended in"]).runs.transform("sum")
    changes = changes.assign(arrivals=arrivals)
    changes = changes.sort_values(["runs", "arrivals", "ended in"], ascending=[False, False, True])
    yield Heading("Who turns into what")
    yield (
        "A failed learner ends in the language of its noise-free grammar. One that is not among "
        "the sweep's data is called other, with a number. That includes any with a tie."
    )
    styles = {series.name: style for series, style in series_styles(results.series).items()}
    figure, panel = titled_panels(sorted(set(changes.learner))[:MOST_PANELS])
    for name, axes in panel.items():
        _draw(axes, changes[changes.learner == name].head(MOST_LINES), styles[name]["color"])
        axes.set_gid(tag_of(name))
    caption = (
        f"The {MOST_LINES} commonest changes, at most, of up to {MOST_PANELS} learners. A line "
        "is wider for more runs. In brackets are all the failed runs that ended in a language."
    )
    yield sketch("endings", caption, figure)
    caption = "Every failed run, by the language that it heard and the one that it ended in."
    yield data_table("endings", caption, changes.drop(columns="arrivals"))


def _draw(axes: Axes, changes: pd.DataFrame, colour: str) -> None:
    changes = changes.sort_values(["arrivals", "ended in"], ascending=[False, True], kind="stable")
    left, right = (
        {name: (place + 0.5) / names.nunique() for place, name in enumerate(names.unique())}
        for names in (changes.language, changes["ended in"])
    )
    for start, end, runs in changes[["language", "ended in", "runs"]].to_numpy():
        width = 1 + 4 * (runs - 1) / max(changes.runs.max() - 1, 4)
        axes.plot([0, 1], [left[start], right[end]], color=colour, linewidth=width, alpha=0.7)
    arrivals = dict(zip(changes["ended in"], changes.arrivals, strict=True))
    axes.set_yticks(list(left.values()), [text(name, 20) for name in left])
    ends = [text(f"{name} ({arrivals[name]:,})", 30) for name in right]
    axes.secondary_yaxis("right").set_yticks(list(right.values()), ends)
    axes.set_xticks([0, 1], ["heard", "ended in"])
    axes.set(xlim=(0, 1), ylim=(1, 0))
    axes.grid(False)
    axes.spines["bottom"].set_visible(False)
