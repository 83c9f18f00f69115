"""The bootstrap's samples of words or tokens, and intervals from what is learned on them."""

from dataclasses import replace
from typing import Literal

import numpy as np

from analysis.statistics import TAIL
from learners.base import Floats, Ints
from learners.tableaux import Tableaux

Unit = Literal["inputs", "tokens"]
MOST_TOKENS = 10**15


def percentile_intervals(samples: Floats, freedom: Floats | float = np.inf) -> Floats:
    """A row for each column: the ends of its middle 95%, widened if it has few degrees of freedom.

    A bootstrap of n words sees only (n − 1) / n of their variance, and knows it no better than
    Student did. Both are made up for, with n − 1 as the degrees of freedom.
    """
    from scipy import special

    # Weibull's positions are those at which a new sample falls outside with just that chance.
    ends = np.quantile(samples, [TAIL, 1 - TAIL], axis=0, method="weibull")
    widening = np.sqrt(1 + 1 / freedom) * special.stdtrit(freedom, TAIL) / special.ndtri(TAIL)
    return (ends + (ends - np.median(samples, axis=0)) * (widening - 1)).T


def resampled(
    tableaux: Tableaux, unit: Unit, seed: tuple[int, int], as_new_words: bool
) -> Tableaux:
    """As many words or tokens as were observed, drawn from those.

    `as_new_words` keeps apart the copies of a word that is drawn more than once.
    """
    # NumPy freezes RandomState's output, so a seed gives the same samples in every version.
    rng, counts = np.random.RandomState(np.random.MT19937(seed)), tableaux.frequencies
    if unit == "tokens":
        drawn = rng.multinomial(int(counts.sum()), counts / counts.sum())
        return tableaux.with_frequencies(drawn.astype(np.float64))
    words, of_inputs = tableaux.sets.distinct_words
    heard = tableaux.heard_words
    copies = np.bincount(rng.choice(heard, len(heard)), minlength=len(words))[of_inputs]
    if as_new_words:
        return _with_copies(tableaux, copies)
    return tableaux.with_frequencies(counts * copies[tableaux.owners])


def _with_copies(tableaux: Tableaux, copies: Ints) -> Tableaux:
    """Tableaux that have each input so many times, each time as another word."""
    _, words = tableaux.sets.distinct_words
    names = (f"{words[i]}, copy {copy}" for i, count in enumerate(copies) for copy in range(count))
    inputs = np.arange(len(copies)).repeat(copies)
    return replace(tableaux.with_inputs(inputs), words=tuple(names))
