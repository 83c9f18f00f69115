"""A list of words as the data of a sweep."""

from functools import cached_property
from itertools import groupby
from pathlib import Path
from typing import Literal

import numpy as np
from pydantic import Field, PositiveInt

from learners.base import InputError
from learners.phonotactics.induction import Searching
from learners.tableaux import Tableaux
from learners.tableaux.families import Family
from learners.tableaux.folds import Fold, HeldOut
from pipeline.files.phonotactics import Materials, read_materials

MAX_TOKENS = 10**7


class WordList(Family, HeldOut, Searching):
    """Words to learn phonotactics from. Its files are those of `erclab phonotactics`."""

    name = "words"
    summary = "A list of words. The code after its name is a hash of it and of its other files."
    has_sizes = False
    is_generated = False
    replicate = "split_seed"
    path: Path
    features: Path | None = None
    tiers: str | tuple[str, ...] | None = None
    constraints: Path | None = None
    test: Path | None = None
    size: PositiveInt | None = Field(default=None, description="How many words are learned from.")
    split_by: Literal["tokens"] = "tokens"

    @cached_property
    def materials(self) -> Materials:
        return read_materials(self.path, self.features, self.constraints, self.tiers, self.test)

    def tableaux(self, n: int = 0) -> Tableaux:
        """The words as a folder stores them: a tableau for each length, with those heard."""
        words = self.materials.words
        sizes = {length: len(list(own)) for length, own in groupby(words.lengths.tolist())}
        return Tableaux(
            ("segments",),
            tuple(f"length {length}" for length in sizes),
            tuple(map(words.text, range(len(words)))),
            np.cumsum([0, *sizes.values()]),
            words.counts,
            words.lengths[:, None],
        )

    def folds_of(self, tableaux: Tableaux) -> list[Fold]:
        return [Fold(self._sized(training), test) for training, test in self.split(tableaux)]

    def _sized(self, training: Tableaux) -> Tableaux:
        """A lexicon of `size` words, which is part of each larger one with its `split_seed`."""
        if self.size is None:
            return training
        counts = training.frequencies
        if (counts != counts.round()).any() or counts.sum() > MAX_TOKENS:
            raise InputError(f"data.size needs whole counts, and at most {MAX_TOKENS:,} in all")
        if self.size > counts.sum():
            raise InputError(f"data.size={self.size}: there are {counts.sum():,.0f} words to learn")
        tokens = np.repeat(np.arange(len(counts)), counts.astype(np.int64))
        drawn = np.random.RandomState([self.split_seed, 1]).permutation(tokens)[: self.size]
        return training.with_frequencies(np.bincount(drawn, minlength=len(counts)).astype(float))
