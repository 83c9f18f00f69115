from typing import Literal

from learners.base import Floats, InputError
from learners.grammar.theory import Theory
from learners.rules.base import UpdateRule


class Truncated(UpdateRule):
    """The Perceptron, where a weight that would go negative is clipped (37b) or unchanged (7b)."""

    name = "truncated"
    theory = Theory.HG
    truncation: Literal["clip", "unchanged"] = "clip"

    @staticmethod
    def update(theta: Floats, a: Floats, noisy: Floats, rate: float, settings: Floats) -> None:
        clip = settings[0]
        for k in range(len(theta)):
            if theta[k] + rate * a[k] >= 0:
                theta[k] += rate * a[k]
            elif clip:
                theta[k] = 0

    def numbers(self) -> list[float]:
        return [self.truncation == "clip"]

    def start(self, initial: Floats) -> Floats:
        if (initial < 0).any():
            raise InputError(f"initial: {self.name} cannot start from a negative weight")
        return initial
