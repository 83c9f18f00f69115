"""Growing a system's list of candidates from its graphs, until it is enough for some question.

The list then answers as typed tableaux do. Those have no more candidates, and stay as they are.
"""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import replace
from functools import cache, partial
from typing import Any

import numpy as np

from learners import portable
from learners.base import Floats, InputError, Ints
from learners.grammars.contenders import contenders_in_table
from learners.grammars.theory import Theory
from learners.graphs.graph import Graph, Path
from learners.graphs.graphs import STRUCTURE, EndlessError, Form, Graphs
from learners.tableaux import Tableaux
from learners.tableaux.listing import (
    Entry,
    as_heard,
    entries_of,
    tabulated,
    tokens_by_form,
    unlisted,
    with_paths,
)

MAX_LISTED, MAX_CANDIDATES = 50_000, 1_000_000  # for one input, and for all
# In the search for contenders, this much work takes about a second.
MOST_WORK = 8 * 10**8
# Unasked, they are looked for only while that takes little, or little for each arc.
LITTLE_WORK, LITTLE_FOR_AN_ARC = 10**8, 2_000
# Weighted sums that differ by this share of the largest weight may be a tie.
SLACK = 1e-11
# Sums of whole weights up to this are exact.
HEAVIEST_EXACT = 2.0**43
Heard = Mapping[Form, float]  # the typed forms of one input, with their tokens


class TooManyError(InputError):
    """A list would be too long."""


def first_list(graphs: Graphs, heard: Sequence[Heard], **outline: Any) -> Tableaux:
    """The tableaux of the typed forms; and of the contenders, if those are quickly found."""
    try:
        return _of_contenders(graphs, heard, LITTLE_WORK, outline)
    except TooManyError:
        tables = []
    for index, own in enumerate(heard):
        with _about(outline["inputs"][index]):
            table = [one for form in own for one in _parses(graphs, index, form, own[form])]
        tables.append(table or [Entry(graphs.most_faithful(graphs.of_inputs[index]))])
    return tabulated(graphs, tables, **outline, is_bare=True)


def with_contenders(tableaux: Tableaux, if_quick: bool = False) -> Tableaux:
    """The tableaux, with every candidate that some ranking or some positive weights make win."""
    if not (tableaux.gen and tableaux.scope) or tableaux.scope.contenders_only:
        return tableaux
    heard = list(map(tokens_by_form, entries_of(tableaux)))
    budget = LITTLE_WORK if if_quick else None
    return _of_contenders(tableaux.gen.graphs, heard, budget, tableaux.outline)


def _of_contenders(
    graphs: Graphs, heard: Sequence[Heard], budget: int | None, outline: dict[str, Any]
) -> Tableaux:
    tables, count = [], 0
    for index, (graph, own) in enumerate(zip(graphs.of_inputs, heard, strict=True)):
        if budget is not None:
            budget += LITTLE_FOR_AN_ARC * len(graph.arcs)
        with _about(outline["inputs"][index]):
            _, parts, work = graph.contenders(graphs.marks, min(budget or MOST_WORK, MOST_WORK))
            tables.append(_with_heard(graphs, index, own, _distinct(graphs, parts)))
        if budget is not None:
            budget -= work
        if (count := count + len(tables[-1])) > MAX_CANDIDATES:
            raise TooManyError(f"there are over {MAX_CANDIDATES:,} contenders; give fewer inputs")
    scope = replace(outline["scope"], contenders_only=True)
    return tabulated(graphs, tables, **outline | {"scope": scope})


def _with_heard(graphs: Graphs, index: int, heard: Heard, paths: list[Path]) -> list[Entry]:
    """A tableau of some paths and the typed forms. A form that fits none gets its best parse."""
    table = []
    for form, tokens in heard.items():
        fitting = (Entry(path, form, tokens) for path in paths if graphs.fits(path, form))
        table.append(next(fitting, None) or _parses(graphs, index, form, tokens)[0])
    return table + unlisted(graphs, table, paths)


def _parses(graphs: Graphs, index: int, form: Form, tokens: float) -> list[Entry]:
    """A form's parses that can win among themselves, with the fewest violations first."""
    rows, parts, _ = graphs.fitting(index, form).contenders(graphs.marks, MOST_WORK)
    best, *others = (
        graphs.most_faithful(parts[k]) for k in rows.sum(axis=1).argsort(kind="stable")
    )
    return [Entry(best, form, tokens), *(Entry(path, form) for path in others if tokens)]


@contextmanager
def _about(name: str) -> Iterator[None]:
    try:
        yield
    except OverflowError:
        raise TooManyError(
            f"{name} has too many possible winners to list them all; let Gen do less, or give "
            "--max-changes"
        ) from None
    except EndlessError as error:
        raise EndlessError(f"{name}: {error}") from None


def _distinct(graphs: Graphs, parts: Iterable[Graph]) -> list[Path]:
    """A path for each surface in each part, whose paths all have the same violations."""
    found = []
    for part in parts:
        try:
            found += part.paths(MAX_LISTED, graphs.signs[STRUCTURE])
        except OverflowError:
            if not part.in_loops.any():
                raise
            raise EndlessError(
                f"inserting {graphs.inserted_in_loop(part)} can cost nothing, so there is no end "
                'to the winners; it needs a constraint such as Dep = "dep", with a weight above 0'
            ) from None
    return found


def with_every_candidate(
    tableaux: Tableaux, reason: str = "this needs", most: int = MAX_LISTED
) -> Tableaux:
    """The tableaux, with all that Gen makes. `reason` begins the refusal if that is too many."""
    if not (tableaux.gen and tableaux.scope) or tableaux.scope.lists_all:
        return tableaux
    graphs, tables = tableaux.gen.graphs, entries_of(tableaux)
    count = 0
    for name, graph, table in zip(tableaux.inputs, graphs.of_inputs, tables, strict=True):
        try:
            paths = graph.paths(min(most, MAX_CANDIDATES - count))
        except OverflowError:
            many = "no end of them" if graph.in_loops.any() else "too many"
            raise TooManyError(
                f"{reason} a list of all the candidates, and {name} has {many}; limit Gen "
                "further with --max-changes N, or data.max_changes=N in a sweep"
            ) from None
        count += len(paths)
        forms, known = tokens_by_form(table), {one[:2] for one in table}
        every = (one for path in paths for one in as_heard(graphs, path, forms))
        table += [one for one in every if one[:2] not in known]
    scope = replace(tableaux.scope, contenders_only=True, lists_all=True)
    return tabulated(graphs, tables, False, **tableaux.outline | {"scope": scope})


def to_show(tableaux: Tableaux) -> Tableaux:
    """The contenders; or every candidate, if Gen has been limited to some changes."""
    if tableaux.scope and tableaux.scope.max_changes is not None:
        return with_every_candidate(tableaux)
    return with_contenders(tableaux)


def with_faithful(tableaux: Tableaux) -> Tableaux:
    """The tableaux, with each input's most faithful candidate."""
    if not tableaux.gen:
        return tableaux
    graphs = tableaux.gen.graphs
    paths = ([graphs.most_faithful(graph)] for graph in graphs.of_inputs)
    return with_paths(tableaux, dict(enumerate(paths)))


def with_winners(
    tableaux: Tableaux,
    theory: Theory,
    values: Floats,
    inputs: Iterable[int] | None = None,
    respects_bounding: bool = False,
) -> Tableaux:
    """The tableaux, with every optimum of a grammar without noise, for some inputs or for all.

    In HG, if it `respects_bounding`, a bounded candidate does not win where weights are zero.
    """
    if not tableaux.gen:
        return tableaux
    graphs, found = tableaux.gen.graphs, {}
    values = np.asarray(values, dtype=np.float64)
    only_contenders = respects_bounding or bool(values.min() > 0)
    optima = (
        RankedOptima(graphs, values).of
        if theory is Theory.OT
        else partial(_weighted_optima, graphs, in_hg(graphs, values), only_contenders)
    )
    for index in range(len(tableaux.inputs)) if inputs is None else inputs:
        with _about(tableaux.inputs[index]):
            found[index] = _distinct(graphs, optima(graphs.of_inputs[index]))
    return with_paths(tableaux, found)


class RankedOptima:
    """The optima of a ranking. Each stratum in turn keeps what some order of it prefers."""

    def __init__(self, graphs: Graphs, values: Floats) -> None:
        # A run of constraints that tie with no other is one step, of several criteria.
        self._steps: list[tuple[bool, Any]] = []
        for value in np.unique(values)[::-1]:
            marks = graphs.marks[:, values == value]
            if marks.shape[1] > 1:
                self._steps.append((True, np.ascontiguousarray(marks)))
                continue
            earlier = [self._steps.pop()[1]] if self._steps and not self._steps[-1][0] else []
            self._steps.append((False, np.vstack([*earlier, marks.T.astype(np.float64)])))

    def of(self, graph: Graph) -> list[Graph]:
        parts = [graph]
        for are_tied, table in self._steps:
            if are_tied:
                parts = [kept for part in parts for kept in self._under_any_order(part, table)]
            else:
                parts = [kept for part in parts if (kept := part.best(table))]
        return parts

    @staticmethod
    def _under_any_order(graph: Graph, marks: Ints) -> list[Graph]:
        rows, parts, _ = graph.contenders(marks, MOST_WORK)
        if len(parts) <= 2:
            return parts
        can_win = contenders_in_table(rows, Theory.OT)
        return [part for part, wins in zip(parts, can_win, strict=True) if wins]


def _weighted_optima(
    graphs: Graphs, criterion: tuple[Floats, float], only_contenders: bool, graph: Graph
) -> list[Graph]:
    if (best := graph.best(*criterion)) is None:
        raise EndlessError(
            f"these weights reward inserting {graphs.inserted_in_loop(graph)} without end, so "
            "no candidate is best; raise the weight of Dep, or give --max-changes"
        )
    if only_contenders:
        return best.contenders(graphs.marks, MOST_WORK)[1]
    if best.in_loops.any():
        return [best]
    return [Graph.of_paths([path]) for path in best.paths(MAX_LISTED)]


def in_ot(graphs: Graphs, order: Sequence[int] | Ints) -> tuple[Floats, float]:
    """The criteria of some constraints in order, in which nothing is rounding."""
    return graphs.columns[list(order)] if len(order) else 0 * graphs.columns[:1], 0


def in_hg(graphs: Graphs, weights: Floats) -> tuple[Floats, float]:
    """The one criterion of some weights, and what is rounding in it. Whole weights are exact."""
    heaviest = abs(weights).max()
    is_exact = heaviest <= HEAVIEST_EXACT and (weights == weights.round()).all()
    slack = 0 if is_exact else SLACK * heaviest
    return portable.dot(graphs.marks, weights)[None].copy(), slack * graphs.denominator


class Rivals:
    """Each input's candidates that sound like none of its commonest forms."""

    def __init__(self, tableaux: Tableaux) -> None:
        assert tableaux.gen
        self._graphs = graphs = tableaux.gen.graphs
        forms: list[list[Form]] = [[] for _ in tableaux.inputs]
        for candidate in tableaux.commonest.tolist():
            forms[tableaux.owners[candidate]].append(tableaux.gen.form_of(candidate))
        self.of = cache(lambda index: graphs.other_than(index, forms[index]))

    def best(
        self, inputs: Iterable[int], order: Sequence[int] = (), weights: Floats | None = None
    ) -> list[Path | None]:
        """One of the best of each, by some constraints in order or by weights; None if none is."""
        graphs = self._graphs
        criteria = in_ot(graphs, order) if weights is None else in_hg(graphs, np.asarray(weights))
        return [self.of(int(index)).one_best(*criteria) for index in inputs]
