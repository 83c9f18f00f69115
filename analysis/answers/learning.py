"""Training one learner on a user's tableaux, and testing it."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any, NamedTuple, TypeVar

from analysis.answers import cautions
from analysis.answers.learned import Learned
from analysis.answers.prediction import Fit
from analysis.answers.uncertainty import Sampling, with_intervals, with_standard_errors
from analysis.documents.shown import cautions_of
from analysis.theory.theorems import Guarantee
from learners.base import InputError, Settings
from learners.engines import ENGINES, trainer_of
from learners.grammars.by_word import WordSpread, check_adjustable
from learners.grammars.grammar import Grammar
from learners.grammars.growing import with_every_candidate
from learners.grammars.theory import Theory
from learners.rules import BatchMaxEnt
from learners.rules.base import Rule
from learners.tableaux import Tableaux
from learners.tableaux.folds import HeldOut
from learners.tableaux.tableaux import full_names
from learners.training.defaults import usual_learner
from learners.training.learner import Learner
from learners.training.scoring import grammar_of, predictions
from learners.training.task import Task
from learners.training.trainer import MAX_ERRORS, Run

S = TypeVar("S", bound=Settings)


def train(
    tableaux: Tableaux,
    rule: Rule | str,
    *,
    seed: int = 0,
    max_errors: int | None = None,
    engine: str = "auto",
    test: Tableaux | None = None,
    by_word: str | Sequence[str] = (),
    **settings: Any,
) -> Learned:
    """Train one learner as `erclab learn` does, and say how well its `grammar` fits.

    Parameters
    ----------
    tableaux, rule, seed, max_errors, engine : as for `learn`.
    test : other tableaux to test the grammar on.
    by_word : for batch MaxEnt, the constraints to whose weights each word has its own adjustment.
    settings : those of `learn`, with the defaults of `usual_settings`; and these.
        holdout : the share of the data to test on, and not train on.
        folds : test on each of so many parts in turn, after training on the others.
        split_by, split_seed : whether those parts are of "inputs" or "tokens", and which.
        bootstrap : the number of samples of the data from which to find 95% intervals.
        independent_tokens : whether standard errors and intervals ignore that words may differ.
        resample : "inputs", or "tokens" for a bootstrap with `independent_tokens`.

    Examples
    --------
    >>> train(read_tableaux("examples/deletion.csv"), "nhg").mean_absolute_error < 0.02
    True
    """
    if not isinstance(tableaux, Tableaux):
        raise InputError("the data must be Tableaux, such as read_tableaux gives for a file")
    held_out, sampling = _taken(HeldOut, settings), _taken(Sampling, settings)
    learner = usual_learner(tableaux, rule, **settings)
    if seed < 0:
        raise InputError("the seed cannot be negative")
    if by_word and tableaux.gen:
        tableaux = replace(with_every_candidate(tableaux, "adjustments by word need"), gen=None)
    training = _Training(learner, engine, max_errors, _adjusted(by_word, tableaux, learner))
    if held_out.split_by == "tokens" and not tableaux.has_counts:
        raise InputError("splitting by tokens needs whole counts, and not shares or percentages")
    folds = held_out.split(tableaux, test)
    shown = tableaux if held_out.folds else folds[0].training
    sampling.check(shown, learner, is_by_word=bool(training.adjusted))

    trained = training.on(shown, seed)
    learned = with_standard_errors(trained.learned(), sampling)
    tests = [
        (part, (training.on(rest, seed) if held_out.folds else trained).fit(part))
        for rest, part in folds
        if part
    ]
    if test is not None:
        learned = replace(learned, test=tests[0][1], tested_on="the test file")
    elif tests:
        learned = replace(learned, test=Fit.pooled(tests), tested_on=_parts(held_out, tableaux))
    if held_out.folds:
        learned = replace(
            learned, fold_log_likelihoods=[fit.log_likelihood or 0 for _, fit in tests]
        )
    return with_intervals(learned, training.grammar, sampling) if sampling.bootstrap else learned


def _taken(kind: type[S], settings: dict[str, Any]) -> S:
    return kind(**{key: settings.pop(key) for key in kind.model_fields if key in settings})


def _parts(held_out: HeldOut, tableaux: Tableaux) -> str:
    parts = "words" if tableaux.words and held_out.split_by == "inputs" else held_out.split_by
    if held_out.folds:
        return f"each of {held_out.folds} folds of the {parts}, after training on the rest"
    return f"the {parts} that were held out"


def fit_maxent(tableaux: Tableaux, **settings: Any) -> Learned:
    """Fit MaxEnt to all the frequencies at once, with standard errors.

    Parameters
    ----------
    tableaux : with frequencies.
    settings : any of these, and those of `train`.
        prior : (μ, σ) for each constraint by name, or the file that has them.
        prior_variance, prior_mean : σ² and μ for all the others.
        negative_weights : whether they are allowed (False).

    Examples
    --------
    >>> round(fit_maxent(read_tableaux("examples/deletion.csv")).log_likelihood)
    -185
    """
    return train(tableaux, BatchMaxEnt.name, **settings)


def _adjusted(by_word: str | Sequence[str], tableaux: Tableaux, learner: Learner) -> list[str]:
    """The full names of the constraints that words adjust."""
    given, names = [by_word] if isinstance(by_word, str) else by_word, full_names(tableaux)
    if not given:
        return []
    if not isinstance(learner.rule, BatchMaxEnt) or learner.max_data:
        raise InputError("adjustments by word need the rule batch_maxent, on all the data")
    if tableaux.observations.are_ambiguous:
        raise InputError("adjustments by word need observed structure")
    if not tableaux.has_counts:
        raise InputError("adjustments by word need counts of tokens, and not shares or percentages")
    if unknown := [name for name in given if name not in names]:
        raise InputError(f"by word: there is no constraint named {unknown[0]!r}")
    adjusted = list(dict.fromkeys(names[name] for name in given))
    check_adjustable(tableaux, adjusted)
    return adjusted


class _Trained(NamedTuple):
    """A finished run. A rule in dual form has no grammar."""

    task: Task
    run: Run
    grammar: Grammar | None

    def fit(self, tableaux: Tableaux) -> Fit:
        task, run, grammar = self
        if grammar:
            return Fit.under(grammar, tableaux)
        return Fit.of(tableaux, predictions(task, run.weights, tableaux), None)

    def learned(self) -> Learned:
        task, run, grammar = self
        data = task.tableaux
        fit = self.fit(data)
        by_word = grammar.by_word if grammar else {}
        if grammar and by_word:
            # The adjustments were fitted to these data, so they must not count as known.
            sds = {name: WordSpread(sd=spread.sd) for name, spread in by_word.items()}
            as_new = replace(grammar, by_word=sds).maxent_log_likelihood(data)
            fit = replace(fit, log_likelihood=as_new)
        predicted = [output.predicted for output in fit.outputs]
        counts_data = run.state and ENGINES[run.engine].counts_data
        return Learned.of_weights(
            fit,
            task.learner.rule.theory,
            dict(zip(task.examples.weight_names, run.weights.tolist(), strict=True)),
            grammar,
            rule=task.learner.rule.name,
            seed=run.seed,
            status=run.status,
            errors=run.errors,
            data_seen=run.state.data_seen if run.state and counts_data else None,
            notes=[
                *cautions.about_training(task, run),
                *cautions.about_noisy_weights(task, run, predicted),
                *cautions_of(data.scope),
            ],
            run=run,
            task=task,
            word_sd={name: spread.sd for name, spread in by_word.items()} or None,
            word_adjustments={name: spread.adjustments for name, spread in by_word.items()} or None,
        )


@dataclass(frozen=True)
class _Training:
    """All that decides a grammar, but the data and the seed."""

    learner: Learner
    engine: str
    max_errors: int | None
    adjusted: list[str]

    def grammar(self, data: Tableaux, seed: int) -> Grammar:
        grammar = self.on(data, seed).grammar
        assert grammar is not None
        return grammar

    def on(self, data: Tableaux, seed: int) -> _Trained:
        task, run, rule = Task(data, self.learner), Run(seed), self.learner.rule
        max_errors = self.max_errors or Guarantee(task).usual_max_errors
        trainer_of(task, self.engine).train([run], min(max_errors, MAX_ERRORS))
        if not self.adjusted:
            return _Trained(task, run, grammar_of(task, run.weights))
        from learners.grammars.mixed import MixedModel

        assert isinstance(rule, BatchMaxEnt)
        model = MixedModel(data, self.adjusted)
        found = model.likeliest(run.weights, rule.prior_for(data), rule.negative_weights)
        run.weights = found.weights
        values = dict(zip(data.constraints, found.weights, strict=True))
        spreads = zip(self.adjusted, found.sds, model.adjustments(found), strict=True)
        by_word = {name: WordSpread(sd=sd, adjustments=own) for name, sd, own in spreads}
        return _Trained(task, run, Grammar(Theory.MAXENT, values, by_word=by_word))
