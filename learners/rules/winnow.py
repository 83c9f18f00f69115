"""The multiplicative rules of Magri's footnote 3. Their weights stay positive."""

import numpy as np

from learners.base import Floats
from learners.grammar.theory import Theory
from learners.rules.base import UpdateRule

# Not far below this, floats lose their digits, reach a zero that no update leaves, and are slow.
LEAST_WEIGHT = 1e-300


class Exponential(UpdateRule):
    """Exponential weights: θ ← θ·(1 + rate)ᵃ. Initial values are logarithms of weights."""

    name = "exponential"
    theory = Theory.HG
    usual_rate = 0.01
    additive = False

    @staticmethod
    def update(theta: Floats, a: Floats, noisy: Floats, rate: float, settings: Floats) -> None:
        normalise = settings[0]
        total = 0.0
        for k in range(len(theta)):
            # A whole power is repeated multiplication, which rounds alike on every CPU.
            theta[k] = max(theta[k] * (1 + rate) ** int(a[k]), LEAST_WEIGHT)
            total += theta[k]
        if normalise:
            for k in range(len(theta)):
                theta[k] /= total

    def numbers(self) -> list[float]:
        return [False]

    def start(self, initial: Floats) -> Floats:
        return np.exp(initial)


class Winnow(Exponential):
    """Littlestone's Winnow: exponential weights, normalised to sum to 1."""

    name = "winnow"

    def numbers(self) -> list[float]:
        return [True]

    def start(self, initial: Floats) -> Floats:
        weights = np.exp(initial - initial.max())
        return weights / weights.sum()
