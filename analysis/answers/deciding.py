"""For a system whose contenders are too many to list, a short list that gives the same answers."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import chain

from analysis.answers.evidence import Parse
from analysis.answers.verdicts import Evidence, Verdict, evidence_of, verdict_on, verdicts
from analysis.theory.arguments import skeletal_basis
from analysis.theory.budget import SearchLimitError
from analysis.theory.rivals import ShortList, prefixes_of_strata, shortest_prefixes
from learners.base import Ints
from learners.grammars.ranking import strata
from learners.grammars.theory import Theory
from learners.tableaux import Tableaux

FIRST_INPUTS = 200
TOO_OPEN = "The data leave too many rankings open to say what all of them share; give more data."
NO_CONDITIONS = "Conditions on weights need all the contenders, and there are too many to list."


def lacks_contenders(tableaux: Tableaux) -> bool:
    return bool(tableaux.gen and tableaux.scope and not tableaux.scope.contenders_only)


def verdicts_against_gen(tableaux: Tableaux, seconds: float) -> tuple[Tableaux, Verdict, Verdict]:
    """The tableaux that decide, and the verdicts of OT and HG on them."""
    if not lacks_contenders(tableaux):
        return tableaux, *verdicts(tableaux, seconds)
    short = ShortList(tableaux)
    # Rankings are much the quicker to find, and their rivals leave few for the weights.
    _settle_ranking(short, seconds)
    while True:
        listed = short.tableaux()
        ot, hg = verdicts(listed, seconds)
        if hg.grammar and short.refutes_weights(list(hg.grammar.values())):
            continue
        if not _refutes(short, listed, ot):
            break
    if tableaux.is_hidden:
        # Most inputs are not on the short list, so their parses are still to be named.
        by_ranking = ot.grammar and short.winners([*chain(*_numbered(listed, ot))])
        by_weights = hg.grammar and short.winners_by([*hg.grammar.values()])
        ot, hg = _with_parses(ot, tableaux, by_ranking), _with_parses(hg, tableaux, by_weights)
    return listed, ot, hg


def _with_parses(verdict: Verdict, tableaux: Tableaux, winners: Ints | None) -> Verdict:
    parses = None if winners is None else [Parse.of(tableaux, one) for one in winners]
    return replace(verdict, parses=parses)


def evidence_against_gen(tableaux: Tableaux, seconds: float) -> tuple[Evidence, Evidence]:
    """What the data ask of OT and of HG."""
    if not lacks_contenders(tableaux):
        return evidence_of(tableaux, Theory.OT, seconds), evidence_of(tableaux, Theory.HG, seconds)
    short = ShortList(tableaux)
    while True:
        ot = evidence_of(_settle_ranking(short, seconds), Theory.OT, seconds)
        sets = ot.rows_of_each_set if ot.proves_anything else []
        try:
            if any(_refutes_any_ranking(short, rows) for rows in sets):
                continue
        except SearchLimitError:
            ot = evidence_of(_settle_ranking(short, seconds), Theory.OT, seconds)
            ot = replace(ot, verdict=replace(ot.verdict, obstacle=TOO_OPEN))
        return ot, Evidence(Verdict(Theory.HG, None, obstacle=NO_CONDITIONS), tableaux)


def _settle_ranking(short: ShortList, seconds: float) -> Tableaux:
    """Grow the list until no ranking fits it, or its strata hold against all of Gen."""
    while True:
        listed = short.tableaux()
        if not _refutes(short, listed, verdict_on(listed, Theory.OT, seconds)):
            return listed


def _refutes(short: ShortList, listed: Tableaux, ot: Verdict) -> bool:
    if not ot.grammar:
        return False
    levels = _numbered(listed, ot)
    order = [*chain(*levels)]
    # The prefixes leave only ties to be found, but one order on a few inputs is a quicker start.
    return (
        short.refutes_order(order, FIRST_INPUTS)
        or short.refutes_prefixes(order, prefixes_of_strata(levels))
        or short.refutes_order(order)
    )


def _refutes_any_ranking(short: ShortList, rows: Ints) -> bool:
    order = [*chain(*strata(rows) or [])]
    return short.refutes_prefixes(order, shortest_prefixes(skeletal_basis(rows), len(order)))


def _numbered(listed: Tableaux, ot: Verdict) -> Sequence[Sequence[int]]:
    return [list(map(listed.constraints.index, stratum)) for stratum in ot.grammar]
