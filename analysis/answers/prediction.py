"""What a grammar predicts for some tableaux, and how well that fits their frequencies."""

import math
from collections.abc import Iterator
from dataclasses import dataclass, field, fields, replace
from typing import TYPE_CHECKING, Any, Self

import numpy as np

from analysis.answers.base import UNLISTED, Strata, strata_of
from analysis.answers.tabular import Tabular
from analysis.documents import Cell, Document, Note, Table, counted, estimate, number, sampled_share
from analysis.documents.numbers import first_few
from analysis.documents.shown import cautions_of, document_of
from analysis.theory.conflicts import bounded
from learners.base import Floats, InputError
from learners.grammars.by_word import are_known
from learners.grammars.forms import of_the_rest
from learners.grammars.grammar import Grammar, trials_of
from learners.grammars.theory import Theory
from learners.tableaux import Tableaux
from learners.training.scoring import Scores, best_log_likelihood, bounded_forms, forms_in_error

if TYPE_CHECKING:
    import pandas as pd
    from matplotlib.figure import Figure

LEAST_CHANCE_SHOWN, ROUNDING = 0.0005, 1e-12
MOST_NAMED = 5
# It stands for the forms of a system that are not listed.
THE_REST = "(all others)"
Interval = tuple[float, float]
ENDS = ["95% from", "to"]


def ends(interval: Interval | None, decimals: int) -> list[Cell]:
    """The two cells under `ENDS`."""
    return [number(end, f"z.{decimals}f") for end in interval or (None, None)]


@dataclass(frozen=True)
class PredictedOutput:
    """One output of an input, with its observed and its predicted share."""

    input: str
    candidate: str
    observed: float
    predicted: float
    has_data: bool  # if its input has none, `observed` means nothing
    tokens: float = 0  # of its input
    trials: int | None = None  # from which `predicted` is estimated, if it is sampled
    interval: Interval | None = None  # from a bootstrap
    word: str | None = None  # if the tableaux have a column of words

    @property
    def place(self) -> str:
        is_evident = self.word is None or self.word in self.input
        return self.input if is_evident else f"{self.input} ({self.word})"


@dataclass(frozen=True, kw_only=True)
class Fit(Tabular):
    """Predicted against observed shares. The measures are None if nothing was observed."""

    log_likelihood: float | None = None  # −∞, and null in JSON, if an attested form is impossible
    best_log_likelihood: float | None = None  # that of the observed shares themselves
    mean_absolute_error: float | None = None
    fraction_correct: float | None = None
    unpredicted: list[str] = field(default_factory=list)  # attested forms that got no probability
    sampled: bool
    outputs: list[PredictedOutput]
    has_counts: bool = field(default=True, metadata=UNLISTED)  # and not shares
    forms_in_error: int = field(default=1, metadata=UNLISTED)  # of the mean
    # Of the unpredicted, those that no noise could ever give, each with its rivals.
    bounded: list[str] = field(default_factory=list, metadata=UNLISTED)

    @classmethod
    def under(cls, grammar: Grammar, tableaux: Tableaux) -> "Fit":
        """For a system it has the forms that were heard, and those that the grammar gives."""
        return Fit.of(*grammar.outputs(tableaux), grammar)

    @classmethod
    def of(cls, tableaux: Tableaux, predicted: Floats, grammar: Grammar | None) -> "Fit":
        tokens = tableaux.by_input(tableaux.frequencies)
        predicted_by_form, shares = tableaux.by_form(predicted), tableaux.shares
        trials, words = trials_of(grammar, tableaux), tableaux.words
        outputs = [
            PredictedOutput(
                input=tableaux.inputs[tableaux.owners[first]],
                candidate=tableaux.outputs[first],
                observed=float(shares[first]),
                predicted=float(predicted_by_form[first]),
                has_data=bool(tokens[first]),
                tokens=float(tokens[first]),
                trials=trials,
                word=words[tableaux.owners[first]] if words else None,
            )
            for first in tableaux.sets.distinct_forms.tolist()
        ]
        if tableaux.gen and grammar and grammar.sums_over_gen:
            outputs = list(_with_the_rest(tableaux, outputs, predicted))
        fit = Fit(sampled=trials is not None, outputs=outputs)
        if not tokens.any():
            return fit
        scores = Scores.of(tableaux, predicted, grammar)
        missed = [f"{o.place} → {o.candidate}" for o in outputs if o.observed and not o.predicted]
        return replace(
            fit,
            log_likelihood=scores.log_likelihood,
            best_log_likelihood=best_log_likelihood(tableaux),
            mean_absolute_error=scores.mean_absolute_error,
            fraction_correct=scores.fraction_correct,
            unpredicted=missed if scores.unpredicted else [],
            bounded=list(_bounded(tableaux, grammar)) if grammar and missed else [],
            has_counts=tableaux.has_counts,
            forms_in_error=forms_in_error(tableaux),
        )

    @classmethod
    def pooled(cls, folds: list[tuple[Tableaux, "Fit"]]) -> "Fit":
        """The fit on several test sets together, with the outputs that each one tested."""
        fits = [fit for _, fit in folds]
        tokens = [tableaux.frequencies.sum() for tableaux, _ in folds]
        outputs = [output for fit in fits for output in fit.outputs if output.has_data]
        errors = [(fit.mean_absolute_error or 0) * fit.forms_in_error for fit in fits]
        correct = sum(count * fit.fraction_correct for count, fit in zip(tokens, fits, strict=True))
        return Fit(
            log_likelihood=sum(fit.log_likelihood or 0 for fit in fits),
            best_log_likelihood=sum(fit.best_log_likelihood or 0 for fit in fits),
            mean_absolute_error=sum(errors) / sum(fit.forms_in_error for fit in fits),
            fraction_correct=float(correct / sum(tokens)),
            unpredicted=[form for fit in fits for form in fit.unpredicted],
            bounded=[form for fit in fits for form in fit.bounded],
            sampled=fits[0].sampled,
            has_counts=all(fit.has_counts for fit in fits),
            forms_in_error=sum(fit.forms_in_error for fit in fits),
            outputs=outputs,
        )

    def document(self) -> Document:
        yield self.table()
        yield from self.measures()

    def table(self, name: str = "predictions") -> Table:
        has_words = any(one.word for one in self.outputs)
        has_intervals = any(one.interval for one in self.outputs)
        rows = (
            [
                one.input,
                *[one.word] * has_words,
                one.candidate,
                number(one.observed if one.has_data else None, ".3f", "–"),
                sampled_share(one.predicted, one.trials),
                *ends(one.interval, 2) * has_intervals,
            ]
            for one in self.outputs
            if one.observed or one.predicted >= LEAST_CHANCE_SHOWN
        )
        labels = ["input", *["word"] * has_words, "output"]
        return Table(rows, [*labels, "observed", "predicted", *ENDS * has_intervals], name=name)

    def named_tables(self) -> Iterator[Table]:
        yield from super().named_tables()
        if rows := [[part, *fit.scores().values()] for part, fit in self._scored().items()]:
            yield Table(rows, ["data", *self.scores()], name="fit")

    def _scored(self) -> dict[str, "Fit"]:
        """Its fits, by the name of the data that each was scored on."""
        return {} if self.log_likelihood is None else {"all": self}

    def scores(self) -> dict[str, Cell]:
        assert self.log_likelihood is not None
        assert self.mean_absolute_error is not None and self.fraction_correct is not None
        of_likelihood, of_mean, of_fraction = self.sampling_errors()
        return {
            "tokens": number(self.tokens, ",.10g"),
            "log-likelihood": estimate(self.log_likelihood, of_likelihood, 3),
            "for each token": estimate(
                self.log_likelihood / self.tokens, of_likelihood / self.tokens, 4
            ),
            "mean absolute error": estimate(self.mean_absolute_error, of_mean, 4),
            "fraction correct": estimate(self.fraction_correct, of_fraction, 3),
        }

    @property
    def tokens(self) -> float:
        return sum(one.observed * one.tokens for one in self.outputs)

    def sampling_errors(self) -> tuple[float, float, float]:
        """Roughly, the standard errors that sampling gives the three measures."""
        if not self.sampled:
            return 0, 0, 0
        heard = [one for one in self.outputs if one.has_data]
        tokens, observed, predicted, trials = np.array(
            [[one.tokens, one.observed, one.predicted, one.trials] for one in heard]
        ).T
        predicted = predicted.clip(min=0.5 / trials)
        variances, gaps = (
            predicted * (1 - predicted).clip(min=1 / trials) / trials,
            observed - predicted,
        )
        # Near a perfect fit the likelihood is level, and the second term is all that is left.
        of_likelihood = tokens**2 * (gaps**2 / predicted / trials + (observed > 0) / trials**2)
        return (
            math.sqrt(of_likelihood.sum()),
            math.sqrt(variances.sum()) / self.forms_in_error,
            math.sqrt((tokens * observed) ** 2 @ variances) / self.tokens,
        )

    def shares(self) -> "pd.DataFrame":
        """The outputs of the inputs that have data, for a figure."""
        import pandas as pd

        heard = [one for one in self.outputs if one.has_data]
        rows = [[o.place, o.candidate, o.tokens, o.observed, o.predicted] for o in heard]
        return pd.DataFrame(rows, columns=["input", "candidate", "tokens", "observed", "predicted"])

    def measures(self, prefix: str = "", for_each_token: bool = False) -> Document:
        """The measures in words. Different amounts of data compare only `for_each_token`."""
        if self.log_likelihood is None:
            return
        shown = {name: cell.text for name, cell in self.scores().items()}
        units = "tokens" if self.has_counts else "units of frequency"
        each = f", or {shown['for each token']} for each of {shown['tokens']} {units}"
        yield (
            f"\n{prefix}log-likelihood: {shown['log-likelihood']} (the best possible is "
            f"{self.best_log_likelihood:z.3f}){each if for_each_token else ''}"
        )
        yield f"{prefix}mean absolute error: {shown['mean absolute error']}"
        yield f"{prefix}fraction correct: {shown['fraction correct']}"
        if self.best_log_likelihood:
            yield (
                "  That is highest for a grammar that ignores variation; compare by the first two."
            )
        if self.sampled:
            yield f"≈ marks an estimate from {self.outputs[0].trials:,} evaluations of each input."
        named = first_few(self.bounded or self.unpredicted, MOST_NAMED)
        if self.bounded:
            yield f"Attested, but harmonically bounded, and so impossible: {named}."
        elif self.unpredicted and self.sampled:
            yield f"Attested, but given no probability by sampling: {named}."
            yield "  The log-likelihood counts each as half a sample, so it may be too high."
        elif self.unpredicted:
            yield f"Attested, but given no probability: {named}."


def _bounded(tableaux: Tableaux, grammar: Grammar) -> Iterator[str]:
    """The `bounded_forms` by name, each with the rivals that bound its first parse."""
    for form in bounded_forms(tableaux, grammar).tolist():
        found = bounded(tableaux, form, grammar.theory)
        assert found
        rivals = " and ".join(tableaux.candidates[rival] for rival in found.by)
        yield f"{tableaux.inputs[tableaux.owners[form]]} → {tableaux.outputs[form]} (by {rivals})"


def _with_the_rest(
    tableaux: Tableaux, outputs: list[PredictedOutput], chances: Floats
) -> Iterator[PredictedOutput]:
    """After each input's forms in MaxEnt, a line for any that Gen makes besides."""
    rest = of_the_rest(tableaux, chances, np.full(len(chances), True))
    for span, chance in zip(tableaux.spans, rest.tolist(), strict=True):
        yield from outputs[span.start : span.stop]
        if chance > ROUNDING:
            yield replace(outputs[span.start], candidate=THE_REST, observed=0.0, predicted=chance)


@dataclass(frozen=True)
class Prediction(Fit):
    """The answer of `predict`: a grammar, and how it fits some tableaux."""

    theory: str
    noise: str
    weights: dict[str, float]
    strata: Strata | None
    grammar: Grammar | None = field(repr=False, metadata=UNLISTED)
    notes: list[str]

    @classmethod
    def of_weights(
        cls,
        fit: Fit,
        theory: Theory,
        weights: dict[str, float],
        grammar: Grammar | None,
        **more: Any,
    ) -> Self:
        return cls(
            **{measure.name: getattr(fit, measure.name) for measure in fields(Fit)},
            theory=theory.name.lower(),
            noise=grammar.noise.name if grammar else "none",
            weights=weights,
            strata=strata_of(weights) if theory is Theory.OT else None,
            grammar=grammar,
            **more,
        )

    def json(self) -> dict[str, Any]:
        """Its JSON, which has `strata` only in OT."""
        return {key: value for key, value in super().json().items() if key != "strata" or value}

    def document(self) -> Document:
        if self.grammar:
            yield from document_of(self.grammar)
        yield ""
        yield from super().document()
        yield from map(Note, self.notes)

    def plot_fit(self) -> "Figure":
        """Observed against predicted shares, with the worst-fitted forms named."""
        from analysis.documents.figures.shares import observed_and_predicted

        if self.log_likelihood is None:
            raise InputError("a figure of the fit needs observed frequencies, and there are none")
        return observed_and_predicted({name: fit.shares() for name, fit in self._panels().items()})

    def _panels(self) -> dict[str, Fit]:
        """The fits that `plot_fit` draws, by title."""
        return {self.grammar.description if self.grammar else "": self}


def apply_grammar(grammar: Grammar, tableaux: Tableaux) -> Prediction:
    """What a grammar predicts for tableaux with its constraints, in any order; and how well.

    Parameters
    ----------
    grammar : from `train`, a run or `read_grammar`.
    tableaux : with or without frequencies.

    Examples
    --------
    >>> grammar = Grammar("maxent", {"C1": 2, "C2": 1})
    >>> found = apply_grammar(grammar, Tableaux.from_matrix([[1, -1]]))
    >>> round(found.log_likelihood, 3)
    -0.313
    """
    fit = Fit.under(grammar, tableaux)
    weights = {name: grammar.values[name] for name in tableaux.constraints}
    notes = [_about_words(grammar, tableaux)] if grammar.by_word else []
    notes += cautions_of(tableaux.scope)
    return Prediction.of_weights(fit, grammar.theory, weights, grammar, notes=notes)


def _about_words(grammar: Grammar, tableaux: Tableaux) -> str:
    words, of_inputs = tableaux.sets.distinct_words
    known = len(set(of_inputs[tableaux.owners[are_known(tableaux, grammar.by_word)]].tolist()))
    return (
        f"The grammar knows {known:,} of these {counted(len(words), 'word')}, and uses their own "
        "adjustments. A new word gets the mean of the shares that words like it would have."
    )
