"""Markedness, faithfulness, and what all constraints share. Each says where its violations fall."""

from collections.abc import Callable, Hashable, Sequence
from dataclasses import KW_ONLY, dataclass, field
from functools import cached_property
from typing import Any, ClassVar, Literal

from learners.phonology.candidates import Candidate
from learners.phonology.edits import COPY, GONE, ROLES, Edit, Kinds, Operation, OutputEvent, Word
from learners.phonology.patterns import Class, Pattern
from learners.tableaux.candidates import Kind

Side = Literal["left", "right"]


@dataclass(frozen=True)
class Constraint:
    """A constraint. Most are machines that read edits from left to right, from the state None."""

    kind: ClassVar[Kind] = Kind.MARKEDNESS
    is_a_machine: ClassVar[bool] = True
    _: KW_ONLY
    # If it is directional, a violation nearer this side is worse than any number further from it.
    worst_at: Side | None = None
    only_for: str | None = None  # words that have a morpheme of this kind
    definition: str = field(default="", compare=False)  # as it was typed

    @property
    def kinds(self) -> frozenset[str]:
        """The kinds of morpheme that it names."""
        return frozenset()

    @cached_property
    def asked(self) -> frozenset[str]:
        """The kinds of morpheme that it must be told of as it reads."""
        named = self.kinds | set(filter(None, [self.only_for]))
        return named | {COPY, GONE} if named else named

    @property
    def counts_without_end(self) -> bool:
        """Whether it needs ever more states for longer outputs."""
        return not self.is_a_machine

    def is_for(self, kinds: Sequence[Kinds]) -> bool:
        return not self.only_for or any(self.only_for in own for own in kinds)

    def read(self, state: Any, reading: OutputEvent) -> tuple[Hashable, int]:
        """The next state, and the violations."""
        return self._read(state, reading) if self.is_for(reading.site.kinds) else (state, 0)

    def _read(self, state: Any, reading: OutputEvent) -> tuple[Hashable, int]:
        return state, 0

    def places(self, candidate: Candidate) -> list[int]:
        """For each violation, the index of the edit that it falls on."""
        return self._places(candidate) if self.is_for(candidate.word.kinds) else []

    def _places(self, candidate: Candidate) -> list[int]:
        state: Hashable = None
        found, last = [], max(len(candidate.edits) - 1, 0)
        for index, reading in enumerate(candidate.readings(self.asked)):
            state, marks = self._read(state, reading)
            found += [min(index, last)] * marks
        return found

    def violations(self, candidate: Candidate) -> float:
        return len(self.places(candidate))


@dataclass(frozen=True)
class Markedness(Constraint):
    """A ban on a pattern in the output.

    A violation falls on the last segment of each match, or from right to left on the first.
    """

    pattern: Pattern

    @property
    def kinds(self) -> frozenset[str]:
        return self.pattern.properties - ROLES

    def _read(self, state: Any, reading: OutputEvent) -> tuple[Hashable, int]:
        return self.pattern.read(state, reading)

    def _places(self, candidate: Candidate) -> list[int]:
        *readings, end = candidate.readings(self.asked)
        kept = {index: one for index, one in enumerate(readings) if one.segment}
        indices, units = [*kept] or [0], [(one.segment or "", one.role) for one in kept.values()]
        edges = [one.edge for one in (*kept.values(), end)]
        if self.worst_at == "right":
            return sorted(
                indices[-1 - k] for k in self.pattern.backwards.matches(units[::-1], edges[::-1])
            )
        return [indices[k] for k in self.pattern.matches(units, edges)]


@dataclass(frozen=True)
class Faithfulness(Constraint):
    """Max, Dep or Ident, by the pairs of segments that violate it; or a ban on an operation."""

    kind = Kind.FAITHFULNESS
    pairs: frozenset[tuple[str | None, str | None]]
    results: Class | None = None  # the output's segment must be one of these
    morpheme: str | None = None  # the kind that it protects; only COPY looks at the copy
    # What must stand on each side, in the input. That on the right is read backwards.
    left: Pattern | None = None
    right: Pattern | None = None
    operation: Operation = Operation.NONE

    @cached_property
    def asked(self) -> frozenset[str]:
        return frozenset()

    @property
    def kinds(self) -> frozenset[str]:
        return frozenset(filter(None, [self.morpheme]))

    @property
    def sees_structure(self) -> bool:
        return self.results is not None and bool(self.results.properties)

    @property
    def is_narrowed(self) -> bool:
        return bool(self.morpheme or self.left or self.right or self.only_for)

    def read(self, state: Any, reading: OutputEvent) -> tuple[Hashable, int]:
        return state, 0

    def holds(self, word: Word, place: int, inserts: bool) -> bool:
        """Whether it protects a segment of the input or the base, or the gap before it."""
        kinds = word.kinds[word.morpheme_at(place, inserts)]
        if COPY in kinds and self.morpheme != COPY:
            return False
        if (self.morpheme and self.morpheme not in kinds) or not self.is_for(word.kinds):
            return False
        if self.left and not self.left.ends(word.segments[:place], word.morphemes):
            return False
        after = word.segments[place + (not inserts) :]
        return not self.right or self.right.ends(after[::-1], word.morphemes[::-1])

    def count(self, edit: Edit, holds: Sequence[bool], is_one_morpheme: bool) -> int:
        """An edit's violations, given whether it `holds` at each of the edit's places."""
        if self.operation:
            is_protected = all(holds) and (is_one_morpheme or not self.morpheme)
            return int(is_protected and edit.operation is self.operation)
        if self.results and not self.results.has(edit.result or "", edit.role):
            return 0
        sources = [edit.source, edit.merged] if edit.merged else [edit.source]
        return sum(holds[k] and (one, edit.result) in self.pairs for k, one in enumerate(sources))

    def marks(self, word: Word, place: int, edit: Edit) -> int:
        places, inserts = edit.places(place), edit.source is None
        if not self.count(edit, [True] * len(places), True):
            return 0
        holds = [self.holds(word, one, inserts) for one in places]
        return self.count(edit, holds, len({word.morpheme_at(k, inserts) for k in places}) == 1)

    def _places(self, candidate: Candidate) -> list[int]:
        return [
            index
            for index, (place, edit) in enumerate(candidate.with_places())
            for _ in range(self.marks(candidate.source_of(edit), place, edit))
        ]


@dataclass(frozen=True)
class Function(Constraint):
    """A user's own constraint in Python, which gives a number and no places."""

    is_a_machine = False
    function: Callable[[Candidate], float]

    def violations(self, candidate: Candidate) -> float:
        found = self.function(candidate)
        return int(found) if isinstance(found, bool) else found
