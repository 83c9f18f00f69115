"""A series: the runs that differ in nothing but size and seed, and what they show."""

import json
import re
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import pandas as pd

from analysis.answers.prediction import Fit, apply_grammar
from analysis.documents import estimate
from analysis.growth.exact import (
    ExactBounds,
    exact_bounds,
    is_one_sequence,
    limits_at,
    stored_bounds,
)
from analysis.growth.forecast import Foretold, forecast
from analysis.growth.verdict import Counts, Growth
from analysis.statistics.intervals import Lead, lead_over_folds, lead_over_seeds, share_in_groups
from analysis.theory.bounds import Bounds
from analysis.theory.theorems import Guarantee
from learners.grammars.exact.margin import MAX_CONSTRAINTS
from learners.grammars.noise import NOISES, Noise
from learners.rules import Divisive
from learners.supplied import supplied
from learners.tableaux import Tableaux
from learners.tableaux.families import Family
from learners.training.learner import Learner
from learners.training.naming import assignments, stored_learner
from learners.training.scoring import grammar_of
from learners.training.task import Task


@dataclass(eq=False)
class Series:
    name: str
    runs: pd.DataFrame
    tableaux: dict[str, Tableaux]  # by `data_id`, as are the `bounds`
    bounds: Callable[[str], Bounds]
    stored_bounds: list[dict[str, Any]]  # of users' own families

    def __post_init__(self) -> None:
        first = self.runs.iloc[0]
        self.rule, self.noise = first["rule"], first["noise"]
        self.engine = " and ".join(sorted(set(self.runs.engine)))
        self.label, self.dataset = first["learner"], first["dataset"]
        self.settings: dict[str, Any] = json.loads(first["settings"])

    @cached_property
    def learner(self) -> Learner | None:
        return stored_learner(self.runs.iloc[0])

    @cached_property
    def known_noise(self) -> Noise | None:
        """None for a user's own, which may have the name of one of ours."""
        try:
            return NOISES[self.noise](**self.settings["noise"])
        except (KeyError, ValueError):
            return None

    @cached_property
    def source(self) -> type[Family] | None:
        """The kind of data, if it is one of ours. A user's may have the name of one of ours."""
        first, settings = self.runs.iloc[0], self.settings["data"]
        kind = supplied("source_named")(first["data"])
        if kind is None or not set(settings) <= set(kind.model_fields):
            return None
        if not kind.has_sizes:
            # To make these again might read the user's files, or run their code.
            return kind
        try:
            tableaux = kind(**settings).tableaux(int(first["n"]))
        except ValueError:
            return None
        return kind if tableaux.digest == first["data_id"] else None

    @cached_property
    def family(self) -> Family | None:
        """The family that gives these data from a size alone, if it is one of ours."""
        kind = self.source
        return kind(**self.settings["data"]) if kind and is_one_sequence(kind) else None

    def guarantee(self, data_id: str) -> Guarantee | None:
        if self.learner is None or self.is_hidden or data_id not in self.tableaux:
            return None
        task = Task(self.tableaux[data_id], self.learner)
        return Guarantee(task, None if task.tableaux.gen else self.bounds(data_id))

    @property
    def named_settings(self) -> list[str]:
        """Those that its label gives, such as "rate=0.1", in the label's order."""
        training = {key: value for key, value in self.settings.items() if key != "data"}
        groups = training.pop("rule"), training.pop("noise"), training
        every = (one for group in groups for one in assignments(group))
        return [one for one in every if f", {one}," in f"{self.label},"]

    @property
    def weighs_constraints(self) -> bool:
        return self.learner is None or not self.learner.rule.traits().dual

    @property
    def has_known_outputs(self) -> bool:
        """False for a user's rule whose values are not those of the constraints."""
        runs = self.ended
        return self.learner is not None or bool((runs.weights.map(len) == runs.n).all())

    @cached_property
    def fit(self) -> dict[str, float]:
        """On a file, its mean scores. With folds, likelihoods are for as many data as it has.

        Each datum is tested on in one fold, and is trained on in all the others.
        """
        runs, folds = self._scored, self.folds or 1

        def summed_over_folds(column: str) -> float:
            return float(runs.groupby("fold", dropna=False)[column].mean().mean() * folds)

        means = {
            "log-likelihood": summed_over_folds("log_likelihood") / max(folds - 1, 1),
            "mean absolute error": runs.mean_absolute_error.mean(),
        }
        if runs.test_log_likelihood.notna().any():
            means["test log-likelihood"] = summed_over_folds("test_log_likelihood")
            means["test mean absolute error"] = runs.test_mean_absolute_error.mean()
        return means if len(runs) else {}

    def scores_among(self, every: list["Series"]) -> dict[str, str]:
        """Its `fit`, with the digits that sampling leaves, or that tell it from its rivals'."""
        of_likelihood, of_mean = self.sampling_errors
        rivals, scores = [one.fit for one in every if one.dataset == self.dataset], {}
        for name, value in self.fit.items():
            error, decimals = (of_likelihood, 2) if "likelihood" in name else (of_mean, 4)
            beside = [fit[name] for fit in rivals if name in fit]
            scores[name] = estimate(value, error, decimals, beside).text
        return scores

    @cached_property
    def sampling_errors(self) -> tuple[float, float]:
        """Of its log-likelihood and mean absolute error."""
        return self._noisy_fit.sampling_errors()[:2] if self._noisy_fit else (0, 0)

    @property
    def bounded(self) -> list[str]:
        """The heard forms that no noise lets it give, each with its rivals."""
        return self._noisy_fit.bounded if self._noisy_fit else []

    @cached_property
    def _noisy_fit(self) -> Fit | None:
        """That of one run to its training data, which stands for all. None without noise."""
        if not (self.fit and self.learner and self.learner.noise.size):
            return None
        run = self._scored.iloc[0]
        tableaux = self.tableaux[run.data_id]
        grammar = grammar_of(Task(tableaux, self.learner), run.weights)
        return apply_grammar(grammar, tableaux) if grammar else None

    @property
    def measure(self) -> str:
        return "test log-likelihood" if "test log-likelihood" in self.fit else "log-likelihood"

    @property
    def folds(self) -> int | None:
        return self.settings["data"].get("folds") if self.runs.fold.notna().any() else None

    @property
    def _scored(self) -> pd.DataFrame:
        return self.runs[self.runs.log_likelihood.notna()]

    @property
    def _ignores_seeds(self) -> bool:
        if self.learner is None or self.learner.max_data or self.is_hidden:
            return False
        return self.learner.is_batch

    def lead_over(self, rival: "Series") -> Lead:
        """In its `measure`. Folds cover the choice of data as well as the seeds."""
        column, by = re.sub("[ -]", "_", self.measure), "fold" if self.folds else "seed"
        own, theirs = (one._scored.groupby(by)[column].mean() for one in (self, rival))
        if not self.folds:
            # A score that no seed changes is known for any seeds, and two are enough to show that.
            if self._ignores_seeds:
                own = pd.Series(own.mean(), [0, 1] if rival._ignores_seeds else theirs.index)
            if rival._ignores_seeds:
                theirs = pd.Series(theirs.mean(), own.index)
            return lead_over_seeds(own, theirs)
        own, theirs = own.align(theirs, join="inner")
        return lead_over_folds(own.tolist(), theirs.tolist())

    @property
    def is_hidden(self) -> bool:
        return bool(self.runs.language.notna().any())

    @property
    def never_stops(self) -> bool:
        return self.settings.get("stop") == "never"

    @property
    def succeeded(self) -> pd.Series:
        """One that never stops, or ends between two tests, is judged at its end."""
        is_right = (self.runs.status == "capped") & (self.runs.accuracy == 1)
        return (self.runs.status == "converged") | is_right

    @cached_property
    def success_by_language(self) -> pd.Series:
        shares = self.succeeded.groupby(self.runs.language).mean()
        return shares[sorted(shares.index, key=naturally)]

    @cached_property
    def success(self) -> tuple[float, float, float]:
        """The mean over languages of the share of runs that succeed, with its 95% interval."""
        return share_in_groups(self.succeeded, self.runs.language)

    @cached_property
    def ended(self) -> pd.DataFrame:
        """Its runs that did not crash. The errors of a capped one are a lower bound."""
        return self.runs[self.runs.status != "failed"]

    @cached_property
    def complete(self) -> pd.DataFrame:
        """The sizes at which every run converged. Dropping only the slow runs would bias a mean."""
        return self.runs[~self.runs.n.isin(self.runs.n[self.runs.status != "converged"])]

    @cached_property
    def means(self) -> pd.Series:
        return self.complete.groupby("n").errors.mean()

    @property
    def sizes_left_out(self) -> list[int]:
        return sorted(set(self.runs.n.tolist()) - set(self.means.index))

    @property
    def has_growth(self) -> bool:
        """Whether it has several sizes, and errors, of which batch rules count none."""
        return self.runs.n.nunique() > 1 and bool(self.runs.errors.any())

    @cached_property
    def growth(self) -> Growth:
        # The settings of the data name a grammar or a language, at whatever size.
        names = {one: str(json.loads(one)["data"]) for one in self.runs.settings.unique()}
        counts = Counts.of(self.runs, self.runs.settings.map(names))
        if self.never_stops:
            return Growth(counts, objection="its runs go on after they have learned (stop=never)")
        if not self.has_growth:
            return Growth(counts, may_diverge=False)
        capped = map(self.guarantee, self.runs.data_id[self.runs.status == "capped"].unique())
        if self.rule == Divisive.name and any(g and not g.bounds.ot_consistent for g in capped):
            return Growth(counts, objection="no ranking fits the data on which it is capped")
        return Growth(counts, self._exact_bounds(), self._may_diverge(counts))

    def forecast(self, n: int) -> Foretold | None:
        growth = self.growth
        return forecast(growth.judged, growth.shape, self.bounds_with(n), n)

    def bounds_with(self, n: int) -> ExactBounds:
        """Those of its growth, and those at one more size if they can be had."""
        bounds = self.growth.bounds
        if self.family and self.learner and (found := limits_at(self.family, self.learner, n)):
            return ExactBounds(bounds.limits | {n: found})
        return bounds

    def _exact_bounds(self) -> ExactBounds:
        if self.family and self.learner:
            return exact_bounds(self.family, self.learner, self.runs.n.unique().tolist())
        learner_id = self.runs.learner_id.iloc[0]
        return stored_bounds(self.stored_bounds, learner_id, set(self.runs.data_id))

    def _may_diverge(self, counts: Counts) -> bool:
        """False where its caps may only be too low for it."""
        capped = self.runs[self.runs.status == "capped"]
        if capped.empty or self.succeeded[capped.index].any():
            return False
        guarantee = self.guarantee(capped.data_id.iloc[0])
        if guarantee and guarantee.converges:
            return False
        # Weights may need any number of errors, so only smaller sizes can say what is too many.
        if counts.complete or self.runs.theory.iloc[0] == "ot":
            return True
        tableaux = self.tableaux.get(capped.data_id.iloc[0])
        if tableaux is None or tableaux.is_hidden or tableaux.n > MAX_CONSTRAINTS:
            return False
        return self.bounds(tableaux.digest).margin.weights is None


def ranked_by_fit(rivals: list[Series]) -> list[Series]:
    """The best first. Among those that fit equally, the one with fewest errors."""
    return sorted(rivals, key=lambda one: (-one.fit[one.measure], one.runs.errors.median()))


def naturally(label: str) -> list[str | float]:
    """A sort key that puts delta=4 before delta=16."""
    parts = re.split(r"(\d+\.?\d*)", label)
    return [float(part) if index % 2 else part for index, part in enumerate(parts)]
