"""Whether one theory has a grammar for the data: first a winner for each form, then the grammar."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np

from analysis.answers.base import named_grammar, ranking, weighting
from analysis.answers.evidence import (
    Derived,
    HeardForm,
    Pair,
    Parse,
    TiedOutputs,
    name_conflict,
    unheard_ties,
)
from analysis.documents import Document, Table
from analysis.documents.tableaux import Style
from analysis.theory.budget import Budget, SearchLimitError
from analysis.theory.conflicts import small_conflict, ties_with_unheard
from analysis.theory.parsing import parse_sets, winners_among, winning_parses
from learners.base import Bools, Ints
from learners.grammars.exact.margin import MAX_CONSTRAINTS, with_dummy_data
from learners.grammars.grammar import Grammar
from learners.grammars.ranking import strata
from learners.grammars.theory import Theory
from learners.grammars.weighting import lightest_weights, positive_weights, whole_weights
from learners.tableaux import Tableaux

# Pairs where the winners are known, and otherwise the forms that were heard.
Conflict = list[Pair] | list[HeardForm]
TOO_WIDE = f"Exact weights are given for up to {MAX_CONSTRAINTS} constraints."
DIRECTIONAL_IS_OT = "Directional constraints order candidates and do not count, as HG needs."
OUT_OF_TIME = "The search ran out of time; see --seconds."


@dataclass(frozen=True)
class Verdict:
    """One theory's grammar for the data, or else a part of the data that has none."""

    theory: Theory
    fits: bool | None  # but for any `ties`; None if it is undecided
    grammar: Any = None  # strata or weights, by name
    conflict: Conflict | None = None
    is_minimal: bool = True  # whether none of the conflict can be left out
    obstacle: str = ""  # what kept the search from its end
    is_serial: bool = False
    impasse: str = ""  # at which step a derivation fails
    ties: Sequence[TiedOutputs] = ()  # of heard forms with unheard ones
    # How the grammar gives the data.
    winners: list[int] = field(default_factory=list)
    parses: list[Parse] | None = None
    derivations: list[Derived] | None = None

    @property
    def fits_all(self) -> bool | None:
        """Whether a grammar gives what was heard, and nothing else."""
        return False if self.ties else self.fits

    def document(self) -> Document:
        name = f"Serial {self.theory.name}" if self.is_serial else self.theory.name
        is_ranked = self.theory is Theory.OT
        if self.grammar:
            kind = "ranking" if is_ranked else "weighting"
            yield f"{name}: the {kind} for the rest." if self.ties else f"{name}: a {kind} fits."
            yield f"  {ranking(self.grammar) if is_ranked else weighting(self.grammar)}"
        elif self.conflict:
            kind = "ranking" if is_ranked else "non-negative weighting"
            yield f"{name}: no {kind} fits. {self._about(self.conflict)}:"
            yield Table((part.cells() for part in self.conflict), indent="  ")
            yield from [f"  {self.impasse}"] * bool(self.impasse)
        else:
            found = "a weighting fits, since a ranking does" if self.fits else "undecided"
            yield f"{name}: {found}. {self.obstacle}"

    def _about(self, conflict: Conflict) -> str:
        are_pairs = isinstance(conflict[0], Pair)
        if len(conflict) == 1:
            bounded = "This winner is harmonically bounded by its rival"
            return bounded if are_pairs else "None gives this form, even alone"
        minimal = ", and none can be left out" if self.is_minimal else ""
        return f"These {'pairs' if are_pairs else 'forms'} conflict{minimal}"


@dataclass(frozen=True)
class Evidence:
    """What the data ask of one theory's grammars.

    They may come about by several sets of parses, or of serial derivations. Then only what every
    set needs is proved, and the tableaux are those of the first set.
    """

    verdict: Verdict
    tableaux: Tableaux  # whose winners are known
    ties: Sequence[TiedOutputs] = ()  # of serial outputs, whether or not all were heard
    sets: list[list[Derived]] | None = None  # None in parallel
    steps: Callable[[Grammar, Style], Document] | None = None  # the serial tableaux
    alternatives: Sequence[Ints] = ()  # the rows that each other set asks for
    disputed: Sequence[int] = ()  # the tableaux whose winner some other set lacks

    @property
    def rows_of_each_set(self) -> list[Ints]:
        """In OT, with the a priori rankings."""
        return [self.tableaux.with_apriori_as_data().whole_matrix, *self.alternatives]

    @property
    def proves_anything(self) -> bool:
        """Not if the search was cut short, since a set that was missed might need less."""
        return bool(self.verdict.fits) and not self.verdict.obstacle


def verdicts(tableaux: Tableaux, seconds: float) -> tuple[Verdict, Verdict]:
    """The verdicts of OT and of HG. `seconds` is for each search among parses."""
    ot = verdict_on(tableaux, Theory.OT, seconds)
    if _is_directional(tableaux):
        return ot, Verdict(Theory.HG, None, obstacle=DIRECTIONAL_IS_OT)
    if tableaux.n > MAX_CONSTRAINTS:
        # Every ranking has a weighting. Beyond that, exact weights would take too long.
        has_ranking = ot.fits or _verdict(tableaux, Theory.OT, seconds).fits
        return ot, Verdict(Theory.HG, has_ranking or None, obstacle=TOO_WIDE, ties=ot.ties)
    # The ranking's parses serve weights too.
    return ot, verdict_on(tableaux, Theory.HG, seconds, ot.winners)


def verdict_on(
    tableaux: Tableaux, theory: Theory, seconds: float, known: Sequence[int] = ()
) -> Verdict:
    """One theory's verdict on the listed candidates. Some parses may be `known` to win together."""
    data = tableaux.with_apriori_as_data() if theory is Theory.OT else tableaux
    verdict = _verdict(data, theory, seconds, known)
    # The a priori rankings came last, and are no data.
    winners = [winner for winner in verdict.winners if winner < len(tableaux.candidates)]
    are_chosen = winners and tableaux.observations.are_ambiguous
    parses = [Parse.of(tableaux, winner) for winner in winners] if tableaux.is_hidden else None
    ties = unheard_ties(tableaux, winners if are_chosen else None)
    return replace(verdict, winners=winners, parses=parses or None, ties=ties)


def evidence_of(tableaux: Tableaux, theory: Theory, seconds: float) -> Evidence:
    """What parallel data ask. `seconds` is for each search among parses."""
    if theory is Theory.HG and _is_directional(tableaux):
        return Evidence(Verdict(theory, None, obstacle=DIRECTIONAL_IS_OT), tableaux)
    if theory is Theory.HG and tableaux.n > MAX_CONSTRAINTS:
        return Evidence(Verdict(theory, None, obstacle=TOO_WIDE), tableaux)
    if not tableaux.observations.are_ambiguous and theory is Theory.HG:
        rows = tableaux.whole_matrix
        return Evidence(Verdict(theory, bool(strata(rows) or positive_weights(rows))), tableaux)
    verdict = verdict_on(tableaux, theory, seconds)
    if not (verdict.fits and tableaux.observations.are_ambiguous):
        return Evidence(verdict, tableaux)
    data = tableaux.with_apriori_as_data() if theory is Theory.OT else tableaux
    fitting = np.isin(data.sets.forms, data.commonest) if verdict.ties else untied_parses(data)
    try:
        every = list(parse_sets(data.sets, fitting, theory, Budget(seconds)))
    except SearchLimitError:
        return Evidence(replace(verdict, obstacle=OUT_OF_TIME), _parsed(tableaux, verdict.winners))
    first, *others = every
    return Evidence(
        verdict,
        _parsed(tableaux, first[: len(verdict.winners)].tolist()),
        alternatives=[data.pairs(parses).differences(data.marks) for parses in others],
        disputed=data.owners[first[(np.array(every) != first).any(axis=0)]].tolist(),
    )


def _is_directional(tableaux: Tableaux) -> bool:
    return bool(tableaux.scope and tableaux.scope.directional)


def _parsed(tableaux: Tableaux, parses: list[int]) -> Tableaux:
    """The tableaux as if just these parses had been heard, with their structure."""
    frequencies = np.bincount(parses, minlength=len(tableaux.candidates)).astype(np.float64)
    return replace(tableaux, overt=None, scope=None, gen=None, frequencies=frequencies)


def _verdict(
    tableaux: Tableaux, theory: Theory, seconds: float, known: Sequence[int] = ()
) -> Verdict:
    if not tableaux.observations.are_ambiguous:
        return _on_pairs(tableaux, theory)
    sets, heard = tableaux.sets, tableaux.commonest
    budget = Budget(seconds)
    try:
        parses = np.array(known) if known else winning_parses(sets, heard, theory, budget)
        if parses is not None and not (are_untied := untied_parses(tableaux))[parses].all():
            untied = winners_among(sets, are_untied, theory, budget)
            parses = parses if untied is None else untied
    except SearchLimitError:
        return Verdict(theory, None, obstacle=OUT_OF_TIME)
    if parses is not None:
        return _on_parses(tableaux, parses, theory)

    def forms_of(inputs: list[int]) -> Ints:
        return heard[np.isin(sets.owners[heard], inputs)]

    def fits(inputs: list[int]) -> bool:
        return winning_parses(sets, forms_of(inputs), theory, budget) is not None

    observed = np.unique(sets.owners[heard]).tolist()
    inputs, is_minimal = small_conflict(sorted(observed, key=lambda i: len(sets.spans[i])), fits)
    conflict = [HeardForm.of(tableaux, form) for form in forms_of(inputs)]
    return Verdict(theory, False, conflict=conflict, is_minimal=is_minimal)


def untied_parses(tableaux: Tableaux) -> Bools:
    """The commonest outputs' parses that tie with nothing unheard; or all, where there is none."""
    fitting = np.isin(tableaux.sets.forms, tableaux.commonest)
    untied = fitting & ~ties_with_unheard(tableaux)
    return np.where(np.isin(tableaux.owners, tableaux.owners[untied]), untied, fitting)


def _on_pairs(tableaux: Tableaux, theory: Theory) -> Verdict:
    """The verdict on tableaux whose winners are known."""
    if (grammar := _grammar(tableaux, tableaux.whole_matrix, theory)) is None:
        return Verdict(theory, False, conflict=name_conflict(tableaux, theory))
    return Verdict(theory, True, grammar, winners=tableaux.winners.tolist())


def _on_parses(tableaux: Tableaux, parses: Ints, theory: Theory) -> Verdict:
    """The verdict on parses that some grammar is known to choose."""
    rows = tableaux.pairs(parses).differences(tableaux.marks)
    # Parses repeat the same few rows many times.
    grammar = _grammar(tableaux, np.unique(rows, axis=0), theory)
    return Verdict(theory, True, grammar, winners=parses.tolist())


def _grammar(tableaux: Tableaux, rows: Ints, theory: Theory) -> Any:
    """Strata or small whole weights that fit the rows, by name; or None."""
    if theory is Theory.HG and tableaux.scope and not tableaux.scope.lists_all:
        # Under a weight of zero, a candidate that is not listed could tie with a winner.
        rows = with_dummy_data(rows)
    grammar = strata(rows) if theory is Theory.OT else _small_weights(rows)
    return grammar and named_grammar(theory, tableaux.constraints, grammar)


def _small_weights(rows: Ints) -> list[int] | None:
    # The first test is much the quicker way to find that there are none.
    lightest = positive_weights(rows) and lightest_weights(rows)
    return whole_weights(rows, lightest).tolist() if lightest else None
