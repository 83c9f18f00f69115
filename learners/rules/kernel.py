import numpy as np
from pydantic import PositiveInt

from learners.base import Floats, InputError, Ints
from learners.grammar.tableaux import MAX_CELLS, Pairs
from learners.rules.perceptron import Perceptron


class Kernel(Perceptron):
    """The Perceptron in dual form (Magri §3.4): one counter for each row, in place of weights.

    The kernel is (1 + u·v)^degree between two candidates' violations, and degree 1 is the linear
    one. On rows of differences it would be no test at all: its constant term alone fits them.
    """

    name = "kernel"
    takes_noise = False
    degree: PositiveInt = 1

    def features(self, violations: Ints, training: Pairs) -> Ints:
        if len(violations) ** 2 > MAX_CELLS:
            raise InputError(f"rule=kernel takes at most {int(MAX_CELLS**0.5):,} candidates")
        products = 1 + violations @ violations.T
        if self.degree * np.log2(abs(products).max()) > 50:
            raise InputError(f"rule.degree: {self.degree} is too high to be exact on these data")
        return training.differences(products**self.degree).T

    def start(self, initial: Floats) -> Floats:
        if initial.any():
            raise InputError("initial: the counters of rule=kernel start at zero")
        return initial

    def steps(self, rows: Floats) -> Floats:
        return np.eye(len(rows))
