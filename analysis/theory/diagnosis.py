"""Whether a ranking and a weighting fit some tableaux, and what stands in the way."""

from typing import Any

import numpy as np

from analysis.theory.bounding import describe_bounding
from analysis.theory.bounds import Bounds
from analysis.theory.conflicts import minimal_conflict
from learners.grammar.ranking import strata
from learners.grammar.tableaux import Tableaux
from learners.grammar.theory import Theory
from learners.grammar.weighting import lightest_weights, whole_weights


def diagnose(tableaux: Tableaux) -> dict[str, Any]:
    """Everything by name. Where an input varies, its most frequent output is the winner."""
    names, matrix = tableaux.constraints, tableaux.matrix
    levels = strata(matrix)
    bounds = Bounds(matrix) if len(matrix) else None
    hg_consistent = bounds is None or bounds.margin_with_dummy_data.weights is not None
    lightest = lightest_weights(matrix) if hg_consistent else None
    observed = np.flatnonzero(tableaux.frequencies)
    # If one ranking makes all the winners win, none of them is bounded.
    suspects = np.setdiff1d(observed, tableaux.winners) if levels else observed
    variable = [tableaux.inputs[i] for i in np.flatnonzero(tableaux.output_counts > 1)]
    return {
        "constraints": tableaux.n,
        "inputs": len(tableaux.inputs),
        "candidates": len(tableaux.candidates),
        "strata": [[names[k] for k in stratum] for stratum in levels] if levels else None,
        "hg_consistent": hg_consistent,
        "weights": lightest and dict(zip(names, whole_weights(matrix, lightest), strict=True)),
        "ot_conflict": None if levels else name_conflict(tableaux, Theory.OT),
        "hg_conflict": None if hg_consistent else name_conflict(tableaux, Theory.HG),
        "variation": bool(variable),
        "variable_inputs": variable,
        "disagreeing_trials": tableaux.disagreeing_trials,
        "unobserved_inputs": [
            tableaux.inputs[i] for i in np.flatnonzero(tableaux.output_counts == 0)
        ],
        "equal_profiles": [
            {"input": form, "candidates": [tableaux.candidates[index] for index in equals]}
            for i, form in enumerate(tableaux.inputs)
            for equals in tableaux.profiles(i)
            if len(equals) > 1
        ],
        "bounded_winners": [b for c in suspects if (b := describe_bounding(tableaux, int(c)))],
    } | _difficulty(bounds)


def _difficulty(bounds: Bounds | None) -> dict[str, Any]:
    keys = "inverse_squared_margin", "inverse_squared_margin_with_dummy_data", "most_errors"
    if bounds is None:
        return dict.fromkeys(keys)
    most = {"perceptron": bounds.hg(), "truncated": bounds.hg(truncated=True), "edra": bounds.ot()}
    values = bounds.margin.inverse_squared, bounds.margin_with_dummy_data.inverse_squared, most
    return dict(zip(keys, values, strict=True))


def name_conflict(tableaux: Tableaux, theory: Theory) -> list[dict[str, Any]] | None:
    """Winner–loser pairs that no grammar fits, though it can if any one of them is left out."""
    if (rows := minimal_conflict(tableaux.matrix, theory)) is None:
        return None
    winners, losers = tableaux.pairs()
    return [
        {
            "input": tableaux.inputs[tableaux.owners[winners[row]]],
            "winner": tableaux.candidates[winners[row]],
            "loser": tableaux.candidates[losers[row]],
            "differences": {
                name: int(entry)
                for name, entry in zip(tableaux.constraints, tableaux.matrix[row], strict=True)
                if entry
            },
        }
        for row in rows
    ]
