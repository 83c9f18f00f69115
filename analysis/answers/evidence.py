"""The parts of the data that answers point to, by name: pairs, forms, ties and derivations."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

import numpy as np

from analysis.answers.base import listing
from analysis.documents import Document, Items, Table
from analysis.documents.tableaux import preference, slashed
from analysis.theory.conflicts import bounded, minimal_conflict, ties_with_unheard
from learners.base import Ints
from learners.grammars.theory import Theory
from learners.tableaux import APRIORI, Tableaux

NO_GRAMMAR_ALONE = (
    "No grammar fits: none gives the heard form alone, since it ties with one that was not heard."
)


@dataclass(frozen=True)
class Pair:
    """A winner and one of its losers."""

    input: str
    winner: str
    loser: str
    differences: dict[str, float]  # the loser's violations minus the winner's, where they differ

    def cells(self) -> list[str]:
        sides = [
            f"{name} {preference(difference, with_size=True)}"
            for name, difference in self.differences.items()
        ]
        beats = "≫" if self.input == APRIORI else "≻"
        return [f"{self.input}: {self.winner} {beats} {self.loser}", ", ".join(sides)]


def name_pairs(tableaux: Tableaux, rows: Iterable[int]) -> list[Pair]:
    winners, losers = tableaux.pairs()
    matrix = tableaux.matrix
    return [
        Pair(
            tableaux.inputs[tableaux.owners[winners[row]]],
            tableaux.candidates[winners[row]],
            tableaux.candidates[losers[row]],
            {tableaux.constraints[k]: matrix[row, k].item() for k in matrix[row].nonzero()[0]},
        )
        for row in rows
    ]


def name_conflict(tableaux: Tableaux, theory: Theory) -> list[Pair] | None:
    """Winner–loser pairs that no grammar fits, though one does if any of them is left out."""
    rows = minimal_conflict(tableaux.whole_matrix, theory)
    return None if rows is None else name_pairs(tableaux, rows)


def pair_table(pairs: list[Pair]) -> Table:
    return Table((pair.cells() for pair in pairs), indent="  ")


@dataclass(frozen=True)
class HeardForm:
    """An input, and what is heard of its output."""

    input: str
    output: str

    @classmethod
    def of(cls, tableaux: Tableaux, candidate: int) -> "HeardForm":
        return cls(tableaux.inputs[tableaux.owners[candidate]], tableaux.outputs[candidate])

    def cells(self) -> list[str]:
        return [self.input, "→", self.output]


@dataclass(frozen=True)
class Parse(HeardForm):
    """A form, with the structure that a grammar gives it."""

    parse: str

    @classmethod
    def of(cls, tableaux: Tableaux, candidate: int) -> "Parse":
        form = HeardForm.of(tableaux, candidate)
        return cls(form.input, form.output, tableaux.candidates[candidate])


@dataclass(frozen=True)
class Derived:
    """A serial derivation."""

    input: str
    steps: list[str]  # the forms after it, of which the last is the output

    def __str__(self) -> str:
        return " → ".join([slashed(self.input), *self.steps])


def derivation_list(derivations: Sequence[Derived]) -> Items:
    return Items(list(map(str, derivations)))


@dataclass(frozen=True)
class TiedOutputs:
    """Outputs that sound different, but have equal violations, so that no grammar parts them."""

    input: str
    candidates: list[str]

    def __str__(self) -> str:
        return f"{self.input}: {' = '.join(self.candidates)}"


def name_ties(tableaux: Tableaux, candidates: Ints) -> list[TiedOutputs]:
    """The ties that any of these candidates is in."""
    profiles, outputs = tableaux.sets.first_equal, tableaux.outputs
    tied: dict[int, dict[int, str]] = defaultdict(dict)  # for each profile, its forms
    for candidate in np.flatnonzero(np.isin(profiles, profiles[candidates])).tolist():
        tied[profiles[candidate]][tableaux.sets.forms[candidate]] = outputs[candidate]
    return [
        TiedOutputs(tableaux.inputs[tableaux.owners[first]], list(forms.values()))
        for first, forms in tied.items()
        if len(forms) > 1
    ]


def unheard_ties(tableaux: Tableaux, winners: Sequence[int] | None = None) -> list[TiedOutputs]:
    """The winners that tie with a form that was not heard, each before those forms.

    By default they are the commonest outputs, unless one of their parses escapes the tie.
    """
    if tableaux.gen and tableaux.gen.is_a_language:
        return []
    sets, is_tied = tableaux.sets, ties_with_unheard(tableaux)
    if winners is None:
        escapes = np.bincount(sets.forms, ~is_tied, len(is_tied)) > 0
        winners = [form for form in tableaux.commonest.tolist() if not escapes[form]]
    found: dict[int, TiedOutputs] = {}
    for winner in filter(is_tied.__getitem__, winners):
        span, profile = sets.spans[sets.owners[winner]], sets.first_equal[winner]
        tied = [tableaux.outputs[c] for c in (winner, *span) if sets.first_equal[c] == profile]
        tie = TiedOutputs(tableaux.inputs[sets.owners[winner]], list(dict.fromkeys(tied)))
        found.setdefault(sets.first_trial[profile], tie)
    return list(found.values())


def about_ties(ties: Sequence[TiedOutputs], has_rest: bool = True) -> Document:
    """What an answer says first, if there are any `unheard_ties`."""
    if ties:
        heading, *lines = listing(NO_GRAMMAR_ALONE, ties)
        yield str(heading).strip()
        yield from lines
        rest = " What follows is for the rest." * has_rest
        yield f"It takes another constraint to part them.{rest}\n"


@dataclass(frozen=True)
class Bounders:
    """The rivals that keep a candidate from ever winning."""

    kind: str  # simply or collectively
    by: list[str]

    def __str__(self) -> str:
        return f"{self.kind} by {', '.join(self.by)}"


@dataclass(frozen=True)
class BoundedCandidate:
    input: str
    candidate: str
    ot: Bounders
    hg: Bounders | None

    @property
    def how(self) -> str:
        if self.ot == self.hg:
            return f"{self.ot}, in OT and HG"
        return f"in OT {self.ot}; in HG {self.hg or 'not bounded'}"

    def __str__(self) -> str:
        return f"{self.input} → {self.candidate}: {self.how}"


def name_bounded(tableaux: Tableaux, candidates: Iterable[int]) -> list[BoundedCandidate]:
    """Those of the candidates that no ranking can make win, each with what bounds it."""

    def bounders(candidate: int, theory: Theory) -> Bounders | None:
        if (found := bounded(tableaux, candidate, theory)) is None:
            return None
        return Bounders(found.kind, [tableaux.candidates[rival] for rival in found.by])

    return [
        BoundedCandidate(
            tableaux.inputs[tableaux.owners[candidate]],
            tableaux.candidates[candidate],
            in_ot,
            bounders(candidate, Theory.HG),
        )
        for candidate in candidates
        if (in_ot := bounders(candidate, Theory.OT))
    ]
