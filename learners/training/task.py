"""A learner's settings, worked out for one set of tableaux."""

from copy import copy
from functools import cached_property
from typing import Self

import numpy as np

from learners.base import Bools, Floats, InputError, Ints
from learners.grammars.theory import Theory
from learners.rules.base import UpdateRule
from learners.rules.calling import first_state
from learners.rules.maxent import BatchMaxEnt
from learners.tableaux import Tableaux
from learners.training.arithmetic import Arithmetic
from learners.training.examples import Examples, KnownWinners
from learners.training.learner import Learner
from learners.training.listing import listed_for, needs_graphs, needs_production
from learners.training.schedule import Schedule


class Task:
    def __init__(self, tableaux: Tableaux, learner: Learner, order: Ints | None = None) -> None:
        """`order` lists the data to present, in place of the learner's way of drawing them."""
        tableaux = listed_for(learner, tableaux)
        self.tableaux, self.learner = tableaux, learner
        self.examples = Examples.of(tableaux, learner, order)
        self.schedule = Schedule.of(self.examples)
        self.arithmetic = Arithmetic(self.examples, self.schedule)

    def check(self) -> None:
        """Raise InputError if the learner cannot be trained on these tableaux."""
        self.examples.check()
        self.arithmetic.check()
        learner, rule = self.learner, self.learner.rule
        if len(self.first_rule_state) and (learner.rate_factors or learner.restart_every):
            raise InputError(
                f"rule={rule.name} keeps a state, so it takes no rate_factors or restarts"
            )
        if (
            isinstance(rule, UpdateRule)
            and rule.says_when_to_update
            and rule.theory is Theory.MAXENT
        ):
            raise InputError(f"rule={rule.name} is MaxEnt, so chance decides when it updates")
        if isinstance(rule, BatchMaxEnt) and not self.schedule.max_data:  # a sample has counts
            rule.check_prior_on_shares(self.tableaux)
        if self.tableaux.apriori and rule.theory is not Theory.OT:
            raise InputError(
                f"a priori rankings are for OT, and rule={rule.name} could not keep them; "
                "leave them out"
            )

    @property
    def version(self) -> int:
        """The last change to what a seed gives for this learner on such data, on any engine."""
        return max(self.learner.version, 3 if self.tableaux.has_even_outputs else 1)

    def until(self, max_data: int) -> Self:
        """The same task, for a run that is to go on past its end."""
        longer = copy(self)
        longer.schedule = self.schedule.until(max_data)
        return longer

    @property
    def has_one_rate(self) -> bool:
        """Whether one rate serves all the data, and all the constraints."""
        return len(self.schedule.periods) == 1 and not self.learner.rate_factors

    @property
    def needs_production(self) -> bool:
        return needs_production(self.learner, self.tableaux)

    @property
    def needs_graphs(self) -> bool:
        return needs_graphs(self.learner, self.tableaux)

    @property
    def has_fixed_rows(self) -> bool:
        """Whether `examples.rows` are all that it can update on, as theorems and audits assume."""
        return isinstance(self.examples, KnownWinners) and not self.needs_graphs

    @cached_property
    def first_rule_state(self) -> Floats:
        rule = self.learner.rule
        return (
            first_state(rule, self.arithmetic.start, self.arithmetic.rows_to_expect)
            if isinstance(rule, UpdateRule)
            else np.zeros(0)
        )

    def right(self, values: Floats, room: float = 0) -> Bools:
        """Which rows the noise-free grammar gets right, or with hidden structure which forms.

        The values are in the task's unit. A lead that is too small by less than `room` is enough.
        """
        harmony, arithmetic = self.learner.rule.traits().harmony, self.arithmetic
        weights = harmony.weights(values, arithmetic.unit) if harmony else values
        return self.examples.right(
            weights, arithmetic.least_lead(weights) - room, arithmetic.rounding
        )
