"""What the data prove about the ranking, and about the weights."""

from dataclasses import replace
from typing import Literal

import numpy as np

from analysis.answers.arguments import name_arguments, with_proofs
from analysis.answers.base import named_grammar, ranking
from analysis.answers.conditions import conditions_of
from analysis.answers.deciding import evidence_against_gen
from analysis.answers.ranked import METHODS, Ranking, Unobserved
from analysis.answers.verdicts import Evidence
from analysis.documents.shown import cautions_of
from analysis.theory import arguments as theory
from analysis.theory.budget import Budget
from analysis.theory.needed import needed_constraints
from learners.base import InputError
from learners.grammars.biased import Demotion
from learners.grammars.grammar import Grammar
from learners.grammars.growing import with_winners
from learners.grammars.ranking import ranking_values, strata
from learners.grammars.theory import Theory
from learners.tableaux import Tableaux
from learners.tableaux.candidates import Kind

Method = Literal["rcd", "bcd", "lfcd"]
SEARCH_SECONDS = 3
MOST_SETS_LISTED = 20
DATA_VARY = "The data vary. Here each input's most frequent output is the winner."


def rank(
    tableaux: Tableaux,
    method: Method = "rcd",
    specific: bool = False,
    seconds: float = SEARCH_SECONDS,
) -> Ranking:
    """A ranking, the arguments that the data prove, and the conditions on weights.

    Parameters
    ----------
    tableaux : see `annotate` for a priori rankings and kinds. The most frequent outputs win.
    method : "rcd", or to keep faithfulness low "bcd" (Prince and Tesar) or "lfcd" (Hayes).
    specific : whether "bcd" prefers a special case of a faithfulness constraint to the general one.
    seconds : for counting the rankings, and again for pruning the conditions on weights.

    Examples
    --------
    >>> list(map(str, rank(read_tableaux("examples/devoicing.txt")).arguments))
    ['*VoicedCoda ≫ Ident(voice)', 'Ident(voice) ≫ *Voiced']
    """
    check_method(method, specific)
    ot, hg = evidence_against_gen(tableaux, seconds)
    notes = cautions_of(tableaux.scope)
    if tableaux.has_variation:
        notes.append(DATA_VARY)
    if tableaux.has_even_outputs:
        notes.append("Outputs that are equally frequent are no evidence against each other.")
    found = replace(ranking_from(ot, hg, method, specific, seconds, notes), data=tableaux)
    if found.grammar is None:
        return found
    needed = [tableaux.constraints[k] for k in needed_constraints(tableaux, found.grammar)]
    return replace(found, needed=needed, unobserved=_unobserved(tableaux, found.grammar))


def ranking_from(
    ot: Evidence, hg: Evidence, method: Method, specific: bool, seconds: float, notes: list[str]
) -> Ranking:
    """What the evidence proves. `notes` come after its own."""
    tableaux, names = ot.tableaux, ot.tableaux.constraints
    kinds = tableaux.sets.known_or_guessed_kinds
    conditions, about_weights = conditions_of(hg, seconds)
    # Where it is undecided, the verdict itself says why.
    obstacle = ot.verdict.obstacle if ot.verdict.fits else ""
    notes = [obstacle, about_weights, *notes]
    found = Ranking(
        method=method,
        kinds=dict(zip(names, map(str, kinds), strict=True)),
        apriori=list(tableaux.apriori),
        weighting_conditions=conditions,
        notes=list(dict.fromkeys(filter(None, notes))),
        unheard_ties=list(ot.verdict.ties),
        conflict=ot.verdict.conflict,
        complete=not ot.verdict.obstacle,
        derivation_sets=None if ot.sets is None else len(ot.sets),
        derivations=ot.sets and ot.sets[:MOST_SETS_LISTED],
        ot=ot,
        hg=hg,
    )
    if not ot.verdict.fits:
        return found
    levels, ties = _demoted(tableaux, method, specific)
    values, is_faithful = ranking_values(levels), np.array(kinds) == Kind.FAITHFULNESS
    found = replace(
        found,
        strata=named_grammar(Theory.OT, names, levels),
        ties=ties,
        r_measure=int((values[~is_faithful, None] > values[is_faithful]).sum()),
    )
    if not ot.proves_anything:
        return found
    data = tableaux.with_apriori_as_data()
    basis = theory.common_basis(ot.rows_of_each_set)
    rows = theory.as_rows(basis, len(names))
    informative = [theory.most_informative(rows, one) for one in basis]
    return replace(
        found,
        arguments=with_proofs(basis, data, ot.disputed),
        most_informative_basis=name_arguments(names, informative),
        rankings=_count_rankings(ot, basis, seconds),
    )


def _count_rankings(ot: Evidence, basis: list[theory.Domination], seconds: float) -> int | None:
    if ot.alternatives and ot.sets:
        return None
    # No ranking gives two sets of parses.
    bases = map(theory.skeletal_basis, ot.rows_of_each_set) if ot.alternatives else [basis]
    budget, total = Budget(seconds), 0
    for one in bases:
        if (count := theory.count_rankings(one, ot.tableaux.n, budget)) is None:
            return None
        total += count
    return total


def _demoted(
    tableaux: Tableaux, method: Method, specific: bool
) -> tuple[list[list[int]], list[str]]:
    """The strata of one method, and a sentence for each tie that it broke."""
    if method == "rcd":
        return strata(tableaux.with_apriori_as_data().whole_matrix) or [], []
    demotion, ties = Demotion(tableaux.whole_matrix, tableaux), []
    demoted = demotion.biased(specific) if method == "bcd" else demotion.low_faithfulness()
    for stratum, options in demotion.ties:
        first, *others = (ranking([[tableaux.constraints[k] for k in one]]) for one in options)
        ties.append(
            f"Stratum {stratum + 1} broke a tie: {first} was taken, "
            f"and {' or '.join(others)} is as good."
        )
    return demoted.strata, ties


def check_method(method: str, specific: bool) -> None:
    if method not in METHODS or (specific and method != "bcd"):
        raise InputError(f"the method is one of {', '.join(METHODS)}, and only bcd can be specific")


def _unobserved(tableaux: Tableaux, grammar: Grammar) -> list[Unobserved]:
    without_data = np.flatnonzero(tableaux.output_counts == 0)
    if not len(without_data):
        return []
    values = grammar.in_order_of(tableaux)
    tableaux = with_winners(tableaux, Theory.OT, values, without_data.tolist())
    can_win = grammar.on_list(tableaux) > 0
    return [
        Unobserved(
            tableaux.inputs[index],
            [tableaux.candidates[c] for c in tableaux.spans[index] if can_win[c]],
        )
        for index in without_data
    ]
