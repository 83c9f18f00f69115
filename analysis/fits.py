"""Growth curves: is the mean number of errors exponential or quadratic in n?

Both models are fitted by least squares to the logarithm of the means, so that a miss by 10% counts
the same at every size. Intervals come from resampling the runs of each size.
"""

from dataclasses import dataclass, field
from typing import Any

import numpy as np

from analysis.statistics import CONFIDENCE, TAIL
from learners.base import Floats

RESAMPLES = 1_000
# A model is preferred only if it misses by less than the other divided by this.
CLEARLY = 1.25
# With a single run of some size nothing can be resampled, so the lead must be wider.
CLEARLY_WITHOUT_RESAMPLING = 3.0
Interval = tuple[float, float] | None


class Exponential:
    """a·bⁿ, held as (a, b). Each row of `means` gives one row of parameters."""

    name, parameters = "exponential", 2

    @staticmethod
    def fit(sizes: Floats, means: Floats) -> Floats:
        slope, intercept = np.polyfit(sizes, np.log(means).T, 1)
        return np.exp(np.stack([intercept, slope], axis=1))

    @staticmethod
    def curve(fitted: Floats, sizes: Floats) -> Floats:
        return fitted[:, :1] * fitted[:, 1:] ** sizes


class Quadratic:
    """an² + bn + c, held as (a, b, c), and positive at every fitted size."""

    name, parameters = "quadratic", 3

    @staticmethod
    def curve(fitted: Floats, sizes: Floats) -> Floats:
        return fitted @ np.vander(sizes, 3).T

    @classmethod
    def fit(cls, sizes: Floats, means: Floats) -> Floats:
        """Gauss–Newton from a level line. A step that does not help is tried again at half size."""
        powers, logs = np.vander(sizes, 3), np.log(means)

        def misfit(fitted: Floats) -> Floats:
            with np.errstate(invalid="ignore", divide="ignore"):
                return ((np.log(cls.curve(fitted, sizes)) - logs) ** 2).sum(axis=1)

        fitted = np.zeros((len(means), 3))
        fitted[:, 2] = means.min(axis=1)
        stride = np.ones((len(means), 1))
        for _ in range(100):
            curve, before = cls.curve(fitted, sizes), misfit(fitted)
            q, r = np.linalg.qr(powers / curve[:, :, None])
            step = np.linalg.solve(r, q.mT @ (logs - np.log(curve))[:, :, None])[:, :, 0]
            after = misfit(fitted + stride * step)
            helps = (after <= before)[:, None]
            fitted = np.where(helps, fitted + stride * step, fitted)
            stride = np.where(helps, np.minimum(2 * stride, 1), stride / 2)
            if (abs(after - before) <= 1e-7 * before + 1e-14).all():
                break
        return fitted


Model = type[Exponential] | type[Quadratic]
MODELS: tuple[Model, ...] = (Exponential, Quadratic)


@dataclass(frozen=True)
class Fit:
    model: Model
    coefficients: Floats
    intervals: list[Interval]
    # Root mean square of the logarithmic residuals, per degree of freedom, in each resample.
    misfits: Floats | None
    # The mean at the largest size as predicted without it, over the mean observed there.
    holdout_ratio: float | None

    def predict(self, sizes: Any) -> Floats:
        return self.model.curve(self.coefficients[None], np.asarray(sizes, dtype=np.float64))[0]

    @property
    def typical_miss(self) -> float | None:
        """The misfit to the observed means, as a share of them."""
        return None if self.misfits is None else float(np.expm1(self.misfits[0]))

    @property
    def holdout_miss(self) -> float:
        ratio = self.holdout_ratio
        return abs(np.log(ratio)) if ratio is not None and ratio > 0 else np.inf


@dataclass(frozen=True)
class Growth:
    verdict: str  # a model's name, or "undecided"
    reason: str
    fits: dict[str, Fit] = field(default_factory=dict)
    # For each size but the first: its mean over the last one's, per added constraint.
    ratios: dict[int, tuple[float, Interval]] = field(default_factory=dict)

    @property
    def preferred(self) -> Fit | None:
        return self.fits.get(self.verdict)

    @property
    def base(self) -> float | None:
        fit = self.fits.get(Exponential.name)
        return float(fit.coefficients[1]) if fit else None


def fit_growth(errors: dict[int, Floats]) -> Growth:
    """`errors` has the counts of the runs at each size. A size with no errors has no logarithm."""
    errors = {n: counts for n, counts in sorted(errors.items()) if counts.any()}
    sizes = np.array(list(errors), dtype=np.float64)
    if len(sizes) < Exponential.parameters:
        return Growth("undecided", "a curve needs at least 2 sizes with errors")
    resampled = all(len(counts) > 1 for counts in errors.values())
    rng = np.random.default_rng(0)
    # The first row is the observed means, and the others are resamples.
    means = np.stack([_means(c, RESAMPLES * resampled, rng) for c in errors.values()], axis=1)
    fits = {m.name: _fit(m, sizes, means) for m in MODELS if len(sizes) >= m.parameters}
    steps = (means[:, 1:] / means[:, :-1]) ** (1 / np.diff(sizes))
    ratios = {int(n): (s[0], _interval(s)) for n, s in zip(sizes[1:], steps.T, strict=True)}
    verdict, reason = _decide(list(fits.values()), resampled)
    return Growth(verdict, reason, fits, ratios)


def _means(counts: Floats, resamples: int, rng: np.random.Generator) -> Floats:
    values, times = np.unique(counts, return_counts=True)
    drawn = rng.multinomial(len(counts), times / len(counts), resamples) @ values
    # A resample of nothing but zeros counts as half an error.
    return np.append(counts.sum(), drawn.clip(min=0.5)) / len(counts)


def _interval(values: Floats) -> Interval:
    if len(values) == 1:
        return None
    low, high = np.quantile(values[1:], [TAIL, 1 - TAIL])
    return float(low), float(high)


def _fit(model: Model, sizes: Floats, means: Floats) -> Fit:
    fitted = model.fit(sizes, means)
    intervals = [_interval(column) for column in fitted.T]
    if (freedom := len(sizes) - model.parameters) == 0:
        return Fit(model, fitted[0], intervals, None, None)
    misfits = np.sqrt((np.log(model.curve(fitted, sizes) / means) ** 2).sum(axis=1) / freedom)
    predicted = model.curve(model.fit(sizes[:-1], means[:1, :-1]), sizes[-1:])
    return Fit(model, fitted[0], intervals, misfits, float(predicted[0, 0] / means[0, -1]))


def _decide(fits: list[Fit], resampled: bool) -> tuple[str, str]:
    judged = [(fit, fit.misfits) for fit in fits if fit.misfits is not None]
    if len(judged) < len(MODELS):
        return "undecided", "telling the models apart needs at least 4 sizes"
    (best, ours), (other, theirs) = sorted(judged, key=lambda pair: pair[1][0])
    if (ours[0] + 1e-6) * (CLEARLY if resampled else CLEARLY_WITHOUT_RESAMPLING) >= theirs[0]:
        return "undecided", "the two models fit about equally well"
    share = (ours < theirs).mean()
    if share < CONFIDENCE:
        return "undecided", f"the {best.model.name} fits better in only {share:.0%} of resamples"
    if best.holdout_miss > other.holdout_miss:
        return "undecided", f"the {best.model.name} fits better, but predicts the largest n worse"
    return best.model.name, "it fits better, and predicts the largest n better"
