"""The likelihood of a MaxEnt grammar, and the weights that maximise it."""

from functools import partial
from typing import NamedTuple

import numpy as np

from learners import portable
from learners.base import Bools, Floats, Ints
from learners.grammars.threads import one_thread
from learners.tableaux import Tableaux

# Smaller probabilities change no sum, and are slow to work with.
NEGLIGIBLE_HARMONY = -300
# A loss for each observation that no other start could usefully improve on.
PERFECT_FIT = 1e-4
# A fit stops near its optimum, so harmonies that differ by less than this are a tie.
FITTED_TIE = 1e-5
# A prior with a smaller σ so outweighs the data that it would hide them from the optimiser.
TIGHT_SIGMA = 0.01
RISES = 0, 1, 2, 4, 8, 16, 64
# On a large system the likelihood is dear, and remembering so many steps halves its evaluations.
LONG_MEMORY = 100


class Prior(NamedTuple):
    """A Gaussian prior for each constraint. An infinite variance is no prior."""

    means: Floats
    variances: Floats

    @property
    def tight(self) -> Bools:
        return self.variances < TIGHT_SIGMA**2


def log_shares(harmonies: Floats, starts: Ints) -> tuple[Floats, Floats]:
    """Each harmony's log-probability in its group, and each group's log sum; by column."""
    sizes = np.diff(starts)
    best = np.maximum.reduceat(harmonies, starts[:-1])
    behind = harmonies - np.repeat(best, sizes, axis=0)
    masses = np.exp(behind.clip(min=NEGLIGIBLE_HARMONY))
    log_sums = np.log(np.add.reduceat(masses, starts[:-1]))
    return behind - np.repeat(log_sums, sizes, axis=0), best + log_sums


def log_probabilities(tableaux: Tableaux, weights: Floats) -> Floats:
    sets = tableaux.sets
    return log_shares(sets.real_marks @ (weights / -sets.denominator), sets.starts)[0]


def log_likelihood(tableaux: Tableaux, weights: Floats) -> float:
    """An overt form's probability is the sum over its parses."""
    if tableaux.gen:
        tableaux.gen.graphs.finite_logs(weights, tableaux.inputs)
        return -_over_all_of_gen(tableaux, weights)[0] * float(tableaux.observations.counts.sum())
    heard, logs = tableaux.observations, log_probabilities(tableaux, weights)
    return float(heard.counts @ log_shares(logs[heard.fitting], heard.starts)[1])


def _over_a_list(tableaux: Tableaux) -> portable.Loss:
    """The negated log-likelihood for each observation, and its slope, the same on every CPU.

    The slope is the expected violations among the parses, less those among all candidates. So each
    observation's parses share its tokens by exp(harmony), and each input's candidates share theirs,
    negated.
    """
    sets, heard = tableaux.sets, tableaux.observations
    marks = np.vstack([sets.real_marks, sets.real_marks[heard.fitting]])
    weighted, summed = portable.product_with(marks), portable.product_with(marks.T)
    starts = np.append(sets.starts, sets.starts[-1] + heard.starts[1:])
    firsts, sizes = starts[:-1], np.diff(starts)
    of_inputs, of_parses = heard.inputs, slice(len(sets.inputs), None)
    observed = heard.counts / heard.counts.sum()
    trials = np.bincount(heard.inputs, observed, len(sets.inputs))
    tokens = np.append(-trials, observed) / sets.denominator

    def at(weights: Floats) -> tuple[float, Floats]:
        harmonies = weighted(weights / -sets.denominator)
        best = np.maximum.reduceat(harmonies, firsts)
        masses = portable.exp(harmonies - best.repeat(sizes), NEGLIGIBLE_HARMONY)
        sums = np.add.reduceat(masses, firsts)
        behind = best[of_inputs] - best[of_parses]
        surprises = behind + portable.log(sums[of_inputs] / sums[of_parses])
        return portable.inner(observed, surprises), summed(masses * (tokens / sums).repeat(sizes))

    return at


def _over_all_of_gen(tableaux: Tableaux, weights: Floats) -> tuple[float, Floats]:
    """A system's loss and slope. Where the sum over an input's candidates diverges, it is ∞."""
    gen, heard = tableaux.gen, tableaux.observations
    assert gen
    inputs, owners = np.unique(heard.inputs, return_inverse=True)
    graphs = [gen.graphs.of_inputs[index] for index in inputs.tolist()]
    whole = gen.graphs.sums(graphs, weights, np.bincount(owners, heard.counts).astype(np.float64))
    if (whole.logs == np.inf).any():
        return np.inf, np.zeros(tableaux.n)
    parses = gen.graphs.sums(gen.parts(heard.outputs, heard.inputs), weights, heard.counts)
    loss = portable.inner(heard.counts, whole.logs[owners] - parses.logs)
    observations = float(heard.counts.sum())
    return loss / observations, (parses.violations - whole.violations) / observations


def loss_and_slope(weights: Floats, tableaux: Tableaux, prior: Prior) -> tuple[float, Floats]:
    """The negated log posterior and its gradient, for each observation."""
    return _loss_near(np.zeros(tableaux.n), np.ones(tableaux.n), tableaux, prior)(weights)


def _loss_near(origin: Floats, units: Floats, tableaux: Tableaux, prior: Prior) -> portable.Loss:
    """`loss_and_slope` at origin + variables·units, a shift that may be lost in that sum."""
    of_data = partial(_over_all_of_gen, tableaux) if tableaux.gen else _over_a_list(tableaux)
    if np.isinf(prior.variances).all():
        return of_data
    variances = prior.variances * tableaux.observations.counts.sum()
    from_means = origin - prior.means
    # Where the floor keeps a weight from its tight mean, that much of the penalty is constant.
    unavoidable = np.where(prior.tight, from_means, 0) ** 2

    def with_prior(variables: Floats) -> tuple[float, Floats]:
        shift = variables * units
        loss, slope = of_data(origin + shift)
        offset = from_means + shift
        penalty = float(np.add.reduce((offset * offset - unavoidable) / variances)) / 2
        return loss + penalty, (slope + offset / variances) * units

    return with_prior


def likeliest_weights(
    tableaux: Tableaux, prior: Prior, negative: bool, starts: list[Floats], roughly: bool = False
) -> Floats:
    """The best fit from any start. A weight that has no best value stops where the gain does."""
    # A weight with a tight prior starts at its mean, and moves in units in which the prior is
    # no steeper than the data. The other weights are the optimiser's variables as they stand.
    lowest = -np.inf if negative else 0
    origin = np.where(prior.tight, prior.means.clip(min=lowest), 0)
    observations = tableaux.observations.counts.sum()
    units = np.where(prior.tight, np.sqrt(prior.variances * observations).clip(max=1), 1)
    loss = _loss_near(origin, units, tableaux, prior)
    floors = (lowest - origin) / units
    tolerance = 1e-6 if roughly or tableaux.observations.are_ambiguous else 1e-10
    is_large = tableaux.gen and tableaux.scope and not tableaux.scope.contenders_only
    remembered = LONG_MEMORY if is_large else portable.STEPS_REMEMBERED
    best: portable.Probe | None = None
    for start in starts:
        start = with_finite_sums(tableaux, origin, np.where(prior.tight, 0, start), ~prior.tight)
        with one_thread():
            fit = portable.minimum(loss, start, floors, tolerance, remembered)
        # On a large system a fit takes long, so two starts that agree are enough.
        if best and is_large and abs(fit.loss - best.loss) < PERFECT_FIT:
            break
        # Of starts that reach the same optimum, the first stays.
        if best is None or fit.loss < best.loss - tolerance:
            best = fit
        if best.loss < PERFECT_FIT:
            break
    assert best is not None
    return (origin + best.place * units).clip(min=lowest)


def with_finite_sums(tableaux: Tableaux, origin: Floats, start: Floats, free: Bools) -> Floats:
    """A start that is raised until insertion is dear enough. A fit then stays so by itself."""
    if not tableaux.gen:
        return start
    graphs = tableaux.gen.graphs
    for rise in RISES:
        if (graphs.sums(graphs.of_inputs, origin + start + rise * free).logs < np.inf).all():
            break
    else:
        graphs.finite_logs(origin + start + rise * free, tableaux.inputs)
    # Near the border the likelihood is so steep that it would mislead the first steps.
    return start + (rise + 1) * free
