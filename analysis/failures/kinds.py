"""Whether a failed run is slow, stuck, drifting or cycling. Each test gives its evidence."""

from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property
from itertools import takewhile
from typing import Literal, NamedTuple

import numpy as np

from analysis.documents import counted
from analysis.documents.numbers import first_few
from analysis.failures.watching import FURTHER_DATA, LOOKS, Sequel
from analysis.theory.theorems import Guarantee
from learners.base import Bools, Floats, InputError
from learners.engines import trainer_of
from learners.grammars.theory import Theory
from learners.training.task import Task
from learners.training.trainer import MAX_ERRORS, Run

FailureKind = Literal["slow", "stuck", "drifting", "cycling", "unclear"]
MOST_NAMED = 3
# A value has gone far if this share of the errors would take it there, at one step each.
FAR = 0.01
FURTHER = f"{FURTHER_DATA:,} more data"


class Label(NamedTuple):
    """A kind of failure, and the sentence that supports it."""

    kind: FailureKind
    evidence: str


def label_of_batch(task: Task, seed: int) -> Label:
    """A batch learner solves once, so there is nothing to watch."""
    if max_data := task.schedule.max_data:
        whole = Task(task.tableaux, task.learner.model_copy(update={"max_data": None}))
        run = Run(seed)
        with suppress(InputError):
            trainer_of(whole).train([run], MAX_ERRORS)
        if run.accuracy == 1:
            seen = f"It saw a sample of {max_data:,} data. Given all, it gets every form right"
            if task.tableaux.observations.are_ambiguous:
                return Label("unclear", f"{seen}, but that may be the luck of its search.")
            return Label("slow", f"{seen}.")
    return Label("stuck", "It solves once, and with all the data it still gets some forms wrong.")


@dataclass(frozen=True)
class Labeller:
    """The tests that tell, from how a run went on, which kind of failure it is."""

    task: Task
    sequel: Sequel
    has_grammar: bool | None

    def label(self) -> Label:
        """What was seen to happen goes before a theorem, and that before any extrapolation."""
        tests = (
            self._becomes_right,
            self._errs_in_vain,
            self._must_converge,
            self._was_cut_short,
            self._never_errs,
            self._drifts,
            self._cycles,
        )
        return next(filter(None, (test() for test in tests)), None) or self._unclear()

    def _becomes_right(self) -> Label | None:
        looks = self.sequel.looks
        if self.sequel.has_converged:
            errors = counted(looks[-1].errors, "more error")
            return Label("slow", f"Trained further, it converged after {errors}.")
        right = list(takewhile(lambda look: not look.wrong, reversed(looks)))
        if len(right) < LOOKS // 2:
            return None
        seen = f"Trained on {FURTHER}, it was right at every look after the first"
        return Label("slow", f"{seen} {right[-1].data:,}.")

    def _errs_in_vain(self) -> Label | None:
        wrong = self.sequel.looks[0].wrong
        on_those = [mistake for mistake in self.sequel.mistakes if mistake.heard in wrong]
        if not on_those or any(one.has_moved for one in on_those) or not self._stays_wrong:
            return None
        finds_none = self.task.examples.parse == "eip" and all(o.parse is None for o in on_those)
        why = ", since it never produced a parse of what it heard" * finds_none
        return Label(
            "stuck",
            f"Its next {counted(len(on_those), 'error')} on these forms changed no value{why}. "
            f"They stayed wrong throughout {FURTHER}.",
        )

    def _must_converge(self) -> Label | None:
        guarantee = Guarantee(self.task)
        examples = self.task.examples
        is_shown_all = len(np.unique(examples.order)) in (0, len(examples.chances))
        # The Perceptron may need no more than negative weights.
        may_have_grammar = self.has_grammar or guarantee.is_perceptron
        if not (is_shown_all and may_have_grammar and guarantee.converges):
            return None
        return Label("slow", f"A theorem says that it will converge, though {FURTHER} are too few.")

    def _was_cut_short(self) -> Label | None:
        cause = self.sequel.cut_short_by
        return Label("unclear", f"It could not be trained further: {cause}.") if cause else None

    def _never_errs(self) -> Label | None:
        if self.sequel.looks[-1].errors or not self._stays_wrong:
            return None
        return Label("stuck", f"It made no error in {FURTHER}, so nothing moves it.")

    def _drifts(self) -> Label | None:
        steady = _is_steady(self._path) & self._has_gone_far
        if not steady.any() or self._may_arrive(steady):
            return None
        return Label("drifting", f"{self._errors} {self._moves(steady, 'steadily')}")

    def _may_arrive(self, moving: Bools) -> bool:
        """Whether their movement may yet change which candidates win."""
        path, harmony = self._path, self.task.learner.rule.traits().harmony
        if self.task.learner.rule.theory is not Theory.OT:
            weights = np.array(list(map(harmony.weights, path))) if harmony else path
            return bool(_has_left(weights).any())
        gaps = (path[:, [k]] - path for k in np.flatnonzero(moving))
        return any((_is_steady(gap) & (abs(gap[-1]) < abs(gap[0]))).any() for gap in gaps)

    def _cycles(self) -> Label | None:
        task = self.task
        # A learner of weights can seem to go round for billions of errors, and yet arrive.
        is_weighting = task.learner.rule.theory is not Theory.OT and not task.tableaux.is_hidden
        if is_weighting and self.has_grammar is not False and not task.learner.corruption:
            return None
        still_errs = self.sequel.looks[-1].errors > self.sequel.looks[-LOOKS // 4].errors
        is_moved = any(mistake.has_moved for mistake in self.sequel.mistakes)
        if not (still_errs and is_moved) or self._has_gone_far.any():
            return None
        if self.has_grammar is not False and self._may_arrive(_has_left(self._path)):
            return None
        largest = abs(self._change).max()
        undone = "Its updates undid each other: no value changed by more than"
        return Label("cycling", f"{self._errors} {undone} {largest:.6g} in all.")

    def _unclear(self) -> Label:
        has_left = _has_left(self._path)
        moves = f" {self._moves(has_left, 'and stayed away')}" if has_left.any() else ""
        hope = " It may or may not get there later." * (self.has_grammar is not False)
        return Label("unclear", f"{self._errors}{moves}{hope}")

    @cached_property
    def _path(self) -> Floats:
        return np.array([look.values for look in self.sequel.looks[1:]])

    @property
    def _change(self) -> Floats:
        return self.sequel.looks[-1].values - self.sequel.looks[0].values

    @property
    def _has_gone_far(self) -> Bools:
        steps = abs(self._change) / self.task.schedule.rates[-1]
        return _has_left(self._path) & (steps >= FAR * self.sequel.looks[-1].errors)

    @property
    def _stays_wrong(self) -> bool:
        first, *later = self.sequel.looks
        return bool(later) and all(set(first.wrong) <= set(look.wrong) for look in later)

    @property
    def _errors(self) -> str:
        looks = self.sequel.looks
        half = looks[LOOKS // 2].errors
        return (
            f"Trained on {FURTHER}, it made {counted(half, 'error')} in the first half and "
            f"{looks[-1].errors - half:,} in the second."
        )

    def _moves(self, which: Bools, manner: str) -> str:
        change = self._change
        order = [k for k in np.argsort(-abs(change), kind="stable") if which[k]]
        names = self.task.examples.weight_names
        moves = [f"{names[k]} by {change[k]:+,.6g}" for k in order]
        return f"Some values moved {manner}: {first_few(moves, MOST_NAMED)}."


def _has_left(path: Floats) -> Bools:
    """For each column, whether its last quarter lies wholly outside the range of its first."""
    first, *_, last = np.array_split(path, 4)
    return (last.min(axis=0) > first.max(axis=0)) | (last.max(axis=0) < first.min(axis=0))


def _is_steady(path: Floats) -> Bools:
    """Whether it moves one way from quarter to quarter, and keeps two thirds of its best pace."""
    paces = np.diff([quarter.mean(axis=0) for quarter in np.array_split(path, 4)], axis=0)
    forwards = paces * np.sign(paces.sum(axis=0))
    return _has_left(path) & (forwards.min(axis=0) > 2 / 3 * forwards.max(axis=0))
