"""A rule and a data family of one's own. Run them with:

erclab sweep --config-dir examples/extension experiment=chains
"""

import numpy as np

from learners import Family, Tableaux, Theory, UpdateRule


class SignPerceptron(UpdateRule):
    """The Perceptron, moving each weight by one step however large the difference is."""

    name = "sign"
    theory = Theory.HG

    @staticmethod
    def update(theta, a, noisy, rate, settings):
        for k in range(len(theta)):
            theta[k] += rate * np.sign(a[k])


class Chain(Family):
    """Each constraint must outweigh the next one `steepness` times over."""

    name = "chain"
    steepness: int = 1

    def tableaux(self, n):
        return Tableaux.from_matrix(np.eye(n - 1, n) - self.steepness * np.eye(n - 1, n, 1))
