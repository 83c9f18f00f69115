"""Harmonic bounding: candidates that no grammar can make win, and the rivals that see to it."""

from typing import Literal, NamedTuple

import numpy as np

from analysis.theory.conflicts import minimal_conflict
from learners.grammar.tableaux import Tableaux
from learners.grammar.theory import Theory


class Bounded(NamedTuple):
    kind: Literal["simply", "collectively"]
    by: list[int]  # candidates


def bounded(tableaux: Tableaux, candidate: int, theory: Theory) -> Bounded | None:
    pairs = tableaux.pairs(np.array([candidate]))
    rows = pairs.differences(tableaux.violations)
    if (never_worse := (rows <= 0).all(axis=1)).any():
        return Bounded("simply", [int(pairs.losers[never_worse.argmax()])])
    # What can win in OT can win in HG, and demotion is much the cheaper test.
    conflict = minimal_conflict(rows, Theory.OT)
    if conflict and theory is not Theory.OT:
        conflict = minimal_conflict(rows, theory)
    return Bounded("collectively", pairs.losers[conflict].tolist()) if conflict else None


def describe_bounding(tableaux: Tableaux, candidate: int) -> dict[str, object] | None:
    """How a candidate is bounded in each theory, by name; None if it can win in both."""
    if (in_ot := bounded(tableaux, candidate, Theory.OT)) is None:
        return None
    ways = {"ot": in_ot, "hg": bounded(tableaux, candidate, Theory.HG)}
    return {
        "input": tableaux.inputs[tableaux.owners[candidate]],
        "candidate": tableaux.candidates[candidate],
    } | {
        theory: way and {"kind": way.kind, "by": [tableaux.candidates[rival] for rival in way.by]}
        for theory, way in ways.items()
    }
