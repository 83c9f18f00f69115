"""How well a grammar's predictions fit the frequencies."""

import math
from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from learners.base import Bools, Floats, Ints
from learners.grammars.contenders import contenders
from learners.grammars.forms import of_the_rest
from learners.grammars.grammar import Grammar, fraction_correct, trials_of
from learners.grammars.growing import with_contenders
from learners.grammars.likelihood import FITTED_TIE
from learners.grammars.noise import Noise
from learners.grammars.theory import Theory
from learners.grammars.winners import shares
from learners.tableaux import Tableaux
from learners.tableaux.candidates import Pairs
from learners.tableaux.folds import Fold, with_columns_of
from learners.training.task import Task


@dataclass(frozen=True)
class Scores:
    log_likelihood: float  # −∞ if an attested form is impossible
    mean_absolute_error: float  # see `absolute_error`
    fraction_correct: float
    unpredicted: int  # attested forms that got no probability

    @classmethod
    def of(cls, tableaux: Tableaux, predicted: Floats, grammar: Grammar | None) -> Self:
        """The scores of some predictions.

        A form that sampling never produced counts as half a sample, unless it never could be.
        """
        heard, predicted = tableaux.observations.outputs, tableaux.by_form(predicted)
        chances = predicted[heard]
        unpredicted = int((chances == 0).sum())
        trials = trials_of(grammar, tableaux)
        if trials and unpredicted and not bounded_forms(tableaux, grammar).size:
            chances = np.where(chances > 0, chances, 0.5 / trials)
        logarithm = grammar.maxent_log_likelihood(tableaux) if grammar else None
        if logarithm is not None:
            unpredicted = 0
        else:
            with np.errstate(divide="ignore"):
                logarithm = float(tableaux.frequencies[heard] @ np.log(chances))
        error = absolute_error(tableaux, predicted) / forms_in_error(tableaux)
        return cls(float(logarithm), error, fraction_correct(tableaux, predicted), unpredicted)


def bounded_forms(tableaux: Tableaux, grammar: Grammar | None) -> Ints:
    """The heard forms that no noise lets a noisy grammar give, as no parse is a contender.

    A system's are numbered as in its list `with_contenders`.
    """
    if not (grammar and grammar.noise.size):
        return np.empty(0, dtype=np.int64)
    # Other noise can make a weight negative, and then any candidate can win.
    if not (grammar.theory is Theory.OT or (grammar.harmony and grammar.harmony.respects_bounding)):
        return np.empty(0, dtype=np.int64)
    listed = with_contenders(tableaux)
    can_win = listed.sets.forms[contenders(listed.sets, grammar.theory)]
    return np.setdiff1d(listed.observations.outputs, can_win)


def version_of_scores(task: Task, scored_on: Fold) -> int:
    """The last change to this learner's scores on these data: to −∞, for a bounded form."""
    grammar, parts = grammar_of(task, task.arithmetic.start), filter(None, scored_on)
    return 4 if any(bounded_forms(part, grammar).size for part in parts) else 1


def absolute_error(tableaux: Tableaux, by_form: Floats) -> float:
    """The sum over all the forms of the inputs that have data, whether or not they are listed."""
    errors, has_data = abs(by_form - tableaux.shares), tableaux.by_input(tableaux.frequencies) > 0
    if not tableaux.gen:
        return float(errors[has_data].sum())
    is_heard = tableaux.frequencies > 0
    unheard = of_the_rest(tableaux, by_form, is_heard)[tableaux.output_counts > 0]
    return float(errors[is_heard].sum() + unheard.sum())


def forms_in_error(tableaux: Tableaux) -> int:
    """What that is divided by. A system has no end of useless forms, so only the heard count."""
    if tableaux.gen:
        return len(tableaux.observations.outputs)
    return int((tableaux.output_counts[tableaux.owners[tableaux.sets.distinct_forms]] > 0).sum())


def best_log_likelihood(tableaux: Tableaux) -> float:
    """The likelihood of the observed shares themselves, with each word's trials pooled."""
    words = tableaux.sets.distinct_words[1][tableaux.owners]
    trials = np.column_stack([tableaux.sets.first_trial, words])
    _, outcome = np.unique(trials, axis=0, return_inverse=True)
    pooled = np.bincount(outcome, tableaux.frequencies)[outcome].astype(np.float64)
    heard = tableaux.observations.outputs
    return float(
        tableaux.frequencies[heard] @ np.log(pooled[heard] / tableaux.by_input(pooled)[heard])
    )


def grammar_of(task: Task, weights: Floats) -> Grammar | None:
    """The grammar of some weights; None for a rule in dual form, which weighs no constraints."""
    if not task.examples.weigh_constraints:
        return None
    rule, values = task.learner.rule, dict(zip(task.tableaux.constraints, weights, strict=True))
    return Grammar(rule.theory, values, task.learner.final_noise, rule.traits().harmony)


def predictions(task: Task, weights: Floats, tableaux: Tableaux) -> Floats:
    """What a trained learner predicts for any tableaux with its constraints."""
    if grammar := grammar_of(task, weights):
        return grammar.predict(tableaux)
    trained = task.tableaux
    marks = np.vstack([trained.violations, with_columns_of(trained, tableaux).violations])
    scale = math.lcm(trained.sets.denominator, tableaux.sets.denominator)
    # Only the rows that have caused an error count.
    used = np.flatnonzero(weights)
    pairs, rule = Pairs(*(side[used] for side in task.examples.pairs)), task.learner.rule
    features = rule.features((marks * scale).round().astype(np.int64), pairs)
    return shares(rule.theory, features[len(trained.marks) :], tableaux.starts, weights[used])


def optima(task: Task, weights: Floats, tableaux: Tableaux | None = None) -> Bools:
    """The candidates that a trained learner prefers without noise. In MaxEnt, the likeliest.

    Other `tableaux` than the task's may list other candidates of its system.
    """
    grammar, tableaux = grammar_of(task, weights), tableaux or task.tableaux
    if grammar is None:
        return predictions(task, weights, tableaux) > 0
    chances = replace(grammar, noise=Noise()).predict(tableaux)
    if grammar.theory is not Theory.MAXENT:
        return chances > 0
    likeliest = np.maximum.reduceat(chances, tableaux.starts[:-1])[tableaux.owners]
    return chances >= likeliest * (1 - FITTED_TIE)


def score(task: Task, weights: Floats, tableaux: Tableaux) -> Scores:
    return Scores.of(tableaux, predictions(task, weights, tableaux), grammar_of(task, weights))
