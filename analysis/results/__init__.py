"""A table of runs, split into series, with their tableaux and the sweeps that made them."""

import json
import math
from collections import Counter, defaultdict
from collections.abc import Mapping
from copy import copy
from functools import cache, cached_property
from typing import Any

import numpy as np
import pandas as pd

from analysis.growth.verdict import Counts, Growth
from analysis.results.languages import NamedLanguages
from analysis.results.series import Series, naturally
from analysis.theory.bounds import Bounds
from learners.base import InputError
from learners.tableaux import Tableaux
from learners.training.stored import Row

NAMING = ["data", "rule", "noise", "learner", "dataset", "engine"]
# Columns that say which runs share their tableaux. The first that a table has is used.
GROUPING = ["grammar", "language", "group", "data.seed", "data_id"]
STATUSES = ["converged", "capped", "failed"]
# Those without which a table is not one of stored runs.
STORED = [
    *NAMING,
    "learner_id",
    "settings",
    "results_version",
    "data_id",
    "language",
    "n",
    "seed",
    "status",
    "errors",
    "accuracy",
    "theory",
]
ONE_LANGUAGE = "the data"


def without_superseded(runs: pd.DataFrame) -> pd.DataFrame:
    """Once a corrected run has finished, no uncorrected seed is pooled with it."""
    same_job = [runs[key] for key in ("dataset", "learner_id", "engine", "data_id")]
    finished = runs.results_version.where(runs.status != "failed", 0)
    return runs[runs.results_version >= finished.groupby(same_job).transform("max")]


def _pooled_engines(runs: pd.DataFrame) -> pd.Series:
    """For each run, the engine in whose series it stands.

    `jump` and `split` have one law, and `auto` changes between them as n grows, so they share a
    series. A seed counts in it once: if both ran it, that of `jump` is in a series of its own.
    """
    same_seed = [runs[key] for key in ("dataset", "learner_id", "data_id", "seed")]
    has_split = (runs.engine == "split").groupby(same_seed).transform("any")
    return runs.engine.mask((runs.engine == "jump") & ~has_split, "split")


class Results:
    def __init__(
        self,
        runs: pd.DataFrame,
        tableaux: dict[str, Tableaux],
        sweeps: list[dict[str, Any]],
        metrics: Mapping[str, Any] | pd.DataFrame | None = None,
    ) -> None:
        """`metrics` has each one's values, in the order of the runs or by their ids."""
        self.metrics = pd.DataFrame(metrics, runs.get("run_id"), dtype=float).dropna(
            axis=1, how="all"
        )
        order = ["dataset", "learner", "engine", "n", "data_id", "seed"]
        current = without_superseded(runs).sort_values(order, ignore_index=True)
        self.superseded = len(runs) - len(current)
        # Later generations learned from other data, so they belong to no series.
        is_later = current.get("generation", pd.Series(1, current.index)) > 1
        self.runs, self.later = current[~is_later].reset_index(drop=True), current[is_later]
        self.tableaux, self.sweeps = tableaux, sweeps
        self.bounds = cache(lambda data_id: Bounds(tableaux[data_id]))
        stored = [record for sweep in sweeps for record in sweep.get("bounds", ())]
        self._languages: dict[str, dict[str, NamedLanguages]] = {}
        keys = ["dataset", "learner_id", _pooled_engines(self.runs)]
        groups = dict(list(self.runs.groupby(keys, sort=False)))
        several_datasets = self.runs.dataset.nunique() > 1
        alike = Counter(key[:2] for key in groups)
        self.series = []
        for (dataset, learner_id, _), group in groups.items():
            series = Series(group.learner.iloc[0], group, tableaux, self.bounds, stored)
            if several_datasets:
                series.name += f" on {dataset}"
            if alike[dataset, learner_id] > 1:
                series.name += f" ({series.engine})"
            self.series.append(series)
        self.series.sort(key=lambda series: (series.dataset, naturally(series.label)))

    def selected(self, texts: list[str]) -> "Results":
        """The series whose names have any of the texts."""
        chosen = [series for series in self.series if any(text in series.name for text in texts)]
        if not chosen:
            names = "; ".join(series.name for series in self.series[:8])
            raise InputError(f"no learner's name has {texts[0]!r}; some are: {names}")
        runs = [part for series in chosen for part in (series.runs, self.later_runs(series))]
        return Results(
            pd.concat(part for part in runs if len(part)), self.tableaux, self.sweeps, self.metrics
        )

    @cached_property
    def shared_settings(self) -> dict[str, list[str]]:
        """By rule, those in the names of all its learners. A lone learner keeps its own."""
        shared: dict[str, list[str]] = {}
        for series in self.series if len(self.series) > 1 else ():
            own = series.named_settings
            shared[series.rule] = [one for one in shared.get(series.rule, own) if one in own]
        return {rule: settings for rule, settings in shared.items() if settings}

    def with_short_names(self) -> "Results":
        """The same, with names that say only what tells a learner from others of its rule."""
        shared, short = self.shared_settings, copy(self)
        short.series = list(map(copy, self.series))
        for series in short.series:
            label = f"{series.label},"
            for setting in shared.get(series.rule, ()):
                label = label.replace(f", {setting},", ",")
            rest = series.name.removeprefix(series.label)
            series.name, series.label = label[:-1] + rest, label[:-1]
        return short

    def metrics_of(self, runs: pd.DataFrame) -> pd.DataFrame:
        """A column for each of the user's own metrics, whose names may be any of ours."""
        return self.metrics.loc[runs.run_id].set_axis(runs.index)

    def later_runs(self, series: Series) -> pd.DataFrame:
        """Those of the generations that descend from its runs."""
        keys = ["dataset", "learner_id", "engine", "seed"]
        later, own = (pd.MultiIndex.from_frame(runs[keys]) for runs in (self.later, series.runs))
        return self.later[later.isin(own)]

    def languages(self, series: Series) -> dict[str, NamedLanguages]:
        """Those of its dataset, by the digest of their candidates. All learners share the names."""
        if series.dataset not in self._languages:
            runs = self.runs[self.runs.dataset == series.dataset]
            named = defaultdict(list)
            for row in runs.drop_duplicates(["language", "data_id"]).to_dict("records"):
                tableaux = self.tableaux[row["data_id"]]
                named[tableaux.sets.digest].append((self.language_name(row), tableaux))
            self._languages[series.dataset] = {key: NamedLanguages(named[key]) for key in named}
        return self._languages[series.dataset]

    def language_name(self, row: Row) -> str:
        """Among those of its dataset that have the same candidates."""
        if isinstance(row["language"], str):
            return row["language"]
        if (number := json.loads(row["settings"])["data"].get("language")) is not None:
            return str(number)
        sets = self.tableaux[row["data_id"]].sets.digest
        is_alone = self._languages_on[row["dataset"], sets] <= 1
        return ONE_LANGUAGE if is_alone else f"data #{row['data_id'][:8]}"

    @cached_property
    def _languages_on(self) -> Counter[tuple[str, str]]:
        """By dataset and candidates. Folds are parts of one language."""
        whole = self.runs.loc[self.runs.fold.isna(), ["dataset", "data_id"]].drop_duplicates()
        return Counter((name, self.tableaux[key].sets.digest) for name, key in whole.to_numpy())

    @cached_property
    def limits(self) -> pd.DataFrame:
        """For each run: the `least` and `most` errors in theory, and whether it is `outside`."""
        ends, outside = np.full((len(self.runs), 2), np.nan), np.zeros(len(self.runs), dtype=bool)
        for series in self.series:
            for data_id, same_data in series.runs.groupby("data_id"):
                if (guarantee := series.guarantee(data_id)) is None:
                    continue
                least = guarantee.least()
                for corrupted, runs in same_data.groupby("corrupted"):
                    most = guarantee.most(corrupted)
                    # A count is whole, so rounding the bounds inwards keeps the test exact.
                    over = runs.errors > (np.inf if most is None else min(most // 1, 2**62))
                    under = runs.errors < math.ceil(min(least or 0, 2**62))
                    converged = runs.status == "converged"
                    outside[runs.index] = over | (under & converged)
                    ends[runs.index] = _real(least), _real(most)
        return pd.DataFrame(ends, columns=["least", "most"]).assign(outside=outside)

    @cached_property
    def fits(self) -> pd.DataFrame:
        """A row for each series and model. What could not be fitted is missing."""
        return pd.DataFrame(
            row | {"engine": one.engine}
            for one in self.series
            for row in _fit_rows(one.runs, NAMING, one.growth)
        )


def _real(bound: Any) -> float:
    return np.nan if bound is None else float(min(bound, 10**300))


def _fit_rows(runs: pd.DataFrame, naming: list[str], growth: Growth) -> list[dict[str, Any]]:
    names, left_out = runs[naming].iloc[0].to_dict(), runs.n.nunique() - len(growth.means)
    return [names | row | {"sizes_left_out": left_out} for row in growth.rows()]


def fit_growth(runs: pd.DataFrame) -> pd.DataFrame:
    """How errors grow with n: for each learner, a row for each model, as in `fits.parquet`.

    Parameters
    ----------
    runs : a row for each run, with `n` and `errors`. `status` may mark a run as "capped" or
        "failed". `grammar`, `language` or `group` says which runs share their data, and `learner`
        or `rule` tells learners apart. Rows from `sweep` or `load` serve as they are.

    Examples
    --------
    >>> import pandas
    >>> runs = pandas.DataFrame({"n": range(5, 11), "errors": [55, 91, 140, 204, 285, 385]})
    >>> fit_growth(runs).query("preferred")[["verdict", "degree"]]
          verdict  degree
    2  polynomial     3.0
    """
    if not isinstance(runs, pd.DataFrame) or not {"n", "errors"} <= set(runs) or runs.empty:
        raise InputError("growth is fitted to a DataFrame of runs, with the columns n and errors")
    runs = _checked(runs)
    if set(STORED) <= set(runs):
        return Results(runs, {}, []).fits
    naming = [name for name in NAMING if name in runs]
    grouping = next((name for name in GROUPING if name in runs and runs[name].notna().all()), "n")
    learners = [own for _, own in runs.groupby(naming, dropna=False)] if naming else [runs]
    rows = []
    for own in learners:
        counts = Counts.of(own, own[grouping])
        # Of an unknown learner that was always capped, nothing says how many errors it needs.
        rows += _fit_rows(own, naming, Growth(counts, may_diverge=bool(counts.complete)))
    return pd.DataFrame(rows)


def _checked(runs: pd.DataFrame) -> pd.DataFrame:
    """With plain numbers, and a status for every run. One without a count has failed."""
    runs = runs.reset_index(drop=True)
    n, errors = (pd.to_numeric(runs[name], "coerce").astype(float) for name in ("n", "errors"))
    status = runs.get("status", pd.Series("converged", runs.index)).astype(object)
    has_count = runs.errors.notna()
    faults = {
        "n": (~((n >= 1) & (n % 1 == 0)), "a whole number from 1"),
        "errors": (has_count & ~errors.between(0, np.inf, inclusive="left"), "a count"),
        "status": (~status.isin(STATUSES), f"one of {', '.join(STATUSES)}"),
    }
    for name, (is_wrong, wanted) in faults.items():
        if is_wrong.any():
            raise InputError(f"{name} must be {wanted}, not {runs[name][is_wrong].iloc[0]}")
    return runs.assign(n=n.astype(int), errors=errors, status=status.where(has_count, "failed"))
