"""Why a run failed: the forms that it gets wrong, and what keeps it from learning them."""

from collections import Counter
from dataclasses import dataclass

from analysis.answers.base import Answer
from analysis.documents import Document, Table, counted
from analysis.failures.kinds import FailureKind, Labeller, label_of_batch
from analysis.failures.mistakes import (
    MisleadingParse,
    Pull,
    best_parses,
    circles_of_pulls,
    tested_parses,
)
from analysis.failures.watching import Sequel, wrong_forms
from learners.base import Floats, Ints
from learners.training.scoring import optima
from learners.training.task import Task
from learners.training.trainer import Run

MOST_SHOWN = 8


@dataclass(frozen=True)
class WrongForm:
    """A form that was heard, and what the grammar says instead."""

    input: str
    heard: str
    says: list[str]  # several, if they tie

    @property
    def said(self) -> str:
        if self.says == [self.heard]:
            return f"{self.heard}, in a tie with a bounded candidate"
        shown = [*self.says[:3], "…"] if len(self.says) > 3 else self.says
        return " or ".join(shown) + " (a tie)" * (len(shown) > 1)


@dataclass(frozen=True)
class Failure(Answer):
    """What a run gets wrong, and why."""

    kind: FailureKind
    evidence: str
    forms: int  # that were heard
    wrong_forms: list[WrongForm]
    theory: str
    has_grammar: bool | None  # whether any ranking, or positive weighting, gives every form
    errors_recorded: int
    pulls: list[list[Pull]]  # circles
    misleading_parses: list[MisleadingParse] | None  # None without hidden structure
    parses_are_all_tested: bool

    @property
    def about_grammars(self) -> str:
        if self.has_grammar is None:
            return ""
        grammar = "ranking" if self.theory == "ot" else "choice of positive weights"
        return f"{'Some' if self.has_grammar else 'No'} {grammar} gives every form."

    def summary(self) -> dict[str, str]:
        """Its cells in a table of several runs."""
        form = self.wrong_forms[0]
        sentences = [
            f"It gets {len(self.wrong_forms):,} of {counted(self.forms, 'form')} wrong, such as "
            f"{form.input}: it says {form.said}, for {form.heard}.",
            self.evidence,
            self.about_grammars,
        ]
        for circle in self.pulls[:1]:
            sentences.append(f"Its errors pull {', and '.join(pull.name for pull in circle)}.")
        for one in (self.misleading_parses or [])[:1]:
            sentences.append(f"The parse {one.parse} misleads it; a right one is {one.instead}.")
        return {"why": self.kind, "evidence": " ".join(filter(None, sentences))}

    def document(self) -> Document:
        label = "Its course is unclear" if self.kind == "unclear" else f"It is {self.kind}"
        wrong = f"{len(self.wrong_forms):,} of {counted(self.forms, 'form')}"
        yield f"Its noise-free grammar gets {wrong} wrong:"
        rows = [[form.input, form.heard, form.said] for form in self.wrong_forms]
        yield from _table(rows, ["input", "heard", "it says"])
        yield f"\n{label}.\n{self.evidence}"
        if self.about_grammars:
            yield self.about_grammars
        if self.pulls:
            errors = counted(self.errors_recorded, "error")
            harm = ", which only slows it" * (self.kind == "slow")
            yield f"\nIn its next {errors}, these constraints pull against each other{harm}:"
            rows = [
                [pull.name, counted(pull.errors, "error"), pull.commonest]
                for circle in self.pulls
                for pull in circle
            ]
            yield from _table(rows, ["pull", "in", "most often"])
        yield from self._about_parses()

    def _about_parses(self) -> Document:
        if self.misleading_parses:
            yield "\nThese parses mislead it, since no grammar that gives every form has them:"
            rows = [
                [one.input, one.parse, f"{one.updates:,}", one.instead]
                for one in self.misleading_parses
            ]
            yield from _table(rows, ["input", "its parse", "updates", "a right parse"])
        if not self.parses_are_all_tested:
            yield "The search reached its limit before all its parses were tested."
        elif self.misleading_parses == [] and self.has_grammar:
            yield "\nEach of its parses belongs to some grammar that gives every form."


def _table(rows: list[list[str]], heading: list[str]) -> Document:
    yield Table(rows[:MOST_SHOWN], heading, "  ")
    if len(rows) > MOST_SHOWN:
        yield f"  and {len(rows) - MOST_SHOWN:,} more"


def failure_of(task: Task, run: Run) -> Failure | None:
    """Why the run failed. None if it gets every form right, or if it learns variation."""
    if run.accuracy == 1 or task.examples.vary:
        return None
    tableaux, rule, unit = task.tableaux, task.learner.rule, task.arithmetic.unit
    values = run.state.grammar_values(task) if run.state else run.weights * unit
    if not len(wrong := wrong_forms(task, values)):
        return None
    weights = values / unit
    is_watched = not task.learner.is_batch
    sequel = Sequel.of(task, run.seed, run.state) if run.state and is_watched else None
    mistakes = sequel.mistakes if sequel else []

    # An error that chose no parse, and yet updated, counts for the best one.
    best = best_parses(task, weights) if tableaux.is_hidden else {}
    errors = Counter(
        (best.get(one.heard, one.heard) if one.parse is None else one.parse, one.output)
        for one in mistakes
        if one.has_moved or one.parse is not None
    )
    parses = tested_parses(task, best, Counter(parse for parse, _ in errors.elements()))
    if sequel:
        label = Labeller(task, sequel, parses.has_grammar).label()
    else:
        label = label_of_batch(task, run.seed)
    return Failure(
        *label,
        forms=len(tableaux.winners),
        wrong_forms=_named(task, weights, wrong),
        theory=rule.theory.name.lower(),
        has_grammar=parses.has_grammar,
        errors_recorded=len(mistakes),
        pulls=circles_of_pulls(tableaux, rule.theory, weights, errors),
        misleading_parses=parses.misleading,
        parses_are_all_tested=parses.are_all_tested,
    )


def _named(task: Task, weights: Floats, wrong: Ints) -> list[WrongForm]:
    tableaux, is_optimal = task.tableaux, optima(task, weights)
    named = []
    for form in wrong:
        owner = tableaux.owners[form]
        says = dict.fromkeys(tableaux.outputs[c] for c in tableaux.spans[owner] if is_optimal[c])
        named.append(WrongForm(tableaux.inputs[owner], tableaux.outputs[form], list(says)))
    return named
