"""The constraints that no ranking can do without."""

from dataclasses import replace

import numpy as np

from analysis.theory.budget import Budget
from analysis.theory.parsing import winners_among
from analysis.theory.rivals import ShortList
from learners.base import Ints
from learners.grammars.grammar import Grammar
from learners.grammars.growing import with_winners
from learners.grammars.ranking import Conditions
from learners.grammars.theory import Theory
from learners.grammars.winners import winners
from learners.tableaux import Tableaux


def needed_constraints(tableaux: Tableaux, fitting: Grammar) -> list[int]:
    """The constraints without which a loser wins or ties, in data that some ranking is `fitting`.

    A system's loser may be any candidate that Gen makes.
    """
    if not tableaux.gen:
        return [k for k in range(tableaux.n) if _ranking_without(tableaux, k) is None]
    short = ShortList(_with_ties_heard(tableaux, fitting))

    def is_needed(k: int) -> bool:
        while (order := _ranking_without(short.tableaux(), k)) is not None:
            if not short.refutes_order(order):
                return False
        return True

    return list(filter(is_needed, range(tableaux.n)))


def _with_ties_heard(tableaux: Tableaux, fitting: Grammar) -> Tableaux:
    """As if the forms that tie with a heard one were as common. No constraint rules them out."""
    with_data = np.flatnonzero(tableaux.output_counts).tolist()
    total_order = fitting.in_order_of(tableaux).argsort(kind="stable").argsort().astype(np.float64)
    listed = with_winners(tableaux, Theory.OT, total_order, with_data)
    sets, heard = listed.sets, np.isin(listed.sets.forms, listed.commonest)
    wins = winners(Theory.OT, sets.marks, sets.starts, total_order)
    tied = wins & np.isin(sets.first_equal, sets.first_equal[heard])
    return listed.with_frequencies(
        np.isin(range(len(heard)), sets.forms[tied | heard]).astype(np.float64)
    )


def _ranking_without(tableaux: Tableaux, k: int) -> list[int] | None:
    """An order of the other constraints under which the heard forms beat all that are listed."""
    if (rows := _rows_without(tableaux, k)) is None:
        return None
    conditions = Conditions.of(np.vstack([rows, tableaux.sets.apriori_rows]))
    strata, unexplained = conditions.demote(conditions.rows)
    return None if unexplained else [one for stratum in strata for one in stratum if one != k]


def _rows_without(tableaux: Tableaux, k: int) -> Ints | None:
    """The winner–loser pairs with a blank column; or None if no parses would then fit."""
    is_kept = np.arange(tableaux.n) != k
    if not tableaux.observations.are_ambiguous:
        return tableaux.whole_matrix * is_kept
    data = tableaux.with_apriori_as_data()
    is_apriori = data.owners >= len(tableaux.inputs)
    blank = replace(data.sets, marks=data.marks * (is_kept | is_apriori[:, None]))
    fitting = np.isin(data.sets.forms, data.commonest)
    losing = ~fitting & ~np.isin(data.sets.first_equal, data.sets.first_equal[fitting])
    alone = fitting & ~np.isin(blank.first_equal, blank.first_equal[losing])
    if set(data.owners[fitting]) - set(data.owners[alone]):
        return None
    parses = winners_among(blank, alone, Theory.OT, Budget())
    return None if parses is None else blank.pairs(parses).differences(blank.marks)
