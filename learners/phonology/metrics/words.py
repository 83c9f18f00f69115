"""Words of light and heavy syllables, under a system of feet and stress, as Praat writes them."""

from collections.abc import Iterator
from functools import cache
from itertools import product
from operator import add
from typing import NamedTuple

from learners.phonology.definitions import defined
from learners.phonology.edits import HEAD, MAIN_FOOT, UNFOOTED
from learners.phonology.inventory import Inventory
from learners.phonology.machine import START, Marks, OutputMachine
from learners.phonology.metrics.constraints import CONSTRAINTS
from learners.phonology.notation import Notation
from learners.phonology.structure import Feet

MAIN, SECONDARY = 1, 2


class Foot(NamedTuple):
    """A foot, by its syllables, which are numbered from 0."""

    first: int
    last: int
    head: int


class MetricalWord(NamedTuple):
    """A candidate. A constraint is a function from one of these to its violations."""

    weights: str  # "L" or "H" for each syllable
    feet: tuple[Foot, ...]
    main: Foot

    @property
    def stresses(self) -> list[int]:
        """0, `MAIN` or `SECONDARY` for each syllable."""
        stresses = [0] * len(self.weights)
        for foot in self.feet:
            stresses[foot.head] = MAIN if foot == self.main else SECONDARY
        return stresses

    @property
    def footed(self) -> set[int]:
        return {syllable for foot in self.feet for syllable in (foot.first, foot.last)}

    @property
    def syllables(self) -> list[str]:
        return [
            f"{weight}{stress or ''}"
            for weight, stress in zip(self.weights, self.stresses, strict=True)
        ]

    @property
    def overt(self) -> str:
        return f"[{' '.join(self.syllables)}]"

    @property
    def parse(self) -> str:
        syllables = self.syllables
        for foot in self.feet:
            syllables[foot.first] = f"({syllables[foot.first]}"
            syllables[foot.last] = f"{syllables[foot.last]})"
        return f"/{' '.join(syllables)}/"


def inputs(max_syllables: int, max_light_syllables: int) -> Iterator[str]:
    for length in range(2, max(max_syllables, max_light_syllables) + 1):
        yield from map("".join, product("LH" if length <= max_syllables else "L", repeat=length))


def candidates(weights: str) -> dict[MetricalWord, Marks]:
    """Every parse into feet with one main stress, with its violations, in Praat's order."""
    found = {
        MetricalWord(weights, feet, feet[main]): tuple(map(add, marks, ending))
        for feet, main, state, marks in _parses(weights)
        if (ending := _machine().ending(state))
    }
    order = sorted(found, key=lambda word: (word.main.head, word.stresses, _attachments(word)))
    return {word: found[word] for word in order}


@cache
def _machine() -> OutputMachine:
    """The product of Gen and the constraints. The lists are short, so no graph is built."""
    notation = Notation(Inventory(("L", "H"), {}), Feet(has_main=True))
    constraints = [defined(text, notation) for text in CONSTRAINTS.values()]
    return OutputMachine(notation.structure, constraints)


@cache
def _parses(weights: str) -> list[tuple[tuple[Foot, ...], int, int, Marks]]:
    """The parses of a word's beginning: feet, the main one's number, the machine's state, marks."""
    if not weights:
        return [((), 0, START, _machine().rows[0])]
    found, place = [], len(weights) - 1
    for feet, main, state, marks in _parses(weights[:-1]):
        for role, opens, after, more in _machine().transitions(state, weights[-1]):
            own = feet
            if opens:
                own = (*feet, Foot(place, place, place))
            elif UNFOOTED not in role:
                own = (*feet[:-1], Foot(place - 1, place, place if HEAD in role else place - 1))
            own_main = len(own) - 1 if MAIN_FOOT in role else main
            found.append((own, own_main, after, tuple(map(add, marks, more))))
    return found


def _attachments(word: MetricalWord) -> list[int]:
    """For each syllable: 0 if it is a head or unfooted, 1 if it begins a foot, 2 if it ends one."""
    sides = [0] * len(word.weights)
    for foot in word.feet:
        if foot.first < foot.head:
            sides[foot.first] = 1
        if foot.head < foot.last:
            sides[foot.last] = 2
    return sides
