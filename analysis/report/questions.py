"""The figure that answers each named experiment's question."""

import math
from collections import defaultdict
from collections.abc import Callable, Iterator
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from analysis.report.drawing import (
    BOUND,
    legend,
    panels,
    rule_style,
    series_styles,
    sizes_axis,
    text,
    titled_panels,
)
from analysis.report.section import Plate, Section, Table
from analysis.results import Results, Series
from analysis.theory.capacity import pac_sample_sizes

PAPERS_LARGEST_N = 10
PAC_RISK = 0.05
# The figure, its caption and its numbers; None if the runs have nothing to show.
Answer = tuple[Figure | None, str, pd.DataFrame] | None


def question_sections(results: Results) -> Iterator[Section]:
    questions = {sweep["experiment"]: sweep["question"] for sweep in results.sweeps}
    for name, question in questions.items():
        if name in ANSWERS and (answer := ANSWERS[name](results)):
            figure, caption, frame = answer
            plates = [Plate(name, caption, legend(figure))] if figure else []
            table = Table(name, "The numbers in the figure." if figure else caption, frame)
            yield Section(question, plates=plates, tables=[table])


def _along(
    results: Results, group: str, setting: str = ""
) -> dict[tuple[Any, ...], dict[Any, Series]]:
    """Series that differ in one setting alone, by its value, under (dataset, rule, the rest)."""
    lines: dict[tuple[Any, ...], dict[Any, Series]] = defaultdict(dict)
    for series in results.series:
        rest = {key: value for key, value in series.settings.items() if key != "data"}
        value = rest.pop(group)
        if setting and value and setting not in value:
            continue
        noise_kind = None if group == "noise" else series.noise
        key = series.dataset, series.rule, series.engine, noise_kind, str(rest)
        lines[key][value.get(setting, 0) if setting else value] = series
    return {
        key: dict(sorted(line.items(), key=lambda item: item[0] or 0))
        for key, line in lines.items()
    }


def _by_dataset(results: Results) -> tuple[Figure, dict[str, Axes]]:
    return titled_panels(sorted({series.dataset for series in results.series}))


def scaling(results: Results) -> Answer:
    rows = []
    for series in results.series:
        early, largest = series.growth_up_to(PAPERS_LARGEST_N), series.means.index.max()
        fit = early.fits.get(series.growth.verdict)
        if fit and largest > PAPERS_LARGEST_N:
            predicted, observed = fit.predict([largest])[0], series.means[largest]
            rows.append(
                {"learner": series.name, "model": fit.model.name, "n": largest, "mean": observed}
                | {"predicted": predicted, "predicted over observed": predicted / observed}
            )
    caption = f"How far the fit on n ≤ {PAPERS_LARGEST_N} misses at the largest size."
    return (None, caption, pd.DataFrame(rows)) if rows else None


def calibration(results: Results) -> Answer:
    figure, panel = _by_dataset(results)
    styles, rows = series_styles(results.series), []
    for series in results.series:
        axes, runs = panel[series.dataset], series.runs
        capped = runs[runs.status == "capped"].groupby("n").errors.max()
        if series.means.empty:
            axes.plot(capped, label=text(f"{series.label}: always capped"), **styles[series])
        else:
            axes.plot(series.means, label=text(series.label), **styles[series])
        sizes_axis(axes, "mean errors")
        rows.append(
            {"learner": series.name, "growth": series.growth.verdict}
            | {"largest n learned": series.means.index.max(), "mean there": series.means.max()}
            | {"first n capped": capped.index.min()}
        )
    caption = (
        "Promotion below the threshold ℓ/w (c < 1), at it (c = 1) and above it; plain edra has "
        "c = 0.5. A curve ends where its runs reach the cap."
    )
    return figure, caption, pd.DataFrame(rows)


def noise(results: Results) -> Answer:
    figure, (axes,) = panels()
    rows = []
    for line in _along(results, "noise", "delta").values():
        if (plain := line.pop(0, None)) is None:
            continue
        for delta, series in line.items():
            for n, extra in (series.means - plain.means).dropna().items():
                bound = _bound_at(results, series, n) - _bound_at(results, plain, n)
                rows.append((f"{plain.name}, n = {n}", series.rule, delta, extra, bound))
    frame = pd.DataFrame(rows, columns=["learner", "rule", "Δ", "extra errors", "bound"])
    for (name, rule), points in frame.groupby(["learner", "rule"]):
        style = rule_style(rule, "uniform")
        axes.plot(points["Δ"], points["extra errors"], label=text(name), **style)
        marks = {"color": style["color"], "marker": style["marker"], "ms": 2.5}
        axes.plot(points["Δ"], points.bound, label=f"{rule}, bound", **BOUND | marks)
    axes.set(xscale="log", yscale="log", xlabel="noise, Δ", ylabel="extra errors")
    axes.set_xticks(frame["Δ"].unique(), [f"{delta:g}" for delta in frame["Δ"].unique()])
    caption = "Mean errors beyond those without noise, and the noise terms of (45) and (49b)."
    return (figure, caption, frame.drop(columns="rule")) if rows else None


def _bound_at(results: Results, series: Series, n: int) -> float:
    return float(results.limits.most[series.runs.index[series.runs.n == n]].mean())


def corruption(results: Results) -> Answer:
    lines = list(_along(results, "corruption").values())
    figure, all_axes = panels(len(lines))
    rows = []
    for axes, line in zip(all_axes, lines, strict=True):
        runs, first = pd.concat(series.runs for series in line.values()), next(iter(line.values()))
        runs = runs.join(results.limits).sort_values("corrupted")
        style = rule_style(first.rule, first.noise) | {"linestyle": "", "ms": 3, "alpha": 0.6}
        axes.plot(runs.corrupted, runs.errors, label=f"a run of {first.rule}", **style)
        for _, same_size in runs.groupby("n"):
            axes.plot(same_size.corrupted, same_size.most, label="(16) as printed", **BOUND)
        axes.set(title=text(first.label), xlabel="corrupted data", ylabel="errors", yscale="log")
        axes.set_xscale("symlog", linthresh=10)
        axes.set_xlim(-1, 1.5 * runs.corrupted.max() + 10)
        for share, series in line.items():
            means = series.runs[["corrupted", "errors"]].mean().to_dict()
            limits = results.limits.loc[series.runs.index]
            rows.append(
                {"learner": series.name, "share": share, **means}
                | {"bound": limits.most.mean(), "runs above it": limits.outside.sum()}
            )
    return figure, "Errors against the number of corrupted data in each run.", pd.DataFrame(rows)


def typical(results: Results) -> Answer:
    figure, panel = _by_dataset(results)
    styles, rows = series_styles(results.series), []
    for series in results.series:
        axes = panel[series.dataset]
        grammars = series.complete.groupby(["n", "data_id"]).errors.mean().reset_index()
        margins = [results.bounds(key).margin.inverse_squared for key in grammars.data_id]
        grammars["inverse"] = [float(margin or np.nan) for margin in margins]
        style = styles[series] | {"linestyle": "", "ms": 3.5, "alpha": 0.7}
        axes.plot(grammars.inverse, grammars.errors, label=text(series.label), **style)
        axes.set(xscale="log", yscale="log", xlabel="1/μ²", ylabel="mean errors")
        axes.plot(*[grammars.inverse.agg(["min", "max"])] * 2, label="errors = 1/μ²", **BOUND)
        rows += [
            {"learner": series.name, "n": n, "median 1/μ²": group.inverse.median()}
            | {"median errors": group.errors.median(), "most errors": group.errors.max()}
            for n, group in grammars.groupby("n")
        ]
    return figure, "Each point is one grammar. Note the two scales.", pd.DataFrame(rows)


def sample_complexity(results: Results) -> Answer:
    frame = pd.DataFrame(
        (f"{series.rule} on {series.dataset}", series.rule, line, n, examples, error)
        for line, by_examples in enumerate(_along(results, "max_data").values())
        for examples, series in by_examples.items()
        for n, error in series.runs.groupby("n").unseen_error.mean().dropna().items()
    )
    if frame.empty:
        return None
    frame.columns = ["learner", "rule", "line", "k", "examples", "error on unseen rows"]
    figure, all_axes = panels(frame.k.nunique(), height=3.2)
    for axes, (k, same_k) in zip(all_axes, frame.groupby("k"), strict=True):
        for (rule, _), line in same_k[same_k.iloc[:, -1] > 0].groupby(["rule", "line"]):
            axes.plot(line.examples, line.iloc[:, -1], label=rule, **rule_style(rule))
        errors = np.geomspace(0.001, 0.45, 50)
        enough, needed = zip(*(pac_sample_sizes(k - 1, e, PAC_RISK) for e in errors), strict=True)
        axes.plot(enough, errors, label="sufficient (12)", **BOUND)
        axes.plot(needed, errors, label="necessary at worst (13)", **BOUND | {"linestyle": "-."})
        axes.set(xscale="log", yscale="log", xlabel="examples", ylabel="error on unseen rows")
        axes.set(title=f"k = {k}", xlim=(2, 1e5), ylim=(1e-4, 1))
    caption = f"Mean error, with the PAC sizes for δ = {PAC_RISK}. A mean of zero is not drawn."
    return figure, caption, frame.drop(columns=["rule", "line"])


def mistakes(results: Results) -> Answer:
    figure, panel = _by_dataset(results)
    styles = series_styles(results.series)
    for series in results.series:
        panel[series.dataset].plot(series.means, label=text(series.label), **styles[series])
    k = np.arange(results.runs.n.min(), results.runs.n.max() + 1)
    guides = {
        "log₂ k!, of order k log k": (np.array([math.log2(math.factorial(i)) for i in k]), ":"),
        "k²": (k**2, "--"),
        "(3 + 2√2)ᵏ": ((3 + 8**0.5) ** k, "-."),
    }
    for axes in panel.values():
        for label, (values, dashes) in guides.items():
            axes.plot(k, values, label=label, **BOUND | {"linestyle": dashes})
        sizes_axis(axes, "mean mistakes")
        axes.set(xlabel="constraints, k")
    frame = pd.DataFrame({series.name: series.means for series in results.series})
    caption = "OT and HG have the same VC dimension, k − 1, and yet learn very differently."
    return figure, caption, frame.rename_axis("k").reset_index()


ANSWERS: dict[str, Callable[[Results], Answer]] = {
    answer.__name__: answer
    for answer in (scaling, calibration, noise, corruption, typical, sample_complexity, mistakes)
}
