"""Success on data with hidden structure: by learner, against data seen, and by language."""

import numpy as np
import pandas as pd
from matplotlib.figure import Figure

from analysis.documents import Document, Heading, Table
from analysis.documents.figures.drawing import legend, panels, text
from analysis.documents.numbers import first_few
from analysis.report.sketches import sketch
from analysis.report.styles import series_styles
from analysis.report.tables import data_table
from analysis.results import Results
from analysis.results.languages import heard_outputs, telling_forms
from analysis.results.series import Series

MOST_NAMED = 40


def hidden_section(results: Results) -> Document:
    if not (every := [series for series in results.series if series.is_hidden]):
        return
    rates = pd.DataFrame(
        [series.name, series.runs.language.nunique(), len(series.runs), *series.success]
        for series in every
    )
    rates.columns = ["learner", "languages", "runs", "share that succeed", "low", "high"]
    yield Heading("Hidden structure")
    yield (
        "A run succeeds if its noise-free grammar gives every overt form, with no tie against "
        "another form. A learner that takes one datum at a time is tested after every 1,000 data, "
        "unless it has stop=never, and every learner at its end. The command erclab check says "
        "whether a language has any grammar."
    )
    if online := [
        series for series in every if series.runs.data_seen.any() and not series.never_stops
    ]:
        caption = "The share of runs that have succeeded, against the data that they have seen."
        yield sketch("success", caption, _curves(results, online))
    caption = (
        "Runs on one language are alike, so the 95% interval takes the languages as the sample. "
        "With only one language, it takes the runs."
    )
    yield data_table("success", caption, rates)
    yield Heading("Hard languages")
    caption = "The languages that defeat each learner, within the data that it was given."
    yield data_table("defeats", caption, pd.DataFrame(map(_defeats, every)))
    yield _by_language(results, every)


def _curves(results: Results, online: list[Series]) -> Figure:
    figure, (axes,) = panels()
    styles = series_styles(results.series)
    for series in online:
        runs = series.runs
        data = np.geomspace(min(1000, runs.data_seen.min()), runs.data_seen.max(), 200)
        done = np.sort(runs.data_seen[series.succeeded])
        shares = done.searchsorted(data * (1 + 1e-9), "right") / len(runs)
        axes.plot(data, shares, markevery=25, label=text(series.name, 52), **styles[series])
    axes.set(
        xlabel="data seen", ylabel="share of runs that have succeeded", xscale="log", ylim=(0, 1)
    )
    return legend(figure)


def _defeats(series: Series) -> dict[str, object]:
    shares = series.success_by_language
    never = list(map(str, shares.index[shares == 0]))
    return {
        "learner": series.name,
        "always learned": (shares == 1).sum(),
        "sometimes": shares.between(0, 1, inclusive="neither").sum(),
        "never": len(never),
        "never learned": first_few(never, MOST_NAMED),
    }


def _by_language(results: Results, every: list[Series]) -> Table:
    shares = pd.DataFrame({series.name: series.success_by_language for series in every})
    shares = shares.loc[shares.mean(axis=1).sort_values(kind="stable").index]
    forms = telling_forms(_outputs(results, shares.index))
    frame = pd.concat([forms, shares], axis=1).rename_axis("language").reset_index()
    caption = (
        "The share of runs that succeed, with the hardest languages first. A share below a half is "
        "shaded. Under each input is what the language makes of it."
    )
    table = data_table("success-by-language", caption, frame)
    for row, own in zip(table.body, shares.to_numpy(), strict=False):
        for column in np.flatnonzero(own < 0.5) + 1 + len(forms.columns):
            row[column] = row[column]._replace(shaded=True)
    return table


def _outputs(results: Results, languages: pd.Index) -> dict[str, dict[str, str]]:
    data_ids = results.runs.groupby("language").data_id.first()
    return {name: heard_outputs(results.tableaux[data_ids[name]]) for name in languages}
