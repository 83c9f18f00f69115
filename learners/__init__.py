"""Tableaux, and the learners of OT and HG. The names here are the public interface.

>>> from learners import counterexample, learn
>>> learn(counterexample(5), "perceptron").errors
443
"""

from learners.base import InputError
from learners.formats import read_tableaux
from learners.grammar.theory import Theory
from learners.noise import Gaussian, Uniform
from learners.prediction import predict
from learners.rules import EDRA, Kernel, Truncated
from learners.rules.base import UpdateRule
from learners.sources.families import (
    Family,
    Random,
    Triangular,
    counterexample,
    counterexample_tableau,
    pater,
)
from learners.tableaux import Tableaux
from learners.training import Run, learn, learn_many

__all__ = [
    "EDRA",
    "Family",
    "Gaussian",
    "InputError",
    "Kernel",
    "Random",
    "Run",
    "Tableaux",
    "Theory",
    "Triangular",
    "Truncated",
    "Uniform",
    "UpdateRule",
    "counterexample",
    "counterexample_tableau",
    "learn",
    "learn_many",
    "pater",
    "predict",
    "read_tableaux",
]
