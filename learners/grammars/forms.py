"""MaxEnt over all of Gen: the probability of a form is that of every candidate that fits it."""

from collections import defaultdict
from dataclasses import replace
from itertools import islice

import numpy as np

from learners import portable
from learners.base import Bools, Floats
from learners.graphs.graph import Path
from learners.graphs.graphs import END, SOUND, STRUCTURE, Form
from learners.tableaux import Tableaux
from learners.tableaux.listing import Entry, entries_of, tabulated, tokens_by_form

# A form is likely if it has this chance. Such forms are sought among the likeliest candidates:
# about so many in all, and from so few to so many of each input, down to this much less harmony.
LIKELY = 0.0005
SOUGHT, FEWEST_SOUGHT, MOST_SOUGHT, FURTHEST_BEHIND = 5_000, 3, 200, 9
MOST_LISTED = 30


def probabilities(tableaux: Tableaux, weights: Floats) -> Floats:
    """Each listed form's probability, on the candidate with its frequency or else on its first."""
    gen, owners = tableaux.gen, tableaux.owners
    assert gen
    logs = gen.graphs.finite_logs(weights, tableaux.inputs)
    firsts: dict[tuple[int, Form], int] = {}
    for candidate in (*tableaux.observations.outputs.tolist(), *range(len(owners))):
        firsts.setdefault((owners[candidate], gen.form_of(candidate)), candidate)
    listed, chances = np.array(list(firsts.values())), np.zeros(len(owners))
    of_forms = gen.graphs.sums(gen.parts(listed, owners[listed]), weights).logs
    chances[listed] = portable.exp(of_forms - logs[owners[listed]]).clip(max=1)
    return chances


def with_likely_forms(tableaux: Tableaux, weights: Floats) -> Tableaux:
    """Tableaux with one row for each form that was typed or is likely, named as it is heard."""
    assert tableaux.gen
    graphs, tables = tableaux.gen.graphs, entries_of(tableaux)
    logs, costs = graphs.finite_logs(weights, tableaux.inputs), graphs.costs(weights)
    details = {one.form.detail for table in tables for one in table if one.form}
    # Feet are heard unless the data leave them out, and syllables only if the data have them.
    has_feet = (")", END) in graphs.signs[STRUCTURE]
    detail = (
        STRUCTURE if any(one & STRUCTURE for one in details or [STRUCTURE * has_feet]) else SOUND
    )
    sought = min(max(SOUGHT // len(tables), FEWEST_SOUGHT), MOST_SOUGHT)
    for index, table in enumerate(tables):
        typed = tokens_by_form(table)
        others: dict[Form, Path] = {}
        for path in islice(graphs.of_inputs[index].cheapest_first(costs, FURTHEST_BEHIND), sought):
            if not any(graphs.fits(path, form) for form in typed):
                others.setdefault(graphs.form(path, detail), path)
        parses = {one.form: one.path for one in reversed(table)}
        table[:] = [Entry(parses[form], form, tokens) for form, tokens in typed.items()]
        if others:
            parts = [graphs.fitting(index, form) for form in others]
            chances = portable.exp(graphs.sums(parts, weights).logs - logs[index])
            count = min(max((chances >= LIKELY).sum(), not typed), MOST_LISTED)
            found = [Entry(path, form) for form, path in others.items()]
            table += [found[k] for k in np.argsort(-chances, kind="stable")[:count]]
    assert tableaux.scope
    scope = replace(tableaux.scope, contenders_only=False, lists_all=False)
    listed = tabulated(graphs, tables, False, **tableaux.outline | {"scope": scope})
    assert listed.gen
    return replace(listed, candidates=tuple(form.text for form in listed.gen.forms if form))


def of_the_rest(tableaux: Tableaux, chances: Floats, among: Bools) -> Floats:
    """For each input, the chance of all but some of its forms. One of those may hold another."""
    gen, rest = tableaux.gen, np.ones(len(tableaux.inputs))
    assert gen
    by_input = defaultdict(list)
    for candidate in np.flatnonzero(among).tolist():
        by_input[tableaux.owners[candidate]].append((candidate, gen.forms[candidate]))
    for index, own in by_input.items():
        for candidate, form in own:
            wider = (other for _, other in own if form and other and other.detail < form.detail)
            if not any(gen.graphs.fits(gen.paths[candidate], other) for other in wider):
                rest[index] -= chances[candidate]
    return rest.clip(min=0)
