"""The product of a structure and the constraints that read outputs: one machine.

It is built only as far as it is used, and serves every input.
"""

from collections.abc import Hashable, Iterable, Sequence
from functools import cache
from itertools import chain
from typing import Any, NamedTuple, Protocol, TypeVar

import numpy as np

from learners.base import InputError
from learners.graphs.layout import NOWHERE, UNKNOWN
from learners.phonology.edits import (
    NO_SITE,
    STRAY,
    ArcLabel,
    Behind,
    Edge,
    Edit,
    OutputEvent,
    Role,
    Site,
)
from learners.phonology.structure import Structure

MAX_STATES = 50_000
START = 0
Marks = tuple[int, ...]  # violations, for each constraint
T = TypeVar("T")


class Numbering(list[T]):
    """Different things, in the order in which they were first given a number."""

    def __init__(self, things: Iterable[T] = ()) -> None:
        super().__init__(things)
        self._numbers = {thing: number for number, thing in enumerate(self)}

    def number(self, thing: T) -> int:
        if (number := self._numbers.setdefault(thing, len(self))) == len(self):
            self.append(thing)
        return number


class Reader(Protocol):
    """A pattern or a constraint."""

    def read(self, state: Any, reading: OutputEvent) -> tuple[Hashable, int]: ...


class Transition(NamedTuple):
    """One way to take in a segment."""

    role: Role
    opens: Edge
    state: int
    marks: Marks


class OutputMachine:
    def __init__(
        self, structure: Structure, readers: Sequence[Reader], limits: Sequence[Reader] = ()
    ) -> None:
        """No output violates the `limits`."""
        self._structure, self._readers, self._n = structure, [*readers, *limits], len(readers)
        nothing_read: tuple[Hashable, ...] = (None,) * len(self._readers)
        self._read_so_far = Numbering([(Behind(), nothing_read)])
        # A state is that of the structure, and the number of what has been read.
        self._states: Numbering[tuple[Hashable, int]] = Numbering([(None, START)])
        self.transitions, self.ending = cache(self._transitions), cache(self._ending)
        self._read, self._moves = cache(self._read_one), cache(self._moves_of)
        # For the kernels, the same as a table. A symbol is a label without its input.
        self.rows: Numbering[Marks] = Numbering([(0,) * len(readers)])
        self.table = np.full((8, 8, 2), UNKNOWN, dtype=np.int32)
        self._symbols: Numbering[ArcLabel] = Numbering()

    def marks(self, edits: Sequence[Edit], sites: Sequence[Site]) -> Marks:
        """Any output's violations: of the readers, and then of the limits."""
        so_far, parts = START, []
        for edit, site in zip([*edits, None], sites, strict=True):
            so_far, marks = self._read(so_far, edit, site)
            parts.append(marks)
        return tuple(map(sum, zip(*parts, strict=True)))

    def _ending(self, state: int, site: Site = NO_SITE) -> Marks | None:
        """The marks for ending in a state, or None if the word cannot."""
        of_structure, so_far = self._states[state]
        found = self._structure.can_end(of_structure) and self._past(so_far, None, None, site)
        return found[1] if found else None

    def symbol(self, label: ArcLabel) -> int:
        edit = label.edit and Edit(None, *label.edit[1:4])
        symbol = self._symbols.number(label._replace(edit=edit))
        self._make_room()
        return symbol

    def learn(self, state: int, symbol: int) -> None:
        """Fill in the table's next state for a symbol, and its row of marks."""
        found = self._after(state, *self._symbols[symbol])
        self._make_room()
        self.table[state, symbol] = (found[0], self.rows.number(found[1])) if found else NOWHERE

    def _after(
        self, state: int, edit: Edit | None, before: Edge, site: Site
    ) -> tuple[int, Marks] | None:
        of_structure, so_far = self._states[state]
        if edit and not edit.result:
            return self._past(so_far, of_structure, edit, site)
        left_open = self._read_so_far[so_far][0].left_open
        if before != left_open and (before or left_open != Edge.WORD_BEGINS):
            return None
        if not edit:
            return None if (marks := self.ending(state, site)) is None else (START, marks)
        moves = self._moves(of_structure, edit.result)
        return self._past(so_far, moves[edit], edit, site) if edit in moves else None

    def _moves_of(self, of_structure: Hashable, segment: str) -> dict[Edit, Hashable]:
        moves = self._structure.moves(of_structure, segment)
        return {Edit(None, segment, role, opens): after for role, opens, after in moves}

    def _past(
        self, so_far: int, of_structure: Hashable, edit: Edit | None, site: Site
    ) -> tuple[int, Marks] | None:
        so_far, marks = self._read(so_far, edit, site)
        if any(marks[self._n :]):
            return None
        if len(self._states) > MAX_STATES:
            raise InputError(f"the patterns together need over {MAX_STATES:,} states; shorten some")
        return self._states.number((of_structure, so_far)) if edit else START, marks[: self._n]

    def _read_one(self, so_far: int, edit: Edit | None, site: Site) -> tuple[int, Marks]:
        behind, states = self._read_so_far[so_far]
        behind, reading = behind.read(edit, site)
        steps = [one.read(own, reading) for one, own in zip(self._readers, states, strict=True)]
        after = self._read_so_far.number((behind, tuple(own for own, _ in steps)))
        return after, tuple(marks for _, marks in steps)

    def _make_room(self) -> None:
        states, symbols, _ = self.table.shape
        if len(self._states) > states or len(self._symbols) > symbols:
            more_states = len(self._states) * (len(self._states) > states)
            more_symbols = len(self._symbols) * (len(self._symbols) > symbols) // 2
            self.table = np.pad(
                self.table, [(0, more_states), (0, more_symbols), (0, 0)], constant_values=UNKNOWN
            )

    def _transitions(self, state: int, segment: str) -> list[Transition]:
        of_structure, so_far = self._states[state]
        return [
            Transition(edit.role, edit.opens, *found)
            for edit, after in self._moves(of_structure, segment).items()
            if (found := self._past(so_far, after, edit, NO_SITE))
        ]


def can_match(pattern: Reader, structure: Structure, segments: Sequence[str], stray: bool) -> bool:
    """Whether any whole output has a match, for a pattern that asks nothing of morphemes."""
    machine = OutputMachine(structure, [pattern])
    waiting = [(START, False)]
    seen = set(waiting)
    while waiting:
        state, has_matched = waiting.pop()
        if (ending := machine.ending(state)) is not None and (has_matched or any(ending)):
            return True
        for transition in chain(*(machine.transitions(state, one) for one in segments)):
            target = transition.state, has_matched or any(transition.marks)
            if target not in seen and (stray or STRAY not in transition.role):
                seen.add(target)
                waiting.append(target)
    return False
