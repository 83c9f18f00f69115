"""Searches down the ranking, which keep each input's surviving candidates.

The constraints ranked so far matter only through the survivors, so each set of those is visited
once.
"""

from collections.abc import Iterator

import numpy as np

from learners.base import Ints
from learners.grammars.contenders import contenders
from learners.grammars.ranking import ranking_values
from learners.grammars.theory import Theory
from learners.grammars.winners import winners
from learners.tableaux.candidates import Candidates


def ranked_languages(sets: Candidates) -> Iterator[tuple[Ints, list[int]]]:
    """Each OT language's winners, with the top of a ranking that chooses them.

    Candidates with equal violations win together.
    """
    alive = contenders(sets, Theory.OT)
    columns = np.ascontiguousarray(sets.marks.T)
    seen: set[bytes] = set()
    branches: list[tuple[Ints, list[int]]] = [(np.flatnonzero(alive), [])]
    while branches:
        survivors, ranking = branches.pop()
        owners = sets.owners[survivors]
        begins_input = np.diff(owners, prepend=-1) > 0
        firsts, marks = np.flatnonzero(begins_input), columns[:, survivors]
        kept = marks == np.minimum.reduceat(marks, firsts, axis=1)[:, begins_input.cumsum() - 1]
        decides = ~kept.all(axis=1)
        if not decides.any():
            yield survivors, ranking
        for k in np.flatnonzero(decides)[::-1].tolist():
            fewer = survivors[kept[k]]
            if (key := fewer.astype(np.int32).tobytes()) not in seen:
                seen.add(key)
                branches.append((fewer, [*ranking, k]))


def winners_under(sets: Candidates, ranking: list[int]) -> Ints:
    """The first optimum of each input, under a ranking of all the constraints."""
    values = ranking_values([[k] for k in ranking])
    optima = np.flatnonzero(winners(Theory.OT, sets.marks, sets.starts, values))
    return optima[np.diff(sets.owners[optima], prepend=-1) > 0]
