"""Newton's method for MaxEnt under a prior, and the standard errors at its optimum.

One direction of the weights may be decided 10²⁰⁰ times more firmly than another: by a tight
prior, say, beside one that only a wide prior decides. In the constraints' own axes, rounding in
the first would drown the second. So the axes are chosen afresh, firmest first.
"""

from typing import NamedTuple

import numpy as np

from learners.base import Bools, Floats, InputError
from learners.grammars.likelihood import Prior, log_probabilities
from learners.tableaux import Tableaux

# A step or a coordinate that is this small a share of the whole is rounding.
ROUNDING = 1e-9
# So is a sum that is this small a share of its terms.
CANCELLED = 1e-13
# A candidate's log-probability below this gives a probability of zero in a double.
IMPOSSIBLE = -750
MOST_STEPS = 10_000
# Beyond this variance times the observations, a prior pulls too faintly for a gradient method.
FAINT = 1e7


class Bowl(NamedTuple):
    """The negated log posterior near some weights, in axes along which its curvature is 1."""

    axes: Floats  # a row for each constraint, and a column for each axis
    slope: Floats
    curvature: Floats

    def step(self) -> Floats:
        """The step to its lowest point."""
        return self.axes @ np.linalg.solve(self.curvature, -self.slope)

    def standard_errors(self) -> Floats:
        return np.sqrt(np.diag(self.axes @ np.linalg.solve(self.curvature, self.axes.T)))


def quadratic(tableaux: Tableaux, weights: Floats, prior: Prior, free: Bools) -> Bowl:
    """The posterior near some weights, of which only the free can move. No structure is hidden."""
    logs = log_probabilities(tableaux, weights)
    chances = np.exp(logs)
    expected = tableaux.by_input(tableaux.frequencies) * chances

    # The posterior has a term for each candidate, and one for each weight's prior.
    rows = np.vstack([_against_likeliest(tableaux, logs), np.eye(tableaux.n)])
    firmness = np.append(expected, 1 / prior.variances)
    coordinates = _in_graded_axes(rows[:, free], firmness)
    of_candidates, of_weights = np.split(coordinates, [len(logs)])

    observed = tableaux.frequencies @ of_candidates
    cancelled = abs(observed) <= CANCELLED * (tableaux.frequencies @ abs(of_candidates))
    observed[cancelled] = 0
    pull_of_prior = (weights - prior.means) / prior.variances
    slope = observed - expected @ of_candidates + pull_of_prior @ of_weights

    centred = of_candidates - tableaux.by_input(chances[:, None] * of_candidates)
    spread = np.sqrt(firmness)[:, None] * np.vstack([centred, of_weights])
    scales = np.linalg.norm(spread, axis=0)
    spread /= scales
    return Bowl(of_weights / scales, slope / scales, spread.T @ spread)


def is_faint(prior: Prior, observations: float) -> bool:
    return bool(FAINT < prior.variances.max() * observations < np.inf)


def needs_refining(tableaux: Tableaux, prior: Prior) -> bool:
    """Whether a prior is tight, or is faint and yet has something to decide."""
    if tableaux.observations.are_ambiguous or tableaux.gen:
        return False
    if prior.tight.any():
        return True
    if not is_faint(prior, tableaux.frequencies.sum()):
        return False
    pairs = tableaux.pairs(tableaux.winners)
    among_attested = pairs.differences(tableaux.marks)[tableaux.frequencies[pairs.losers] > 0]
    return bool(np.linalg.matrix_rank(among_attested) < tableaux.n)


def refined(tableaux: Tableaux, weights: Floats, prior: Prior, negative: bool) -> Floats:
    """The optimum, from weights that are near it."""
    lowest = -np.inf if negative else 0

    def step_of(free: Bools) -> Floats:
        return quadratic(tableaux, weights, prior, free).step()

    free = weights > lowest
    for _ in range(MOST_STEPS):
        step = step_of(free)
        if (abs(step) > ROUNDING * (1 + abs(weights))).any():
            step *= _safe_share(tableaux, weights, step)
            # The step ends where the first weight reaches the floor, and that one stays there.
            room = np.full(tableaux.n, np.inf)
            np.divide(lowest - weights, step, out=room, where=weights + step < lowest)
            weights = weights + min(1, room.min()) * step
            if room.min() <= 1:
                free[room.argmin()] = False
                weights[room.argmin()] = lowest
            continue
        for k in np.flatnonzero(~free):
            free[k] = True
            if step_of(free)[k] > 2 * ROUNDING:
                break
            free[k] = False
        else:
            return (weights + step).clip(min=lowest)
    raise InputError("prior: its means and σ are too extreme for the best weights to be found")


def _safe_share(tableaux: Tableaux, weights: Floats, step: Floats) -> float:
    """A step is sure to improve the fit if no candidate's odds grow more than e times."""
    logs = log_probabilities(tableaux, weights)
    gains = -_against_likeliest(tableaux, logs) @ step
    allowed = np.maximum(1, IMPOSSIBLE - logs)
    return 1 / (gains / allowed)[tableaux.by_input(tableaux.frequencies) > 0].max(initial=1)


def _against_likeliest(tableaux: Tableaux, logs: Floats) -> Floats:
    """Each candidate's violations, less those of the likeliest candidate of its input."""
    likeliest = np.lexsort((-logs, tableaux.owners))[tableaux.starts[:-1]]
    marks = tableaux.marks
    return (marks - marks[likeliest[tableaux.owners]]) / tableaux.sets.denominator


def _in_graded_axes(rows: Floats, firmness: Floats) -> Floats:
    """The rows in orthonormal axes, such that firm rows are exactly zero on the later axes."""
    dimension, lengths = rows.shape[1], np.linalg.norm(rows, axis=1)
    axes = np.empty((0, dimension))
    for index in np.argsort(-firmness * lengths**2, kind="stable"):
        if len(axes) == dimension:
            break
        rest = rows[index] - axes @ rows[index] @ axes
        if np.linalg.norm(rest) > ROUNDING * lengths[index]:
            rest -= axes @ rest @ axes  # what rounding left of the earlier axes
            axes = np.vstack([axes, rest / np.linalg.norm(rest)])
    coordinates = rows @ axes.T
    coordinates[abs(coordinates) <= ROUNDING * lengths[:, None]] = 0
    return coordinates
