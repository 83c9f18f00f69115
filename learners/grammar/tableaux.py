"""Tableaux, and the matrix of differences that learners see."""

import hashlib
import json
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise
from typing import NamedTuple, Self

import numpy as np
from numpy.typing import ArrayLike

from learners.base import Floats, InputError, Ints

MAX_VIOLATIONS = 10**6
MAX_CELLS = 10**8


class Pairs(NamedTuple):
    """Winner–loser pairs, as indices of candidates."""

    winners: Ints
    losers: Ints

    def differences(self, violations: Ints) -> Ints:
        """Magri's (35): a row is the loser's violations minus the winner's."""
        return violations[self.losers] - violations[self.winners]


@dataclass(frozen=True, eq=False)
class Tableaux:
    """Inputs with their candidates. Input i owns candidates `starts[i]` to `starts[i + 1]`."""

    constraints: tuple[str, ...]
    inputs: tuple[str, ...]
    candidates: tuple[str, ...]
    starts: Ints
    frequencies: Floats
    violations: Ints

    @classmethod
    def from_violations(cls, tableaux: Sequence[ArrayLike]) -> Self:
        """One tableau for each table of violations, with its first candidate as the winner."""
        tables = [_whole_numbers(table) for table in tableaux]
        if not tables:
            raise InputError("there are no tableaux")
        starts = np.cumsum([0, *map(len, tables)])
        frequencies = np.zeros(starts[-1])
        frequencies[starts[:-1]] = 1
        return cls(
            constraints=tuple(f"C{k + 1}" for k in range(tables[0].shape[1])),
            inputs=tuple(f"x{i + 1}" for i in range(len(tables))),
            candidates=tuple(f"z{j}" if j else "y" for table in tables for j in range(len(table))),
            starts=starts,
            frequencies=frequencies,
            violations=np.vstack(tables),
        )

    @classmethod
    def from_matrix(cls, matrix: ArrayLike) -> Self:
        """One two-candidate tableau for each row of differences."""
        rows = _whole_numbers(matrix)
        return cls.from_violations(list(np.stack([-rows, rows], axis=1).clip(min=0)))

    @property
    def n(self) -> int:
        return len(self.constraints)

    @cached_property
    def spans(self) -> list[range]:
        """The candidates of each input."""
        return [range(start, stop) for start, stop in pairwise(self.starts.tolist())]

    @cached_property
    def owners(self) -> Ints:
        """The input of each candidate."""
        return np.repeat(np.arange(len(self.inputs)), np.diff(self.starts))

    def by_input(self, values: Floats) -> Floats:
        """For each candidate, the sum of `values` over its tableau."""
        return np.add.reduceat(values, self.starts[:-1])[self.owners]

    @cached_property
    def shares(self) -> Floats:
        """Each candidate's share of the observations of its input."""
        totals = self.by_input(self.frequencies)
        return self.frequencies / np.where(totals > 0, totals, 1)

    @cached_property
    def winners(self) -> Ints:
        """The most frequent candidate (the first, in a tie) of each input that was observed."""
        best = np.lexsort((-self.frequencies, self.owners))[self.starts[:-1]]
        return best[self.frequencies[best] > 0]

    @cached_property
    def output_counts(self) -> Ints:
        """How many different outputs each tableau has."""
        return np.bincount(self.owners[self.frequencies > 0], minlength=len(self.inputs))

    @cached_property
    def disagreeing_trials(self) -> list[str]:
        """The inputs whose tableau recurs with another winner."""
        if len(set(self.inputs)) == len(self.inputs):
            return []
        places: dict[tuple[str, int], set[int]] = defaultdict(set)
        for winner, i in zip(self.winners.tolist(), self.owners[self.winners], strict=True):
            span = self.spans[i]
            tableau = self.inputs[i], hash(self.violations[span.start : span.stop].tobytes())
            places[tableau].add(winner - span.start)
        return list(dict.fromkeys(form for (form, _), seen in places.items() if len(seen) > 1))

    @property
    def has_variation(self) -> bool:
        """Within a tableau, or between trials of one."""
        return bool(self.output_counts.max() > 1 or self.disagreeing_trials)

    def pairs(self, winners: Ints | None = None) -> Pairs:
        """Each winner against its rivals. A rival with equal violations wins with it: no pair."""
        winners = self.winners if winners is None else winners
        first = self.starts[self.owners[winners]]
        sizes = self.starts[self.owners[winners] + 1] - first
        if sizes.sum() * self.n > MAX_CELLS:
            raise InputError(f"the winner–loser pairs have more than {MAX_CELLS:,} cells")
        losers = np.arange(sizes.sum()) + np.repeat(first - (sizes.cumsum() - sizes), sizes)
        winners = np.repeat(winners, sizes)
        differ = (self.violations[winners] != self.violations[losers]).any(axis=1)
        return Pairs(winners[differ], losers[differ])

    @cached_property
    def matrix(self) -> Ints:
        """One row for each winner–loser pair: the loser's violations minus the winner's."""
        return self.pairs().differences(self.violations)

    def profiles(self, index: int) -> list[list[int]]:
        """The candidates of one input, grouped by equal violations."""
        groups: dict[bytes, list[int]] = {}
        for candidate in self.spans[index]:
            groups.setdefault(self.violations[candidate].tobytes(), []).append(candidate)
        return list(groups.values())

    def name_pair(self, winner: int, loser: int) -> str:
        form = self.inputs[self.owners[winner]]
        return f"{form}: {self.candidates[winner]} ≻ {self.candidates[loser]}"

    @cached_property
    def digest(self) -> str:
        """A hash of the content, the same on every machine."""
        content = hashlib.sha256(
            json.dumps([self.constraints, self.inputs, self.candidates]).encode()
        )
        for numbers in (self.starts, self.frequencies, self.violations):
            content.update(numbers.astype("<f8").tobytes())
        return content.hexdigest()[:16]


def as_tableaux(data: Tableaux | ArrayLike) -> Tableaux:
    return data if isinstance(data, Tableaux) else Tableaux.from_matrix(data)


def as_matrix(data: Tableaux | ArrayLike) -> Ints:
    return data.matrix if isinstance(data, Tableaux) else _whole_numbers(data)


def _whole_numbers(table: ArrayLike) -> Ints:
    numbers = np.asarray(table, dtype=np.float64)
    if numbers.ndim != 2 or numbers.size == 0:
        raise InputError("a matrix needs at least one row and one column")
    if not ((numbers == numbers.round()) & (abs(numbers) <= MAX_VIOLATIONS)).all():
        raise InputError(f"violations must be whole numbers up to {MAX_VIOLATIONS:,}")
    return numbers.astype(np.int64)
