"""95% intervals for a share of runs and for a learner's lead, and the verdict on which is best."""

import math
from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

import numpy as np
import pandas as pd
from scipy import special

from analysis.statistics import TAIL
from learners.base import Floats
from learners.rules import BatchMaxEnt
from learners.rules.base import Rule, UpdateRule

MOST_NAMED = 3
ABOUT_SAMPLING = "≈ marks an estimate from sampling a noisy grammar."


class Lead(NamedTuple):
    """How much higher one score is than another. With nothing to go by, its ends are NaN."""

    size: float
    low: float
    high: float

    @property
    def is_clear(self) -> bool:
        return self.low > 0

    @property
    def has_interval(self) -> bool:
        return not math.isnan(self.low)

    def allowing_for(self, *sampling_errors: float) -> "Lead":
        """The lead, widened by the errors of sampled predictions, which all seeds share."""
        reach = -float(special.ndtri(TAIL)) * math.hypot(*sampling_errors)
        return Lead(self.size, self.low - reach, self.high + reach)

    def __str__(self) -> str:
        if self.low == self.high or not self.has_interval:
            return f"{self.size:z.2f}"
        # With decimals enough to show that an end is not zero.
        nearest = min(filter(None, map(abs, (self.low, self.high))), default=1)
        decimals = min(max(2, -math.floor(math.log10(nearest))), 6)
        size, low, high = (f"{number:z.{decimals}f}" for number in self)
        return f"{size} [{low}, {high}]"


def lead_over_seeds(first: pd.Series, second: pd.Series) -> Lead:
    """The lead in mean score. It is paired if the indexes have the same seeds, or else Welch's."""
    if not np.isfinite([*first, *second]).all():
        return _with_an_impossible_form(first.mean(), second.mean())
    size = first.mean() - second.mean()
    if set(first.index) == set(second.index):
        return _student(size, (first - second).sem() ** 2, len(first) - 1)
    variances, counts = np.array([[one.sem() ** 2, len(one)] for one in (first, second)]).T
    if not variances.sum() > 0:
        return _student(size, variances.sum(), 1)
    freedom = variances.sum() ** 2 / (variances**2 / (counts - 1)).sum()
    return _student(size, variances.sum(), freedom)


def lead_over_folds(first: Sequence[float], second: Sequence[float]) -> Lead:
    """The lead in scores that are summed over the same folds.

    The folds share training data, so their differences vary less than those of new data would. The
    correction is that of Nadeau and Bengio, "Inference for the generalization error".
    """
    if not np.isfinite([*first, *second]).all():
        return _with_an_impossible_form(sum(first), sum(second))
    differences, folds = pd.Series(np.subtract(first, second)), len(first)
    correction = 1 + folds / max(folds - 1, 1)
    return _student(differences.sum(), folds * differences.var() * correction, folds - 1)


def _with_an_impossible_form(first: float, second: float) -> Lead:
    size = 0 if first == second else first - second
    return Lead(size, size, size)


def _student(size: float, variance: float, freedom: float) -> Lead:
    reach = special.stdtrit(freedom, 1 - TAIL) * math.sqrt(variance)
    # Scores that differ by no more than this are equal, but for rounding or a solver's tolerance.
    if abs(size) + reach < 1e-6:
        size = reach = 0
    return Lead(float(size), float(size - reach), float(size + reach))


def outcome(measure: str, leader: str, leads: Mapping[str, Lead], over: str) -> str:
    """The verdict, from the leader's `leads` over each rival, with intervals `over` seeds or folds.

    It is best only if it clearly beats every rival, so their number needs no correction.
    """
    ordered = sorted(leads, key=lambda name: leads[name].size)
    close = [name for name in ordered if not leads[name].is_clear]
    rival = (close or ordered)[0]
    lead = leads[rival]
    if not close:
        return f"Best {measure}: {leader}. It leads {rival} by {_with_source(lead, over)}."
    if lead.size and not lead.has_interval:
        return (
            f"Highest {measure}: {leader}, by {lead} over {rival}. With only one seed, that may "
            "be chance."
        )
    names = "; ".join([leader, *close[:MOST_NAMED]])
    if len(close) > MOST_NAMED:
        names += f"; and {len(close) - MOST_NAMED} more"
    return (
        f"No clear difference {measure} between: {names}. The first leads the second by "
        f"{_with_source(lead, over)}."
    )


def _with_source(lead: Lead, over: str) -> str:
    if lead.size == float("inf"):
        return "∞, as that gives an attested form no probability"
    if lead.low == lead.high or not lead.has_interval:
        return str(lead)
    return f"{lead} (95% interval over {over})"


def about_batch(rules: Sequence[Rule], are_ambiguous: bool) -> Iterator[str]:
    """A caution that batch MaxEnt is no fair match for any online learners among its rivals."""
    restarts = [rule.restarts for rule in rules if isinstance(rule, BatchMaxEnt)]
    if not (restarts and any(isinstance(rule, UpdateRule) for rule in rules)):
        return
    again = ""
    if are_ambiguous and max(restarts):
        again = f", starting again up to {max(restarts)} times and keeping its best fit"
    yield (
        f"batch_maxent has an advantage over the online learners: it sees all the data at once, "
        f"and searches for the likeliest weights{again}."
    )


def share_in_groups(succeeded: pd.Series, groups: pd.Series) -> tuple[float, float, float]:
    """The mean of the groups' shares, and its interval. A lone group's runs are each a group."""
    shares = succeeded.groupby(groups).mean() if groups.nunique() > 1 else succeeded
    return mean_share(shares.to_numpy(np.float64))


def mean_share(shares: Floats) -> tuple[float, float, float]:
    """The mean of independent shares, and its interval.

    Each end allows for one more share, of 0 or of 1. This is Gaffke's bound, with a beta
    distribution of the same mean and variance in place of his. Where every share is 0 or 1, it is
    exactly Clopper and Pearson's.
    """
    low = _quantile_of_mean(np.append(shares, 0), TAIL)
    high = _quantile_of_mean(np.append(shares, 1), 1 - TAIL)
    return float(shares.mean()), low, high


def _quantile_of_mean(shares: Floats, level: float) -> float:
    """A quantile of the shares' mean, when they are given uniformly random weights."""
    mean, variance = shares.mean(), shares.var() / (len(shares) + 1)
    if not variance:
        return float(mean)
    size = mean * (1 - mean) / variance - 1
    return float(special.betaincinv(mean * size, (1 - mean) * size, level))
