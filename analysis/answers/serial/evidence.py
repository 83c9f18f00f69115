"""From inputs and final outputs alone, the sets of derivations that fit."""

import time
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import partial
from itertools import islice
from typing import Any, NamedTuple

from analysis.answers.base import named_grammar
from analysis.answers.evidence import Derived, HeardForm, TiedOutputs
from analysis.answers.serial.impasse import impasse
from analysis.answers.serial.steps import ENDLESS, SerialSystem, name_derivation
from analysis.answers.verdicts import DIRECTIONAL_IS_OT, Evidence, Verdict
from analysis.theory.budget import SearchLimitError
from analysis.theory.conflicts import small_conflict
from analysis.theory.derivations import MAX_FORMS, Course, Derivation
from learners.base import InputError, Ints
from learners.grammars.theory import Theory
from learners.phonology.system import Datum, at
from learners.phonology.typed import Output

CUT_SHORT = (
    f"The search ran out of time, or met over {MAX_FORMS:,} forms, so it is incomplete; see "
    "--seconds."
)


def serial_evidence(serial: SerialSystem, theory: Theory, seconds: float, most: int) -> Evidence:
    """What the observed forms ask of a grammar, from at most so many sets of derivations."""
    undecided = Verdict(theory, None, is_serial=True)
    if theory is Theory.HG and serial.is_directional:
        return Evidence(replace(undecided, obstacle=DIRECTIONAL_IS_OT), serial.known, sets=[])
    search = _SearchForForms(serial, theory, seconds)
    sets, obstacle = search.first_sets(most)
    if any(one.ties for one in sets):
        untied, cause = search.first_sets(most, allows_ties=False)
        sets, obstacle = (untied, cause) if untied or cause == CUT_SHORT else (sets, obstacle)
    verdict = replace(undecided, obstacle=obstacle)
    if not sets:
        if not obstacle:
            verdict = search.with_conflict(replace(verdict, fits=False))
        return Evidence(verdict, serial.known, sets=[])

    first, *others = sets
    grammar = named_grammar(theory, serial.constraints, first.grammar)
    is_shared = [
        all(
            course.winners[step][0] in other.courses[form][1].winners.get(step, ())
            for other in others
        )
        for form, (_, course) in enumerate(first.courses)
        for step in course.numbers
    ]
    verdict = replace(verdict, grammar=grammar, derivations=first.derivations, ties=first.ties)
    return Evidence(
        replace(verdict, fits=True),
        serial.tableaux(first.courses),
        steps=partial(serial.step_tables, first.courses),
        ties=[
            TiedOutputs(name, list(one.outputs))
            for name, one in first.courses
            if len(one.outputs) > 1
        ],
        sets=list({str(one.derivations): one.derivations for one in sets}.values()),
        alternatives=[other.rows for other in others],
        disputed=[index for index, shared in enumerate(is_shared) if not shared],
    )


class _DerivationSet(NamedTuple):
    """A derivation for each observed form, with all that they ask and a grammar that gives them."""

    courses: list[tuple[str, Course]]  # each with the name of its input
    derivations: list[Derived]
    rows: Ints
    grammar: list[Any]
    ties: list[TiedOutputs]  # of heard forms with unheard ones


class _SearchForForms:
    """One theory's search for derivations that end in a most frequent output of each input."""

    def __init__(self, serial: SerialSystem, theory: Theory, seconds: float) -> None:
        self._serial = serial
        self._search, self._deadline = serial.search(theory), time.monotonic() + seconds
        self._data = [datum for datum in serial.data if datum.heard]
        if not self._data:
            raise InputError(
                f"{serial.system.name}: no input has an output; give [data] or --forms"
            )
        self._outputs = list(map(_commonest, self._data))
        # Short words have few derivations, and narrow the search for the long ones.
        forms = range(len(self._data))
        self._order = sorted(forms, key=lambda form: len(self._data[form].word.segments))

    def first_sets(self, most: int, allows_ties: bool = True) -> tuple[list[_DerivationSet], str]:
        """At most so many sets, and what kept the search from its end."""
        sets, obstacle = [], ""
        try:
            for found, region in islice(self._courses(self._order, allows_ties), most):
                sets.append(self._set_of(found, region))
        except SearchLimitError:
            obstacle = CUT_SHORT
        if self._search.endless:
            obstacle = ENDLESS
        elif len(sets) == most:
            obstacle = f"The search stopped at {most:,} sets of derivations, so it is incomplete."
        return sets, obstacle

    def _set_of(self, found: tuple[Course, ...], region: Any) -> _DerivationSet:
        courses, derivations, ties = [], [], []
        for form, course in sorted(zip(self._order, found, strict=True)):
            name, way = self._data[form].name, self._derivation(form, course)
            courses.append((name, course.led_by(way)))
            derivations.append(name_derivation(name, way))
            if unheard := self._unheard(form, course):
                ties.append(TiedOutputs(name, [way[-1].candidate.spelled(), *unheard]))
        grammars = self._search.grammars
        rows, grammar = grammars.rows_of(region), grammars.one_of(region)
        return _DerivationSet(courses, derivations, rows, grammar, ties)

    def with_conflict(self, verdict: Verdict) -> Verdict:
        """The verdict, with a few forms that no grammar derives; or one, and its impasse."""
        forms, is_minimal = small_conflict(self._order, lambda forms: any(self._courses(forms)))
        texts = [" or ".join(output.text for output in self._outputs[k]) for k in forms]
        conflict = list(map(HeardForm, (self._data[k].name for k in forms), texts))
        if len(forms) == 1:
            datum, outputs = self._data[forms[0]], self._outputs[forms[0]]
            verdict = replace(
                verdict, impasse=impasse(self._serial, verdict.theory, datum, outputs)
            )
        return replace(verdict, conflict=conflict, is_minimal=is_minimal)

    def _courses(
        self, forms: Sequence[int], allows_ties: bool = True
    ) -> Iterator[tuple[tuple[Course, ...], Any]]:
        def fits(index: int, course: Course) -> bool:
            is_allowed = allows_ties or not self._unheard(forms[index], course)
            return is_allowed and bool(self._derivation(forms[index], course))

        return self._search.courses([self._data[form].word for form in forms], fits, self._deadline)

    def _unheard(self, form: int, course: Course) -> list[str]:
        """The outputs of the course that are no observed form."""
        heard = [output for output, count in self._data[form].heard.items() if count]
        return [
            surface
            for surface, way in course.outputs.items()
            if not any(output.fits(way[-1].candidate) for output in heard)
        ]

    def _derivation(self, form: int, course: Course) -> Derivation:
        """A derivation of the course that ends in the observed form. It is empty if none does."""
        for way in course.outputs.values():
            if any(output.fits(way[-1].candidate) for output in self._outputs[form]):
                return way
        return ()


def _commonest(datum: Datum) -> list[Output]:
    most = max(datum.heard.values())
    outputs = [output for output, count in datum.heard.items() if count == most]
    if any(output.spelling.correspondence for output in outputs):
        with at(datum.place):
            raise InputError("a derivation's output has no marks of deletion or insertion")
    return outputs
