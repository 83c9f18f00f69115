"""Models of the same data, side by side."""

import math
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from itertools import permutations, starmap
from typing import TYPE_CHECKING, Any

import numpy as np
from scipy import special

from analysis.answers.base import UNLISTED
from analysis.answers.cautions import ONE_WORD
from analysis.answers.learned import Learned
from analysis.answers.learning import train
from analysis.answers.tabular import Tabular
from analysis.answers.weights import OTHER_WORDS, THESE_INPUTS
from analysis.documents import Cell, Document, Note, Table, estimate, number
from analysis.documents.shown import cautions_of
from analysis.statistics import TAIL
from analysis.statistics.identification import count_parameters, identify
from analysis.statistics.intervals import ABOUT_SAMPLING, about_batch, lead_over_folds, outcome
from analysis.statistics.words import WordRegression, levelled
from learners.base import InputError
from learners.grammars.likelihood import likeliest_weights
from learners.rules import BatchMaxEnt
from learners.tableaux import Tableaux
from learners.training.defaults import take_rule

if TYPE_CHECKING:
    from matplotlib.figure import Figure

USUAL_FOLDS = 5


@dataclass(frozen=True)
class Model:
    """How one model fits. AIC and BIC need counts of tokens."""

    name: str
    parameters: int
    log_likelihood: float
    mean_absolute_error: float
    aic: float | None
    bic: float | None
    cross_validated_log_likelihood: float | None
    weights: dict[str, float]
    word_sd: dict[str, float] | None = None


@dataclass(frozen=True)
class LikelihoodRatio:
    """A test of what a larger model adds to a smaller one."""

    smaller: str
    larger: str
    chi_squared: float
    degrees_of_freedom: int
    p: float
    p_for_independent_tokens: float  # that of χ²
    for_these_inputs_only: bool  # whether `p` is just that

    def cells(self) -> list[object]:
        numbers = (self.chi_squared, ".2f"), (self.degrees_of_freedom, "d"), (self.p, ".3g")
        scope = THESE_INPUTS if self.for_these_inputs_only else OTHER_WORDS
        return [self.smaller, self.larger, *starmap(number, numbers), scope]


@dataclass(frozen=True)
class Comparison(Tabular):
    """Several models of the same data, with tests of those that are nested."""

    observations: float | None  # tokens, unless the frequencies are shares
    models: list[Model]
    likelihood_ratio_tests: list[LikelihoodRatio]
    notes: list[str]
    verdict: str | None  # of cross-validation
    best: str | None  # if that shows one to be
    fits: dict[str, Learned] = field(repr=False, metadata=UNLISTED)

    def plot_fit(self) -> "Figure":
        """Each model's observed against predicted shares, with the worst-fitted forms named."""
        from analysis.documents.figures.shares import observed_and_predicted

        names = [model.name for model in self._best_first()]
        return observed_and_predicted({name: self.fits[name].shares() for name in names})

    def _best_first(self) -> list[Model]:
        """Those that are equal but for rounding stay in their order."""
        return sorted(self.models, key=lambda one: round(one.aic or -one.log_likelihood, 6))

    def document(self) -> Document:
        if self.observations:
            total = f"{self.observations:,.10g} observations"
            yield f"{total}; the model with the lowest AIC on these inputs is first.\n"
        else:
            yield "The model that fits these shares best is first.\n"
        rows = map(self._row, self._best_first())
        measures = ["log-likelihood", "mean abs. error", "AIC", "BIC", "cross-validated"]
        yield Table(rows, ["model", "k", *measures], name="models")
        if self.verdict:
            yield Note(self.verdict)
        if self.likelihood_ratio_tests:
            yield "\nTests. A small p favours the larger model."
            tests = (test.cells() for test in self.likelihood_ratio_tests)
            yield Table(tests, ["smaller", "larger", "χ²", "df", "p", "holds for"], name="tests")
        yield from map(Note, self.notes)

    def _row(self, model: Model) -> list[object]:
        learned = self.fits[model.name]
        error, of_mean, _ = learned.sampling_errors()

        def cell(measure: str, error: float, decimals: int) -> Cell:
            if (value := getattr(model, measure)) is None:
                return number(None, "")
            every = (getattr(one, measure) for one in self.models)
            return estimate(value, error, decimals, [one for one in every if one is not None])

        tested = number(None, "")
        if (test := learned.test) and test.log_likelihood is not None:
            beside = [fit.test.log_likelihood or 0 for fit in self.fits.values() if fit.test]
            tested = estimate(test.log_likelihood, test.sampling_errors()[0], 2, beside)
        return [
            model.name,
            number(model.parameters, "d"),
            cell("log_likelihood", error, 2),
            cell("mean_absolute_error", of_mean, 4),
            cell("aic", 2 * error, 2),
            cell("bic", 2 * error, 2),
            tested,
        ]


def compare(
    tableaux: Tableaux,
    models: Mapping[str, Mapping[str, Any]],
    *,
    independent_tokens: bool = False,
    **held_out: Any,
) -> Comparison:
    """Set constraint sets, priors or theories side by side, by fit and by cross-validation.

    Parameters
    ----------
    tableaux : the data.
    models : by name, the keywords of `train`, or of `fit_maxent` if no `rule` is among them; and:
        without : constraints to leave out.
        tableaux : the same data with other constraints.
    independent_tokens : whether the tests ignore that words may differ.
    held_out : `folds` (5, or one for each input), `split_by` and `split_seed`, as for `train`.

    Examples
    --------
    >>> models = {"full": {}, "less": {"without": ["Max/_V"]}}
    >>> found = compare(read_tableaux("examples/deletion.csv"), models)
    >>> found.likelihood_ratio_tests[0].p < 0.001
    True
    """
    if len(models) < 2:
        raise InputError(
            "there is only one model; give several files, rules, priors, --without or --by-word"
        )
    words = len(tableaux.heard_words)
    by_tokens = held_out.get("split_by") == "tokens"
    if held_out.get("folds") is None:
        folds = USUAL_FOLDS if by_tokens else min(USUAL_FOLDS, words)
        held_out["folds"] = folds if folds > 1 else None
    shared = held_out | {"independent_tokens": independent_tokens}
    fitted = {name: _fit(name, tableaux, dict(model) | shared) for name, model in models.items()}
    if not all(model.get("tableaux", tableaux).has_counts for model in models.values()):
        summaries = [_summary(name, learned, None) for name, learned in fitted.items()]
        notes = ["Shares and percentages give no test, AIC or BIC, which need counts of tokens."]
        return Comparison(None, summaries, [], [*notes, *_notes(fitted)], None, None, fitted)

    tokens = float(tableaux.frequencies.sum())
    summaries = [_summary(name, learned, tokens) for name, learned in fitted.items()]
    tests, untested = [], []
    for smaller, larger in _nested_pairs(fitted, summaries):
        if smaller.parameters < larger.parameters:
            tests.append(_test(smaller, larger, fitted, independent_tokens))
        else:
            untested.append(f"{smaller.name} against {larger.name}")
    notes = [*_about_tests(tests, untested, independent_tokens), *_notes(fitted)]
    return Comparison(tokens, summaries, tests, notes, *_verdict(fitted), fitted)


def _verdict(fitted: dict[str, Learned]) -> tuple[str | None, str | None]:
    """What cross-validation shows, and the best model if it shows one."""
    folds = {name: learned.fold_log_likelihoods or [] for name, learned in fitted.items()}
    leader = max(folds, key=lambda name: round(sum(folds[name]), 6))
    if not folds[leader] or sum(folds[leader]) == -math.inf:
        return None, None
    errors = {name: one.test.sampling_errors()[0] for name, one in fitted.items() if one.test}
    leads = {
        name: lead_over_folds(folds[leader], folds[name]).allowing_for(errors[leader], errors[name])
        for name in folds
        if name != leader
    }
    best = leader if all(lead.is_clear for lead in leads.values()) else None
    return outcome("in cross-validation", leader, leads, over="the same folds"), best


def _fit(name: str, data: Tableaux, settings: dict[str, Any]) -> Learned:
    tableaux = settings.pop("tableaux", data)
    if _attested(tableaux) != _attested(data):
        raise InputError(
            f"{name} has other outputs, frequencies or words, so its fit cannot be compared"
        )
    tableaux = _without(tableaux, settings.pop("without", ()))
    rule = settings.pop("rule", None) or BatchMaxEnt.name
    rule, settings = take_rule(rule, settings)
    if isinstance(rule, BatchMaxEnt) and rule.prior:
        # One file of priors serves every set of constraints.
        own = {key: value for key, value in rule.prior.items() if key in tableaux.constraints}
        rule = rule.model_copy(update={"prior": own})
    return train(tableaux, rule, **settings)


def _attested(tableaux: Tableaux) -> list[tuple[str, str, str, float]]:
    """Each word, input and output that was heard, with its frequency. Words decide the folds."""
    heard, words = tableaux.observations, tableaux.words or tableaux.inputs

    def name(candidate: int) -> str:
        return (
            tableaux.gen.form_of(candidate).text if tableaux.gen else tableaux.candidates[candidate]
        )

    return sorted(
        (words[i], tableaux.inputs[i], name(c), tableaux.frequencies[c])
        for i, c in zip(heard.inputs, heard.outputs, strict=True)
    )


def _without(tableaux: Tableaux, names: Sequence[str]) -> Tableaux:
    names = [names] if isinstance(names, str) else names
    if unknown := [name for name in names if name not in tableaux.constraints]:
        raise InputError(f"without: there is no constraint named {unknown[0]!r}")
    return tableaux.with_constraints([name for name in tableaux.constraints if name not in names])


def _parameters(learned: Learned) -> int:
    rule = learned.task.learner.rule
    if rule.traits().dual:
        return len(learned.weights)
    return count_parameters(learned.task.tableaux, rule.theory) + len(learned.word_sd or ())


def _summary(name: str, learned: Learned, tokens: float | None) -> Model:
    assert learned.log_likelihood is not None and learned.mean_absolute_error is not None
    k = _parameters(learned)
    return Model(
        name=name,
        parameters=k,
        log_likelihood=learned.log_likelihood,
        mean_absolute_error=learned.mean_absolute_error,
        aic=2 * k - 2 * learned.log_likelihood if tokens else None,
        bic=k * math.log(tokens) - 2 * learned.log_likelihood if tokens else None,
        cross_validated_log_likelihood=learned.test.log_likelihood if learned.test else None,
        weights=learned.weights,
        word_sd=learned.word_sd,
    )


def _is_likeliest(learned: Learned) -> bool:
    rule = learned.task.learner.rule
    if not isinstance(rule, BatchMaxEnt):
        return False
    return not (rule.prior or rule.prior_variance or learned.data_seen)


def _has_endless_weights(learned: Learned) -> bool:
    tableaux, rule = learned.task.tableaux, learned.task.learner.rule
    if not (learned.unidentified and isinstance(rule, BatchMaxEnt)):
        return False
    found = identify(tableaux, learned.run.weights, rule.prior_for(tableaux), rule.negative_weights)
    return bool(found.unbounded.any())


def _nested_pairs(fitted: dict[str, Learned], models: list[Model]) -> Iterator[tuple[Model, Model]]:
    """Each smaller model with a larger one that it can be tested against."""
    for smaller, larger in permutations(models, 2):
        small, large = fitted[smaller.name], fitted[larger.name]
        alike = _is_likeliest(small) and small.task.learner == large.task.learner
        if alike and _is_nested(small, large):
            yield smaller, larger


def _test(
    smaller: Model, larger: Model, fitted: dict[str, Learned], independent_tokens: bool
) -> LikelihoodRatio:
    """A difference must be clear among the tokens, and also among the words."""
    statistic = max(0, 2 * (larger.log_likelihood - smaller.log_likelihood))
    added = larger.parameters - smaller.parameters
    of_tokens = float(special.chdtrc(added, statistic))
    of_words: float | None
    if smaller.weights.keys() == larger.weights.keys():
        of_words = of_tokens  # it is itself a test of whether words differ
    elif independent_tokens:
        of_words = None
    else:
        of_words = _p_among_words(fitted[smaller.name], fitted[larger.name])
    p = max(of_tokens, of_words or 0)
    return LikelihoodRatio(
        smaller.name, larger.name, statistic, added, p, of_tokens, of_words is None
    )


def _p_among_words(smaller: Learned, larger: Learned) -> float | None:
    """The score test of the added constraints. None if they rest on single words."""
    small, large, rule = smaller.task.tableaux, larger.task.tableaux, smaller.task.learner.rule
    assert smaller.grammar and isinstance(rule, BatchMaxEnt)
    kept = np.isin(large.constraints, small.constraints)
    weights = smaller.run.weights
    if not smaller.word_sd:
        small, large = levelled(small), levelled(large)
        weights = likeliest_weights(small, rule.prior_for(small), rule.negative_weights, [weights])
    own = dict(zip(small.constraints, weights, strict=True))
    values = {name: own.get(name, 0) for name in large.constraints}
    regression = WordRegression(replace(smaller.grammar, values=values), large)
    # A constraint that is held at zero adds nothing, however much a negative weight would.
    added = ~kept & (larger.run.weights != 0)
    return regression.score_test(kept, added if added.any() else ~kept)


def _is_nested(smaller: Learned, larger: Learned) -> bool:
    """Whether the larger adds constraints or adjustments. A p of both would tell of neither."""
    small, large = smaller.task.tableaux, larger.task.tableaux
    few, many = set(small.constraints), set(large.constraints)
    adjusted, more_adjusted = set(smaller.word_sd or ()), set(larger.word_sd or ())
    adds_constraints = few < many and adjusted == more_adjusted
    adds_adjustments = few == many and adjusted < more_adjusted
    if not (adds_constraints or adds_adjustments):
        return False
    columns = [large.constraints.index(name) for name in small.constraints]
    if small.gen and large.gen:
        return small.gen.graphs.are_those_of(large.gen.graphs, columns)
    if small.gen or large.gen or small.candidates != large.candidates:
        return False
    return np.array_equal(small.violations, large.violations[:, columns])


def _about_tests(
    tests: list[LikelihoodRatio], untested: list[str], independent_tokens: bool
) -> Iterator[str]:
    if any(test.for_these_inputs_only for test in tests):
        why = "That was asked for." if independent_tokens else ONE_WORD
        yield f"A p for {THESE_INPUTS} is that of χ², which takes tokens as independent. {why}"
    if not all(test.for_these_inputs_only for test in tests):
        yield f"A p for {OTHER_WORDS} allows for their differing, so it can be above that of χ²."
    if doubtful := [one for one in tests if one.p_for_independent_tokens < 2 * TAIL <= one.p]:
        named = "; ".join(f"{one.smaller} against {one.larger}" for one in doubtful)
        yield f"Clear on these inputs, but too few words agree to say so of others: {named}."
    if untested:
        yield f"There is no test where the larger model adds nothing to k: {'; '.join(untested)}."


def _notes(fitted: dict[str, Learned]) -> Iterator[str]:
    first = next(iter(fitted.values()))
    tableaux = first.task.tableaux
    if first.tested_on:
        yield f"The cross-validated log-likelihood is summed over {first.tested_on}."
    yield from cautions_of(tableaux.scope)
    rules = [one.task.learner.rule for one in fitted.values()]
    yield from about_batch(rules, tableaux.observations.are_ambiguous)
    if any(learned.sampled for learned in fitted.values()):
        yield ABOUT_SAMPLING
    about_models: dict[str, Callable[[Learned], bool]] = {
        "The mean absolute error uses each word's own adjustments, which flatters it, in": (
            lambda learned: bool(learned.word_sd)
        ),
        "AIC and BIC assume the likeliest weights, and are only rough for": (
            lambda learned: not _is_likeliest(learned)
        ),
        "k leaves out the weights that are redundant for these data in": _has_redundant_weights,
        "k counts weights that have no best value, but grow without end, in": _has_endless_weights,
        "Sampling gave an attested form no probability, and it counts as half a sample, in": (
            _missed_a_form
        ),
    }
    for note, holds_of in about_models.items():
        if names := [name for name, learned in fitted.items() if holds_of(learned)]:
            yield f"{note}: {'; '.join(names)}."


def _has_redundant_weights(learned: Learned) -> bool:
    # In OT, raising all values alike changes nothing, which needs no note.
    most = len(learned.weights) + len(learned.word_sd or ()) - (learned.theory == "ot")
    return _parameters(learned) < most


def _missed_a_form(learned: Learned) -> bool:
    fits = filter(None, (learned, learned.test))
    return any(fit.sampled and fit.unpredicted and not fit.bounded for fit in fits)
