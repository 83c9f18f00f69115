"""Candidates together with what was observed, and the matrix of differences that follows."""

import hashlib
import json
from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike, NDArray

from learners.base import Floats, InputError, Ints
from learners.supplied import Shown
from learners.tableaux.candidates import Candidates, Outline, Pairs, as_table, over_one_denominator
from learners.tableaux.observations import Observations

APRIORI = "a priori"
ROUNDING = 0.05  # how far rounded shares may sum from the whole


@dataclass(frozen=True, eq=False, repr=False)
class Tableaux(Outline, Shown):
    """Inputs with their candidates, violations and frequencies. They are checked when made.

    Parameters
    ----------
    constraints, inputs, candidates : names. The candidates of all inputs stand in one sequence.
    starts : input i owns candidates `starts[i]` to `starts[i + 1]`.
    frequencies : how often each candidate was observed.
    violations : a row for each candidate. Fractions such as 0.5 are kept exact.
    The others are keywords.
    kinds : "markedness" or "faithfulness" for each constraint, if known.
    overt : with hidden structure, what is heard of each candidate. Those that sound the same are
        parses of one form, and its frequency stands on the first of them.
    apriori : pairs of names, of which in OT the first must dominate the second.
    short_names : pairs of a short name and its constraint's full one.
    words : the word that each input belongs to, if known.
    gen : if they come from a system, the graphs of all its candidates, of which these are some.
    reading : how they were read, if they come from a grid.
    scope : which candidates they have, if they come from a system.
    praat : the values and plasticities of their constraints, if they come from Praat.

    Examples
    --------
    >>> violations = [[0, 0.5], [1, 0]]
    >>> Tableaux(["*Coda", "Max"], ["pat"], ["pa", "pat"], [0, 2], [1, 0], violations).matrix
    array([[ 1. , -0.5]])
    """

    frequencies: Floats
    violations: NDArray[Any]
    sets: Candidates = field(init=False)
    observations: Observations = field(init=False)

    def __post_init__(self) -> None:
        marks, denominator = over_one_denominator(self.violations)
        self._join(
            Candidates(**self.outline, marks=marks, denominator=denominator), self.frequencies
        )

    @classmethod
    def of(cls, sets: Candidates, frequencies: Floats) -> Self:
        """A language on some candidates, which it shares with any others."""
        language = object.__new__(cls)
        language._join(sets, frequencies)
        return language

    def _join(self, sets: Candidates, frequencies: ArrayLike) -> None:
        frequencies = np.asarray(frequencies, dtype=np.float64)
        # A frozen dataclass can be filled only so.
        vars(self).update(
            sets.outline,
            frequencies=frequencies,
            violations=sets.violations,
            sets=sets,
            observations=Observations.of_outputs(sets, frequencies),
        )

    def with_frequencies(self, frequencies: Floats) -> Self:
        return self.of(self.sets, frequencies)

    def with_inputs(self, indices: Ints) -> Self:
        """The tableaux of just these inputs, in that order. A system's cannot be taken apart."""
        assert self.gen is None
        rows = np.concatenate([self.spans[index] for index in indices])
        return replace(
            self,
            inputs=tuple(self.inputs[index] for index in indices),
            words=self.words and tuple(self.words[index] for index in indices),
            candidates=tuple(self.candidates[row] for row in rows),
            overt=self.overt and tuple(self.overt[row] for row in rows),
            starts=np.cumsum([0, *np.diff(self.starts)[indices]]),
            frequencies=self.frequencies[rows],
            violations=self.violations[rows],
        )

    def with_apriori_as_data(self) -> "Tableaux":
        """These tableaux and one more for each a priori ranking, whose winner needs just that."""
        if not self.apriori:
            return self
        extra = Tableaux.from_matrix(self.sets.apriori_rows)
        names = tuple(name for pair in self.apriori for name in pair)
        return Tableaux(
            self.constraints,
            self.inputs + (APRIORI,) * len(self.apriori),
            self.candidates + names,
            np.append(self.starts, self.starts[-1] + extra.starts[1:]),
            np.append(self.frequencies, extra.frequencies),
            np.vstack([self.violations, extra.violations]),
            kinds=self.kinds,
            overt=self.overt and self.overt + names,
        )

    def with_constraints(self, names: Sequence[str]) -> "Tableaux":
        """These tableaux with only the named columns, in that order."""
        columns = list(map(self.constraints.index, names))
        gen, scope = self.gen, self.scope
        if gen and scope:
            graphs = replace(gen.graphs, marks=np.ascontiguousarray(gen.graphs.marks[:, columns]))
            # With fewer constraints, candidates that are not listed may tie for the best.
            has_all = len(set(names)) == self.n or scope.lists_all
            gen = replace(gen, graphs=graphs, is_bare=gen.is_bare or not has_all)
            scope = replace(
                scope,
                contenders_only=scope.contenders_only and has_all,
                directional=tuple(name for name in scope.directional if name in names),
            )
        return replace(
            self,
            gen=gen,
            scope=scope,
            constraints=tuple(names),
            violations=self.violations[:, columns],
            kinds=self.kinds and tuple(self.kinds[k] for k in columns),
            apriori=tuple(pair for pair in self.apriori if set(pair) <= set(names)),
        )

    def __reduce__(self) -> tuple[Any, ...]:
        return from_counts, (self.sets, self.observations.outputs, self.observations.counts)

    @property
    def is_hidden(self) -> bool:
        return self.overt is not None

    @property
    def outputs(self) -> tuple[str, ...]:
        """What is heard of each candidate."""
        return self.overt or self.candidates

    def by_form(self, chances: Floats) -> Floats:
        """Each overt form's sum on its first parse, where its frequency stands."""
        return np.bincount(self.sets.forms, chances, len(chances)).astype(np.float64)

    @classmethod
    def from_violations(cls, tableaux: Sequence[ArrayLike]) -> Self:
        """One tableau for each table of violations, with its first candidate as the winner."""
        tables = [as_table(table) for table in tableaux]
        if not tables:
            raise InputError("there are no tableaux")
        if len({table.shape[1] for table in tables}) > 1:
            raise InputError("every tableau needs the same number of constraints")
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
        rows = as_table(matrix)
        return cls.from_violations(list(np.stack([-rows, rows], axis=1).clip(min=0)))

    @property
    def spans(self) -> list[range]:
        return self.sets.spans

    @property
    def owners(self) -> Ints:
        return self.sets.owners

    @property
    def marks(self) -> Ints:
        return self.sets.marks

    def profiles(self, index: int) -> list[list[int]]:
        return self.sets.profiles(index)

    def by_input(self, values: Floats) -> Floats:
        """For each candidate, the sum of `values` over its tableau."""
        return np.add.reduceat(values, self.starts[:-1])[self.owners]

    @property
    def has_counts(self) -> bool:
        """Whether the frequencies count tokens. Shares and percentages do not say how many."""
        return not ((self.frequencies % 1).any() or (self.reading and self.reading.shares))

    @property
    def has_shares(self) -> bool:
        """Whether they are shares or percentages, and not counts that were weighted or logged."""
        if self.reading and self.reading.shares:
            return True
        if self.has_counts:
            return False
        of_inputs = self.by_input(self.frequencies)
        sums = of_inputs[of_inputs > 0]
        are_of_an_input = any(np.allclose(sums, whole, rtol=ROUNDING) for whole in (1, 100))
        # Shares of the whole file sum to less, once some are held out.
        return bool(are_of_an_input or self.frequencies.sum() < 1 + ROUNDING)

    @property
    def shares(self) -> Floats:
        """Each candidate's share of the observations of its input."""
        totals = self.by_input(self.frequencies)
        return self.frequencies / np.where(totals > 0, totals, 1)

    @cached_property
    def winners(self) -> Ints:
        """The most frequent candidate (the first, in a tie) of each input that was observed."""
        heard, inputs = self.observations.outputs, self.observations.inputs
        ordered = heard[np.lexsort((-self.observations.counts, inputs))]
        return ordered[np.diff(inputs, prepend=-1) > 0]

    @cached_property
    def commonest(self) -> Ints:
        """Every output that has the highest count of its input."""
        heard = self.observations
        highest = np.maximum.reduceat(self.frequencies, self.starts[:-1])
        return heard.outputs[heard.counts == highest[heard.inputs]]

    @property
    def has_even_outputs(self) -> bool:
        """Whether some input has several commonest outputs."""
        return len(self.commonest) > len(self.winners)

    @property
    def heard_words(self) -> Ints:
        """The words that have data, as indices into `sets.distinct_words`."""
        return np.unique(self.sets.distinct_words[1][self.observations.inputs])

    @property
    def output_counts(self) -> Ints:
        """How many different outputs each tableau has."""
        return self.observations.by_input

    @cached_property
    def disagreeing_trials(self) -> list[str]:
        """The inputs whose tableau recurs with another winner."""
        if len(set(self.inputs)) == len(self.inputs):
            return []
        first_trial = self.sets.first_trial
        places: dict[int, set[int]] = defaultdict(set)
        for winner in first_trial[self.winners].tolist():
            places[self.owners[winner]].add(winner)
        return list(dict.fromkeys(self.inputs[i] for i, seen in places.items() if len(seen) > 1))

    @property
    def has_variation(self) -> bool:
        """Whether an input has several outputs, within a tableau or between trials of one."""
        return bool(self.output_counts.max() > 1 or self.disagreeing_trials)

    def pairs(self, winners: Ints | None = None) -> Pairs:
        """The commonest outputs, or the winners given, each against its rivals.

        Outputs that are equally common are no evidence against each other, so they are no pair.
        """
        if winners is not None:
            return self.sets.pairs(winners)
        if self.scope and self.scope.ambiguous:
            raise InputError(f"this needs winner–loser pairs. {self.scope.about_ambiguity}")
        if self.observations.are_ambiguous:
            raise InputError("this needs winner–loser pairs, but the winners' structure is hidden")
        pairs = self.sets.pairs(self.commonest)
        are_rarer = ~np.isin(pairs.losers, self.commonest)
        return Pairs(pairs.winners[are_rarer], pairs.losers[are_rarer])

    @cached_property
    def whole_matrix(self) -> Ints:
        """`matrix` times the violations' common denominator."""
        return self.pairs().differences(self.marks)

    @property
    def matrix(self) -> NDArray[Any]:
        """One row for each winner–loser pair: the loser's violations minus the winner's."""
        return self.sets.as_violations(self.whole_matrix)

    def name_pair(self, winner: int, loser: int) -> str:
        form = self.inputs[self.owners[winner]]
        return f"{form}: {self.candidates[winner]} ≻ {self.candidates[loser]}"

    @cached_property
    def digest(self) -> str:
        """A hash of the content, the same on every machine."""
        if self.is_hidden or self.apriori:
            heard = self.observations.outputs.tolist(), self.observations.counts.tolist()
            return hashlib.sha256(json.dumps([self.sets.digest, *heard]).encode()).hexdigest()[:16]
        names = [self.constraints, self.inputs, self.candidates]
        names += [self.kinds] if self.kinds else []
        content = hashlib.sha256(json.dumps(names + self._named_words + self._of_gen).encode())
        for numbers in (self.starts, self.frequencies, self.violations):
            content.update(numbers.astype("<f8").tobytes())
        return content.hexdigest()[:16]

    def __repr__(self) -> str:
        sizes = f"{len(self.inputs):,} inputs, {len(self.candidates):,} candidates"
        return f"<Tableaux: {self.n:,} constraints, {sizes}>"


def from_counts(sets: Candidates, heard: Ints, counts: Floats) -> Tableaux:
    frequencies = np.zeros(len(sets.candidates))
    frequencies[heard] = counts
    return Tableaux.of(sets, frequencies)


def as_tableaux(data: Tableaux | ArrayLike) -> Tableaux:
    return data if isinstance(data, Tableaux) else Tableaux.from_matrix(data)


def as_whole_matrix(data: Tableaux | ArrayLike) -> tuple[Ints, int]:
    """The rows of differences, and their common denominator."""
    if isinstance(data, Tableaux):
        return data.whole_matrix, data.sets.denominator
    return over_one_denominator(data)


def full_names(tableaux: Tableaux) -> dict[str, str]:
    """Each constraint's name, by itself and by any short name that no other constraint has."""
    uses = Counter(short for short, _ in tableaux.short_names)
    names = {full: full for full in tableaux.constraints}
    own = [pair for pair in tableaux.short_names if pair[0] and pair[1] in names]
    return {short: full for short, full in own if uses[short] == 1} | names
