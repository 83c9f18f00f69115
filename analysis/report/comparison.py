"""With one size there is no growth curve, so learners are compared on each set of tableaux."""

from collections import defaultdict

import numpy as np
import pandas as pd
from matplotlib.figure import Figure

from analysis.answers.base import ranking, strata_of, weighting
from analysis.answers.prediction import ROUNDING, THE_REST
from analysis.documents import Cell, Document, Heading
from analysis.documents.figures.drawing import Style, legend, panels, text
from analysis.documents.figures.shares import shares_axes
from analysis.report.sketches import sketch
from analysis.report.styles import series_styles
from analysis.report.tables import data_table
from analysis.results import Results
from analysis.results.series import Series, ranked_by_fit
from learners.base import Bools, Floats
from learners.grammars.forms import of_the_rest
from learners.grammars.grammar import evaluations, fraction_correct, predict
from learners.tableaux import Tableaux
from learners.training.scoring import predictions
from learners.training.task import Task

# Predicting with noise takes a fraction of a second, so only the first runs are used.
RUNS_PREDICTED = 10
MOST_DRAWN = 8
MOST_SECTIONS = 12
MOST_CONSTRAINTS_DRAWN = 60
SUMMARY = "Each learner's runs. One that trains to the end of a schedule does not converge."


def comparison_sections(results: Results) -> Document:
    groups = defaultdict(list)
    for series in results.series:
        if series.runs.n.nunique() == 1 and not series.is_hidden and len(series.ended):
            groups[series.dataset, series.runs.n.iloc[0]].append(series)
    styles = series_styles(results.series)
    for number, ((dataset, n), group) in enumerate(list(groups.items())[:MOST_SECTIONS], 1):
        yield Heading(f"Learners on {dataset}, n = {n}")
        yield from _comparison(results, group, styles, f"-{number}" if len(groups) > 1 else "")


def _comparison(
    results: Results, group: list[Series], styles: dict[Series, Style], suffix: str
) -> Document:
    """The suffix keeps the names of its files apart from those of other sections."""
    is_drawn = len(group) <= MOST_DRAWN
    data_ids = {data_id for series in group for data_id in series.runs.data_id}
    tableaux = results.tableaux[data_ids.pop()] if is_drawn and len(data_ids) == 1 else None
    summary = pd.DataFrame(map(_summary, group))
    predicted = {}
    if tableaux and all(series.known_noise for series in group):
        predicted = {series: _predicted(tableaux, series) for series in group}
        misses = [abs(chances - tableaux.shares) for chances in predicted.values()]
        summary["mean miss"] = [miss[_has_data(tableaux)].mean() for miss in misses]
        summary["fraction correct"] = [fraction_correct(tableaux, p) for p in predicted.values()]
    if tableaux:
        yield from _best_grammar(tableaux, group)
    table = data_table(f"learners{suffix}", SUMMARY, summary)
    for row, series in zip(table.body, group, strict=False):
        for name, shown in series.scores_among(group).items():
            row[list(summary).index(name)] = Cell(shown)
    yield table
    if is_drawn and any(series.runs.errors.any() for series in group):
        caption = "Errors of each run. A capped run counts those it made before it stopped."
        yield sketch(f"errors{suffix}", caption, _errors(group, styles))
    if tableaux:
        yield from _grammars(f"weights{suffix}", tableaux, group, styles)
    if tableaux and predicted:
        yield from _frequencies(f"frequencies{suffix}", tableaux, predicted, styles)


def _has_data(tableaux: Tableaux) -> Bools:
    """For each candidate, whether its input has any."""
    return tableaux.by_input(tableaux.frequencies) > 0


def _summary(series: Series) -> dict[str, object]:
    runs = series.ended
    return {
        "learner": series.name,
        **series.fit,
        "runs": len(series.runs),
        "share converged": (series.runs.status == "converged").mean(),
        "least errors": runs.errors.min(),
        "median": runs.errors.median(),
        "mean": runs.errors.mean(),
        "most": runs.errors.max(),
        "rows right": runs.accuracy.mean(),
    }


def _errors(group: list[Series], styles: dict[Series, Style]) -> Figure:
    figure, (axes,) = panels(height=3)
    for series in group:
        shares = series.ended.errors.value_counts(normalize=True).sort_index().cumsum()
        steps = np.append(shares.index[0], shares.index), np.append(0, shares)
        axes.step(*steps, where="post", markevery=0.1, label=text(series.label), **styles[series])
    axes.set(xlabel="errors", ylabel="cumulative share of runs")
    counts = pd.concat(series.ended.errors for series in group)
    if counts.max() > 30 * max(counts.min(), 1):
        axes.set_xscale("symlog", linthresh=1)
    return legend(figure)


def _grammars(
    name: str, tableaux: Tableaux, group: list[Series], styles: dict[Series, Style]
) -> Document:
    # In dual form the weights count rows, and belong to no constraint.
    weights = {s: np.stack(s.ended.weights.tolist()) for s in group if s.weighs_constraints}
    if not weights:
        return
    if tableaux.n <= MOST_CONSTRAINTS_DRAWN:
        caption = "Final weights or ranking values: the median, and the middle 90% of runs."
        yield sketch(name, caption, _weights(tableaux, weights, styles))
    best = {series.name: _best_run(series).weights for series in weights}
    frame = pd.DataFrame({"constraint": tableaux.constraints, **best})
    yield data_table(name, "The final values of each learner's best run.", frame)


def _frequencies(
    name: str, tableaux: Tableaux, predicted: dict[Series, Floats], styles: dict[Series, Style]
) -> Document:
    observed = _has_data(tableaux)
    figure, (axes,) = panels(height=3.6)
    shares_axes(axes)
    for series, chances in predicted.items():
        style = styles[series] | {"linestyle": "", "markerfacecolor": "none"}
        # Of candidates that differ by less than a dot's width, one is drawn.
        dots = np.column_stack([tableaux.shares[observed], chances[observed]])
        _, drawn = np.unique(dots.round(2), axis=0, return_index=True)
        axes.plot(*dots[drawn].T, label=text(series.label), **style)
    caption = f"The fit to the frequencies, averaged over up to {RUNS_PREDICTED} runs."
    yield sketch(name, caption, legend(figure))
    columns = {
        "input": np.array(tableaux.inputs)[tableaux.owners],
        "candidate": tableaux.candidates,
        "observed": np.where(observed, tableaux.shares, np.nan),
        **{series.name: chances for series, chances in predicted.items()},
    }
    sampled = {series.name: evaluations(tableaux) for series in predicted if series.noise != "none"}
    frame = pd.DataFrame(columns)
    if tableaux.gen:
        frame = _with_the_rest(frame, tableaux, predicted)
    yield data_table(name, caption, frame, sampled)


def _with_the_rest(
    frame: pd.DataFrame, tableaux: Tableaux, predicted: dict[Series, Floats]
) -> pd.DataFrame:
    """After each input's candidates, a row for the chance of any that Gen makes besides."""
    listed = np.full(len(frame), True)
    chances = {one.name: of_the_rest(tableaux, own, listed) for one, own in predicted.items()}
    rest = pd.DataFrame(chances, tableaux.starts[1:] - 0.5)
    is_left = rest.max(axis=1) > ROUNDING
    rest = rest.assign(input=tableaux.inputs, candidate=THE_REST)
    return pd.concat([frame, rest[is_left]]).sort_index()


def _best_run(series: Series) -> pd.Series:
    order = {
        "log_likelihood": False,
        "mean_absolute_error": True,
        "accuracy": False,
        "errors": True,
    }
    return series.ended.sort_values(list(order), ascending=list(order.values())).iloc[0]


def _best_grammar(tableaux: Tableaux, group: list[Series]) -> list[str]:
    if not (scored := [series for series in group if series.fit and series.weighs_constraints]):
        return []
    best = ranked_by_fit(scored)[0]
    run = _best_run(best)
    values = dict(zip(tableaux.constraints, run.weights, strict=True))
    if run.theory == "ot" and best.noise == "none":
        grammar = ranking(strata_of(values))
    else:
        highest_first = sorted(values.items(), key=lambda item: -item[1])
        grammar = weighting({name: f"{value:.4g}" for name, value in highest_first})
    return [
        f"{best.label} has the highest mean {best.measure}, and the verdict says whether that is "
        f"more than chance. Its likeliest run, with seed {run.seed}, has {grammar}."
    ]


def _predicted(tableaux: Tableaux, series: Series) -> Floats:
    grammars = series.ended.weights.head(RUNS_PREDICTED)
    if series.learner:
        task = Task(tableaux, series.learner)
        return np.mean([predictions(task, weights, tableaux) for weights in grammars], axis=0)
    theory, noise = series.runs.theory.iloc[0], series.known_noise
    return np.mean([predict(tableaux, theory, weights, noise) for weights in grammars], axis=0)


def _weights(
    tableaux: Tableaux, weights: dict[Series, Floats], styles: dict[Series, Style]
) -> Figure:
    figure, all_axes = panels(len(weights), height=1 + 0.22 * tableaux.n)
    places = np.arange(tableaux.n)
    for axes, (series, table) in zip(all_axes, weights.items(), strict=True):
        low, middle, high = np.quantile(table, [0.05, 0.5, 0.95], axis=0)
        axes.set_gid(styles[series]["gid"])
        axes.hlines(places, low, high, color=styles[series]["color"])
        axes.plot(middle, places, **styles[series] | {"linestyle": ""})
        axes.set_yticks(places, [text(name[:30]) for name in tableaux.constraints])
        kind = "ranking value" if series.runs.theory.iloc[0] == "ot" else "weight"
        axes.set(title=text(series.label, 26), xlabel=kind, ylim=(tableaux.n - 0.5, -0.5))
    return figure
