"""Holding grammars to all of Gen, without listing its contenders.

As in Tesar's Multi-Recursive Constraint Demotion, a grammar is found for a short list. Gen is then
asked for the best rival of each heard form, and those that do as well join the list.
"""

from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable, Iterator, Sequence
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np

from analysis.theory.arguments import Domination
from analysis.theory.budget import SearchLimitError
from learners.base import Ints
from learners.grammars.growing import Rivals
from learners.graphs.graph import Path
from learners.tableaux import Tableaux
from learners.tableaux.listing import entries_of, tabulated, unlisted

AT_ONCE, ENOUGH_DEFEATS = 20, 10
STEEPEST = 2.0**36  # sums of such weights are still exact
MOST_PREFIXES = 20_000
# The top of a ranking. It is asked whether a rival gets as far as its last constraint, and wins.
Prefix = list[int]
BestRivals = Callable[[Ints], list[Path | None]]  # of some inputs


class ShortList:
    """Some inputs of a system with some rivals. It grows until it decides as all of Gen does."""

    def __init__(self, whole: Tableaux) -> None:
        assert whole.gen and whole.scope
        self._whole, self._graphs = whole, whole.gen.graphs
        self._rivals, self._tables = Rivals(whole), entries_of(whole)
        self._parses = np.flatnonzero(np.isin(whole.sets.forms, whole.commonest))
        self._sizes = np.array([len(graph.arcs) for graph in self._graphs.of_inputs])
        commonest = whole.owners[whole.commonest]
        are_even = np.flatnonzero(np.bincount(commonest) > 1)
        self._inputs: set[int] = {*are_even.tolist(), *(commonest[:1].tolist() or [0])}
        if whole.scope.contenders_only:
            self._inputs = set(range(len(whole.inputs)))
        # For each grammar or prefix, the parses that no rival beats there.
        self._safe: dict[Hashable, set[int]] = defaultdict(set)

    def tableaux(self) -> Tableaux:
        """The list so far, as if it had been typed."""
        inputs = sorted(self._inputs)
        names = tuple(self._whole.inputs[index] for index in inputs)
        outline: dict[str, Any] = self._whole.outline | {"inputs": names, "words": None}
        listed = tabulated(self._graphs, [self._tables[index] for index in inputs], **outline)
        return replace(listed, gen=None)

    def refutes_weights(self, weights: Sequence[int]) -> bool:
        """Whether Gen has a new rival that does as well as a heard form. The list then has it."""
        best_rivals = partial(self._rivals.best, weights=np.array(weights, dtype=np.float64))
        safe = self._safe["weights", *weights]
        return self._challenge(self.winners_by(weights), best_rivals, np.array([weights]), safe)

    def refutes_order(self, order: Sequence[int], most: int | None = None) -> bool:
        """The same for a ranking, which may leave constraints out; on at `most` so many inputs."""
        best_rivals, safe = partial(self._rivals.best, order=order), self._safe["order", *order]
        return self._challenge(self.winners(order)[:most], best_rivals, self._criteria(order), safe)

    def refutes_prefixes(self, order: Sequence[int], prefixes: Iterable[Prefix]) -> bool:
        """Whether a winner of this order loses, once some prefix is moved to the top of it."""
        marks, owners = self._whole.marks, self._whole.owners
        winners, has_grown = self.winners(order), False
        for *above, k in prefixes:
            safe = self._safe[frozenset(above), k]
            can_lose = (marks[winners, k] > 0) | (self._graphs.marks[:, k].min() < 0)
            if not (doubted := [one for one in winners[can_lose].tolist() if one not in safe]):
                continue
            moved = list(dict.fromkeys([*above, k, *order]))
            parses = self._parses[np.isin(owners[self._parses], owners[doubted])]
            criteria, best_rivals = self._criteria(moved), partial(self._rivals.best, order=moved)
            best = self._best(parses, criteria)
            safe.update(self._plainly_safe(best, [*above, k]))
            # Where another parse takes over, the list must choose between them.
            reparsed = set(owners[best[best != doubted]].tolist()) - self._inputs
            self._inputs |= reparsed
            has_grown |= self._challenge(best, best_rivals, criteria, safe) or bool(reparsed)
        return has_grown

    def _plainly_safe(self, heard: Ints, prefix: Prefix) -> list[int]:
        """Those that no rival beats under steep weights, which take one pass over a graph.

        A rival that ties until it wins on the last constraint would, whatever the weights.
        """
        weights = np.zeros(self._whole.n)
        weights[prefix] = (STEEPEST ** np.linspace(1, 0, len(prefix))).round()
        paths = self._rivals.best(self._whole.owners[heard], weights=weights)
        rivalled = heard[[bool(path) for path in paths]]
        rows = self._graphs.marks_of([path for path in paths if path]) - self._whole.marks[rivalled]
        return np.setdiff1d(heard, rivalled[rows @ weights < 0]).tolist()

    def winners(self, order: Sequence[int]) -> Ints:
        """The best parse of a commonest form, for each input that has data."""
        return self._best(self._parses, self._criteria(order))

    def winners_by(self, weights: Sequence[int]) -> Ints:
        return self._best(self._parses, np.array([weights]))

    def _criteria(self, order: Sequence[int]) -> Ints:
        return np.eye(self._whole.n, dtype=np.int64)[list(order)]

    def _best(self, parses: Ints, criteria: Ints) -> Ints:
        owners, costs = self._whole.owners[parses], criteria @ self._whole.marks[parses].T
        ordered = np.lexsort((*costs[::-1], owners))
        return parses[ordered[np.diff(owners[ordered], prepend=-1) > 0]]

    def _challenge(
        self, heard: Ints, best_rivals: BestRivals, criteria: Ints, safe: set[int]
    ) -> bool:
        """List the rivals that do as well as these parses, until there are enough to go on with.

        A parse that has no such rival left to list joins the `safe`, and is not asked about again.
        """
        marks, owners = self._whole.marks, self._whole.owners
        # Short words come first, since they make the plainest arguments.
        heard = heard[self._sizes[owners[heard]].argsort(kind="stable")]
        doubted = [parse for parse in heard.tolist() if parse not in safe]
        tie, has_grown, defeats = [0] * len(criteria), False, 0
        for first in range(0, len(doubted), AT_ONCE):
            parses = doubted[first : first + AT_ONCE]
            for parse, path in zip(parses, best_rivals(owners[parses]), strict=True):
                if path:
                    row = self._graphs.marks_of([path])[0] - marks[parse]
                    if (criteria @ row).tolist() <= tie and self._add(owners[parse], path):
                        has_grown, defeats = True, defeats + bool(row.any())
                        continue
                safe.add(parse)
            # A longer list takes longer to solve again, so it waits for more.
            if defeats >= max(ENOUGH_DEFEATS, len(self._inputs) // 8):
                break
        return has_grown

    def _add(self, index: int, path: Path) -> bool:
        """Whether the list grows, by the input or by its rival."""
        table = self._tables[index]
        profiles = self._graphs.marks_of([path, *(one.path for one in table if not one.form)])
        is_known = (profiles[1:] == profiles[0]).all(axis=1).any()
        table += (new := [] if is_known else unlisted(self._graphs, table, [path]))
        has_grown = bool(new) or index not in self._inputs
        self._inputs.add(int(index))
        return has_grown


def prefixes_of_strata(strata: Sequence[Sequence[int]]) -> Iterator[Prefix]:
    """Each constraint at the top of its stratum."""
    above: list[int] = []
    for stratum in strata:
        yield from ([*above, k] for k in stratum)
        above += stratum


def shortest_prefixes(basis: Sequence[Domination], n: int) -> Iterator[Prefix]:
    """For each constraint, every least set that the arguments let stand above it, and then itself.

    A rival that wins under some ranking that fits wins under one of these: it ties on all above the
    constraint that decides, and so on any part of that.
    """
    needs = [[set(one.winners) for one in basis if k in one.losers] for k in range(n)]
    for k in range(n):
        found: list[frozenset[int]] = []
        tried = [frozenset([k])]  # it grows as it is read, from the smaller sets to the larger
        seen = set(tried)
        for members in tried:
            if any(least <= members for least in found):
                continue
            order, unmet = _placed(members, needs)
            if k in order:
                found.append(members)
                yield order[: order.index(k) + 1]
                continue
            # One of these must join, whether none of a need is there, or the needs form a circle.
            lacking = (need for need in unmet if not need & members)
            helpers = min(lacking, key=len, default=None) or set().union(*unmet) - members
            tried += (wider := [members | {one} for one in helpers if members | {one} not in seen])
            seen.update(wider)
            if len(tried) > MOST_PREFIXES:
                raise SearchLimitError


def _placed(members: frozenset[int], needs: list[list[set[int]]]) -> tuple[Prefix, list[set[int]]]:
    """Those that can be ranked by themselves, in order; and what the others still need."""
    order: Prefix = []
    while True:
        unmet = {
            one: [need for need in needs[one] if need.isdisjoint(order)]
            for one in sorted(members.difference(order))
        }
        if not (free := [one for one in unmet if not unmet[one]]):
            return order, [need for own in unmet.values() for need in own]
        order += free


def constant_constraints(tableaux: Tableaux) -> list[int]:
    """Those that treat all the candidates of each input alike, whether or not they are listed."""
    constant = np.flatnonzero(~tableaux.sets.ranges.any(axis=0)).tolist()
    if not tableaux.gen:
        return constant
    graphs = tableaux.gen.graphs

    def keeps_all(k: int) -> bool:
        criterion = graphs.marks[None, :, k].astype(np.float64, order="C")
        kept = ((graph, graph.best(criterion)) for graph in graphs.of_inputs)
        return all(best and len(best.arcs) == len(graph.arcs) for graph, best in kept)

    return list(filter(keeps_all, constant))
