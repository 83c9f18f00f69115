from learners.base import Floats
from learners.grammar.theory import Theory
from learners.rules.base import UpdateRule


class Perceptron(UpdateRule):
    """The original Perceptron, Magri's (37a): θ ← θ + a."""

    name = "perceptron"
    theory = Theory.HG

    @staticmethod
    def update(theta: Floats, a: Floats, noisy: Floats, rate: float, settings: Floats) -> None:
        for k in range(len(theta)):
            theta[k] += rate * a[k]
