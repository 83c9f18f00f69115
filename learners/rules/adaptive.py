"""Perceptrons that choose the size of each step. Their weights may be negative."""

import math

import numpy as np

from learners.base import Floats
from learners.grammars.theory import Theory
from learners.rules.base import Method, Traits, UpdateRule, UpdateSettings


class MIRA(UpdateRule):
    """The least change that puts the winner 1 ahead: θ ← θ + a·(1 − θ·a) / ‖a‖².

    It is Crammer and Singer's MIRA for one rival, or the passive-aggressive step, taken only after
    an error. The rate is the lead that it aims for.

    Parameters
    ----------
    None.

    Examples
    --------
    >>> learn([[1, -1]], MIRA()).weights
    array([ 0.5, -0.5])
    """

    name = "mira"
    summary = "HG. An error makes the least change to the weights that puts the winner 1 ahead."
    theory = Theory.HG
    additive = False

    @staticmethod
    def update(
        theta: Floats, a: Floats, noisy: Floats, rate: float, settings: UpdateSettings
    ) -> None:
        score = squared_length = 0.0
        for k in range(len(theta)):
            score += theta[k] * a[k]
            squared_length += a[k] * a[k]
        if score < rate and squared_length:
            for k in range(len(theta)):
                theta[k] += a[k] * (rate - score) / squared_length

    def traits(self) -> Traits:
        return Traits(Method.PROJECTS)


class AdaGrad(UpdateRule):
    """Duchi, Hazan and Singer's AdaGrad: G ← G + a², and then θ ← θ + a / √G, for each constraint.

    Parameters
    ----------
    None.

    Examples
    --------
    >>> learn([[3, -2]], AdaGrad()).weights
    array([ 1., -1.])
    """

    name = "adagrad"
    summary = "HG. The Perceptron, with smaller steps for a constraint the more it has moved."
    noisy_for_variation = True
    theory = Theory.HG
    additive = False

    def first_state(self, theta: Floats) -> Floats:
        """G, each constraint's sum of squared steps."""
        return np.zeros(len(theta))

    @staticmethod
    def update(  # type: ignore[override]
        theta: Floats,
        a: Floats,
        noisy: Floats,
        rate: float,
        settings: UpdateSettings,
        state: Floats,
    ) -> None:
        for k in range(len(theta)):
            if a[k]:
                state[k] += a[k] * a[k]
                theta[k] += rate * a[k] / math.sqrt(state[k])

    def traits(self) -> Traits:
        return Traits(Method.ADAPTS)
