import math

import numpy as np
from pydantic import NonNegativeFloat

from learners.base import Floats, Ints, as_typed
from learners.grammar.theory import Theory
from learners.rules.base import UpdateRule


class EDRA(UpdateRule):
    """The error-driven ranking algorithm (14), with the promotion amount (48).

    Each of the ℓ undominated loser-preferrers falls by 1, and each of the w winner-preferrers
    rises by c·ℓ/w. `promotion` is c: 0 is demotion only, below 1 is calibrated, 1 is the threshold.
    Under noise, the noisy values say what is undominated, since they made the error.
    """

    name = "edra"
    theory = Theory.OT
    promotion: NonNegativeFloat = 0.5

    @staticmethod
    def update(theta: Floats, a: Floats, noisy: Floats, rate: float, settings: Floats) -> None:
        c_numerator, c_denominator = settings[0], settings[1]
        w, top_winner = 0, -math.inf
        for k in range(len(theta)):
            if a[k] > 0:
                w += 1
                top_winner = max(top_winner, noisy[k])
        undominated = 0
        for k in range(len(theta)):
            if a[k] < 0 and noisy[k] >= top_winner:
                undominated += 1
                theta[k] -= rate
        for k in range(len(theta)):
            if a[k] > 0:
                theta[k] += rate / (c_denominator * w) * c_numerator * undominated

    def numbers(self) -> list[float]:
        return list(as_typed(self.promotion).as_integer_ratio())

    def denominator(self, rows: Ints) -> int:
        if self.promotion == 0:
            return 1
        sizes = np.unique((rows > 0).sum(axis=1))
        return as_typed(self.promotion).denominator * math.lcm(*sizes[sizes > 0].tolist())
