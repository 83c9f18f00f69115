"""The languages of Harmonic Serialism, and which of them the parallel theory has too.

As in parallel, outputs that tie win together, and so belong to one language.
"""

from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from fractions import Fraction
from itertools import islice
from typing import Any

from analysis.answers.arguments import name_arguments
from analysis.answers.base import Ranked, Weighted, named_grammar, with_winners
from analysis.answers.serial.steps import ENDLESS, SerialSystem, name_derivation
from analysis.answers.typology import (
    APRIORI_IS_OT,
    MOST_LANGUAGES_ARGUED,
    FactorialTypology,
    Only,
    Progress,
    RankedLanguage,
    WeightedLanguage,
    implications,
    theories_named,
)
from analysis.answers.verdicts import DIRECTIONAL_IS_OT
from analysis.documents.shown import cautions_of
from analysis.theory.arguments import common_basis, count_rankings, skeletal_basis
from analysis.theory.budget import Budget, SearchLimitError
from analysis.theory.derivations import MAX_FORMS, Course
from analysis.theory.volumes import count_fitting, random_weights
from learners.base import InputError, Ints
from learners.grammars.growing import with_contenders
from learners.grammars.theory import Theory
from learners.grammars.typology import Typology
from learners.phonology.candidates import OVERT
from learners.phonology.structure import Feet

MAX_REGIONS = 200_000
STEPS_FOR_A_SHARE = 50_000
Outputs = tuple[frozenset[str], ...]  # a language: for each input, the outputs that win together


def serial_typology(
    serial: SerialSystem, only: Only, max_languages: int, progress: Progress, compares: bool
) -> FactorialTypology:
    """The serial languages. If it `compares`, a complete search is repeated in parallel."""
    notes, theories = [], theories_named(only)
    if serial.is_directional and only is None:
        del theories["hg"]
        notes.append(DIRECTIONAL_IS_OT)
    searches = {name: _Languages(serial, theory) for name, theory in theories.items()}
    for search in searches.values():
        notes += search.run(max_languages, progress)
    complete = {name: search for name, search in searches.items() if search.is_complete}
    if compares and complete:
        try:
            _compare(serial, list(complete.values()), max_languages)
            notes += [f"In parallel: {one}" for one in cautions_of(serial.system.scope)]
        except InputError as error:
            notes.append(f"There is no parallel typology to compare with: {error}.")
    if serial.known.apriori:
        notes.append(APRIORI_IS_OT)
    has_feet = isinstance(serial.system.gen.structure, Feet)
    return FactorialTypology(
        inputs=tuple(datum.name for datum in serial.data),
        ot=list(searches["ot"].ranked()) if "ot" in searches else None,
        hg=list(searches["hg"].weighted()) if "hg" in searches else None,
        complete={name: name in complete for name in searches},
        bounded=None,
        overt_languages=(
            {name: search.count_overt() for name, search in searches.items()} if has_feet else None
        ),
        t_order={
            name: implications(complete[name].mappings()) if name in complete else None
            for name in ("ot", "hg")
        },
        notes=list(dict.fromkeys(notes)),
        parallel_only={
            name: [one for outputs, one in search.parallel.items() if outputs not in search.found]
            for name, search in searches.items()
            if search.parallel
        },
    )


@dataclass
class _SerialLanguage:
    courses: tuple[Course, ...]  # of each input, under its grammar
    grammar: list[Any]
    regions: list[int] = field(default_factory=list)  # one for each set of derivations


class _Languages:
    """One theory's serial languages. A region is the grammars that have the same derivations."""

    def __init__(self, serial: SerialSystem, theory: Theory) -> None:
        self._serial, self.theory = serial, theory
        self._words = [datum.word for datum in serial.data]
        self._regions: list[Ints] = []  # the rows that bound each
        self.found: dict[Outputs, _SerialLanguage] = {}
        self.parallel: dict[Outputs, Ranked | Weighted] = {}  # empty if they are not known
        self.is_complete = False

    def run(self, limit: int, progress: Progress) -> list[str]:
        """Search, and return notes on what was given up."""
        search = self._serial.search(self.theory)
        try:
            for courses, region in search.courses(self._words):
                outputs = tuple(frozenset(course.outputs) for course in courses)
                if outputs not in self.found:
                    if len(self.found) == limit:
                        return []
                    self.found[outputs] = _SerialLanguage(courses, search.grammars.one_of(region))
                    if progress:
                        progress(self.theory, len(self.found))
                self.found[outputs].regions.append(len(self._regions))
                self._regions.append(search.grammars.rows_of(region))
                if len(self._regions) == MAX_REGIONS:
                    raise SearchLimitError
        except SearchLimitError:
            return [
                f"The search met over {MAX_FORMS:,} forms or {MAX_REGIONS:,} sets of derivations, "
                "and is incomplete."
            ]
        self.is_complete = not search.endless
        return [ENDLESS] if search.endless else []

    def mappings(self) -> list[list[tuple[str, str]]]:
        return [
            [(way.input, way.steps[-1]) for way in self._described(outputs)["derivations"]]
            for outputs in self.found
        ]

    def count_overt(self) -> int:
        def heard(course: Course) -> frozenset[str]:
            return frozenset(way[-1].candidate.spelled(OVERT) for way in course.outputs.values())

        return len({tuple(map(heard, language.courses)) for language in self.found.values()})

    def _described(self, outputs: Outputs) -> dict[str, Any]:
        """The fields that a language has in either theory."""
        language = self.found[outputs]
        named = zip((datum.name for datum in self._serial.data), language.courses, strict=True)
        return {
            "winners": list(map(sorted, outputs)),
            "derivations": [
                name_derivation(name, way) for name, own in named for way in own.outputs.values()
            ],
            "derivation_sets": len(language.regions),
            "in_parallel": outputs in self.parallel if self.parallel else None,
        }

    def ranked(self) -> Iterator[RankedLanguage]:
        names = self._serial.constraints

        def rankings(rows: Ints) -> int:
            """How many rankings fit some rows, or 0 if counting them takes too long."""
            budget = Budget(steps=STEPS_FOR_A_SHARE)
            return count_rankings(skeletal_basis(rows), len(names), budget) or 0

        is_argued = self.is_complete and len(self._regions) <= MOST_LANGUAGES_ARGUED
        every = rankings(self._serial.known.sets.apriori_rows)
        for outputs, language in self.found.items():
            share, arguments = None, None
            if is_argued:
                regions = [self._regions[region] for region in language.regions]
                counts = list(map(rankings, regions))
                share = Fraction(sum(counts), every) if every and all(counts) else None
                arguments = name_arguments(names, common_basis(regions))
            strata = named_grammar(Theory.OT, names, language.grammar)
            yield RankedLanguage(
                strata, r_volume=share, arguments=arguments, **self._described(outputs)
            )

    def weighted(self) -> Iterator[WeightedLanguage]:
        names, rankings = self._serial.constraints, self._serial.search(Theory.OT)

        def has_ranking(outputs: Outputs) -> bool:
            fitting = rankings.courses(self._words, lambda k, own: outputs[k] == set(own.outputs))
            try:
                return any(fitting)
            except SearchLimitError:
                return True  # it is not known to be only HG's

        counts = count_fitting(random_weights(len(names)), self._regions)
        for outputs, language in self.found.items():
            weights = named_grammar(Theory.HG, names, language.grammar)
            hg_only = not has_ranking(outputs)
            named = WeightedLanguage(weights, hg_only=hg_only, **self._described(outputs))
            drawn = sum(counts[region] for region in language.regions)
            yield named.with_volume(drawn) if self.is_complete else named


def _compare(serial: SerialSystem, searches: list[_Languages], limit: int) -> None:
    """Give each search its theory's parallel languages, or raise InputError with the cause."""
    system = serial.system.with_data(one._replace(heard={}, named=()) for one in serial.data)
    tableaux = replace(with_contenders(system.tableaux()), apriori=serial.known.apriori)
    # A derivation's output does not show how it came about, so the candidates' names would not do.
    surfaces = [candidate.spelled() for candidate in system.candidates(tableaux)]
    for search in searches:
        typology = Typology(tableaux, search.theory)
        found = list(islice(typology.languages(), limit + 1))
        if len(found) > limit:
            raise InputError(f"it has over {limit:,} languages in {search.theory.name}")
        for picks, grammar in found:
            outputs = tuple(frozenset(surfaces[c] for c in own) for own in typology.winners(picks))
            winners = list(map(sorted, outputs))
            language = with_winners(search.theory, serial.constraints, grammar, winners)
            search.parallel.setdefault(outputs, language)
