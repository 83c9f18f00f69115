"""Inputs, their candidates and the candidates' violations: what holds of every language alike."""

import hashlib
import json
import math
import re
from dataclasses import KW_ONLY, dataclass, fields
from enum import StrEnum
from fractions import Fraction
from functools import cached_property
from graphlib import CycleError, TopologicalSorter
from itertools import pairwise
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from learners.base import Floats, InputError, Ints
from learners.graphs.graphs import AllOfGen
from learners.tableaux.reading import PraatRanking, Reading
from learners.tableaux.scope import Scope

MAX_VIOLATIONS = 10**6
MAX_CELLS = 10**8
MAX_DENOMINATOR = 10**9
# Between a candidate's overt form and its parse.
ARROW = re.compile(r"\s+(?:\\->|→)\s+")


class Kind(StrEnum):
    MARKEDNESS = "markedness"
    FAITHFULNESS = "faithfulness"

    @classmethod
    def guess(cls, name: str) -> "Kind":
        """A constraint's kind, by the beginning of its name, as OTSoft guesses it."""
        is_faithfulness = re.match(r"(?i:ide|fai|id\(|max|dep|map|\*ma)|F:", name)
        return cls.FAITHFULNESS if is_faithfulness else cls.MARKEDNESS


class Pairs(NamedTuple):
    """Winner–loser pairs, as indices of candidates."""

    winners: Ints
    losers: Ints

    def differences(self, violations: Ints) -> Ints:
        """Magri's (35): a row is the loser's violations minus the winner's."""
        rows = violations[self.losers]
        rows -= violations[self.winners]
        return rows


@dataclass(frozen=True, eq=False)
class Outline:
    """All that tableaux say besides their violations and frequencies. `Tableaux` explains each."""

    constraints: tuple[str, ...]
    inputs: tuple[str, ...]
    candidates: tuple[str, ...]
    starts: Ints
    _: KW_ONLY
    kinds: tuple[Kind, ...] | None = None
    overt: tuple[str, ...] | None = None
    apriori: tuple[tuple[str, str], ...] = ()
    words: tuple[str, ...] | None = None
    gen: AllOfGen | None = None
    # These decide a run only through the learner's settings, if at all, so no digest has them.
    short_names: tuple[tuple[str, str], ...] = ()
    reading: Reading | None = None
    scope: Scope | None = None
    praat: PraatRanking | None = None

    @property
    def outline(self) -> dict[str, Any]:
        return {field.name: getattr(self, field.name) for field in fields(Outline)}

    @property
    def n(self) -> int:
        return len(self.constraints)

    @property
    def _of_gen(self) -> list[Any]:
        """For a digest: all the candidates of a system, and the forms that were heard."""
        return [self.gen.graphs.digest, self.gen.forms] if self.gen else []

    @property
    def _named_words(self) -> list[tuple[str, ...]]:
        """For a digest: the words, unless each input is a word of its own."""
        return [self.words] if self.words and self.words != self.inputs else []


@dataclass(frozen=True, eq=False)
class Candidates(Outline):
    """Each input's candidates and their violations, which all the languages on them share.

    Violations are `marks` over `denominator`. Which candidate wins does not depend on that scale,
    so exact answers work with the marks alone.
    """

    marks: Ints
    denominator: int = 1

    def __post_init__(self) -> None:
        if self.kinds is not None and not set(self.kinds) <= set(Kind):
            raise InputError(f"kinds: a constraint's kind is {' or '.join(Kind)}")
        # Any sequences may be given. A frozen dataclass can be tidied only so.
        vars(self).update(
            constraints=tuple(self.constraints),
            inputs=tuple(self.inputs),
            candidates=tuple(self.candidates),
            starts=np.asarray(self.starts, dtype=np.int64),
            kinds=None if self.kinds is None else tuple(map(Kind, self.kinds)),
            overt=None if self.overt is None else tuple(self.overt),
            apriori=tuple((higher, lower) for higher, lower in self.apriori or ()),
            words=None if self.words is None else tuple(self.words),
            short_names=tuple(self.short_names),
        )
        self._check_sizes()
        self._check_apriori()

    def _check_sizes(self) -> None:
        count = len(self.candidates)
        if not (self.constraints and self.inputs):
            raise InputError("tableaux need at least one constraint and one input")
        if len(set(self.constraints)) < self.n:
            repeated = next(name for name in self.constraints if self.constraints.count(name) > 1)
            raise InputError(f"two constraints are named {repeated!r}")
        if self.marks.shape != (count, self.n):
            raise InputError(
                f"violations: {count} candidates and {self.n} constraints need a table of that "
                f"shape, not {self.marks.shape}"
            )
        covers = self.starts.shape == (len(self.inputs) + 1,) and self.starts[-1] == count
        if not (covers and self.starts[0] == 0 and (np.diff(self.starts) > 0).all()):
            raise InputError(
                f"starts must rise from 0 to {count}, the number of candidates, in one step for "
                f"each of the {len(self.inputs)} inputs"
            )
        if self.kinds is not None and len(self.kinds) != self.n:
            raise InputError(f"kinds: {len(self.kinds)} kinds for {self.n} constraints")
        if self.overt is not None and len(self.overt) != count:
            raise InputError(f"overt: {len(self.overt)} forms for {count} candidates")
        if self.gen is not None and len(self.gen.paths) != count:
            raise InputError("gen: these are not the candidates of that system; give gen=None")
        if self.words is not None and len(self.words) != len(self.inputs):
            raise InputError(f"words: {len(self.words)} words for {len(self.inputs)} inputs")

    def _check_apriori(self) -> None:
        above: TopologicalSorter[str] = TopologicalSorter()
        for higher, lower in self.apriori:
            if unknown := {higher, lower} - set(self.constraints):
                raise InputError(f"apriori: there is no constraint named {unknown.pop()!r}")
            above.add(lower, higher)
        try:
            above.prepare()
        except CycleError as error:
            raise InputError(
                f"the a priori rankings form a cycle: {' ≫ '.join(error.args[1])}"
            ) from None

    @cached_property
    def apriori_rows(self) -> Ints:
        """A row of one W and one L for each a priori ranking."""
        rows = np.zeros((len(self.apriori), self.n), dtype=np.int64)
        for row, pair in zip(rows, self.apriori, strict=True):
            row[list(map(self.constraints.index, pair))] = 1, -1
        return rows

    def __getstate__(self) -> dict[str, Any]:
        """The fields, without what is cached."""
        return {field.name: getattr(self, field.name) for field in fields(self)}

    @cached_property
    def digest(self) -> str:
        """A hash of the content, the same on every machine."""
        names = self.constraints, self.inputs, self.candidates, self.kinds, self.overt, self.apriori
        content = hashlib.sha256(
            json.dumps([*names, self.denominator, *self._named_words, *self._of_gen]).encode()
        )
        for numbers in (self.starts, self.marks):
            content.update(numbers.astype("<i8").tobytes())
        return content.hexdigest()[:16]

    @cached_property
    def violations(self) -> Ints | Floats:
        return self.as_violations(self.marks)

    @cached_property
    def real_marks(self) -> Floats:
        return np.ascontiguousarray(self.marks, dtype=np.float64)

    @cached_property
    def ranges(self) -> Ints:
        """For each input and constraint, the most marks less the fewest."""
        firsts = self.starts[:-1]
        return np.maximum.reduceat(self.marks, firsts) - np.minimum.reduceat(self.marks, firsts)

    @cached_property
    def forms(self) -> Ints:
        """For each candidate, the first of its input that has the same overt form."""
        if self.overt is None:
            return np.arange(len(self.candidates))
        firsts: dict[tuple[int, str], int] = {}
        keys = enumerate(zip(self.owners.tolist(), self.overt, strict=True))
        return np.array([firsts.setdefault(key, index) for index, key in keys])

    @cached_property
    def distinct_forms(self) -> Ints:
        """The overt forms, each as the first candidate that has it."""
        return np.flatnonzero(self.forms == np.arange(len(self.forms)))

    def parses(self, candidate: int) -> Ints:
        """The candidates that sound like this one, itself included."""
        span = self.spans[self.owners[candidate]]
        return span.start + np.flatnonzero(
            self.forms[span.start : span.stop] == self.forms[candidate]
        )

    @cached_property
    def spans(self) -> list[range]:
        """The candidates of each input."""
        return [range(start, stop) for start, stop in pairwise(self.starts.tolist())]

    @cached_property
    def owners(self) -> Ints:
        """The input of each candidate."""
        return np.repeat(np.arange(len(self.inputs)), np.diff(self.starts))

    @cached_property
    def distinct_words(self) -> tuple[list[str], Ints]:
        """The words in alphabetical order, and which each input has. By default it is its own."""
        words, of_inputs = np.unique(self.words or self.inputs, return_inverse=True)
        return words.tolist(), of_inputs

    @cached_property
    def first_equal(self) -> Ints:
        """For each candidate, the first of its input that has the same violations."""
        firsts = np.empty(len(self.candidates), dtype=np.int64)
        for index in range(len(self.inputs)):
            for equals in self.profiles(index):
                firsts[equals] = equals[0]
        return firsts

    @cached_property
    def first_trial(self) -> Ints:
        """For each candidate, itself in the first of the tableaux that repeat its own."""
        starts: dict[tuple[str, int], int] = {}
        firsts = []
        for form, span in zip(self.inputs, self.spans, strict=True):
            tableau = form, hash(self.marks[span.start : span.stop].tobytes())
            firsts.append(starts.setdefault(tableau, span.start) + np.arange(len(span)))
        return np.concatenate(firsts)

    @property
    def known_or_guessed_kinds(self) -> tuple[Kind, ...]:
        return self.kinds or tuple(map(Kind.guess, self.constraints))

    def by_name_or_kind(self, values: dict[str, float], otherwise: float, key: str) -> list[float]:
        """A value for each constraint. One given for its name comes before one for its kind."""
        if unknown := [name for name in values if name not in (*self.constraints, *Kind)]:
            raise InputError(
                f"{key}: there is no constraint named {unknown[0]!r}, and no such kind"
            )
        of_kind = {kind: values[kind] for kind in Kind if kind in values.keys() - self.constraints}
        kinds = zip(self.constraints, self.known_or_guessed_kinds, strict=True)
        return [values.get(name, of_kind.get(kind, otherwise)) for name, kind in kinds]

    def as_violations(self, marks: Ints) -> Ints | Floats:
        return marks if self.denominator == 1 else marks / self.denominator

    def check_rivals(self) -> None:
        """Refuse to take a system's list for all that can win, if it has only what was heard."""
        if self.gen and self.gen.is_bare:
            raise InputError(
                "this needs all the contenders, and there are too many to list; give fewer or "
                "shorter inputs, or --max-changes"
            )

    def pairs(self, winners: Ints) -> Pairs:
        """Each winner against its rivals. A rival with equal violations wins with it: no pair."""
        self.check_rivals()
        first = self.starts[self.owners[winners]]
        sizes = self.starts[self.owners[winners] + 1] - first
        if sizes.sum() * self.n > MAX_CELLS:
            raise InputError(f"the winner–loser pairs have more than {MAX_CELLS:,} cells")
        earlier_pairs = sizes.cumsum() - sizes
        losers = np.arange(sizes.sum()) + np.repeat(first - earlier_pairs, sizes)
        winners = np.repeat(winners, sizes)
        differ = (self.marks[winners] != self.marks[losers]).any(axis=1)
        return Pairs(winners[differ], losers[differ])

    def profiles(self, index: int) -> list[list[int]]:
        """The candidates of one input, grouped by equal violations."""
        groups: dict[bytes, list[int]] = {}
        for candidate in self.spans[index]:
            groups.setdefault(self.marks[candidate].tobytes(), []).append(candidate)
        return list(groups.values())


def as_table(numbers: ArrayLike) -> Ints | Floats:
    try:
        table = np.asarray(numbers)
        table = table.astype(np.int64 if table.dtype.kind in "bi" else np.float64, copy=False)
    except (TypeError, ValueError) as error:
        raise InputError("violations must be numbers, in rows of one length") from error
    if table.ndim != 2 or table.size == 0:
        raise InputError("a matrix needs at least one row and one column")
    if not -MAX_VIOLATIONS <= table.min() <= table.max() <= MAX_VIOLATIONS:
        raise InputError(f"violations must be numbers up to {MAX_VIOLATIONS:,}")
    return table


def over_one_denominator(violations: ArrayLike) -> tuple[Ints, int]:
    """Whole marks, and what they are divided by. 0.1 is one tenth, and 1 / 3 one third."""
    table = as_table(violations)
    if table.dtype.kind == "i":
        return table.astype(np.int64, copy=False), 1
    denominator = 1
    # Not np.unique, which imports numpy.ma: a tenth of the time of a quick command.
    for value in sorted(set(table[table != table.round()].tolist())):
        denominator = math.lcm(denominator, _simplest(value).denominator)
        if denominator > MAX_DENOMINATOR:
            raise InputError(
                f"violations such as {value} need a common denominator over {MAX_DENOMINATOR:,}; "
                "round them to nine decimals or fewer"
            )
    return (table * denominator).round().astype(np.int64), denominator


def _simplest(value: float) -> Fraction:
    """The decimal that was typed, unless it is a small fraction written to the last digit."""
    small = Fraction(value).limit_denominator(10**4)
    return small if math.isclose(small, value, rel_tol=5e-15) else Fraction(str(value))
