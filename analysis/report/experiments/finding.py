"""What an experiment finds, and the phrases and panels that several findings share."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Any

import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from analysis.documents import Block
from analysis.documents.figures.drawing import titled_panels
from analysis.results import Results
from analysis.results.series import Series

MOST_NAMED = 6


@dataclass(frozen=True)
class Finding:
    """The `answer` is worked out from the runs, so it holds whatever the overrides were."""

    answer: list[str]
    figure: Figure | None = None
    caption: str = ""
    table: pd.DataFrame | None = None  # None if the report's usual sections show it
    more: Sequence[Block] = ()


def cannot_say(what: str, needs: str) -> list[str]:
    return [f"These runs cannot say {what}: that needs {needs}."]


def listed(parts: Iterable[object]) -> str:
    """As in a sentence, with semicolons if the parts have commas of their own."""
    texts = list(dict.fromkeys(map(str, parts)))
    if len(texts) > MOST_NAMED:
        texts[MOST_NAMED - 1 :] = [f"{len(texts) - MOST_NAMED + 1:,} more"]
    *others, last = texts
    if any(", " in text for text in others):
        return "; ".join([*others, f"and {last}"])
    return f"{', '.join(others)} and {last}" if others else last


def amount(mean: float) -> str:
    return f"{mean:,.0f}" if mean >= 10 else f"{mean:.2g}"


def span(values: Iterable[float], form: str | None = None) -> str:
    """From the least to the most, or just one number if they are written alike."""
    ordered = sorted(values)
    ends = (format(end, form) if form else amount(end) for end in (ordered[0], ordered[-1]))
    return " to ".join(dict.fromkeys(ends))


def is_weighted(series: Series) -> bool:
    return bool(series.runs.theory.iloc[0] != "ot")


def by_theory(every: Iterable[Series]) -> dict[str, list[Series]]:
    """Those of HG and then those of OT, if there are any."""
    groups = defaultdict(list)
    for series in sorted(every, key=is_weighted, reverse=True):
        groups["HG" if is_weighted(series) else "OT"].append(series)
    return groups


def largest_shared_size(every: Sequence[Series]) -> int | None:
    sizes = [set(series.ended.n) for series in every]
    return max(set.intersection(*sizes), default=None) if sizes else None


def mean_errors(every: Sequence[Series], n: int) -> str:
    """The range of their means at one size."""
    runs = [series.ended.query(f"n == {n}") for series in every]
    is_capped = any((own.status == "capped").any() for own in runs)
    return span(own.errors.mean() for own in runs) + " or more" * is_capped


def series_along(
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


def panel_for_each_dataset(results: Results) -> tuple[Figure, dict[str, Axes]]:
    return titled_panels(sorted({series.dataset for series in results.series}))
