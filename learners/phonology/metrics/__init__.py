"""Tesar and Smolensky's metrical tableaux, and the languages that their constraints generate."""

from functools import cache
from importlib.resources import files
from typing import Annotated

import numpy as np
from pydantic import Field

from learners.grammars.survivors import ranked_languages, winners_under
from learners.phonology.metrics.constraints import CONSTRAINTS
from learners.phonology.settings import OtherConstraints, OwnConstraint
from learners.tableaux import Tableaux
from learners.tableaux.families import Family

BENCHMARK_LANGUAGES, OVERT_LANGUAGES = 124, 2830
USUAL_LENGTHS = 5, 7
ALL = tuple(CONSTRAINTS)


class Metrics(Family, OtherConstraints):
    """Metrical stress, where the learner hears stresses but not feet.

    Parameters
    ----------
    language : 1 to 124 are Tesar and Smolensky's, and 125 to 2830 the rest of the typology of their
        constraints. None gives tableaux without frequencies.
    max_syllables : the longest words of light and heavy syllables (5).
    max_light_syllables : the longest word of light ones alone (7).
    without : constraints to leave out. The language stays the same.
    added : functions from a `MetricalWord` to its violations, or their dotted names.

    Examples
    --------
    >>> def clash(word):
    ...     return sum(a > 0 and b > 0 for a, b in zip(word.stresses, word.stresses[1:]))
    >>> Metrics(language=5, added=[clash]).tableaux()
    <Tableaux: 13 constraints, 62 inputs, 15,344 candidates>
    """

    name = "metrics"
    summary = (
        "Tesar and Smolensky's metrical stress. The learner hears stresses, but not feet. L and H "
        "are light and heavy syllables, and 1 and 2 mark main and secondary stress."
    )
    has_sizes = False
    replicate = "language"
    language: Annotated[int, Field(ge=1, le=OVERT_LANGUAGES)] | None = None
    max_syllables: Annotated[int, Field(ge=2, le=7)] = Field(
        default=USUAL_LENGTHS[0], description="The longest words of light and heavy syllables."
    )
    max_light_syllables: Annotated[int, Field(ge=2, le=10)] = Field(
        default=USUAL_LENGTHS[1], description="The longest word of light syllables alone."
    )

    def tableaux(self, n: int = 0) -> Tableaux:
        lengths = self.max_syllables, self.max_light_syllables
        tableaux = _unobserved(lengths, tuple(self.kept(CONSTRAINTS)), self.added)
        if self.language is None:
            return tableaux
        winners = winners_under(_unobserved(lengths).sets, _ranking(self.language))
        frequencies = np.zeros(len(tableaux.candidates))
        frequencies[tableaux.sets.forms[winners]] = 1
        return tableaux.with_frequencies(frequencies)


@cache
def _unobserved(
    lengths: tuple[int, int], kept: tuple[str, ...] = ALL, added: tuple[OwnConstraint, ...] = ()
) -> Tableaux:
    # Every command knows this family, and few need the machinery of systems.
    from learners.phonology.metrics import words

    tables = {weights: words.candidates(weights) for weights in words.inputs(*lengths)}
    every = [word for table in tables.values() for word in table]
    overt = tuple(word.overt for word in every)
    marks = np.array([row for table in tables.values() for row in table.values()])
    own = (np.array(list(map(function, every))) for function in added)
    return Tableaux(
        constraints=(*kept, *(function.__name__ for function in added)),
        inputs=tuple(f"|{' '.join(weights)}|" for weights in tables),
        candidates=tuple(
            rf"{own} \-> {word.parse}" for own, word in zip(overt, every, strict=True)
        ),
        starts=np.cumsum([0, *map(len, tables.values())]),
        frequencies=np.zeros(len(every)),
        violations=np.column_stack([marks[:, list(map(ALL.index, kept))], *own]),
        overt=overt,
    )


def _ranking(language: int) -> list[int]:
    if language <= BENCHMARK_LANGUAGES:
        return _benchmark()[language - 1]
    return _other_languages()[language - BENCHMARK_LANGUAGES - 1]


@cache
def _benchmark() -> list[list[int]]:
    lines = files(__name__).joinpath("languages.csv").read_text("utf-8").splitlines()
    rows = (line.split(",")[1:] for line in lines if not line.startswith("#"))
    columns = {name: k for k, name in enumerate(CONSTRAINTS)}
    return [[columns[name] for name in row] for row in rows]


@cache
def _other_languages() -> list[list[int]]:
    """The other languages' rankings, by their overt forms, so that no search decides the order."""
    sets = _unobserved(USUAL_LENGTHS).sets

    def overt(ranking: list[int]) -> tuple[int, ...]:
        return tuple(sets.forms[winners_under(sets, ranking)].tolist())

    rankings: dict[tuple[int, ...], list[int]] = {}
    for winners, top in ranked_languages(sets):
        whole = top + [k for k in range(sets.n) if k not in top]
        is_first_of_its_input = np.diff(sets.owners[winners], prepend=-1) > 0
        forms = tuple(sets.forms[winners][is_first_of_its_input].tolist())
        rankings.setdefault(forms, whole)
    known = set(map(overt, _benchmark()))
    return [rankings[forms] for forms in sorted(rankings) if forms not in known]
