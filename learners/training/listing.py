"""Which of a system's candidates a learner needs listed, and whether a list is enough at all."""

from contextlib import suppress

import numpy as np

from learners.grammars.grammar import check_theory
from learners.grammars.growing import Rivals, TooManyError, with_contenders, with_every_candidate
from learners.grammars.theory import Theory
from learners.rules.base import Method, UpdateRule
from learners.tableaux import Tableaux
from learners.tableaux.listing import with_paths
from learners.training.learner import Learner

# With no more candidates than this for each input, a list of them all is quicker than a graph.
FEW = 300
KEEPING_WEIGHTS_POSITIVE = Method.MULTIPLIES, Method.DIVIDES, Method.CUTS


def listed_for(learner: Learner, tableaux: Tableaux) -> Tableaux:
    """Every candidate that could be its output; or, if it needs the graphs, just some rivals."""
    if not tableaux.gen:
        return tableaux
    rule = learner.rule
    check_theory(rule.theory, tableaux)
    if rule.traits().method is Method.MAXIMISES_LIKELIHOOD:
        return _with_a_rival(tableaux)
    if not _produces(learner, tableaux):
        return with_contenders(tableaux)
    if learner.noise.size and _can_produce_bounded(learner):
        return with_every_candidate(tableaux, "noise that lets any candidate win needs")
    with suppress(TooManyError):
        if _can_produce_bounded(learner):
            return with_every_candidate(tableaux, most=FEW)
        if tableaux.scope and tableaux.scope.contenders_only:
            return tableaux
        return with_contenders(tableaux, if_quick=True)
    return _with_a_rival(tableaux)


def listed_for_a_chain(learner: Learner, tableaux: Tableaux) -> Tableaux:
    """Tableaux with all that it could say, since the next generation hears only what is listed."""
    if _can_produce_bounded(learner):
        return with_every_candidate(tableaux, "generations of this learner need")
    return with_contenders(tableaux)


def needs_graphs(learner: Learner, tableaux: Tableaux) -> bool:
    """Whether, on the tableaux that are `listed_for` it, its own output may be unlisted."""
    scope = tableaux.scope
    if not (tableaux.gen and scope and _produces(learner, tableaux)):
        return False
    return not (scope.lists_all if _can_produce_bounded(learner) else scope.contenders_only)


def needs_production(learner: Learner, tableaux: Tableaux) -> bool:
    """Whether an error takes more to define than a loser that beats a fixed winner."""
    return tableaux.is_hidden or learner.rule.traits().harmony is not None


def meets_contenders_alone(learner: Learner, tableaux: Tableaux) -> bool:
    """Whether its losers are only contenders, though its weights may let other candidates win."""
    scope, rule = tableaux.scope, learner.rule
    if not (tableaux.gen and scope and isinstance(rule, UpdateRule)) or rule.traits().dual:
        return False
    return _can_produce_bounded(learner) and not (scope.lists_all or _produces(learner, tableaux))


def _produces(learner: Learner, tableaux: Tableaux) -> bool:
    """Whether it compares what it hears with its own output, and not with any listed rival."""
    if not isinstance(learner.rule, UpdateRule) or learner.rule.traits().dual:
        return False
    return learner.loser == "optimum" or needs_production(learner, tableaux)


def _can_produce_bounded(learner: Learner) -> bool:
    rule, traits = learner.rule, learner.rule.traits()
    if traits.harmony:
        return not traits.harmony.respects_bounding
    are_positive = traits.method in KEEPING_WEIGHTS_POSITIVE and not learner.noise.size
    return not (rule.theory is Theory.OT or are_positive)


def _with_a_rival(tableaux: Tableaux) -> Tableaux:
    """Each input that has data then has a row to learn from, if Gen makes any other form."""
    forms = np.bincount(tableaux.owners[tableaux.sets.distinct_forms])
    lacking = np.flatnonzero((forms == 1) & (tableaux.output_counts > 0)).tolist()
    if not (lacking or (tableaux.gen and tableaux.gen.is_bare)):
        return tableaux
    found = Rivals(tableaux).best(lacking, weights=np.ones(tableaux.n))
    return with_paths(tableaux, {i: [path] for i, path in zip(lacking, found, strict=True) if path})
