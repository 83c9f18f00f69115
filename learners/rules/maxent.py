"""Maximum Entropy grammars, in which a candidate's probability is proportional to exp(harmony)."""

import math
from os import PathLike
from typing import Annotated, Any, Literal, Self, get_args

import numpy as np
from pydantic import Field, model_validator

from learners.base import Floats, InputError
from learners.grammars.grammar import predict
from learners.grammars.likelihood import Prior, likeliest_weights
from learners.grammars.noise import numpy_generator
from learners.grammars.posterior import needs_refining, refined
from learners.grammars.theory import Theory
from learners.grammars.threads import one_thread
from learners.rules.base import MemoryRule, Method, Sample, Traits
from learners.rules.truncated import AddsRowsWithOptionalFloor, NegativeWeights
from learners.supplied import supplied
from learners.tableaux import Tableaux
from learners.tableaux.tableaux import full_names

LARGEST_START = 10
# A prior is weighed against shares only if no probability moves by more than this, whether an
# input has the fewest of these tokens or the most.
NOTICEABLE, PLAUSIBLE_TOKENS = 0.01, (1, 1_000)
SpreadKind = Literal["sigma", "variance"]
Priors = dict[str, tuple[float, float]]
Mean = Annotated[float, Field(ge=-1e6, le=1e6)]
Spread = Annotated[float, Field(ge=1e-12, le=1e100)]


class MaxEnt(AddsRowsWithOptionalFloor):
    """Online MaxEnt: the truncated update, against a loser drawn from the grammar.

    That is stochastic gradient ascent on the likelihood.

    Parameters
    ----------
    negative_weights : whether they are allowed.
    truncation : if they are not, as for `Truncated`.

    Examples
    --------
    >>> train(read_tableaux("examples/deletion.csv"), MaxEnt()).mean_absolute_error < 0.02
    True
    """

    name = "maxent"
    version = 3
    summary = "MaxEnt: HG with probabilities, which fall as exp(−weighted violations)."
    theory = Theory.MAXENT

    def traits(self) -> Traits:
        return Traits(Method.ADDS_ROWS, floor=self.floor)


class BatchMaxEnt(MemoryRule):
    """The likeliest weights, under any Gaussian prior.

    Parameters
    ----------
    prior : (μ, σ) for constraints by name, or the file that has them.
    prior_spread : "sigma" or "variance": what follows μ in a file that has no header.
    prior_variance, prior_mean : σ² and μ for all the others.
    negative_weights : whether they are allowed.
    restarts : with hidden structure, how often a poor fit starts again from random weights.

    Examples
    --------
    >>> learn([[1]], BatchMaxEnt(prior_variance=1)).weights.round(3)
    array([0.401])
    """

    name = "batch_maxent"
    version = 5
    summary = "MaxEnt, which is HG with probabilities, fitted to all the data at once."
    theory = Theory.MAXENT
    batch = True
    prior: dict[str, tuple[Mean, Spread]] | None = Field(
        default=None, description="A Gaussian prior's μ and σ for constraints by name."
    )
    prior_spread: SpreadKind | None = Field(
        default=None, description="Whether a file of priors without a header holds σ or σ²."
    )
    prior_variance: Spread | None = Field(
        default=None, description="σ² of the Gaussian prior, for constraints without their own."
    )
    prior_mean: Mean = Field(
        default=0.0, description="μ of the Gaussian prior, for constraints without their own."
    )
    negative_weights: NegativeWeights = False
    restarts: Annotated[int, Field(ge=0, le=1000)] = Field(
        default=5,
        description="With hidden structure, how often a poor fit starts again from random weights.",
    )

    @model_validator(mode="before")
    @classmethod
    def _prior_from_file(cls, settings: Any) -> Any:
        """Read a prior that is given by path. Its μ and σ alone are kept, and name a run."""
        if not isinstance(settings, dict):
            return settings
        prior, spread = settings.get("prior"), settings.get("prior_spread")
        if not isinstance(prior, str | PathLike) or spread not in (None, *get_args(SpreadKind)):
            return settings
        return settings | {"prior": supplied("read_prior")(prior, spread), "prior_spread": None}

    @model_validator(mode="after")
    def _prior_is_whole(self) -> Self:
        if self.prior_mean and self.prior_variance is None:
            raise ValueError("prior_mean needs a prior_variance")
        if self.prior_spread:
            raise ValueError("prior_spread needs a file of priors")
        return self

    def traits(self) -> Traits:
        return Traits(Method.MAXIMISES_LIKELIHOOD)

    def check(self, tableaux: Tableaux) -> None:
        if self.prior is None:
            return
        own = self._prior_by_full_name(tableaux)
        lacking = [name for name in tableaux.constraints if name not in own]
        if lacking and self.prior_variance is None:
            raise InputError(
                f"prior: {lacking[0]!r} has none; add it, or give a prior variance too"
            )

    def check_prior_on_shares(self, tableaux: Tableaux) -> None:
        """Shares do not say how many tokens there were, so the fit must not depend on that."""
        if not (tableaux.has_shares and (self.prior or self.prior_variance)):
            return
        prior, start = self.prior_for(tableaux), np.ones(tableaux.n)
        one_token_each = tableaux.frequencies * len(tableaux.winners) / tableaux.frequencies.sum()
        chances = []
        for tokens in PLAUSIBLE_TOKENS:
            counts = tableaux.with_frequencies(tokens * one_token_each)
            weights = likeliest_weights(counts, prior, self.negative_weights, [start])
            by_form = tableaux.by_form(predict(tableaux, self.theory, weights))
            chances.append(by_form[tableaux.observations.outputs])
        if np.ptp(chances, axis=0).max() > NOTICEABLE:
            raise InputError(
                "how far this prior pulls depends on the number of tokens, which shares and "
                "percentages do not say; give whole counts, or a prior as wide as σ² = 100,000"
            )

    def _prior_by_full_name(self, tableaux: Tableaux) -> dict[str, tuple[float, float]]:
        return by_full_name(self.prior or {}, full_names(tableaux))

    def prior_for(self, tableaux: Tableaux) -> Prior:
        named = self._prior_by_full_name(tableaux)
        own = {name: (mean, sigma**2) for name, (mean, sigma) in named.items()}
        rest = self.prior_mean, self.prior_variance or math.inf
        means, variances = np.array([own.get(name, rest) for name in tableaux.constraints]).T
        return Prior(means, variances)

    def fit(self, sample: Sample) -> Floats:
        heard = sample.tableaux.with_frequencies(sample.frequencies)
        starts = [np.zeros(heard.n)]
        # Only a sum over several parses can give the likelihood several optima.
        if heard.observations.are_ambiguous:
            rng = numpy_generator(sample.seed)
            starts = [np.ones(heard.n), *rng.uniform(0, LARGEST_START, (self.restarts, heard.n))]
        prior = self.prior_for(heard)
        if not needs_refining(heard, prior):
            return likeliest_weights(heard, prior, self.negative_weights, starts)
        near = likeliest_weights(heard, prior, self.negative_weights, starts, roughly=True)
        with one_thread():
            return refined(heard, near, prior, self.negative_weights)


def by_full_name(prior: Priors, full_names: dict[str, str]) -> Priors:
    renamed = {}
    for name, pair in prior.items():
        if name not in full_names:
            raise InputError(f"prior: there is no constraint named {name!r}")
        if full_names[name] in renamed:
            raise InputError(f"prior: {full_names[name]!r} has two, one under its short name")
        renamed[full_names[name]] = pair
    return renamed
