"""A phonotactic grammar: weighted patterns, which score words and make new ones."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from os import PathLike
from pathlib import Path
from typing import Self

import numpy as np

from learners import portable
from learners.base import Floats, InputError, Ints
from learners.grammars.noise import numpy_generator, seed_generators
from learners.phonology.constraints import Markedness
from learners.phonology.definitions import defined
from learners.phonology.inventory import Inventory, normal
from learners.phonology.notation import Notation
from learners.phonology.structure import Structure
from learners.phonology.typed import MAX_SEGMENTS
from learners.phonotactics.machines import Machine
from learners.phonotactics.strings import Strings, WordTotals, fitted
from learners.phonotactics.words import Segments, Words
from learners.supplied import supplied


def is_ban(definition: str) -> bool:
    """Whether it is of a kind that looks at outputs alone."""
    return definition.strip().lower().startswith(("*", "agree", "disagree"))


def machine_of(definition: str, inventory: Inventory) -> Machine:
    try:
        constraint = (
            defined(definition, Notation(inventory, Structure())) if is_ban(definition) else None
        )
    except InputError as error:
        # What a system's user is told to add to its Gen would not help here.
        cause, lacks_structure, _ = str(error).partition(", which this Gen")
        raise InputError(cause + ", and words here have none" * bool(lacks_structure)) from None
    if not isinstance(constraint, Markedness) or constraint.worst_at or constraint.asked:
        raise InputError(f"{definition} is no plain pattern such as *#[+nasal], or agree back on V")
    machine = Machine.of(constraint.pattern, inventory.segments)
    if not machine.outputs.any():
        raise InputError(f"{definition} matches no word")
    return machine


def segments_of(word: str, inventory: Inventory, is_spaced: bool) -> Segments:
    """A word's segments. Where spaces part them, an unknown `ts` must not pass for t and s."""
    word = normal(word).strip("/[]")
    typed = word.split() if is_spaced else list(inventory.split(word))
    inventory.known(typed)
    segments = tuple(inventory.spellings[one] for one in typed)
    if not 0 < len(segments) <= MAX_SEGMENTS:
        raise InputError(f"a word has from 1 to {MAX_SEGMENTS} segments")
    return segments


@dataclass(frozen=True)
class PhonotacticGrammar:
    """Weighted bans on patterns. Among the strings of a length, a word's chance is ∝ exp(harmony).

    Parameters
    ----------
    inventory : the segments and their features.
    patterns : each constraint's definition, by name.
    weights : by name.
    lengths : how many words have each length, for `sample`.

    Examples
    --------
    >>> folder = "examples/phonotactics"
    >>> learned = phonotactics(f"{folder}/words.txt", f"{folder}/features.txt").grammar
    >>> good, bad = learned.harmonies(["pilu", "pelu"])
    >>> good > bad
    True
    """

    inventory: Inventory = field(repr=False)
    patterns: dict[str, str] = field(repr=False)
    weights: dict[str, float]
    lengths: dict[int, float] = field(repr=False)

    @cached_property
    def machines(self) -> list[Machine]:
        return [machine_of(self.patterns[name], self.inventory) for name in self.weights]

    @property
    def in_order(self) -> Floats:
        return np.array(list(self.weights.values()), dtype=np.float64)

    def marks(self, words: Words) -> Ints:
        """The violations, with a row for each word and a column for each constraint."""
        marks = np.zeros((len(words), len(self.machines)), np.int64)
        for column, machine in zip(marks.T, self.machines, strict=True):
            column[:] = machine.marks(words)
        return marks

    def harmonies_of(self, marks: Ints) -> Floats:
        return 0.0 - portable.dot(marks, self.in_order) if self.weights else np.zeros(len(marks))

    def harmonies(self, words: Sequence[str]) -> list[float]:
        """For each word, its weighted violations, negated."""
        words = [words] if isinstance(words, str) else words
        read = [segments_of(word, self.inventory, " " in word.strip()) for word in words]
        return list(self.harmonies_of(self.marks(Words.of(self.inventory.segments, read))).tolist())

    def log_likelihood(self, words: Words) -> float:
        """The log-likelihood of some words, given their lengths."""
        chances = Strings.like(words, self.machines).chances(self.in_order)
        return WordTotals.of(words, self.machines).log_likelihood(self.in_order, chances)

    def refitted(self, words: Words, variance: float) -> Self:
        """The likeliest grammar with these constraints, sought from the weights that it has."""
        strings, totals = Strings.like(words, self.machines), WordTotals.of(words, self.machines)
        weights = fitted(strings, totals, variance, self.in_order).tolist()
        return replace(self, weights=dict(zip(self.weights, weights, strict=True)))

    def sample(self, count: int, seed: int = 0) -> list[str]:
        """Words drawn by their chances, with lengths in the proportions of `lengths`."""
        if not any(self.lengths.values()):
            raise InputError("sampling needs the grammar's [lengths]")
        by_length = np.array([self.lengths.get(k, 0.0) for k in range(max(self.lengths) + 1)])
        strings = Strings.of(self.inventory.segments, max(self.lengths), self.machines)
        rng = numpy_generator(seed_generators(seed))
        words = strings.sample(self.in_order, by_length, count, rng)
        return list(map(words.text, range(count)))

    def save(self, path: str | PathLike[str]) -> None:
        """Write it as editable text, for `erclab predict` and `read_phonotactic_grammar`."""
        supplied("save_phonotactic_grammar")(self, Path(path))


def lengths_of(words: Words) -> dict[int, float]:
    return {length: count for length, count in enumerate(words.by_length.tolist()) if count}
