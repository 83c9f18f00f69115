"""The data that a learner is shown, how often each is drawn, and when it has them right."""

import warnings
from dataclasses import dataclass, replace
from functools import cached_property
from typing import ClassVar

import numpy as np

from learners.base import Bools, Floats, InputError, Ints
from learners.grammars.contenders import contenders
from learners.grammars.theory import Theory
from learners.grammars.winners import winners
from learners.rules.base import Method, UpdateRule
from learners.tableaux import Tableaux
from learners.tableaux.candidates import Candidates, Pairs
from learners.training.learner import Learner


@dataclass(frozen=True)
class Examples:
    """A datum is an observation: one of the candidates that fit it must beat all that do not."""

    tableaux: Tableaux
    learner: Learner
    given_order: Ints | None = None
    # A test of every parse is dear, so a run is tested only after so many data.
    test_every: ClassVar[int] = 1000

    @staticmethod
    def of(tableaux: Tableaux, learner: Learner, order: Ints | None = None) -> "Examples":
        return (Examples if tableaux.is_hidden else KnownWinners)(tableaux, learner, order)

    def check(self) -> None:
        self.learner.rule.check(self.tableaux)
        self._check_data()
        if len(self.order) and self.order.max() >= len(self.chances):
            raise InputError(f"draw: the data are numbered 0 to {len(self.chances) - 1}")

    def _check_data(self) -> None:
        rule = self.learner.rule
        sums_over_parses = rule.traits().method is Method.MAXIMISES_LIKELIHOOD
        if rule.traits().dual or not (isinstance(rule, UpdateRule) or sums_over_parses):
            raise InputError(f"rule={rule.name} needs observed parses; `erclab check` finds some")
        if self.parse == "sum" and rule.theory is not Theory.MAXENT:
            raise InputError("parse=sum is for maxent")
        if not len(self.observed):
            raise InputError("nothing to learn: no overt form has a frequency")

    @cached_property
    def vary(self) -> bool:
        """Whether all observed outputs are data. For a categorical learner the commonest wins."""
        by_frequency = self.learner.draw == "frequencies"
        return self.learner.is_stochastic and by_frequency and self.tableaux.has_variation

    @cached_property
    def observed(self) -> Ints:
        """The outputs that are data, each by its first parse."""
        return self.tableaux.observations.outputs if self.vary else self.tableaux.winners

    @property
    def sets(self) -> Candidates:
        """The candidates, with the overt forms that this learner tells apart."""
        return self.tableaux.sets if self.vary else self._with_commonest_alike

    @cached_property
    def _with_commonest_alike(self) -> Candidates:
        """The candidates, where an input's equally common forms are one: any of them will do."""
        tableaux, sets = self.tableaux, self.tableaux.sets
        if not tableaux.has_even_outputs:
            return sets
        forms = np.where(np.isin(sets.forms, tableaux.commonest), -1, sets.forms)
        return replace(sets, overt=tuple(map(str, forms)))

    @property
    def winners(self) -> Ints:
        """The observed candidate of each datum, or the first of its parses."""
        return self.observed

    @cached_property
    def chances(self) -> Floats:
        """How often each datum is drawn, up to a common factor."""
        if self.learner.draw != "frequencies":
            return np.ones(len(self.winners))
        return self._counts()

    def _counts(self) -> Floats:
        """The tokens of each datum. The outputs that are data share those of the others."""
        if self.vary:
            return self.tableaux.frequencies[self.observed]
        inputs = self.tableaux.owners[self.observed]
        tokens = self.tableaux.by_input(self.tableaux.frequencies)[self.observed]
        return tokens / np.bincount(inputs)[inputs]

    @cached_property
    def order(self) -> Ints:
        """The data to present in turn; empty when they are drawn at random."""
        if self.given_order is not None:
            return self.given_order
        draw = self.learner.draw
        if draw == "cycle":
            return np.arange(len(self.chances))
        return np.array(draw if isinstance(draw, tuple) else (), dtype=np.int64)

    @property
    def parse(self) -> str:
        """How the winner is chosen among the candidates that fit."""
        return self.learner.parse or ("sum" if self.learner.rule.theory is Theory.MAXENT else "rip")

    @property
    def features(self) -> Ints:
        """What the weights apply to, for each candidate."""
        return self.tableaux.marks

    @property
    def weigh_constraints(self) -> bool:
        return self.features is self.tableaux.marks

    @property
    def denominator(self) -> int:
        """What `features` must be divided by."""
        return self.tableaux.sets.denominator if self.weigh_constraints else 1

    @property
    def weight_names(self) -> list[str]:
        """The constraints, or for a rule in dual form the numbered rows."""
        if self.weigh_constraints:
            return list(self.tableaux.constraints)
        pairs = enumerate(zip(*self.pairs, strict=True))
        return [f"{row}. {self.tableaux.name_pair(*pair)}" for row, pair in pairs]

    @cached_property
    def pairs(self) -> Pairs:
        """Raises InputError unless each form that was heard has just one parse."""
        if self.vary and not self.tableaux.observations.are_ambiguous:
            return self.tableaux.pairs(self.observed)
        return self.tableaux.pairs()

    @cached_property
    def rows(self) -> Ints:
        """For each of the `pairs`, the loser's features less the winner's."""
        return np.ascontiguousarray(self.pairs.differences(self.features))

    @cached_property
    def starts(self) -> Ints:
        """Datum d has rows `starts[d]` to `starts[d + 1]`: none, unless its winner is known."""
        return np.zeros(len(self.winners) + 1, dtype=np.int64)

    @property
    def equal_candidates(self) -> Floats:
        """For each datum, how many of the candidates that compete are in none of its rows."""
        if not self._are_whole_tableaux:
            return np.ones(len(self.rows))
        sizes = np.diff(self.tableaux.starts)[self.tableaux.owners[self.observed]]
        return (sizes - np.diff(self.starts)).astype(np.float64)

    @property
    def _are_whole_tableaux(self) -> bool:
        """Whether a datum's winner meets all its rivals, and not just one."""
        return True

    @cached_property
    def extreme_rows(self) -> Ints:
        """Rows as large and as varied as any that an update can meet."""
        largest = self.tableaux.sets.ranges.max(axis=0).clip(min=1)
        return np.where(np.tri(self.tableaux.n), largest, -largest)

    @property
    def are_even_rows(self) -> bool:
        """The paper's protocol: each datum is one row, true, and as likely as any other."""
        one_row_each = (np.diff(self.starts) == 1).all()
        at_random = self.learner.draw in ("frequencies", "uniform")
        evenly = (self.chances == self.chances[0]).all()
        return bool(one_row_each and at_random and evenly and not self.learner.corruption)

    @property
    def stop_when_learned(self) -> bool:
        """Whether a run ends once its grammar is right."""
        return self.learner.stop != "never" and not self.vary

    @property
    def ignore_bounded_rivals(self) -> bool:
        """A weight of zero lets a bounded rival tie, but a learner may be unable to produce it.

        Every tie counts where forms are ambiguous, as in the field's benchmark, and in the accuracy
        of a run that trains to its end.
        """
        harmony = self.learner.rule.traits().harmony
        if not (harmony and harmony.respects_bounding):
            return False
        return self.stop_when_learned and not self.tableaux.observations.are_ambiguous

    @cached_property
    def equals(self) -> Ints:
        """For each candidate, the first that wins together with it, whatever their forms.

        Those have equal violations, so no grammar could part them. Bounded ones do not win at all.
        """
        sets = self.tableaux.sets
        if not self.tableaux.observations.are_ambiguous:
            return sets.first_equal
        can_win = contenders(sets, self.learner.rule.theory)
        return np.where(can_win, sets.first_equal, np.arange(len(sets.candidates)))

    def right(self, weights: Floats, least_lead: float, rounding: float) -> Bools:
        """For each input's commonest form, whether a parse beats the rivals of every other form."""
        marks, theory = self.tableaux.marks, self.learner.rule.theory
        forms = self._with_commonest_alike.forms
        is_given = np.full(len(forms), False)
        for parse in self._hopeful_parses(weights):
            if not is_given[forms[parse]]:
                rivals = self._rivals[forms[parse]]
                leads = theory.scores(marks[rivals] - marks[parse], weights, rounding)
                win_together = self.equals[rivals] == self.equals[parse]
                is_given[forms[parse]] = ((leads > least_lead) | win_together).all()
        return is_given[self.tableaux.winners]

    @property
    def tested(self) -> Ints:
        """The output that each answer of `right` is about."""
        return self.tableaux.winners

    def accuracy(self, right: Bools) -> float:
        return float(right.mean())

    def _hopeful_parses(self, weights: Floats) -> Ints:
        """The parses that are worth testing: a parse that another beats can do no better."""
        parses, starts = self._parses
        marks, theory = self.tableaux.marks[parses], self.learner.rule.theory
        # Any order of tied constraints will do, and is much quicker than all of them.
        ranks = weights.argsort(kind="stable").argsort().astype(np.float64)
        optima = np.flatnonzero(
            winners(theory, marks, starts, ranks if theory is Theory.OT else weights)
        )
        best = np.repeat(optima[optima.searchsorted(starts[:-1])], np.diff(starts))
        return parses[~theory.right(marks - marks[best], weights)]

    @cached_property
    def _parses(self) -> tuple[Ints, Ints]:
        """The parses of each commonest form in turn, and where each form's begin."""
        parses = [self._with_commonest_alike.parses(form) for form in self.tableaux.winners]
        return np.concatenate(parses), np.cumsum([0, *map(len, parses)])

    @cached_property
    def _rivals(self) -> dict[int, Ints]:
        """For each commonest form, the candidates of other forms that it must beat."""
        sets, rivals = self._with_commonest_alike, {}
        for form in self.tableaux.winners:
            others = np.array(sets.spans[sets.owners[form]])
            others = others[sets.forms[others] != form]
            if self.ignore_bounded_rivals:
                others = others[contenders(sets, self.learner.rule.theory)[others]]
            rivals[form] = others
        return rivals


class KnownWinners(Examples):
    """The case in which one candidate fits each observation, so that the data are fixed rows.

    A datum is a winner with one of its rivals, or with all its tableau.
    """

    test_every = 0  # whenever the answer may have changed

    def _check_data(self) -> None:
        if not len(self.rows):
            raise InputError("nothing to learn: no observed output has a rarer rival that differs")
        if self.learner.restart_every:
            raise InputError("restart_every is for data with hidden structure")
        if self.learner.rule.traits().harmony and self.tableaux.has_even_outputs and not self.vary:
            raise InputError(
                f"rule={self.learner.rule.name} cannot learn outputs that are equally common "
                "unless it has noise, and draws them by their frequencies"
            )
        if self.learner.parse:
            ignored = f"parse={self.learner.parse} is ignored: these data have no hidden structure"
            warnings.warn(ignored, stacklevel=2)

    @cached_property
    def observed(self) -> Ints:
        return self.tableaux.observations.outputs if self.vary else self.tableaux.commonest

    @property
    def sets(self) -> Candidates:
        return self.tableaux.sets

    @property
    def winners(self) -> Ints:
        return self.observed if self._are_whole_tableaux else self.pairs.winners

    def _counts(self) -> Floats:
        counts = super()._counts()
        if self._are_whole_tableaux:
            return counts
        rivals = np.diff(self._first_rows)
        return np.repeat(counts, rivals) / np.repeat(rivals, rivals)

    @property
    def parse(self) -> str:
        return "rip"

    @cached_property
    def features(self) -> Ints:
        return self.learner.rule.features(self.tableaux.marks, self.pairs)

    @cached_property
    def starts(self) -> Ints:
        return self._first_rows if self._are_whole_tableaux else np.arange(len(self.rows) + 1)

    @cached_property
    def extreme_rows(self) -> Ints:
        return self.rows

    @cached_property
    def equals(self) -> Ints:
        """A rival with the winner's violations is in no row, so none needs excusing."""
        return np.arange(len(self.tableaux.candidates))

    def right(self, weights: Floats, least_lead: float, rounding: float) -> Bools:
        """For each row, whether its winner is ahead."""
        right = self.learner.rule.theory.scores(self.rows, weights, rounding) > least_lead
        return right | (self.rows >= 0).all(axis=1) if self.ignore_bounded_rivals else right

    @property
    def tested(self) -> Ints:
        return self.pairs.winners

    def accuracy(self, right: Bools) -> float:
        """The share right of the commonest outputs' rows. With variation, the others clash."""
        counted = right[self._commonest_rows]
        return float(counted.mean()) if len(counted) else 1.0

    @cached_property
    def _commonest_rows(self) -> Bools:
        winners, losers = (np.isin(side, self.tableaux.commonest) for side in self.pairs)
        return winners & ~losers

    @cached_property
    def _first_rows(self) -> Ints:
        """Where each observed output's rows begin, and where the last ones end."""
        return np.append(np.searchsorted(self.pairs.winners, self.observed), len(self.rows))

    @property
    def _are_whole_tableaux(self) -> bool:
        # A variant of harmony is a way to choose among all the candidates.
        return self.learner.loser == "optimum" or self.learner.rule.traits().harmony is not None
