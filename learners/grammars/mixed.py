"""MaxEnt in which each word has its own adjustments to some weights, as in a mixed-effects model.

Word j's weight for constraint k is w[k] + sd[k] × u[j, k], where the u are independent and standard
normal. A word's likelihood is an integral over its u. With one adjusted constraint that is found by
quadrature. With more, Laplace's method approximates it by the value and the curvature at the
likeliest u. lme4's `glmer` has the same two methods.
"""

from collections.abc import Sequence
from functools import cache
from typing import NamedTuple

import numpy as np
from scipy import optimize, sparse, special

from learners.base import Bools, Floats, InputError
from learners.grammars.likelihood import Prior, log_shares
from learners.grammars.threads import one_thread
from learners.tableaux import Tableaux

MOST_NEWTON_STEPS, MOST_HALVINGS = 200, 50
CLOSE_ENOUGH = 1e-9  # in u
# In harmony. An sd that moves no candidate by more is taken to be zero.
NEGLIGIBLE_SPREAD = 1e-3
# If no word varies, the fit improves without end as an sd grows. It is stopped here.
WIDEST_SPREAD = 20
DIFFERENCING_STEP = 1e-4
POINTS, FURTHEST_U = 41, 8  # of the quadrature
# In a word's log-likelihood, on average. Beyond it, Laplace's method can find effects in nothing.
TOLERATED_ERROR = 0.05
NEGLIGIBLE_GAIN = 1e-6  # in log-likelihood
NORMAL_95 = 1.959964
FAINT = 1e-6  # a prior's precision, in harmony
MOST_CELLS = 4 * 10**7


class Estimates(NamedTuple):
    """The parameters: an average word's weights, and how much words differ."""

    weights: Floats
    sds: Floats  # one for each adjusted constraint


class _Mode(NamedTuple):
    """The words' likelihoods, and their curvatures, at some u."""

    u: Floats  # by word
    values: Floats  # by word: the log-likelihood, less |u|²/2
    logs: Floats  # of each candidate's probability; the next two are by candidate too
    expected: Floats
    centred: Floats  # the adjusted constraints' violations, less their expectation
    curvatures: Floats  # by word


class _Line(NamedTuple):
    """The quadrature along one axis of u. Its points are the columns."""

    integrals: Floats  # by word: the logarithm of the likelihood
    u: Floats  # by word
    shares: Floats  # by word: of its integral
    logs: Floats  # by candidate


class MixedModel:
    """The likelihood of some tableaux, if words differ in the `adjusted` constraints' weights."""

    def __init__(self, tableaux: Tableaux, adjusted: Sequence[str]) -> None:
        self._tableaux, count = tableaux, len(tableaux.candidates)
        if count > (most := MOST_CELLS // max(POINTS, len(adjusted) ** 2)):
            raise InputError(f"these adjustments by word take at most {most:,} candidates")
        self._violations = tableaux.violations.astype(np.float64)
        self._adjusted = self._violations[:, list(map(tableaux.constraints.index, adjusted))]
        self._trials = tableaux.by_input(tableaux.frequencies)
        words, of_inputs = tableaux.sets.distinct_words
        self._word_of = of_inputs[tableaux.owners]
        self._by_word = sparse.csr_array((np.ones(count), (self._word_of, np.arange(count))))
        self._u = np.zeros((len(words), len(adjusted)))  # the next search starts here

    def adjustments(self, at: Estimates) -> list[dict[str, float]]:
        """For each adjusted constraint, the likeliest of each word that has data."""
        words, heard = self._tableaux.sets.distinct_words[0], self._tableaux.heard_words
        columns = (self._mode(at).u * at.sds)[heard].T.tolist()
        return [{words[j]: size for j, size in zip(heard, sizes, strict=True)} for sizes in columns]

    def log_likelihood(self, at: Estimates) -> float:
        return self.slope(at)[0]

    def slope(self, at: Estimates) -> tuple[float, Floats]:
        """The log-likelihood, and its derivatives by the weights and then by the sds."""
        return self._by_quadrature(at) if len(at.sds) == 1 else self._by_laplace(at)

    def _by_quadrature(self, at: Estimates) -> tuple[float, Floats]:
        """The slope is the mean of those at each u, weighted by how likely that is for its word."""
        integrals, u, shares, logs = self._along(self._mode(at), at, axis=0)
        residuals = self._tableaux.frequencies[:, None] - self._trials[:, None] * np.exp(logs)
        residuals *= shares[self._word_of]
        by_weights = -residuals.sum(axis=1) @ self._violations
        by_sd = -(residuals * u[self._word_of]).sum(axis=1) @ self._adjusted
        return float(integrals.sum()), np.append(by_weights, by_sd)

    def _along(self, mode: _Mode, at: Estimates, axis: int) -> _Line:
        """The quadrature, with points close together near the likeliest u and far apart beyond."""
        widths = mode.curvatures[:, axis, axis, None] ** -0.5
        reaches = np.arcsinh(FURTHEST_U / widths)
        even = reaches * np.linspace(-1, 1, POINTS)
        shifts = widths * np.sinh(even)
        lengths = widths * np.cosh(even) * 2 * reaches / (POINTS - 1)
        u = mode.u[:, axis, None] + shifts

        by_one_sd = self._adjusted[:, axis, None] * at.sds[axis]
        harmonies = mode.logs[:, None] - by_one_sd * shifts[self._word_of]
        logs, _ = log_shares(harmonies, self._tableaux.starts)
        terms = self._by_word @ (self._tableaux.frequencies[:, None] * logs)
        terms += np.log(lengths / np.sqrt(2 * np.pi)) - u**2 / 2
        integrals = special.logsumexp(terms, axis=1)
        return _Line(integrals, u, np.exp(terms - integrals[:, None]), logs)

    def _error_of_laplace(self, at: Estimates) -> float:
        """An average word's error, summed along each axis through the likeliest u."""
        mode, errors = self._mode(at), 0.0
        of_data = self._by_word @ (self._tableaux.frequencies * mode.logs)
        for k in range(len(at.sds)):
            laplace = of_data - mode.u[:, k] ** 2 / 2 - np.log(mode.curvatures[:, k, k]) / 2
            errors += (laplace - self._along(mode, at, k).integrals).sum()
        return abs(errors) / len(self._tableaux.heard_words)

    def _by_laplace(self, at: Estimates) -> tuple[float, Floats]:
        mode, word_of, frequencies = self._mode(at), self._word_of, self._tableaux.frequencies
        inverses = np.linalg.inv(mode.curvatures)
        scaled = mode.centred * at.sds
        solved = np.einsum("ckl,cl->ck", inverses[word_of], scaled)
        residuals = frequencies - mode.expected

        # A candidate's harmony changes the curvature itself, and also by moving the likeliest u.
        leverages = (scaled * solved).sum(axis=1)
        mean_leverages = self._tableaux.by_input(np.exp(mode.logs) * leverages)
        directly = mode.expected * (leverages - mean_leverages)
        by_u = -self._by_word @ (directly[:, None] * scaled)
        drift = np.einsum("jkl,jl->jk", inverses, by_u)[word_of]
        through_u = mode.expected * (scaled * drift).sum(axis=1)
        by_harmony = residuals - (directly + through_u) / 2

        # An sd changes harmonies, and besides it scales the curvature and the pull on u.
        by_sds = (
            -by_harmony @ (self._adjusted * mode.u[word_of])
            - mode.expected @ (solved * mode.centred)
            + residuals @ (self._adjusted * drift) / 2
        )
        value = mode.values.sum() - np.linalg.slogdet(mode.curvatures)[1].sum() / 2
        return float(value), np.append(-by_harmony @ self._violations, by_sds)

    def likeliest(self, start: Floats, prior: Prior, negative: bool) -> Estimates:
        """The best estimates, from the weights of the model without adjustments as a `start`."""
        n, observations = len(start), self._tableaux.frequencies.sum()
        # The optimiser moves in units that change harmonies by about 1, or the prior by as much.
        units = self._units()
        units[:n] = np.minimum(units[:n], np.sqrt(prior.variances * observations))

        def loss(variables: Floats) -> tuple[float, Floats]:
            value, slope = self._log_posterior(variables * units, prior)
            return -value / observations, -slope * units / observations

        # An sd's sign does not matter. With a bound at zero, where it is level, it could stick.
        widest = np.full(len(units) - n, WIDEST_SPREAD)
        bounds = optimize.Bounds(
            np.append(np.full(n, -np.inf if negative else 0), -widest),
            np.append(np.full(n, np.inf), widest),
        )
        # A constraint that tells no candidates apart in these data keeps an sd of zero.
        centred = self._at(self._u, np.zeros(len(self._trials)), widest).centred
        first = np.append(start / units[:n], self._trials @ centred**2 > CLOSE_ENOUGH)
        options = {"ftol": 1e-13, "gtol": 1e-8, "maxiter": 2_000}
        with one_thread():
            found = optimize.minimize(loss, first, jac=True, bounds=bounds, options=options).x
        sds = np.where(abs(found[n:]) > NEGLIGIBLE_SPREAD, abs(found[n:]), 0)
        return Estimates(found[:n] * units[:n], sds * units[n:])

    def check(self, at: Estimates) -> None:
        """Refuse estimates that Laplace misjudges, or that are only where the optimiser stopped."""
        if len(at.sds) > 1 and self._error_of_laplace(at) > TOLERATED_ERROR:
            raise InputError(
                "by word: the words have too few tokens, or vary too little, for the approximation "
                "that several adjustments need; adjust only one constraint"
            )
        if np.isclose(at.sds, self._widest_sds).any():
            raise InputError(
                "by word: hardly any word varies in its output, so neither word_sd nor the weights "
                "have a best value; fit without adjustments"
            )

    @property
    def _widest_sds(self) -> Floats:
        """Where the optimiser is stopped: a word then all but decides its own outputs."""
        return WIDEST_SPREAD * self._units()[self._tableaux.n :]

    def sd_interval(
        self, k: int, at: Estimates, prior: Prior, free: Bools, negative: bool
    ) -> tuple[float, float]:
        """The 95% interval of the k-th sd: the values that a likelihood-ratio test does not reject.

        The likeliest sd is too low where words are few, since the weights are fitted to the same
        words. So the likelihood here is the restricted one, which integrates the `free` weights
        out. An upper end beyond the widest sd that is fitted is given as infinite.
        """
        floor, fitted = -np.inf if negative else 0, {at.sds[k]: at.weights}

        @cache
        def restricted(sd: float) -> float:
            sds = np.where(np.arange(len(at.sds)) == k, sd, at.sds)
            start = fitted[min(fitted, key=lambda other: abs(other - sd))]
            value, fitted[sd] = self._restricted(Estimates(start, sds), prior, free, floor)
            return value

        widest = self._widest_sds[k]
        precision = NEGLIGIBLE_SPREAD * widest / WIDEST_SPREAD
        with one_thread():
            peak = optimize.minimize_scalar(
                lambda sd: -restricted(sd), bounds=(0, widest), options={"xatol": 10 * precision}
            )

            def room(sd: float) -> float:
                """The root of the deviance is nearly linear, so its ends are quickly found."""
                return NORMAL_95 - max(0, 2 * (restricted(peak.x) - restricted(sd))) ** 0.5

            low = 0 if room(0) > 0 else optimize.brentq(room, 0, peak.x, xtol=precision)
            high = np.inf
            if room(widest) < 0:
                high = optimize.brentq(room, peak.x, widest, xtol=precision)
        # The likeliest sd lies below the peak, and with many weights it can lie below the interval.
        return float(min(low, at.sds[k])), float(high)

    def _restricted(
        self, at: Estimates, prior: Prior, free: Bools, floor: float
    ) -> tuple[float, Floats]:
        """The restricted log-likelihood of these sds, up to a constant, and their best weights.

        Newton's method finds those, and Laplace's then integrates around them.
        """
        n = self._tableaux.n
        # A faint prior stands in for a lacking one, since the data may not decide every weight.
        precisions = np.diag(np.maximum(1 / prior.variances, FAINT / self._units()[:n] ** 2))
        value, slope = self._log_posterior(np.append(*at), prior)
        for _ in range(MOST_NEWTON_STEPS):
            curvature = self._information(at) + precisions
            moving = free & ((at.weights > floor) | (slope[:n] > 0))
            step = np.zeros(n)
            step[moving] = np.linalg.solve(curvature[np.ix_(moving, moving)], slope[:n][moving])
            if step @ slope[:n] < NEGLIGIBLE_GAIN:
                break
            for _ in range(MOST_HALVINGS):
                tried = Estimates(np.maximum(at.weights + step, floor), at.sds)
                new_value, new_slope = self._log_posterior(np.append(*tried), prior)
                if new_value > value:
                    break
                step /= 2
            gain, at, value, slope = new_value - value, tried, new_value, new_slope
            if gain < NEGLIGIBLE_GAIN:
                break
        return float(value - np.linalg.slogdet(curvature[np.ix_(free, free)])[1] / 2), at.weights

    def _information(self, at: Estimates) -> Floats:
        """Fisher's, of the weights: that of the tokens, less what the adjustments take up."""
        mode, violations = self._mode(at), self._violations
        centred = violations - self._tableaux.by_input(np.exp(mode.logs)[:, None] * violations)
        weighted = mode.expected[:, None] * centred
        by_sd = (mode.centred * at.sds).T
        shared = np.stack([self._by_word @ (weighted * one[:, None]) for one in by_sd], axis=1)
        taken = np.einsum("jkm,jkn->mn", shared, np.linalg.solve(mode.curvatures, shared))
        return centred.T @ weighted - taken

    def curvature(self, at: Estimates, prior: Prior) -> tuple[Floats, Floats]:
        """The negated log posterior's slope and curvature by the weights.

        The curvature allows for the sds being estimated too, but for those that are zero.
        """
        point, n = np.append(*at), len(at.weights)
        steps = np.diag(DIFFERENCING_STEP * self._units())
        with one_thread():
            below = np.array([self._log_posterior(point - step, prior)[1] for step in steps])
            above = np.array([self._log_posterior(point + step, prior)[1] for step in steps])
        whole = (below - above) / (2 * steps.diagonal()[:, None])
        whole = (whole + whole.T) / 2
        free: Bools = np.append(np.full(n, False), at.sds > 0)
        shared = whole[:n, free]
        of_weights = whole[:n, :n] - shared @ np.linalg.pinv(whole[np.ix_(free, free)]) @ shared.T
        return -self._log_posterior(point, prior)[1][:n], of_weights

    def _units(self) -> Floats:
        """For each weight and then each sd, the inverse of its constraint's usual range."""
        columns, firsts = np.hstack([self._violations, self._adjusted]), self._tableaux.starts[:-1]
        ranges = np.maximum.reduceat(columns, firsts) - np.minimum.reduceat(columns, firsts)
        usual = ranges.sum(axis=0) / np.count_nonzero(ranges, axis=0).clip(min=1)
        return 1 / np.where(usual > 0, usual, 1)

    def _log_posterior(self, point: Floats, prior: Prior) -> tuple[float, Floats]:
        at = Estimates(*np.split(point, [self._tableaux.n]))
        value, slope = self.slope(at)
        pull = (at.weights - prior.means) / prior.variances
        slope[: len(pull)] -= pull
        return value - float(pull @ (at.weights - prior.means)) / 2, slope

    def _mode(self, at: Estimates) -> _Mode:
        """Every word's likeliest u, by Newton's method. A word's step is halved until it gains."""
        harmonies, frequencies = -self._violations @ at.weights, self._tableaux.frequencies
        mode = self._at(self._u, harmonies, at.sds)
        for _ in range(MOST_NEWTON_STEPS):
            slopes = -self._by_word @ (frequencies[:, None] * mode.centred * at.sds) - mode.u
            steps = np.linalg.solve(mode.curvatures, slopes[:, :, None])[:, :, 0]
            if abs(steps).max() < CLOSE_ENOUGH:
                break
            for _ in range(MOST_HALVINGS):
                tried = self._at(mode.u + steps, harmonies, at.sds)
                worse = tried.values < mode.values - CLOSE_ENOUGH * (1 + abs(mode.values))
                if not worse.any():
                    break
                steps[worse] /= 2
            mode = tried
        self._u = mode.u
        return mode

    def _at(self, u: Floats, harmonies: Floats, sds: Floats) -> _Mode:
        tableaux, count = self._tableaux, len(sds)
        adjusted = harmonies - (self._adjusted * (u * sds)[self._word_of]).sum(axis=1)
        logs, _ = log_shares(adjusted, tableaux.starts)
        chances = np.exp(logs)
        expected = self._trials * chances
        centred = self._adjusted - tableaux.by_input(chances[:, None] * self._adjusted)
        products = np.einsum("c,ck,cl->ckl", expected, centred * sds, centred * sds)
        spreads = self._by_word @ products.reshape(-1, count**2)
        values = self._by_word @ (tableaux.frequencies * logs) - (u**2).sum(axis=1) / 2
        curvatures = np.eye(count) + spreads.reshape(-1, count, count)
        return _Mode(u, values, logs, expected, centred, curvatures)
