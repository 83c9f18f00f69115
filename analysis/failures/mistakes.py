"""What a learner's errors show: parses that mislead it, and constraints at odds."""

from collections import Counter
from dataclasses import dataclass
from graphlib import CycleError, TopologicalSorter
from itertools import pairwise

import numpy as np

from analysis.theory.budget import Budget, SearchLimitError
from analysis.theory.parsing import winning_parses
from learners.base import Floats, Ints
from learners.grammars.exact.margin import MAX_CONSTRAINTS
from learners.grammars.ranking import strata
from learners.grammars.theory import Theory
from learners.grammars.weighting import positive_weights
from learners.grammars.winners import winners
from learners.tableaux import Tableaux
from learners.tableaux.candidates import ARROW
from learners.training.task import Task

MOST_STEPS = 200_000  # of the search among parses
MOST_CIRCLES = 2
MOST_PULLS_TRIED = 200
# Of the errors. Fewer may be the work of noise.
LEAST_SHARE = 0.02
Columns = tuple[int, int]


@dataclass(frozen=True)
class MisleadingParse:
    """A parse of the learner's that no grammar that gives every form has."""

    input: str
    parse: str
    updates: int  # towards it, among the errors that were recorded
    instead: str  # the parse in one grammar that gives every form


@dataclass(frozen=True)
class Parses:
    """What a search for a right grammar finds of a learner's parses."""

    has_grammar: bool | None  # None if the search reached its limit
    misleading: list[MisleadingParse] | None  # None without hidden structure
    are_all_tested: bool


def _parse_name(tableaux: Tableaux, candidate: int) -> str:
    """A candidate's name, without the overt form with which Praat's names begin."""
    name = tableaux.candidates[candidate]
    return ARROW.split(name)[-1] if tableaux.is_hidden else name


def best_parses(task: Task, values: Floats) -> dict[int, int]:
    """For each form that was heard, the first that the noise-free grammar prefers."""
    rule, tableaux = task.learner.rule, task.tableaux
    harmony = rule.traits().harmony
    weights = harmony.weights(values) if harmony else values
    best = {}
    for form in tableaux.winners.tolist():
        parses = tableaux.sets.parses(form)
        is_best = winners(rule.theory, tableaux.marks[parses], np.array([0, len(parses)]), weights)
        best[form] = int(parses[is_best.argmax()])
    return best


def tested_parses(task: Task, best: dict[int, int], updates: Counter[int]) -> Parses:
    """The test of its `best` parses and of those that it updated towards, the most used first."""
    tableaux = task.tableaux.with_apriori_as_data()
    sets, theory = tableaux.sets, Theory.OT if task.learner.rule.theory is Theory.OT else Theory.HG
    if not tableaux.is_hidden:
        return Parses(_has_grammar(tableaux.whole_matrix, theory), None, are_all_tested=True)
    search = sets, tableaux.winners, theory, Budget(steps=MOST_STEPS)
    has_grammar, misleading = None, []
    try:
        right = winning_parses(*search)
        if right is None:
            return Parses(False, [], are_all_tested=True)
        has_grammar = True
        instead = dict(zip(sets.owners[right].tolist(), right.tolist(), strict=True))
        viable = set(instead.values())
        for parse in dict.fromkeys([*dict(updates.most_common()), *best.values()]):
            if parse in viable:
                continue
            if (others := winning_parses(*search, using=parse)) is not None:
                viable.update(others.tolist())
                continue
            owner = sets.owners[parse]
            own, other = (_parse_name(tableaux, one) for one in (parse, instead[owner]))
            misleading.append(MisleadingParse(sets.inputs[owner], own, updates[parse], other))
    except SearchLimitError:
        return Parses(has_grammar, misleading, are_all_tested=False)
    return Parses(True, misleading, are_all_tested=True)


def _has_grammar(rows: Ints, theory: Theory) -> bool | None:
    """Every ranking has a weighting. Beyond that, exact weights for many constraints take long."""
    if (is_ranked := strata(rows) is not None) or theory is Theory.OT:
        return is_ranked
    return None if rows.shape[1] > MAX_CONSTRAINTS else positive_weights(rows) is not None


@dataclass(frozen=True)
class Pull:
    """In so many errors, one constraint preferred the form heard and another the output."""

    up: str
    down: str
    errors: int
    commonest: str  # of their winner–loser pairs

    @property
    def name(self) -> str:
        return f"{self.up} over {self.down}"


def circles_of_pulls(
    tableaux: Tableaux, theory: Theory, values: Floats, errors: Counter[tuple[int, int]]
) -> list[list[Pull]]:
    """The strongest circles, such as A over B and B over A. Errors go by winner and loser."""
    if not errors:
        return []
    pairs, times = map(np.array, zip(*errors.most_common(), strict=True))
    rows = tableaux.marks[pairs[:, 1]] - tableaux.marks[pairs[:, 0]]
    ups, downs = rows > 0, rows < 0
    if theory is Theory.OT:
        # Only the highest on each side decide.
        for side in (ups, downs):
            side &= values == np.where(side, values, -np.inf).max(axis=1, keepdims=True)
    counts = (ups.T * times.astype(np.float64)) @ downs
    strongest = np.argsort(-counts, axis=None, kind="stable")[:MOST_PULLS_TRIED]
    pulls = [divmod(int(cell), tableaux.n) for cell in strongest]
    pulls = [pull for pull in pulls if counts[pull] >= LEAST_SHARE * times.sum()]

    def named(up: int, down: int) -> Pull:
        pair = pairs[(ups[:, up] & downs[:, down]).argmax()]
        winner, loser = (_parse_name(tableaux, candidate) for candidate in pair)
        commonest = f"{tableaux.inputs[tableaux.owners[pair[0]]]}: {winner} ≻ {loser}"
        names = tableaux.constraints
        return Pull(names[up], names[down], int(counts[up, down]), commonest)

    circles: list[list[Pull]] = []
    while len(circles) < MOST_CIRCLES and (circle := _first_circle(pulls)):
        circles.append([named(*pull) for pull in circle])
        pulls = [pull for pull in pulls if pull not in circle]
    return circles


def _first_circle(pulls: list[Columns]) -> list[Columns]:
    """The first circle to be closed as the pulls are taken in turn."""
    for count in range(2, len(pulls) + 1):
        order: TopologicalSorter[int] = TopologicalSorter()
        for up, down in pulls[:count]:
            order.add(down, up)
        try:
            order.prepare()
        except CycleError as error:
            return list(pairwise(error.args[1]))
    return []
