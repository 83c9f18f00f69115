"""The derivations that one grammar gives."""

from dataclasses import dataclass, field
from functools import partial
from itertools import islice, permutations

import numpy as np

from analysis.answers.base import UNLISTED, Handout, stated
from analysis.answers.evidence import Derived, derivation_list
from analysis.answers.serial.steps import SerialSystem, name_derivation
from analysis.documents import Document, Heading, Note, counted
from analysis.documents.tableaux import Style, slashed
from analysis.theory.budget import SearchLimitError
from analysis.theory.derivations import MAX_FORMS_OF_AN_INPUT, Course, Search, Serialism, Step, Tied
from learners.base import InputError
from learners.grammars.grammar import Grammar
from learners.grammars.narrowing import Rankings
from learners.grammars.theory import Theory
from learners.grammars.winners import winners
from learners.phonology.system import Datum

MOST_DERIVATIONS, MOST_ORDERS, MOST_FORMS_SHOWN = 20, 1_000, 5


@dataclass(frozen=True)
class DerivedInput:
    """What a grammar makes of one input."""

    input: str
    outputs: list[str]  # several, if steps tie or the grammar leaves constraints unranked
    observed: list[str]
    is_right: bool | None  # whether it gives the observed outputs and no others
    derivations: list[Derived]
    has_more_derivations: bool
    course: Course = field(repr=False, metadata=UNLISTED)


@dataclass(frozen=True)
class Derivations(Handout):
    """The answer of `predict` in Harmonic Serialism: derivations, and not probabilities."""

    _title = "Derivations in Harmonic Serialism"

    theory: str
    weights: dict[str, float]
    outcomes: list[DerivedInput]
    grammar: Grammar = field(repr=False, metadata=UNLISTED)
    serial: SerialSystem = field(repr=False, metadata=UNLISTED)

    def document(self) -> Document:
        return self._page("violation")

    def _page(self, style: Style) -> Document:
        yield f"Harmonic Serialism, in {self.grammar.description}:"
        yield f"  {stated(self.grammar)}"
        yield ""
        yield Heading("Derivations")
        yield derivation_list([way for one in self.outcomes for way in one.derivations])
        if cut := [one.input for one in self.outcomes if one.has_more_derivations]:
            yield Note(f"Only {MOST_DERIVATIONS} derivations are shown for: {', '.join(cut)}.")
        if observed := [one for one in self.outcomes if one.observed]:
            wrong = [one for one in observed if not one.is_right]
            right = f"{len(observed) - len(wrong)} of {counted(len(observed), 'input')}"
            yield f"\nIt gives just what was observed for {right}."
            for one in wrong:
                gives, heard = " or ".join(one.outputs), " and ".join(one.observed)
                yield f"  {slashed(one.input)} gives {gives}, where the data have {heard}."
        yield ""
        yield Heading("Tableaux")
        courses = [(one.input, one.course) for one in self.outcomes]
        yield from self.serial.step_tables(courses, self.grammar, style)


def derive(serial: SerialSystem, grammar: Grammar) -> Derivations:
    if grammar.theory is Theory.MAXENT or grammar.noise.size:
        advice = "; --sigma 0 takes its noise away" * (grammar.theory is not Theory.MAXENT)
        raise InputError(f"a derivation needs a grammar of OT or HG without chance{advice}")
    search = _search(serial, grammar)
    try:
        outcomes = [_outcome(search, datum) for datum in serial.data]
    except SearchLimitError:
        raise InputError("the derivations have too many forms in all; give fewer inputs") from None
    weights = {name: grammar.values[name] for name in serial.constraints}
    return Derivations(grammar.theory.name.lower(), weights, outcomes, grammar, serial)


def _search(serial: SerialSystem, grammar: Grammar) -> Search:
    values, n = grammar.in_order_of(serial.known), len(serial.constraints)
    if grammar.theory is Theory.OT:
        # Tied constraints may be in any order, but in the same one at every step.
        unit = np.eye(n, dtype=np.int64)
        rows = [unit[a] - unit[b] for a, b in permutations(range(n), 2) if values[a] > values[b]]
        orders = Rankings(np.array(rows, dtype=np.int64).reshape(-1, n))
        options = partial(Step.options, theory=Theory.OT, grammars=orders)
        return Search(serial.serialism, orders, options)
    grammars = serial.search(Theory.HG).grammars
    weights = grammar.harmony.weights(values) if grammar.harmony else values

    def optima(step: Step) -> list[tuple[Tied, object]]:
        wins = winners(Theory.HG, step.marks, np.array([0, len(step.marks)]), weights)
        return [(tuple(np.flatnonzero(wins).tolist()), grammars.demand(step.marks[:0]))]

    return Search(Serialism(serial.system, lists_bounded=weights.min() <= 0), grammars, optima)


def _why_endless(course: Course) -> str:
    if course.waiting and not course.has_outgrown:
        return f"passes {MAX_FORMS_OF_AN_INPUT:,} forms, counting every way in which steps tie"
    step, forms = next(iter(course.winners), None), list[str]()
    while step in course.winners and len(forms) < MOST_FORMS_SHOWN:
        forms.append(step.form.spelled())
        step = step.after(course.winners[step][0])
    return (
        f"{'keeps growing' if course.waiting else 'goes round in a circle'}: {' → '.join(forms)} "
        "→ …; a weight at or below zero, or a reward, can make a step always pay"
    )


def _outcome(search: Search, datum: Datum) -> DerivedInput:
    courses = [course for (course,), _ in islice(search.courses([datum.word]), MOST_ORDERS + 1)]
    if search.endless:
        raise InputError(
            f"the derivation of {slashed(datum.name)} {_why_endless(search.endless[0])}"
        )
    if len(courses) > MOST_ORDERS:
        raise InputError(f"{slashed(datum.name)}: too much depends on unranked constraints")
    finals = {name: way[-1].candidate for course in courses for name, way in course.outputs.items()}
    every = (
        one for course in courses for one in islice(course.derivations(), MOST_DERIVATIONS + 1)
    )
    derivations = list(
        {str(one): one for one in (name_derivation(datum.name, way) for way in every)}.values()
    )
    fitting = np.array([[one.fits(final) for final in finals.values()] for one in datum.heard])
    merged: dict[Step, Tied] = {}
    for step, tied in (entry for course in courses for entry in course.winners.items()):
        merged[step] = tuple(sorted({*merged.get(step, ()), *tied}))
    return DerivedInput(
        input=datum.name,
        outputs=list(finals),
        observed=[output.text for output in datum.heard],
        is_right=bool(fitting.any(0).all() and fitting.any(1).all()) if datum.heard else None,
        derivations=derivations[:MOST_DERIVATIONS],
        has_more_derivations=len(derivations) > MOST_DERIVATIONS,
        course=Course(merged, ()),
    )
