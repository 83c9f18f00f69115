"""The experiments that set other data beside Magri's counterexample."""

import json
from collections.abc import Iterator

import numpy as np
import pandas as pd
from matplotlib.axes import Axes

from analysis.documents import Table, counted
from analysis.documents.figures.drawing import (
    BOUND,
    COLOURS,
    numbered_style,
    sizes_axis,
    stagger,
    tag_of,
    text,
    titled_panels,
)
from analysis.report.experiments.finding import (
    Finding,
    amount,
    cannot_say,
    is_weighted,
    largest_shared_size,
    listed,
    mean_errors,
    span,
)
from analysis.report.styles import MARKERS, series_styles
from analysis.report.tables import data_table
from analysis.results import Results
from analysis.results.languages import heard_outputs, telling_forms
from analysis.results.series import Series
from learners.grammars.ranking import strata

# Data are easy beside the counterexample if it takes so many times their errors.
FAR_EASIER = 100
MARGIN, MEDIAN, HARDEST = "1/μ²", "mean errors on the median one", "mean errors on the hardest"


def triangular(results: Results) -> Finding:
    """Each learner's errors on the triangular rows, beside those on Magri's."""
    every = [series for series in results.series if len(series.means)]
    if not every:
        return Finding(_worst_case(results.series))
    datasets = sorted({series.dataset for series in every})
    figure, panel = titled_panels(sorted({series.label for series in every}))
    rows = []
    for series in every:
        style = numbered_style(datasets.index(series.dataset)) | {"gid": tag_of(series.name)}
        panel[series.label].plot(series.means, marker="o", label=text(series.dataset), **style)
        means = {f"n = {n}": mean for n, mean in series.means.items()}
        rows.append({"learner": series.name, **means})
    for axes in panel.values():
        axes.sharey(figure.axes[0])
        stagger(axes)
        sizes_axis(axes, "mean errors")
    caption = (
        "Mean errors of each learner on each family, with markers moved a little sideways. Plain "
        "triangular has b = 1. The hardest rows are the hardest that a search found."
    )
    return Finding(_worst_case(results.series), figure, caption, pd.DataFrame(rows))


def _worst_case(every: list[Series]) -> list[str]:
    """Data are harder only if every run on them makes more errors than any on Magri's."""
    facts, is_beaten = [], False
    for magris in filter(_is_magris, filter(is_weighted, every)):
        others = [one for one in every if one.label == magris.label and not _is_magris(one)]
        n = largest_shared_size([magris, *others])
        if not others or n is None or n not in magris.means.index:
            continue
        errors = {one: one.ended.query(f"n == {n}").errors for one in [magris, *others]}
        hardest = max(others, key=lambda one: errors[one].mean())
        is_beaten |= errors[hardest].min() > errors[magris].max()
        facts.append(
            f"At n = {n}, {magris.label} averages {mean_errors([magris], n)} errors on it, and "
            f"{mean_errors([hardest], n)} on {hardest.dataset}."
        )
    if not facts:
        needs = "an HG learner that converges on it, and other data of the same size"
        return cannot_say("whether the counterexample is the worst case", needs)
    outcome = "is not the worst case for HG" if is_beaten else "is not clearly outdone here"
    return [" ".join([f"Magri's counterexample {outcome}.", *facts])]


def _is_magris(series: Series) -> bool:
    return bool(series.runs["data"].iloc[0] == "counterexample")


def _whether_slow(every: list[Series], place: str, noun: str) -> str:
    """The HG learners' hardest data, beside the largest counterexample that is no larger."""
    weighted = [series for series in every if is_weighted(series) and len(series.ended)]
    if not (others := [series for series in weighted if not _is_magris(series)]):
        return cannot_say(f"whether HG is slow on {place}", "an HG learner on such data")[0]
    runs = pd.concat(one.ended.assign(learner=one.label) for one in others)
    if capped := (runs.status == "capped").sum():
        return f"HG may be slow on {place}: {capped:,} of {len(runs):,} runs did not converge."
    means = runs.groupby(["learner", "dataset", "n", "data_id"]).errors.mean()
    learner, dataset, n, _ = means.idxmax()
    fact = (
        f"hardest of {counted(runs.data_id.nunique(), noun)} takes {learner} "
        f"{amount(means.max())} errors on average ({dataset}, n = {n})"
    )
    magris = next((one for one in weighted if _is_magris(one) and one.label == learner), None)
    sizes = [] if magris is None else [size for size in magris.ended.n if size <= runs.n.max()]
    if magris is None or not sizes:
        return f"The {fact}. No run on the counterexample shows whether that is slow."
    theirs = magris.ended.query(f"n == {max(sizes)}").errors.mean()
    outcome = f"HG is not slow on {place}"
    if theirs < FAR_EASIER * means.max():
        outcome = f"At these sizes, HG is not far faster on {place} than on the counterexample"
    beside = f"{mean_errors([magris], max(sizes))} on the counterexample at n = {max(sizes)}"
    return f"{outcome}: the {fact}, against {beside}."


def typical(results: Results) -> Finding:
    """Errors against the margin, on random grammars and on the counterexample."""
    answer = _whether_slow(results.series, "these random grammars", "grammar")
    if not (every := [series for series in results.series if series.complete.errors.any()]):
        return Finding([answer])
    figure, panel = titled_panels(sorted({series.dataset for series in every}))
    styles, rows = series_styles(results.series), []
    for series in every:
        axes = panel[series.dataset]
        grammars = _with_margins(results, series)
        style = styles[series] | {"linestyle": "", "ms": 3.5, "alpha": 0.7}
        axes.plot(grammars.inverse, grammars.errors, label=text(series.label), **style)
        axes.set(xscale="log", yscale="log", xlabel="1/μ²", ylabel="mean errors")
        ends = grammars.inverse.agg(["min", "max"])
        axes.plot(ends, ends, label="errors = 1/μ²", **BOUND)
        rows += [
            {
                "learner": series.name,
                "n": n,
                "median 1/μ²": group.inverse.median(),
                MEDIAN: group.errors.median(),
                HARDEST: group.errors.max(),
            }
            for n, group in grammars.groupby("n")
        ]
    caption = (
        "Each point is one grammar. 1/μ² is large where weights must be finely tuned. "
        "Note the two scales."
    )
    return Finding([answer], figure, caption, pd.DataFrame(rows))


def natural(results: Results) -> Finding:
    """Errors against the margin, over all the languages of some systems."""
    answer = _whether_slow(results.series, "these phonologies", "language")
    if not (every := [series for series in results.series if len(series.complete)]):
        return Finding([answer])
    points = pd.concat((_languages(results, series) for series in every), ignore_index=True)
    figure, panel = titled_panels(list(points.learner.unique()))
    systems, ends = list(points.system.unique()), points.inverse.agg(["min", "max"])
    for (name, learner, system), own in points.groupby(["name", "learner", "system"]):
        number = systems.index(system) % len(COLOURS)
        style = {"color": COLOURS[number], "marker": MARKERS[number], "gid": tag_of(name)}
        panel[learner].plot(own.inverse, own.errors, " ", label=text(system), ms=3, **style)
    for learner, axes in panel.items():
        axes.plot(ends, ends, label="errors = 1/μ²", **BOUND)
        axes.set(xscale="log", yscale="log", xlabel=MARGIN, ylabel="mean errors")
        _name_hardest(axes, points[points.learner == learner])
    caption = (
        "Each point is one language, and a learner's hardest has its number, which --language "
        "takes. 1/μ² is large where weights must be finely tuned."
    )
    rows = [_hardest(results, own) for _, own in points.groupby(["name", "n"], sort=False)]
    table = pd.DataFrame(rows).astype(dict.fromkeys(["longest input", "hardest language"], "Int64"))
    sentences = [answer, *_what_makes_it_harder(points)]
    return Finding([" ".join(sentences)], figure, caption, table, [_look_up(results, points)])


def _with_margins(results: Results, series: Series) -> pd.DataFrame:
    """A row for each grammar or language, with its mean errors and 1/μ² as `inverse`."""
    by_language = series.complete.groupby(["n", "data_id"])
    languages = by_language.agg({"errors": "mean", "settings": "first"}).reset_index()
    margins = [results.bounds(key).margin.inverse_squared for key in languages.data_id]
    return languages.assign(inverse=[float(margin or np.nan) for margin in margins])


def _languages(results: Results, series: Series) -> pd.DataFrame:
    languages = _with_margins(results, series)
    data = [json.loads(settings)["data"] for settings in languages.settings]
    return languages.assign(
        name=series.name,
        learner=series.label,
        dataset=series.dataset,
        system=series.runs["data"].iloc[0],
        is_weighted=is_weighted(series),
        language=pd.array([one.get("language") for one in data], "Int64"),
        length=pd.array([one.get("max_length") for one in data], "Int64"),
    )


def _name_hardest(axes: Axes, points: pd.DataFrame) -> None:
    for one in points.dropna(subset="language").nlargest(1, "errors").to_dict("records"):
        name, place = text(f"{one['system']} {one['language']}"), (one["inverse"], one["errors"])
        axes.annotate(name, place, (6, -2), textcoords="offset points", gid=tag_of(one["name"]))


def _hardest(results: Results, languages: pd.DataFrame) -> dict[str, object]:
    hardest = languages.loc[languages.errors.idxmax()]
    has_ranking = strata(results.tableaux[hardest.data_id].whole_matrix) is not None
    return {
        "learner": hardest["name"],
        "n": hardest.n,
        "longest input": hardest.length,
        "languages": len(languages),
        MEDIAN: languages.errors.median(),
        HARDEST: hardest.errors,
        "hardest language": hardest.language,
        MARGIN: hardest.inverse,
        "a ranking fits it": "yes" if has_ranking else "no",
    }


def _what_makes_it_harder(points: pd.DataFrame) -> Iterator[str]:
    """From the least of one to the most, where the learner, the system and the other are alike."""
    weighted = points[points.is_weighted & (points.errors > 0)]
    hardest = weighted.groupby(["learner", "system", "length", "n"]).errors.max()
    effects = []
    for fixed, more in (("n", "longer inputs"), ("length", "more constraints")):
        lines = (own for _, own in hardest.groupby(["learner", "system", fixed]) if len(own) > 1)
        if factors := [own.iloc[-1] / own.iloc[0] for own in lines]:
            effects.append(f"{span(factors, '.1f')} with {more}")
    if effects:
        yield f"HG's errors on a system's hardest language are multiplied by {listed(effects)}."


def _look_up(results: Results, points: pd.DataFrame) -> Table:
    """Every language of the figure, with each learner's mean errors and with its forms."""
    rows = []
    for (dataset, n), alike in points.dropna(subset="language").groupby(["dataset", "n"]):
        outputs = {key: heard_outputs(results.tableaux[key]) for key in alike.data_id}
        telling = list(telling_forms(outputs))
        for key, own in alike.groupby("data_id"):
            forms = {name: f"{name} → {output}" for name, output in outputs[key].items()}
            row = {"data": dataset, "n": n, "language": own.language.iloc[0]}
            row |= {MARGIN: own.inverse.iloc[0], "order": own.errors.max()}
            row |= dict(zip(own.learner, own.errors, strict=True))
            row["such as"] = "; ".join(forms.get(name, "") for name in telling)
            rows.append(row | {"forms": "; ".join(forms.values())})
    columns = ["data", "n", "language", MARGIN, *points.learner.unique(), "such as"]
    frame = pd.DataFrame(rows, columns=[*columns, "forms", "order"])
    frame = frame.sort_values("order", ascending=False, kind="stable").drop(columns="order")
    caption = (
        "The languages in the figure, the hardest first, with each learner's mean errors. The "
        "file has all their forms."
    )
    return data_table("natural-languages", caption, frame, columns=columns)
