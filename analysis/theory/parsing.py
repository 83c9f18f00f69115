"""Whether some grammar gives all the overt forms, decided exactly."""

from collections import defaultdict
from collections.abc import Iterator
from itertools import pairwise

import numpy as np

from analysis.theory.arguments import members
from analysis.theory.budget import Budget
from learners.base import Bools, Ints
from learners.grammars.contenders import contenders
from learners.grammars.exact.linear import slack
from learners.grammars.ranking import Conditions
from learners.grammars.theory import Theory
from learners.grammars.weighting import positive_weights
from learners.tableaux.candidates import Candidates, Pairs

# A linear program takes about as long as so many tests by demotion, each of which is a step.
STEPS_OF_A_PROGRAM = 100


def winning_parses(
    sets: Candidates, heard: Ints, theory: Theory, budget: Budget, using: int | None = None
) -> Ints | None:
    """A parse of a heard form for each input, such that one grammar makes them all win; or None.

    A form is given by its first parse, and any of an input's forms will do. `using` is a parse that
    must be among them. Raises SearchLimitError when the budget is spent.
    """
    fitting = np.isin(sets.forms, heard)
    if using is not None:
        fitting[sets.owners == sets.owners[using]] = False
        fitting[using] = True
    return winners_among(sets, fitting, theory, budget)


def winners_among(sets: Candidates, fitting: Bools, theory: Theory, budget: Budget) -> Ints | None:
    """One of the `fitting` for each input that has any, such that one grammar makes all win."""
    can_win = contenders(sets, theory)
    if set(sets.owners[fitting]) - set(sets.owners[fitting & can_win]):
        return None
    if theory is Theory.OT:
        return next(parse_sets(sets, fitting, theory, budget), None)
    return _by_weighting(sets, fitting, can_win, budget)


def parse_sets(sets: Candidates, fitting: Bools, theory: Theory, budget: Budget) -> Iterator[Ints]:
    """Every answer to `winners_among`, taking parses with equal violations as one.

    No two share a grammar. As in Tesar's Inconsistency Detection Learner, a parse is dropped once
    it conflicts with those that are chosen. Sets of rows are held as bits.
    """
    can_win = contenders(sets, theory)
    parses = np.flatnonzero(fitting & can_win)
    parses = np.sort(parses[np.unique(sets.first_equal[parses], return_index=True)[1]])
    winners, losers = sets.pairs(parses)
    pairs = Pairs(winners[can_win[losers]], losers[can_win[losers]])
    matrix = pairs.differences(sets.marks)
    conditions = Conditions.of(matrix)
    starts = [*pairs.winners.searchsorted(parses).tolist(), len(matrix)]
    rows_of = {
        parse: (1 << stop) - (1 << start)
        for parse, (start, stop) in zip(parses.tolist(), pairwise(starts), strict=True)
    }

    def fit(rows: int) -> bool:
        budget.spend()
        if (is_ranked := conditions.consistent(rows)) or theory is Theory.OT:
            return is_ranked
        budget.spend(STEPS_OF_A_PROGRAM)
        return positive_weights(matrix[members(rows)]) is not None

    by_input: dict[int, list[int]] = {owner: [] for owner in sets.owners[fitting].tolist()}
    for parse in rows_of:
        by_input[sets.owners[parse]].append(parse)
    branches: list[tuple[list[int], list[list[int]]]] = [([], list(by_input.values()))]
    while branches:
        chosen, undecided = branches.pop()
        rows = sum(map(rows_of.__getitem__, chosen))
        if not fit(rows):
            continue
        options = [[one for one in own if fit(rows | rows_of[one])] for own in undecided]
        options.sort(key=len)
        if not options:
            yield np.array(sorted(chosen), dtype=np.int64)
        elif len(options[0]) == 1:
            forced = [own[0] for own in options if len(own) == 1]
            branches.append((chosen + forced, options[len(forced) :]))
        else:
            branches += [([*chosen, parse], options[1:]) for parse in reversed(options[0])]


def _rows_against(sets: Candidates, winner: int, rivals: Bools) -> Ints:
    span = sets.spans[sets.owners[winner]]
    tableau = slice(span.start, span.stop)
    table = sets.marks[tableau][rivals[tableau]] - sets.marks[winner]
    return table[table.any(axis=1)]


def _by_weighting(sets: Candidates, fitting: Bools, can_win: Bools, budget: Budget) -> Ints | None:
    """Take weights for the parses chosen so far, and branch on a form that they get wrong."""
    # For each input, the rows of each parse.
    options: dict[int, dict[int, Ints]] = defaultdict(dict)
    for parse in np.flatnonzero(fitting & can_win).tolist():
        options[sets.owners[parse]][parse] = _rows_against(sets, parse, can_win)
    by_difficulty = sorted(options.values(), key=len)
    branches = [np.empty((0, sets.n), dtype=np.int64)]
    rows_of = {parse: own for parses in by_difficulty for parse, own in parses.items()}
    every = np.vstack([*branches, *rows_of.values()])
    parse_of_row = np.repeat(list(rows_of), list(map(len, rows_of.values())) or 0)
    while branches:
        budget.spend(STEPS_OF_A_PROGRAM)
        rows = branches.pop()
        if (weights := positive_weights(rows)) is None:
            continue
        winners, losing = [], set(parse_of_row[slack(every, weights, 0) <= 0].tolist())
        for parses in by_difficulty:
            winner = next((parse for parse in parses if parse not in losing), None)
            if winner is None:
                branches += [np.vstack([rows, own]) for own in parses.values()]
                break
            winners.append(winner)
        else:
            return np.sort(winners)
    return None
