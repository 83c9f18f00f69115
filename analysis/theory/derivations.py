"""Harmonic Serialism: each winner is the next input, until a form wins that changes nothing.

See McCarthy, "An introduction to Harmonic Serialism". Steps that tie are all followed together, so
a grammar has exactly one `Course` for each input, and different courses share no grammar.
"""

import time
from collections.abc import Callable, Iterator, Sequence
from functools import cache, cached_property
from typing import Any, NamedTuple

import numpy as np

from analysis.theory.budget import SearchLimitError
from learners.base import Floats, Ints
from learners.grammars.contenders import contenders_in_table
from learners.grammars.narrowing import Grammars
from learners.grammars.theory import Theory
from learners.phonology.candidates import Candidate
from learners.phonology.edits import Word
from learners.phonology.steps import Steps
from learners.phonology.system import System, at
from learners.tableaux.candidates import over_one_denominator

MAX_FORMS_OF_AN_INPUT, MAX_FORMS = 2_000, 50_000
# A form may grow to so many times its input's length, and so many segments more.
MAX_GROWTH, MAX_MORE_SEGMENTS = 3, 20
Tied = tuple[int, ...]  # the candidates that win a step together
Options = Callable[["Step"], Sequence[tuple[Tied, Any]]]  # each with its demand


class Step:
    """The tableau of one form. Most forms are never reached, so it is made when it is needed."""

    def __init__(self, form: Candidate, serialism: "Serialism") -> None:
        self.form, self._serialism = form, serialism
        self.after = cache(self._after)

    @cached_property
    def candidates(self) -> list[Candidate]:
        with at(f"the step from {self.form.spelled()}"):
            return self._serialism.steps.candidates(self.form)

    @cached_property
    def violations(self) -> Floats:
        return self._serialism.evaluator.violations(self.candidates)

    @cached_property
    def marks(self) -> Ints:
        return over_one_denominator(self.violations)[0]

    def _after(self, winner: int) -> "Step | None":
        """The step that follows this winner, or None if the derivation has converged."""
        form = self._serialism.steps.next_form(self.candidates[winner])
        if form != self.form:
            return self._serialism.step_of(form)
        self._serialism.steps.check_final(self.candidates[winner])
        return None

    def options(self, theory: Theory, grammars: Grammars[Any, Any]) -> list[tuple[Tied, Any]]:
        groups: dict[bytes, list[int]] = {}
        for candidate in np.flatnonzero(contenders_in_table(self.marks, theory)).tolist():
            groups.setdefault(self.marks[candidate].tobytes(), []).append(candidate)
        rivals = self.marks[[tied[0] for tied in groups.values()]]
        return [
            (tuple(tied), grammars.demand(np.delete(rivals, pick, axis=0) - rivals[pick]))
            for pick, tied in enumerate(groups.values())
        ]


class Move(NamedTuple):
    """A step with one of its winners."""

    step: Step
    winner: int

    @property
    def candidate(self) -> Candidate:
        return self.step.candidates[self.winner]


Derivation = tuple[Move, ...]  # its last move changes nothing


class Course:
    """What becomes of one input: the winners of the steps so far, and the steps that wait."""

    def __init__(self, winners: dict[Step, Tied], waiting: tuple[Step, ...]) -> None:
        self.winners, self.waiting = winners, waiting

    def continued(self, tied: Tied) -> "Course":
        step, *waiting = self.waiting
        winners = self.winners | {step: tied}
        reached = (one for one in map(step.after, tied) if one and one not in winners)
        # Depth first, so that a form that keeps growing is soon seen.
        return Course(winners, tuple(dict.fromkeys([*reached, *waiting])))

    def led_by(self, derivation: Derivation) -> "Course":
        """This course, with a derivation's winners first among those that tie."""
        leading = {
            step: tuple(dict.fromkeys([winner, *self.winners[step]])) for step, winner in derivation
        }
        return Course(self.winners | leading, self.waiting)

    @property
    def has_outgrown(self) -> bool:
        latest = self.waiting[0]
        first = next(iter(self.winners), latest)
        longest = MAX_GROWTH * len(first.form.edits) + MAX_MORE_SEGMENTS
        return len(latest.form.edits) > longest

    @cached_property
    def _ways(self) -> dict[Step, Derivation]:
        """A shortest way to each step, from the nearest on."""
        ways: dict[Step, Derivation] = {next(iter(self.winners)): ()}
        nearest_first = list(ways)  # it grows as it is read
        for step in nearest_first:
            for winner in self.winners[step]:
                if (after := step.after(winner)) and after not in ways:
                    ways[after] = (*ways[step], Move(step, winner))
                    nearest_first.append(after)
        return ways

    @cached_property
    def outputs(self) -> dict[str, Derivation]:
        """The surface of each output, with one of its shortest derivations."""
        found: dict[str, Derivation] = {}
        for step, way in self._ways.items():
            for last in (Move(step, one) for one in self.winners[step] if not step.after(one)):
                found.setdefault(last.candidate.spelled(), (*way, last))
        return found

    @cached_property
    def numbers(self) -> dict[Step, int]:
        """Each step's number by the shortest way to it, in order; those that converge come last."""
        ways = self._ways
        return {step: len(ways[step]) + 1 for step in sorted(ways, key=self.converges_at)}

    def converges_at(self, step: Step) -> bool:
        return any(step.after(winner) is None for winner in self.winners[step])

    def derivations(self) -> Iterator[Derivation]:
        """All the derivations that visit no form twice."""

        def going_on(so_far: Derivation, step: Step) -> Iterator[Derivation]:
            for move in (Move(step, winner) for winner in self.winners[step]):
                if (after := step.after(move.winner)) is None:
                    yield (*so_far, move)
                elif all(after is not earlier.step for earlier in so_far):
                    yield from going_on((*so_far, move), after)

        return going_on((), next(iter(self.winners)))


class Serialism:
    """The steps of one system, each of which is worked out once."""

    def __init__(self, system: System, lists_bounded: bool = False) -> None:
        self.steps, self.evaluator = Steps(system, lists_bounded), system.generator.evaluator
        self._known: dict[Candidate, Step] = {}

    def step_of(self, form: Candidate) -> Step:
        if form not in self._known:
            if len(self._known) == MAX_FORMS:
                raise SearchLimitError
            self._known[form] = Step(form, self)
        return self._known[form]

    def start(self, word: Word) -> Course:
        return Course({}, (self.step_of(self.steps.first(word)),))


class Search:
    """Every way in which the grammars can take some inputs, one after another, to their ends."""

    def __init__(
        self, serialism: Serialism, grammars: Grammars[Any, Any], options: Options
    ) -> None:
        self.grammars, self._options = grammars, cache(options)
        self._start, self._continued = cache(serialism.start), cache(Course.continued)
        self.endless: list[Course] = []  # those that were given up

    def courses(
        self,
        words: Sequence[Word],
        fits: Callable[[int, Course], bool] = lambda index, course: True,
        deadline: float = np.inf,
    ) -> Iterator[tuple[tuple[Course, ...], Any]]:
        """A course that `fits` for each word, and the grammars that have them all."""

        def choices(courses: tuple[Course, ...]) -> list[tuple[tuple[Course, ...], Any]] | None:
            if time.monotonic() > deadline:
                raise SearchLimitError
            if courses and not courses[-1].waiting:
                if not courses[-1].outputs:
                    return self._given_up(courses[-1])
                if not fits(len(courses) - 1, courses[-1]):
                    return []
            if not courses or not courses[-1].waiting:
                if len(courses) == len(words):
                    return None
                courses += (self._start(words[len(courses)]),)
            *finished, last = courses
            if last.has_outgrown or len(last.winners) == MAX_FORMS_OF_AN_INPUT:
                return self._given_up(last)
            return [
                ((*finished, self._continued(last, tied)), demand)
                for tied, demand in self._options(last.waiting[0])
            ]

        return self.grammars.search(tuple[Course, ...](), choices)

    def _given_up(self, course: Course) -> list[Any]:
        self.endless.append(course)
        return []
