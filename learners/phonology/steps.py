"""Gen in Harmonic Serialism: the candidates that are one step from a form."""

from collections import defaultdict
from dataclasses import replace
from operator import add, le

import numpy as np

from learners.base import InputError
from learners.grammars.growing import MAX_LISTED
from learners.graphs.graph import Graph, Path
from learners.graphs.layout import FIRST_ARC, LABEL
from learners.phonology.candidates import Candidate
from learners.phonology.constraints import Constraint, Faithfulness, Markedness
from learners.phonology.edits import COPY, GONE, INFIX, STRAY, Edit, Operation, Word
from learners.phonology.evaluator import Evaluator
from learners.phonology.lasting import OneLevel, footings
from learners.phonology.machine import Marks
from learners.phonology.products import Products, candidate_of
from learners.phonology.structure import Feet
from learners.phonology.system import System

Parses = dict[tuple[object, ...], list[tuple[Marks, Path]]]  # by their edits, without roles


class Steps:
    """Gen for one step. A form is a candidate that changes nothing, and a winner gives the next."""

    def __init__(self, system: System, lists_bounded: bool = False) -> None:
        """It `lists_bounded` parses of a form only for a weight at or below zero."""
        self._system, self._structure = system, system.gen.structure
        self._gen = replace(system.gen, change=system.step.change, stray=True, max_changes=1)
        self._is_free = system.step.rebuilds_freely
        self._evaluator = evaluator = system.generator.evaluator
        self._prunes = not lists_bounded and all(
            map(_is_decided_by_count, system.constraints.values())
        )
        # Over syllables, feet are built step by step while the syllables are rebuilt freely.
        self._feet: Feet | None = None
        if isinstance(self._structure, Feet) and self._structure.syllables and not self._is_free:
            self._feet, self._prunes, below = self._structure, False, self._structure.below
            self._gen, evaluator = replace(self._gen, structure=below), Evaluator({}, below)
        self._products = Products(system.inventory.segments, self._gen, evaluator)

    def first(self, word: Word) -> Candidate:
        role = () if self._is_free or self._feet else self._structure.outside
        return Candidate(word, tuple(Edit(segment, segment, role) for segment in word.segments))

    def next_form(self, winner: Candidate) -> Candidate:
        """The form that a winner leaves, without any structure that is rebuilt for free."""
        word = _word_of(winner)
        if self._is_free:
            return self.first(word)
        kept = (edit for edit in winner.edits if edit.result)
        return Candidate(word, tuple(Edit(one.result, *one[1:4]) for one in kept))

    def check_final(self, form: Candidate) -> None:
        if not self._system.gen.stray and any(STRAY in edit.role for edit in form.edits):
            raise InputError(
                f"{self._system.name}: no one change brings {form.spelled()} nearer to whole "
                "syllables; let Gen do more, or give stray = true"
            )

    def candidates(self, form: Candidate) -> list[Candidate]:
        if self._is_free:
            found = self._with_free_structure(form.word)
        else:
            found = list(filter(self._evaluator.allows, self._with_lasting_structure(form)))
        if not found:
            raise InputError("all that is within one step is barred by never")
        return found

    def _with_lasting_structure(self, form: Candidate) -> list[Candidate]:
        if not self._feet:
            return OneLevel(self._gen).candidates(form)
        syllabified = self._with_free_structure(form.word)
        return [one for parse in syllabified for one in footings(self._feet, form, parse)]

    def _with_free_structure(self, word: Word) -> list[Candidate]:
        """Each change in each parse. If none has whole syllables, the fewest segments stray."""
        graph, labels = self._products.graph(word), self._products.labels
        if graph.is_empty:
            return []
        if not self._system.gen.stray:
            strays = [[bool(edit and STRAY in edit.role) for edit, *_ in labels]]
            graph = graph.best(np.array(strays, dtype=np.float64), by=LABEL) or graph
        try:
            paths = self._best_parses(graph) if self._prunes else graph.paths(MAX_LISTED)
        except OverflowError:
            raise InputError(
                f"there are over {MAX_LISTED:,} candidates to list; shorten the input, or let Gen "
                "do less"
            ) from None
        return [candidate_of(word, path, labels) for path in paths]

    def _best_parses(self, graph: Graph) -> list[Path]:
        """The paths, but for any that another parse of the same changes bounds."""
        firsts, arcs = graph.nodes[:, FIRST_ARC].tolist(), graph.arcs.tolist()
        onward: dict[int, Parses] = {len(firsts) - 2: {(): [(self._evaluator.no_marks, ())]}}
        for node in reversed(range(len(firsts) - 2)):
            found: Parses = defaultdict(list)
            for target, label, *rows in arcs[firsts[node] : firsts[node + 1]]:
                edit, own = self._products.labels[label].edit, self._products.marks(*rows)
                for edits, parses in onward[target].items():
                    found[edit and edit[:2] + edit[4:], edits] += [
                        (tuple(map(add, own, marks)), ((label, 0), *path)) for marks, path in parses
                    ]
            onward[node] = {edits: _unbounded(parses) for edits, parses in found.items()}
            if sum(map(len, onward[node].values())) > MAX_LISTED:
                raise OverflowError
        return [path for parses in onward[0].values() for _, path in parses]


def _word_of(winner: Candidate) -> Word:
    """A winner's output as the next input. An infix moves once, and a copy is made once."""
    word, operations = winner.word, {edit.operation for edit in winner.edits}
    morphemes = tuple(
        winner.source_of(edit).morpheme_at(place + bool(edit.merged), not edit.source)
        for place, edit in winner.with_places()
        if edit.result
    )
    spent = {INFIX: Operation.INFIXES in operations, COPY: Operation.COPIES in operations}
    kinds = tuple(
        (
            *(kind for kind in own if kind != GONE and not spent.get(kind)),
            *[GONE] * (number not in morphemes and COPY not in own),
        )
        for number, own in enumerate(word.kinds)
    )
    return Word(winner.output, morphemes, kinds)


def _unbounded(parses: list[tuple[Marks, Path]]) -> list[tuple[Marks, Path]]:
    rows = {marks for marks, _ in parses}
    free = {
        row for row in rows if not any(other != row and all(map(le, other, row)) for other in rows)
    }
    return [one for one in parses if one[0] in free]


def _is_decided_by_count(constraint: Constraint) -> bool:
    """Whether the graph's marks say which of two parses of the same changes it prefers."""
    if not constraint.worst_at:
        return constraint.is_a_machine
    if isinstance(constraint, Faithfulness):
        return not constraint.sees_structure
    return isinstance(constraint, Markedness) and not constraint.pattern.sees_structure
