"""What Gen builds over an output's segments. Each level is a machine over the one below it."""

from collections.abc import Collection, Hashable, Iterator
from dataclasses import dataclass
from functools import cached_property
from itertools import product
from typing import Any, ClassVar, NamedTuple

from learners.phonology.candidates import USUAL_SPELLINGS, Spelling
from learners.phonology.edits import (
    CODA,
    DEPENDENT,
    HEAD,
    HEAVY,
    IN_FOOT,
    IN_SYLLABLE,
    LIGHT,
    MAIN,
    MAIN_FOOT,
    NUCLEUS,
    OF_STRESS,
    OF_WEIGHT,
    ONSET,
    SECONDARY,
    STRAY,
    SUPERHEAVY,
    SYLLABIC_CONSONANT,
    UNFOOTED,
    Edge,
    Edit,
    Role,
)
from learners.phonology.patterns import MATCHED, Rest, State, past_segment, with_omissions

# By the number of moras. Without weight, none are counted.
WEIGHTS: tuple[Role, ...] = (), (LIGHT,), (HEAVY,), (HEAVY, SUPERHEAVY)
MOST_MORAS = len(WEIGHTS) - 1


class Placement(NamedTuple):
    """One way for a structure to take in a segment."""

    role: Role
    opens: Edge
    state: Hashable  # None at the start


@dataclass(frozen=True)
class Structure:
    """No structure at all, and the base of syllables and feet."""

    outside: ClassVar[Role] = ()

    @property
    def roles(self) -> frozenset[str]:
        """The roles that a pattern can name."""
        return frozenset()

    @property
    def syllables(self) -> "Syllables | None":
        return None

    @property
    def has_feet(self) -> bool:
        return False

    @cached_property
    def spellings(self) -> tuple[Spelling, ...]:
        """Every way in which its outputs can be typed. A spelling's place here is its detail."""
        every = (self.as_meant(Spelling(*bits)) for bits in product((False, True), repeat=6))
        distinct = dict.fromkeys([*USUAL_SPELLINGS, *every])
        return tuple(sorted(distinct, key=lambda spelling: spelling.is_for_copies))

    def as_meant(self, typed: Spelling) -> Spelling:
        """The spelling of an output that has these kinds of sign. One level is all or nothing."""
        syllables = self.syllables
        if not (syllables and self.has_feet):
            shown = typed.dots or typed.feet
            typed = typed._replace(dots=shown, feet=shown, stress=True)
        if not (syllables and syllables.has_consonants_as_nuclei):
            typed = typed._replace(nuclei=typed.dots or typed.feet)
        return typed._replace(stress=typed.stress or typed.feet)

    def moves(self, state: Any, segment: str) -> Iterator[Placement]:
        """The ways to take in one more segment."""
        yield Placement((), Edge.NONE, None)

    def can_close(self, state: Any) -> bool:
        """Whether the constituents that are open are whole."""
        return True

    def can_end(self, state: Any) -> bool:
        return self.can_close(state)

    def placements(self, segments: Collection[str]) -> dict[str, list[tuple[Edge, Edit]]]:
        """Each way in which each segment can be put out, after the brackets that are left open."""
        found: dict[str, dict[tuple[Edge, Edit], None]] = {segment: {} for segment in segments}
        reached: list[tuple[Hashable, Edge]] = [(None, Edge.NONE)]
        seen = set(reached)
        # The list grows as it is read.
        for state, before in reached:
            for segment in segments:
                for role, opens, after in self.moves(state, segment):
                    found[segment][before, edit := Edit(None, segment, role, opens)] = None
                    if (target := (after, edit.left_open)) not in seen:
                        seen.add(target)
                        reached.append(target)
        return {segment: sorted(own) for segment, own in found.items()}


NO_STRUCTURE = Structure()


class Weight(NamedTuple):
    """Which segments have a mora, besides the first of a nucleus."""

    long: frozenset[str]  # as nuclei these have one more
    of_diphthongs: bool
    codas: frozenset[str]


class _InSyllable(NamedTuple):
    slots: State  # what is left of the template
    has_nucleus: bool
    # Every segment tells its syllable's weight, so that is guessed at the start and then checked.
    weight: int
    moras: int


@dataclass(frozen=True)
class Syllables(Structure):
    outside = (STRAY,)
    text: str  # such as (C)V(C)
    template: Rest
    vowels: frozenset[str]
    nuclei: frozenset[str]
    weight: Weight | None = None

    @property
    def roles(self) -> frozenset[str]:
        return IN_SYLLABLE | {STRAY} | (OF_WEIGHT if self.weight else frozenset())

    @property
    def syllables(self) -> "Syllables":
        return self

    @property
    def has_consonants_as_nuclei(self) -> bool:
        return not self.nuclei <= self.vowels

    def moves(self, state: _InSyllable | None, segment: str) -> Iterator[Placement]:
        if state:
            yield from self._going_on(state, segment, Edge.NONE)
        if self.can_close(state):
            for weight in range(1, MOST_MORAS + 1) if self.weight else [0]:
                empty = _InSyllable(with_omissions([self.template]), False, weight, 0)
                yield from self._going_on(empty, segment, Edge.SYLLABLE_OPENS)
            yield Placement(self.outside, Edge.NONE, None)

    def can_close(self, state: _InSyllable | None) -> bool:
        return not state or (
            state.has_nucleus and MATCHED in state.slots and state.moras == state.weight
        )

    def _going_on(self, state: _InSyllable, segment: str, opens: Edge) -> Iterator[Placement]:
        is_vowel = segment in self.vowels
        roles: list[Role] = [] if is_vowel else [(CODA if state.has_nucleus else ONSET,)]
        if segment in self.nuclei:
            roles.append((NUCLEUS,) if is_vowel else (NUCLEUS, SYLLABIC_CONSONANT))
        for role in roles:
            slots = past_segment(state.slots, segment, role)
            moras = min(state.moras + self._moras(state, segment, role), MOST_MORAS)
            if slots and moras <= state.weight:
                after = _InSyllable(slots, ONSET not in role, state.weight, moras)
                yield Placement(role + WEIGHTS[state.weight], opens, after)

    def _moras(self, state: _InSyllable, segment: str, role: Role) -> int:
        if not self.weight or ONSET in role:
            return 0
        if CODA in role:
            return segment in self.weight.codas
        return (not state.has_nucleus or self.weight.of_diphthongs) + (segment in self.weight.long)


class _InWord(NamedTuple):
    below: Hashable
    role: Role  # of the last syllable
    awaited: str | None  # what could come next in its foot
    has_main: bool


_NOTHING_YET = _InWord(None, (), None, False)


@dataclass(frozen=True)
class Feet(Structure):
    """A head, and perhaps a dependent beside it. With no level below, a segment is a syllable."""

    outside = (UNFOOTED,)
    below: Structure = NO_STRUCTURE
    has_main: bool = False  # whether just one foot of each word has the main stress

    @property
    def roles(self) -> frozenset[str]:
        return self.below.roles | IN_FOOT | {UNFOOTED, *(OF_STRESS if self.has_main else ())}

    @property
    def syllables(self) -> Syllables | None:
        return self.below.syllables

    @property
    def has_feet(self) -> bool:
        return True

    def moves(self, state: _InWord | None, segment: str) -> Iterator[Placement]:
        state = state or _NOTHING_YET
        for role, opens, below in self.below.moves(state.below, segment):
            here = state._replace(below=below)
            if STRAY in role:
                if state.awaited != HEAD:
                    yield Placement(role, opens, here._replace(role=(), awaited=None))
            elif self.syllables and not opens:
                yield Placement(role + state.role, opens, here)
            else:
                for opens_foot, after in self._with_syllable(here):
                    yield Placement(role + after.role, opens | opens_foot, after)

    def _with_syllable(self, state: _InWord) -> Iterator[tuple[Edge, _InWord]]:
        if state.awaited:
            role = self.role(state.awaited, MAIN_FOOT in state.role)
            yield Edge.NONE, state._replace(role=role, awaited=None)
        if state.awaited == HEAD:
            return
        can_be_main = self.has_main and not state.has_main
        for is_main, (first, second) in product(
            [False, True][: 1 + can_be_main], [(HEAD, DEPENDENT), (DEPENDENT, HEAD)]
        ):
            role = self.role(first, is_main)
            yield Edge.FOOT_OPENS, _InWord(state.below, role, second, state.has_main or is_main)
        yield Edge.NONE, state._replace(role=self.outside, awaited=None)

    def role(self, part: str, is_main: bool) -> Role:
        """The role of a head or a dependent, in the main foot or another."""
        if is_main:
            return (HEAD, MAIN, MAIN_FOOT) if part == HEAD else (part, MAIN_FOOT)
        return (HEAD, SECONDARY) if part == HEAD and self.has_main else (part,)

    def can_close(self, state: _InWord | None) -> bool:
        return not state or (state.awaited != HEAD and self.below.can_close(state.below))

    def can_end(self, state: _InWord | None) -> bool:
        return not state or (self.can_close(state) and state.has_main == self.has_main)
