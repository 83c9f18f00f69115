"""How sure a learned grammar is: its standard errors, and the bootstrap's intervals."""

import math
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import combinations
from typing import Annotated, Self

import numpy as np
from pydantic import Field, model_validator

from analysis.answers import cautions
from analysis.answers.learned import Learned
from analysis.answers.prediction import THE_REST, Interval
from analysis.answers.weights import THESE_INPUTS, Combination
from analysis.documents.numbers import first_few
from analysis.parallel import for_each_number
from analysis.statistics import TAIL
from analysis.statistics.resampling import MOST_TOKENS, Unit, percentile_intervals, resampled
from learners.base import Bools, Floats, InputError, Settings
from learners.grammars.grammar import Grammar
from learners.grammars.theory import Theory
from learners.rules import BatchMaxEnt
from learners.tableaux import Tableaux
from learners.training.learner import Learner

MOST_NUMBERS = 2 * 10**8
MOST_NAMED = 8
# From some data and a seed, to the grammar that is learned.
Training = Callable[[Tableaux, int], Grammar]


class Sampling(Settings):
    """What the data are taken to be a sample of, and how often they are resampled."""

    bootstrap: Annotated[int, Field(ge=20, le=100_000)] | None = None
    resample: Unit | None = None
    independent_tokens: bool = False

    @model_validator(mode="after")
    def _is_consistent(self) -> Self:
        if self.resample and not self.bootstrap:
            raise ValueError("resample needs a number of samples to bootstrap")
        if self.resample == "inputs" and self.independent_tokens:
            raise ValueError("with independent tokens it is they that are resampled, not inputs")
        return self

    @property
    def is_of_tokens(self) -> bool:
        return self.independent_tokens or self.resample == "tokens"

    def check(self, tableaux: Tableaux, learner: Learner, is_by_word: bool) -> None:
        """Refuse a bootstrap that cannot be made."""
        if not self.bootstrap:
            return
        if learner.rule.traits().dual:
            raise InputError(f"bootstrap: {learner.rule.name} weighs no constraints")
        if self.resample == "inputs" and len(tableaux.heard_words) < 2:
            raise InputError("resampling inputs needs several words with data; resample tokens")
        if self.is_of_tokens and is_by_word:
            raise InputError(
                "tokens of one word are not independent if words differ; resample inputs"
            )
        if self.is_of_tokens and not tableaux.has_counts:
            raise InputError("resampling tokens needs frequencies that are counts, and not shares")
        if tableaux.has_counts and tableaux.frequencies.sum() > MOST_TOKENS:
            raise InputError(f"bootstrap: there may be {MOST_TOKENS:,} tokens at most")


def with_standard_errors(learned: Learned, sampling: Sampling) -> Learned:
    """A fit of MaxEnt to all the data says which weights they decide, and how precisely."""
    task, rule, word_sd = learned.task, learned.task.learner.rule, learned.word_sd
    has_one_optimum = not task.tableaux.observations.are_ambiguous
    if not (isinstance(rule, BatchMaxEnt) and has_one_optimum) or task.schedule.max_data:
        return learned
    from analysis.statistics.identification import identify
    from analysis.statistics.words import WordRegression
    from learners.grammars.mixed import Estimates, MixedModel

    tableaux, names, weights = task.tableaux, task.tableaux.constraints, learned.run.weights
    prior = rule.prior_for(tableaux)
    found = identify(tableaux, weights, prior, rule.negative_weights, word_sd)
    notes = [*learned.notes, *cautions.about_maxent(task, found)]
    if word_sd:
        model = MixedModel(tableaux, list(word_sd))
        at = Estimates(weights, np.array(list(word_sd.values())))
        of_sds = {
            name: model.sd_interval(k, at, prior, ~found.at_zero, rule.negative_weights)
            for k, name in enumerate(word_sd)
        }
        learned, notes = replace(learned, word_sd_intervals=of_sds), [*notes, cautions.BY_WORD]
    unidentified = [names[k] for k in (found.unbounded | found.interchangeable).nonzero()[0]]
    sums = np.array([*np.eye(len(names)), *(times for times, _ in found.combinations)])
    wanted = [
        Combination({names[k]: int(times[k]) for k in times.nonzero()[0]}, float(times @ weights))
        for times in sums
    ]
    learned = replace(learned, unidentified=unidentified, notes=notes)
    if not tableaux.has_counts:
        return replace(learned, combinations=wanted[len(names) :] or None)

    variances = np.append(found.standard_errors, [error for _, error in found.combinations]) ** 2
    are_local = np.full(len(sums), not word_sd)
    if not sampling.is_of_tokens:
        assert learned.grammar
        regression = WordRegression(learned.grammar, tableaux)
        are_local = regression.rest_on_one_word(sums)
        sandwiches = regression.sandwiches(sums, ~found.at_zero, 1 / prior.variances)
        variances += np.where(are_local, 0, [one.excess for one in sandwiches])
    wanted = [
        one if math.isnan(variance) else replace(one, standard_error=math.sqrt(variance))
        for one, variance in zip(wanted, variances, strict=True)
    ]
    local = [o.name for o, only in zip(wanted, are_local, strict=True) if only and o.standard_error]
    if not sampling.is_of_tokens and not are_local[np.isfinite(variances)].all():
        notes = [
            *notes,
            "Standard errors allow for words that differ, and for how few they are: here "
            f"{len(tableaux.heard_words):,}. For these inputs alone, give --independent-tokens.",
        ]
    learned = replace(
        learned,
        standard_errors={one.name: one.standard_error for one in wanted[: len(names)]},
        combinations=wanted[len(names) :] or None,
        notes=notes,
    )
    return _with_scope(learned, local, sampling)


def _with_scope(learned: Learned, local: list[str], sampling: Sampling) -> Learned:
    """The values named in `local` are said to hold for these inputs only."""
    known, notes = learned.for_these_inputs_only or [], learned.notes
    if local and not known:
        why = "That was asked for." if sampling.is_of_tokens else cautions.ONE_WORD
        notes = [*notes, f"What holds for {THESE_INPUTS} takes tokens as independent. {why}"]
    return replace(learned, for_these_inputs_only=list(dict.fromkeys(known + local)), notes=notes)


@dataclass(frozen=True)
class _Bootstrap:
    """Training again on samples of the data."""

    tableaux: Tableaux
    shown: Tableaux  # with the outputs that are to get intervals
    training: Training
    unit: Unit
    seed: int
    is_by_word: bool
    sums: Floats  # a row for each sum of weights that is to get an interval
    likeliest: BatchMaxEnt | None  # the rule, if it is known which sums its data decide

    def intervals(self, samples: int, freedom: Floats | float = np.inf) -> Floats:
        """The intervals of the sums and chances, NaN where unsound."""
        found = for_each_number(self._learn, samples, f"samples of {self.unit}")
        values, are_decided = map(np.array, zip(*found, strict=True))
        intervals = percentile_intervals(values, freedom)
        # An end that falls among samples without a best value is wherever the optimiser stopped.
        intervals[np.flatnonzero(are_decided.mean(axis=0) < 1 - TAIL)] = np.nan
        return intervals

    def _learn(self, sample: int) -> tuple[Floats, Bools]:
        """One sample's sums of weights, and then any chances; and which sums its data decide."""
        tableaux, shown, rule = self.tableaux, self.shown, self.likeliest
        data = resampled(tableaux, self.unit, (self.seed, sample), as_new_words=self.is_by_word)
        grammar = self.training(data, self.seed + 1 + sample)
        weights = grammar.in_order_of(tableaux)
        are_decided = np.full(len(self.sums), True)
        if rule:
            from analysis.statistics.identification import identify

            found = identify(data, weights, rule.prior_for(data), rule.negative_weights)
            are_decided = found.decides(self.sums) & ~self.sums[:, found.by_prior_alone].any(axis=1)
        # The sample's words are copies, so under adjustments it knows none of the real ones.
        if self.is_by_word:
            return self.sums @ weights, are_decided
        chances = shown.by_form(grammar.predict(shown))[shown.sets.distinct_forms]
        return np.append(self.sums @ weights, chances), are_decided


def with_intervals(learned: Learned, training: Training, sampling: Sampling) -> Learned:
    """The grammar's values and predictions get 95% intervals from a bootstrap."""
    rule, names = learned.task.learner.rule, list(learned.weights)
    is_ranked = rule.theory is Theory.OT
    singles = [Combination({name: 1}, value) for name, value in learned.weights.items()]
    several = list(_differences(learned.weights)) if is_ranked else learned.combinations or []
    wanted = singles + several
    if (sampling.bootstrap or 0) * (len(wanted) + len(learned.outputs)) > MOST_NUMBERS:
        raise InputError(f"bootstrap: samples times outputs may be {MOST_NUMBERS:,} at most")
    sums = np.array([one.times(names) for one in wanted], dtype=np.float64)
    if is_ranked:  # raising all values alike changes nothing
        sums[: len(names)] -= 1 / len(names)

    intervals, are_local = _resampled_intervals(learned, training, sampling, sums)
    of_sums, of_outputs = np.split(intervals, [len(sums)])
    if is_ranked:
        of_sums[: len(names)] += np.mean(list(learned.weights.values()))
    elif rule.traits().floor or (isinstance(rule, BatchMaxEnt) and not rule.negative_weights):
        of_sums[: len(names)] = of_sums[: len(names)].clip(min=0)
    of_sums[[names.index(name) for name in learned.unidentified or ()]] = np.nan
    wanted = [replace(one, interval=_ends(row)) for one, row in zip(wanted, of_sums, strict=True)]
    outputs = learned.outputs
    if len(of_outputs):
        shares = map(_ends, of_outputs.clip(0, 1))
        outputs = [
            one if one.candidate == THE_REST else replace(one, interval=next(shares))
            for one in outputs
        ]

    lacking = [o.name for o in wanted if not (o.interval or o.name in (learned.unidentified or ()))]
    local = [o.name for o, only in zip(wanted, are_local, strict=False) if only and o.interval]
    sentences = _about_intervals(learned, sampling, are_local, len(sums), lacking)
    several = wanted[len(names) :]
    learned = replace(
        learned,
        intervals={one.name: one.interval for one in wanted[: len(names)]},
        combinations=None if is_ranked else several or None,
        differences=several if is_ranked else None,
        outputs=outputs,
        notes=[*learned.notes, " ".join(sentences)],
    )
    return _with_scope(learned, local, sampling)


def _resampled_intervals(
    learned: Learned, training: Training, sampling: Sampling, sums: Floats
) -> tuple[Floats, Bools]:
    """The intervals of the sums and outputs, and which of them hold for these inputs only.

    Each spans the interval from resampling words, where they can give one, and that from tokens.
    """
    from analysis.statistics.systems import excess_violations
    from analysis.statistics.words import WordRegression

    tableaux, rule, samples = learned.task.tableaux, learned.task.learner.rule, sampling.bootstrap
    assert learned.grammar and samples
    # How many words bear on a value is judged as in MaxEnt, at the learner's own predictions.
    grammar, shown = learned.grammar, learned.grammar.listed(tableaux)
    regression = WordRegression(grammar, shown)
    if tableaux.gen and grammar.sums_over_gen:
        wanted = np.vstack([sums, excess_violations(shown, grammar.in_order_of(shown))])
    else:
        wanted = sums if learned.word_sd else np.vstack([sums, regression.of_outputs])
    are_local = regression.rest_on_one_word(wanted) | sampling.is_of_tokens
    has_tokens = tableaux.has_counts and not learned.word_sd
    if are_local.all() and not has_tokens:
        raise InputError(
            "bootstrap: each value rests on a single word, and with shares or adjustments by word "
            "there are no independent tokens to resample"
        )
    is_decidable = learned.unidentified is not None
    of_words = _Bootstrap(
        tableaux,
        shown,
        training,
        "inputs",
        learned.seed,
        is_by_word=bool(learned.word_sd),
        sums=sums,
        likeliest=rule if isinstance(rule, BatchMaxEnt) and is_decidable else None,
    )
    intervals = np.full((len(wanted), 2), np.nan)
    if not are_local.all():
        freedom = np.array([one.degrees_of_freedom for one in regression.sandwiches(wanted)])
        intervals = of_words.intervals(samples, freedom)
        intervals[are_local] = np.nan
    if has_tokens:
        of_tokens = replace(of_words, unit="tokens").intervals(samples)
        intervals[are_local] = of_tokens[are_local]
        intervals[:, 0] = np.minimum(intervals[:, 0], of_tokens[:, 0])
        intervals[:, 1] = np.maximum(intervals[:, 1], of_tokens[:, 1])
    return intervals, are_local


def _differences(values: dict[str, float]) -> Iterator[Combination]:
    """The difference of every two ranking values, with the higher first."""
    for higher, lower in combinations(sorted(values, key=lambda name: -values[name]), 2):
        yield Combination({higher: 1, lower: -1}, values[higher] - values[lower])


def _ends(row: Sequence[float]) -> Interval | None:
    low, high = map(float, row)
    return None if math.isnan(low) else (low, high)


def _about_intervals(
    learned: Learned, sampling: Sampling, are_local: Bools, sums: int, lacking: list[str]
) -> Iterator[str]:
    words, rule = len(learned.task.tableaux.heard_words), learned.task.learner.rule
    drawn = f"the {words:,} words, each with all its tokens, and are widened for how few they are"
    if are_local.all():
        drawn = f"the tokens, and hold for {THESE_INPUTS}"
    yield f"The 95% intervals come from a bootstrap with {sampling.bootstrap:,} samples of {drawn}."
    if are_local[sums:].any() and not are_local.all() and learned.task.tableaux.has_counts:
        yield "That of a prediction that rests on a single word holds for that word only."
    if lacking:
        named = first_few(lacking, MOST_NAMED, "; ")
        yield f"There is none for what the data of many samples give no best value: {named}."
    if isinstance(rule, BatchMaxEnt) and (rule.prior or rule.prior_variance):
        yield "They leave out the prior's own uncertainty, which the standard errors include."
    if not learned.is_batch:
        yield "Each sample has its own seed, so they cover the learner's own chance too."
    if learned.sampled:
        yield "Those of predictions are widened a little by sampling the predictions."
    if learned.word_sd:
        yield "Predictions have none, since they rest on each word's own adjustments."
