from learners.grammar.theory import Theory
from learners.rules.truncated import Truncated


class MaxEnt(Truncated):
    """Online MaxEnt: the truncated update, against a loser drawn in proportion to exp(harmony).

    That is stochastic gradient ascent on the likelihood, over non-negative weights.
    """

    name = "maxent"
    theory = Theory.MAXENT
