"""The engine for an update rule whose own output may be any candidate of a system's graphs."""

from collections.abc import Iterator
from functools import cache, partial
from typing import Any

import numpy as np

from learners.base import Floats, InputError, Ints, Words
from learners.grammars.growing import RankedOptima, Rivals, in_hg, in_ot
from learners.grammars.theory import Theory
from learners.graphs.graph import Graph
from learners.graphs.layout import ROW
from learners.rules.base import UpdateRule
from learners.rules.calling import arguments_taken, settings_of
from learners.training.engine import Engine, State
from learners.training.task import Task

# A weight at the floor counts as up to this share of the largest, so that only a contender wins.
JUST_ABOVE_ZERO = 1e-7
# The best path is found within a slack at each arc. So a lead of up to this many slacks is a tie.
SLACKS_IN_A_TIE = 100


class OnGraphs(Engine):
    """An engine that finds the learner's output, and its parse, as a shortest path or a sample.

    Weights that leave no best candidate or no finite sum are an error too. Its row prefers the
    winner on the constraints that the loops violate, and so leads away from such weights.
    """

    name = "graph"
    version = 5
    data_per_call = 2**12

    @classmethod
    def refusal(cls, task: Task) -> str | None:
        learner, rule, gen = task.learner, task.learner.rule, task.tableaux.gen
        if not (task.needs_graphs and gen and isinstance(rule, UpdateRule)):
            return "it is for a system whose candidates are too many to list"
        needing_a_list = {
            "corruption": learner.corruption,
            "stop=robust": learner.stop == "robust",
            "restart_every": learner.restart_every,
            "rate_factors": learner.rate_factors,
            "an a priori ranking": task.tableaux.apriori,
            f"parse={learner.parse}": learner.parse in ("rrip", "eip"),
            "a margin, or a rule's own needs_update,": rule.says_when_to_update,
            "a fraction of a violation": gen.graphs.denominator > 1,
        }
        for name in filter(needing_a_list.get, needing_a_list):
            return f"{name} needs a list of the candidates; limit Gen with --max-changes"
        return learner.noise.why_not_drawn()

    @classmethod
    def seconds_per_error(cls, task: Task) -> float:
        return 1e-4

    def __init__(self, task: Task, skip: bool = True) -> None:
        from learners.grammars import draws
        from learners.training.drawing import draw_until

        super().__init__(task)
        gen, rule, heard = task.tableaux.gen, task.learner.rule, task.examples.winners
        assert gen and isinstance(rule, UpdateRule)
        self._draws, self._draw_until = draws, draw_until
        self._graphs, self._rule, self._settings = gen.graphs, rule, settings_of(rule)
        self._harmony, self._step_size = rule.traits().harmony, cache(task.arithmetic.step_size)
        self._inputs = task.tableaux.owners[heard]
        self._forms = list(map(gen.form_of, heard.tolist()))
        self._parses = gen.parts(heard, self._inputs)
        self._rivals, self._of_commonest = cache(self._rivals_of), Rivals(task.tableaux).of
        self._every, self._times = np.full(len(heard), True), np.zeros(len(heard))
        self._last_unlearned = 0

    def advance(self, states: list[State], max_errors: list[int]) -> None:
        for state, limit in zip(states, max_errors, strict=True):
            state.learned, end = self._has_learned(state), self.last_datum(state)
            while not state.learned and state.errors < limit and state.data_seen < end:
                self._learn_from_next(state)

    def _learn_from_next(self, state: State) -> None:
        rule, arithmetic, generators = self._rule, self.task.arithmetic, state.generators
        period = self.task.schedule.period_after(state.data_seen)
        datum, state.data_seen = self._draw_until(
            self.source, generators, self._every, self._times, state.data_seen, state.data_seen + 1
        )
        noisy = state.values + self._noise(generators, period.noise * arithmetic.unit)
        if rule.theory is Theory.MAXENT:
            row = self._against_a_sample(datum, noisy / arithmetic.unit, generators)
        else:
            row = self._against_the_best(datum, self._weights(noisy, generators))
        if row is not None:
            before = state.values.copy()
            own = state.values, row.astype(np.float64), noisy, self._step_size(period.rate)
            offered = *own, self._settings, state.rule_state, state.data_seen
            rule.update(*offered[: arguments_taken(rule.update)])  # type: ignore[arg-type]
            arithmetic.check_range(state.values)
            is_stuck = rule.theory is Theory.HG and (state.values == before).all()
            if is_stuck and rule.theory.right(row[None], self._weights(noisy))[0]:
                raise InputError(
                    f"the weights of rule={rule.name} are so far apart that a path's sum loses the "
                    "light ones; limit Gen with --max-changes, so that its candidates are listed"
                )
            state.errors += 1
            state.learned = self._has_learned(state)

    def _noise(self, generators: Words, size: float) -> Floats | float:
        if not size:
            return 0
        if self.task.learner.noise.shape == "uniform":
            return size * (2 * self._draws.uniforms(generators, self.task.tableaux.n) - 1)
        return size * self._draws.normals(generators, self.task.tableaux.n)

    def _weights(self, values: Floats, generators: Words | None = None) -> Floats:
        if not self._harmony:
            return values
        weights = self._harmony.weights(values, self.task.arithmetic.unit)
        if not self._harmony.respects_bounding:
            return weights
        shares = 1 if generators is None else self._draws.uniforms(generators, len(values))
        return np.where(weights > 0, weights, JUST_ABOVE_ZERO * (weights.max() or 1) * shares)

    def _against_a_sample(self, datum: int, weights: Floats, generators: Words) -> Ints | None:
        graphs, uniforms = self._graphs, partial(self._draws.uniforms, generators)
        graph, costs = graphs.of_inputs[self._inputs[datum]], graphs.costs(weights)
        if (taken := graph.chances(costs)) is None:
            return self._against_loops(graph, weights)
        if graphs.fits(output := graph.sample(taken, uniforms), self._forms[datum]):
            return None
        parses = self._parses[datum]
        taken = parses.chances(costs)
        assert taken is not None
        loser, winner = graphs.marks_of([output, parses.sample(taken, uniforms)])
        return loser - winner

    def _against_the_best(self, datum: int, values: Floats) -> Ints | None:
        """A row on which the best parse is not ahead. A tie is an error, as in `stream`."""
        graphs, theory, rounding = self._graphs, self._rule.theory, self.task.arithmetic.rounding
        order = np.argsort(-values, kind="stable")
        costs, slack = in_ot(graphs, order) if theory is Theory.OT else in_hg(graphs, values)
        # Weights at the floor stand for zero, and are meant to decide by so little.
        harmony = self._harmony
        has_floor = harmony and harmony.respects_bounding and not harmony.exponential
        tie = 0 if has_floor else SLACKS_IN_A_TIE * slack
        for rows in self._rows_of_optima(datum, values, costs, slack):
            for row in rows[(theory.scores(rows, values, rounding) <= tie) & rows.any(axis=1)]:
                return row
        return None

    def _rows_of_optima(self, datum: int, values: Floats, *criteria: Any) -> Iterator[Ints]:
        """One best rival against the best parse; and then any others that tie with that rival."""
        graphs, rivals, is_ot = self._graphs, self._rivals(datum), self._rule.theory is Theory.OT
        if rivals.is_empty:
            return
        parse, rival = self._parses[datum].one_best(*criteria), rivals.one_best(*criteria)
        if not (parse and rival):
            yield self._against_loops(rivals, values)[None]
            return
        loser, winner = graphs.marks_of([rival, parse])
        yield (loser - winner)[None]
        if is_ot and len(np.unique(values)) < len(values):
            others = [
                part.one_best(*criteria) or () for part in RankedOptima(graphs, values).of(rivals)
            ]
            yield graphs.marks_of(others) - winner
        elif not is_ot and (loser == winner).all():
            yield (rivals.best(*criteria) or rivals).through_each_arc(graphs.marks) - winner

    def _against_loops(self, graph: Graph, weights: Floats) -> Ints:
        """A row against loops: their negative weights, or else what all their arcs or any mark."""
        violated = self._graphs.marks[graph.arcs[graph.in_loops, ROW]] > 0
        choices = violated.any(axis=0) & (weights < 0), violated.all(axis=0), violated.any(axis=0)
        return np.array(next(filter(np.any, choices), choices[-1]), dtype=np.int64)

    def _rivals_of(self, datum: int) -> Graph:
        """The outputs that are errors. Unless it learns variation, any commonest form is right."""
        if self.task.examples.vary:
            return self._graphs.other_than(self._inputs[datum], [self._forms[datum]])
        return self._of_commonest(int(self._inputs[datum]))

    def _has_learned(self, state: State) -> bool:
        if not self.task.schedule.stops_when_learned:
            return False
        values = state.grammar_values(self.task)
        if not self.task.right(values).all():
            return False
        weights = self._weights(values)
        # The datum that was wrong last time usually still is.
        for datum in np.roll(np.arange(len(self._forms)), -self._last_unlearned).tolist():
            if self._against_the_best(datum, weights) is not None:
                self._last_unlearned = datum
                return False
        return True
