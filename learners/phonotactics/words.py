"""A list of words, each as the numbers of its segments."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Self

import numpy as np

from learners.base import Floats, Ints

Segments = tuple[str, ...]
FEWEST_TO_SPARE = 100


@dataclass(frozen=True, eq=False)
class Words:
    segments: Segments  # of the language
    spellings: Ints  # a row for each word, filled up with `end`
    counts: Floats

    @classmethod
    def of(
        cls, segments: Segments, words: Sequence[Segments], counts: Sequence[float] | None = None
    ) -> Self:
        numbers = {segment: number for number, segment in enumerate(segments)}
        spellings = np.full((len(words), max(map(len, words), default=0) + 1), len(segments))
        for row, word in zip(spellings, words, strict=True):
            row[: len(word)] = [numbers[segment] for segment in word]
        each = np.ones(len(words)) if counts is None else np.array(counts, dtype=np.float64)
        return cls(segments, spellings, each)

    def __len__(self) -> int:
        return len(self.spellings)

    @property
    def end(self) -> int:
        """The number that stands for a word's edge."""
        return len(self.segments)

    @cached_property
    def lengths(self) -> Ints:
        return np.count_nonzero(self.spellings != self.end, axis=1)

    @cached_property
    def by_length(self) -> Floats:
        """How many have no segments, one, two, and so on."""
        return np.bincount(self.lengths, self.counts, self.spellings.shape[1]).astype(np.float64)

    def text(self, index: int) -> str:
        """A word as text, with spaces if any of the language's segments has several letters."""
        between = " " * (max(map(len, self.segments)) > 1)
        return between.join(self.segments[k] for k in self.spellings[index, : self.lengths[index]])

    def split(self, share: float, rng: np.random.RandomState) -> tuple[Self, Self]:
        """The rest, and a part that has each word with some chance.

        Only new words can show that a gap is an accident, so a word goes with all its count. But a
        short list is one of onsets or the like, with none to spare, and its counts are of words.
        """
        if np.count_nonzero(self.counts) >= FEWEST_TO_SPARE:
            part = self.counts * rng.binomial((self.counts > 0).astype(np.int64), share)
        else:
            fractions, wholes = np.modf(self.counts)
            part = rng.binomial(wholes.astype(np.int64), share) + fractions * share
        return replace(self, counts=self.counts - part), replace(self, counts=part)

    def neighbours(self, among: Ints) -> "Words":
        """Whatever differs from one of some words in at most one segment."""
        words, places = np.nonzero(self.spellings[among] != self.end)
        spellings = self.spellings[among][words].repeat(self.end, axis=0)
        changed = np.arange(len(spellings))
        spellings[changed, places.repeat(self.end)] = changed % self.end
        spellings = np.unique(spellings, axis=0)
        return Words(self.segments, spellings, np.ones(len(spellings)))
