"""What a tableau shows of a system: a few telling candidates, and its constraints' definitions."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from analysis.documents.blocks import Document, Table
from learners.base import Floats
from learners.grammars.forms import LIKELY
from learners.grammars.grammar import Grammar
from learners.grammars.growing import Rivals
from learners.grammars.theory import Theory
from learners.graphs.graph import Path
from learners.tableaux import Tableaux
from learners.tableaux.listing import entries_of, tabulated, unlisted
from learners.tableaux.scope import Scope

SHARES = 1, 0.5, 0.25, 0.1, 1e-6  # of a weight, as it is weakened
# Each is explained if it is used.
SIGNS_OF_FORMS = {
    ".": "a dot parts two syllables",
    "(": "parentheses enclose a foot, or a segment in no syllable",
    "ˈ": "ˈ marks a stress",
    "<": "<t> is a deleted t",
    "{": "{t} is an inserted t",
    "∅": "∅ is the empty output",
}
SIGNS_OF_DEFINITIONS = {
    "*": "* bans what follows it",
    ".": "a dot is the edge of a syllable",
    "#": "# is the edge of the word",
    "[": "brackets hold what a segment must be",
    "max": "max counts deletions",
    "dep": "dep counts insertions",
    "ident": "ident counts changes",
    "agree": "agree counts neighbours that differ",
}


def telling_candidates(tableaux: Tableaux, grammar: Grammar) -> Tableaux:
    """Tableaux with only the rows that `about_candidates` names."""
    listed, chances = grammar.outputs(tableaux)
    assert listed.gen and listed.scope
    graphs, tables = listed.gen.graphs, []
    is_output = chances >= LIKELY if is_stochastic(grammar) else chances > 0
    losers = _decided_losers(listed, grammar, chances)
    for entries, span, graph, own in zip(
        entries_of(listed), listed.spans, graphs.of_inputs, losers, strict=True
    ):
        kept = [one for one, c in zip(entries, span, strict=True) if one.form or is_output[c]]
        tables.append(kept + unlisted(graphs, kept, [graphs.most_faithful(graph), *own]))
    scope = replace(listed.scope, contenders_only=False, lists_all=False)
    outline: dict[str, Any] = listed.outline | {"scope": scope}
    return tabulated(graphs, tables, **outline)


def _decided_losers(listed: Tableaux, grammar: Grammar, chances: Floats) -> list[list[Path]]:
    """Each input's losers that would win or tie but for one constraint; or else its runner-up."""
    assert listed.gen
    graphs, values = listed.gen.graphs, grammar.in_order_of(listed)
    values = grammar.harmony.weights(values) if grammar.harmony else values
    is_ranked, losers = grammar.theory is Theory.OT, [list[Path]() for _ in listed.inputs]
    if is_stochastic(grammar) or not (is_ranked or values.min() >= 0):
        return losers
    rivals = Rivals(listed.with_frequencies(np.sign(listed.by_form(chances))))
    order = np.argsort(-values, kind="stable").tolist()

    def threats(inputs: Sequence[int], k: int, weakened: dict[str, Any]) -> dict[int, Path]:
        """The best rivals under a weakened grammar, where only constraint k rules them out."""
        is_kept, found = np.arange(listed.n) != k, {}
        criteria = np.diag(is_kept * 1.0)[order] if is_ranked else (values * is_kept)[None]
        for index, path in zip(inputs, rivals.best(inputs, **weakened), strict=True):
            if path:
                span = listed.spans[index]
                marks = np.vstack([graphs.marks_of([path]), listed.marks[span][chances[span] > 0]])
                cost, *of_winners = (marks @ criteria.T).round(9).tolist()
                if cost <= min(of_winners):
                    found[index] = path
        return found

    for k in order:
        *milder, weakest = _demoted(order, k) if is_ranked else _lightened(values, k)
        waiting = threats(range(len(losers)), k, weakest)
        # The first to threaten as the constraint weakens is the nearest to the winner.
        for weakened in (*milder, weakest):
            for index, path in threats(list(waiting), k, weakened).items():
                losers[index].append(path)
                del waiting[index]
    lacking = [index for index, own in enumerate(losers) if not own]
    runners_up = rivals.best(lacking, order, None if is_ranked else values)
    for index, runner_up in zip(lacking, runners_up, strict=True):
        losers[index] += [runner_up] if runner_up else []
    return losers


def _demoted(order: list[int], k: int) -> list[dict[str, Any]]:
    """The ranking, with one constraint lower and lower."""
    others = [one for one in order if one != k]
    return [{"order": [*others[:at], k, *others[at:]]} for at in range(order.index(k), len(order))]


def _lightened(weights: Floats, k: int) -> list[dict[str, Any]]:
    return [
        {"weights": np.where(np.arange(len(weights)) == k, share, 1) * weights} for share in SHARES
    ]


def is_stochastic(grammar: Grammar) -> bool:
    return bool(grammar.noise.size) or grammar.theory is Theory.MAXENT


def about_candidates(tableaux: Tableaux, grammar: Grammar) -> Document:
    """Which candidates competed, which are shown, and how they are written."""
    if not tableaux.scope:
        yield "The candidates are those that were listed for each input, and no others."
        return
    shown = "the winners; and for each constraint that decides something, a loser that it rules out"
    if is_stochastic(grammar):
        shown = "and the likely outputs. The other candidates have the rest of the probability"
    sentences = [
        f"The candidates are {tableaux.scope}. A tableau shows the most faithful one; any that was "
        f"heard or asked for; {shown}."
    ]
    if grammar.sums_over_gen:
        sentences.append(
            "A form's probability is that of all the ways in which it can come about, and its "
            "violations are those of one."
        )
    yield " ".join([*sentences, *_explained("In a form", tableaux.candidates, SIGNS_OF_FORMS)])


def about_constraints(scope: Scope | None) -> Document:
    if scope and (defined := [pair for pair in scope.definitions if pair[1]]):
        yield Table(defined, ["constraint", "definition"], look="data")
        texts = tuple(text.lower() for _, text in defined)
        yield from _explained("In a definition", texts, SIGNS_OF_DEFINITIONS)


def _explained(where: str, texts: tuple[str, ...], signs: dict[str, str]) -> list[str]:
    used = [meaning for sign, meaning in signs.items() if any(sign in text for text in texts)]
    return [f"{where}, {'; '.join(used)}."] if used else []
