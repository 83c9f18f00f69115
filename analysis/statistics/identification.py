"""How many of a grammar's values the data decide; and in MaxEnt, which, and how precisely."""

import math
from typing import NamedTuple

import numpy as np
from flint import fmpz_mat
from scipy import linalg, optimize, sparse

from analysis.statistics.systems import UnheardRows, excess_violations, informations_and_scores
from analysis.statistics.words import excess_on_list
from learners.base import Bools, Floats, Ints
from learners.grammars.exact import linear
from learners.grammars.forms import with_likely_forms
from learners.grammars.likelihood import Prior, log_probabilities, loss_and_slope, with_finite_sums
from learners.grammars.mixed import Estimates, MixedModel
from learners.grammars.posterior import quadratic
from learners.grammars.theory import Theory
from learners.tableaux import Tableaux

# A slope for each observation, or an entry of a unit vector, below this is rounding.
NEGLIGIBLE = 1e-6


class Identification(NamedTuple):
    """What the data decide of each weight of a MaxEnt fit, if their tokens are independent."""

    standard_errors: Floats  # NaN if any of the next three holds
    at_zero: Bools  # the data would have it negative
    unbounded: Bools  # the fit improves without end as it grows
    interchangeable: Bools  # other values fit equally well
    by_prior_alone: Bools  # it would be interchangeable, but for its prior
    # Sums of those that are unbounded or interchangeable, which the data do decide: what each
    # weight is multiplied by, and the standard error.
    combinations: list[tuple[Floats, float]]
    decided: Floats  # rows that span all the sums of weights that have a best value

    def decides(self, sums: Floats) -> Bools:
        """For each row, whether the sum of the weights times its entries has a best value."""
        return abs(sums @ linalg.null_space(self.decided)).max(axis=1, initial=0) < NEGLIGIBLE


def identify(
    tableaux: Tableaux,
    weights: Floats,
    prior: Prior,
    negative: bool,
    word_sd: dict[str, float] | None = None,
) -> Identification:
    """What the data decide at the likeliest weights. Every weight has a prior, or none has."""
    has_prior = np.isfinite(prior.variances)
    marks, attested, losers = _against_commonest(tableaux, ~has_prior, negative)
    rows = tableaux.sets.as_violations(marks).astype(np.float64)
    if word_sd:
        at = Estimates(weights, np.array(list(word_sd.values())))
        model = MixedModel(tableaux, list(word_sd))
        model.check(at)
        slope, information = model.curvature(at, prior)
        slope /= tableaux.frequencies.sum()
    else:
        slope = loss_and_slope(weights, tableaux, prior)[1]
    at_zero = (weights == 0) & (slope > NEGLIGIBLE) & (not negative)
    direction, vanishing = _endless_gain(rows, attested, ~has_prior, negative)
    unbounded = (abs(direction) > NEGLIGIBLE) & rows[vanishing].any(axis=0)
    undecided = _in_null_space(rows[~vanishing], ~(has_prior | at_zero))
    by_prior_alone = has_prior & _in_null_space(rows, ~at_zero)
    for k in np.flatnonzero(at_zero & has_prior):
        # The prior may be all that holds it down, if others could rise with it.
        by_prior_alone |= has_prior & _in_null_space(rows, ~at_zero | (np.arange(tableaux.n) == k))

    free, errors, combinations = ~at_zero, np.full(tableaux.n, np.nan), []
    decided = np.eye(tableaux.n)[free]
    if tableaux.gen:
        information = np.sum([one for one, _ in informations_and_scores(tableaux, weights)], axis=0)
        information += np.diag(1 / prior.variances)
    if has_prior.all() and (word_sd or tableaux.gen):
        errors[free] = np.sqrt(np.linalg.inv(information[np.ix_(free, free)]).diagonal())
    elif has_prior.all():
        errors[free] = quadratic(tableaux, weights, prior, free).standard_errors()[free]
    else:
        if not (word_sd or tableaux.gen):
            information = _information(tableaux, weights, losers[vanishing])
        decided = _decided_sums(marks[~vanishing] * free)
        covariance = _covariance(information, decided)
        errors[free] = np.sqrt(covariance.diagonal().clip(0))[free]
        unbounded = _with_those_carried_along(unbounded, decided * (abs(direction) > NEGLIGIBLE))
        for times in decided:
            if np.count_nonzero(times) > 1:
                signed = times if times @ weights >= 0 else -times
                combinations.append((signed, math.sqrt(max(times @ covariance @ times, 0))))
    errors[undecided | unbounded] = np.nan
    interchangeable = undecided & ~unbounded
    decided = np.vstack([decided, np.eye(tableaux.n)[at_zero], np.zeros(tableaux.n)])
    return Identification(
        errors, at_zero, unbounded, interchangeable, by_prior_alone, combinations, decided
    )


def _against_commonest(
    tableaux: Tableaux, movable: Bools, negative: bool
) -> tuple[Ints, Bools, Ints]:
    """Candidates' marks less their commonest output's; which were heard; and the listed ones.

    A system's rows are added to until those that are not among them would change no answer.
    """
    pairs = tableaux.pairs(tableaux.winners)
    rows, attested = pairs.differences(tableaux.marks), tableaux.frequencies[pairs.losers] > 0
    if not tableaux.gen:
        return rows, attested, pairs.losers
    unheard, direction = UnheardRows(tableaux), np.zeros(tableaux.n)
    rows = rows * (tableaux.gen.graphs.denominator // tableaux.sets.denominator)
    more = unheard.that_add_to(rows, direction)
    while True:
        rows, attested = np.vstack([rows, more]), np.append(attested, np.full(len(more), False))
        direction, vanishing = _endless_gain(rows.astype(np.float64), attested, movable, negative)
        if not direction.any():
            return rows, attested, pairs.losers
        if not len(more := unheard.that_gain(direction)):
            more = unheard.that_add_to(rows[~vanishing], direction)
        if not len(more):
            return rows, attested, pairs.losers


def _decided_sums(rows: Ints) -> Floats:
    """A basis of the rows' span in lowest whole terms, each with a weight that no other has."""
    if not len(rows):
        return rows.astype(np.float64)
    matrix = fmpz_mat(np.unique(rows, axis=0).tolist())
    echelon, _, rank = (matrix.transpose() * matrix).rref()
    whole = [list(map(int, row)) for row in echelon.tolist()[:rank]]
    lowest = [[entry // math.gcd(*row) for entry in row] for row in whole]
    return np.array(lowest, dtype=np.float64).reshape(rank, rows.shape[1])


def _with_those_carried_along(unbounded: Bools, decided: Floats) -> Bools:
    """If the data decide A − B, and A grows without end, so does B."""
    for _ in decided:
        unbounded = unbounded | decided[decided[:, unbounded].any(axis=1)].any(axis=0)
    return unbounded


def _covariance(information: Floats, decided: Floats) -> Floats:
    """The weights' covariance in the decided directions. In the others information is rounding."""
    axes = np.linalg.qr(decided.T)[0]
    return axes @ np.linalg.pinv(axes.T @ information @ axes, 1e-12, hermitian=True) @ axes.T


def count_parameters(tableaux: Tableaux, theory: Theory) -> int:
    """In how many independent ways the values can change what is predicted for the data."""
    rows = tableaux.pairs(tableaux.winners).differences(tableaux.marks)
    if theory is Theory.OT:
        # Only constraints that tell candidates apart count, and raising all alike changes nothing.
        return max(0, int(rows.any(axis=0).sum()) - 1)
    sums_over_gen = tableaux.gen and theory is Theory.MAXENT
    if tableaux.is_hidden and sums_over_gen:
        return _parameters_of_unlisted_forms(tableaux)
    if tableaux.is_hidden:
        return _parameters_of_overt_forms(tableaux)
    if sums_over_gen:
        rows = _against_commonest(tableaux, np.full(tableaux.n, False), negative=False)[0]
    return linear.rank(np.unique(rows, axis=0))


def _parameters_of_unlisted_forms(tableaux: Tableaux) -> int:
    """As below, over the forms that are heard or likely under some weights with a finite sum."""
    weights = np.random.RandomState(0).uniform(0, 1, tableaux.n)
    weights = with_finite_sums(tableaux, np.zeros(tableaux.n), weights, np.full(tableaux.n, True))
    listed = with_likely_forms(tableaux, weights)
    gradients = excess_violations(listed, weights)[listed.by_input(listed.frequencies) > 0]
    return int(np.linalg.matrix_rank(gradients, tol=1e-9))


def _parameters_of_overt_forms(tableaux: Tableaux) -> int:
    """The rank of the gradients of the forms' log-probabilities, the same almost everywhere."""
    sets = tableaux.sets
    scales = sets.as_violations(sets.ranges.max(axis=0).clip(min=1))
    weights = np.random.RandomState(0).uniform(-1, 1, tableaux.n) / scales
    gradients = excess_on_list(tableaux, np.exp(log_probabilities(tableaux, weights))) / scales
    has_data = tableaux.output_counts[sets.owners[sets.distinct_forms]] > 0
    return int(np.linalg.matrix_rank(gradients[has_data], tol=1e-9))


def _endless_gain(
    rows: Floats, attested: Bools, movable: Bools, negative: bool
) -> tuple[Floats, Bools]:
    """A direction of the weights that drives unattested candidates to zero, and their rows.

    Such a direction leaves attested candidates level, and lets no unattested one gain.
    """
    unattested, kind_of = np.unique(rows[~attested], axis=0, return_inverse=True)
    level = np.unique(rows[attested], axis=0)
    count, n = unattested.shape
    direction, vanishing = np.zeros(n), np.full(len(rows), False)
    # Mostly no direction leaves the attested level and yet moves another, and that is quick to see.
    moves = unattested @ linalg.null_space(level.T @ level)
    if not (movable.any() and (abs(moves) > NEGLIGIBLE**2).any()):
        return direction, vanishing
    lowest = None if negative else 0
    bounds = [(lowest, None) if can_move else (0, 0) for can_move in movable]
    # Beside the direction, each row has a gain of up to 1, so the best sum has all that can gain.
    found = optimize.linprog(
        c=np.append(np.zeros(n), -np.ones(count)),
        A_ub=sparse.hstack([sparse.csr_array(-unattested), sparse.eye_array(count)]),
        b_ub=np.zeros(count),
        A_eq=sparse.hstack([sparse.csr_array(level), sparse.csr_array((len(level), count))]),
        b_eq=np.zeros(len(level)),
        bounds=bounds + [(0, 1)] * count,
    )
    if found.success:
        vanishing[~attested] = found.x[n:][kind_of] > 0.5
        direction = found.x[:n] * vanishing.any()
    return direction, vanishing


def _in_null_space(rows: Floats, among: Bools) -> Bools:
    """The weights, `among` some, that can change together without changing any row's score."""
    found = np.full(len(among), False)
    if among.any():
        basis = linalg.null_space(rows[:, among].T @ rows[:, among])
        found[among] = (abs(basis) > NEGLIGIBLE).any(axis=1)
    return found


def _information(tableaux: Tableaux, weights: Floats, left_out: Ints) -> Floats:
    """Fisher's information: the violations' covariance in each tableau, times its tokens."""
    chances = np.exp(log_probabilities(tableaux, weights))
    chances[left_out] = 0
    chances /= tableaux.by_input(chances)
    violations = tableaux.violations.astype(np.float64)
    centred = violations - tableaux.by_input(chances[:, None] * violations)
    expected = tableaux.by_input(tableaux.frequencies) * chances
    return centred.T @ (expected[:, None] * centred)
