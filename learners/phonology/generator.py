"""The graphs of a system's inputs, and why Gen cannot make some output."""

from collections.abc import Sequence
from dataclasses import replace
from functools import cached_property
from itertools import islice
from typing import Any

import numpy as np

from learners.base import InputError
from learners.grammars.growing import MAX_CANDIDATES, MAX_LISTED
from learners.graphs.graph import Graph
from learners.graphs.layout import LABEL, ROW
from learners.phonology.candidates import STRESS, Candidate
from learners.phonology.constraints import Constraint
from learners.phonology.edits import COPY, Word
from learners.phonology.evaluator import Evaluator
from learners.phonology.gen import Gen
from learners.phonology.inventory import Inventory
from learners.phonology.products import LabelledGraphs, Products, candidate_of
from learners.phonology.typed import Output
from learners.tableaux.candidates import over_one_denominator

# More than all the allowed changes of a word together.
PRICE_OF_FORBIDDEN = 1_000
MOST_PARSES = 200


class Generator:
    def __init__(self, inventory: Inventory, gen: Gen, constraints: dict[str, Constraint]) -> None:
        self._inventory, self._gen = inventory, gen
        self.evaluator = Evaluator(constraints, gen.structure, gen.never)
        self._products = Products(inventory.segments, gen, self.evaluator)
        # These judge only whole candidates, so each candidate must be a branch of its own.
        self._of_wholes = [
            name for name, one in constraints.items() if one.worst_at or not one.is_a_machine
        ]

    @property
    def why_not_parallel(self) -> str | None:
        if self._gen.insert and self._gen.max_changes is None:
            for name, one in self.evaluator.constraints.items():
                if one.worst_at or one.counts_without_end:
                    return f"insertion gives endless candidates, and {name} needs --max-changes"
        return None

    def graph(self, word: Word) -> Graph:
        """A word's graph, for `generated`."""
        graph = self._products.graph(word)
        if graph.is_empty:
            most = self._gen.max_changes
            limit = "" if most is None else f", within max_changes = {most}"
            if self._gen.never and not self._unjudged(never=()).graph(word).is_empty:
                raise InputError(f"all that Gen makes of this input is barred by never{limit}")
            raise InputError(f"Gen cannot make whole syllables of this input{limit}")
        if not self._of_wholes:
            return graph
        try:
            return Graph.of_paths(graph.paths(MAX_LISTED))
        except OverflowError:
            raise InputError(
                f"{self._of_wholes[0]} needs a list of the candidates, and there are over "
                f"{MAX_LISTED:,}; shorten the input, or give a smaller --max-changes"
            ) from None

    def generated(self, words: Sequence[Word], graphs: list[Graph]) -> LabelledGraphs:
        if not self._of_wholes:
            return self._products.joined(graphs)
        tables, labels = [np.zeros((1, len(self.evaluator.constraints)))], self._products.labels
        count = 1
        for word, graph in zip(words, graphs, strict=True):
            candidates = [candidate_of(word, path, labels) for path in graph.paths(MAX_LISTED)]
            tables.append(self.evaluator.violations(candidates))
            # A branch has all its marks on its first arc.
            graph.arcs[:, ROW] = 0
            graph.arcs[: len(candidates), ROW] = range(count, count := count + len(candidates))
            if count > MAX_CANDIDATES:
                raise InputError(f"there are over {MAX_CANDIDATES:,} candidates to list")
        marks, denominator = over_one_denominator(np.vstack(tables))
        marks, rows = np.unique(marks, axis=0, return_inverse=True)
        for graph in graphs:
            graph.arcs[:, ROW] = rows[graph.arcs[:, ROW]]
        return self._products.written(graphs, marks, denominator)

    def nearest(self, word: Word, output: Output) -> list[Candidate]:
        """An output's parses with the fewest changes, one for each surface and violations."""
        found = self._cheapest(self._unlimited[word.first(COPY) is not None], word, output)
        if not found:
            raise InputError(f"Gen cannot make {output.text}: {self._obstacle(word, output)}")
        return self.distinct(found)

    def distinct(self, candidates: Sequence[Candidate]) -> list[Candidate]:
        """One candidate for each surface and row of violations: that with the fewest changes."""
        ordered = sorted(candidates, key=lambda candidate: candidate.changes)
        firsts: dict[tuple[str, bytes], Candidate] = {}
        for candidate, row in zip(ordered, self.evaluator.violations(ordered), strict=True):
            firsts.setdefault((candidate.spelled(), row.tobytes()), candidate)
        return list(firsts.values())

    def refuse(self, word: Word, output: Output) -> InputError:
        """The error for an output that is not in the word's graph."""
        changes, most = self.nearest(word, output)[0].changes, self._gen.max_changes
        return InputError(f"{output.text} takes {changes} changes, and max_changes is {most}")

    def _unjudged(self, **changes: Any) -> Products:
        """The graphs of some other Gen, without the constraints."""
        gen = replace(self._gen, **changes)
        return Products(self._inventory.segments, gen, Evaluator({}, gen.structure, gen.never))

    @cached_property
    def _unlimited(self) -> tuple[Products, Products]:
        """Gen without `max_changes`; and with it, for a copy, whose bases must be few."""
        return self._unjudged(max_changes=None), self._products

    def _cheapest(self, products: Products, word: Word, output: Output) -> list[Candidate]:
        """What some Gen makes an output by, with the fewest changes that the system forbids."""
        if (graph := products.graph(word)).is_empty:
            return []
        graphs, labels = products.written([graph], np.zeros((1, 1), dtype=np.int64), 1)
        parts = (graphs.fitting(0, form) for form in output.readings)
        if (part := next((one for one in parts if not one.is_empty), None)) is None:
            return []
        prices = [
            edit.changes * (1 if self._gen.allows(edit) else PRICE_OF_FORBIDDEN) if edit else 0
            for edit, *_ in labels
        ]
        part.arcs[:, ROW] = part.arcs[:, LABEL]
        paths = part.cheapest_first(np.array(prices, dtype=np.float64), within=0)
        return [candidate_of(word, path, labels) for path in islice(paths, MOST_PARSES)]

    def _obstacle(self, word: Word, output: Output) -> str:
        """Why Gen cannot make an output, as a Gen that can do anything to segments shows."""
        gen, segments = self._gen, self._inventory.segments
        if word.first(COPY) is not None:
            return "it is no base that Gen makes, with a copy of some of that base's segments"
        for way in self._cheapest(self._unjudged(never=(), max_changes=None), word, output):
            broken = next(one for one in gen.never if one.places(way))
            return f"it is barred by never = {broken.definition}"
        wanted = tuple(dict.fromkeys(sign.strip("{}") for sign in output.form.signs))
        wanted = tuple(one for one in wanted if one in segments)
        change = {one: tuple(new for new in wanted if new != one) for one in word.segments}
        free = self._unjudged(
            delete=segments, insert=wanted, change=change, never=(), max_changes=None
        )
        if not (ways := self._cheapest(free, word, output)):
            syllables, spelling = gen.structure.syllables, output.spelling
            if not gen.structure.roles and spelling.dots:
                return "it has dots or brackets, and [gen] has no syllables or feet"
            if not gen.structure.has_feet and STRESS in output.form.signs:
                return "it has a stress, and [gen] has no feet"
            if syllables and not (spelling.correspondence or STRESS in output.form.signs):
                return f"it does not divide into syllables of the shape {syllables.text}"
            return "its dots, brackets or stresses fit nothing that Gen builds"
        source, result, *_ = next(edit for edit in ways[0].edits if not gen.allows(edit))
        if source is None or result is None:
            return f"it would have to {'delete' if source else 'insert'} {source or result}"
        if not (features := ", ".join(sorted(self._inventory.differences(source, result)))):
            return f"it would have to change {source} to {result}, and no feature tells them apart"
        return f"it would have to change {source} to {result}, which differ in {features}"
