"""What an engine needs to know about a rule."""

from abc import abstractmethod
from typing import ClassVar

from learners.base import Bools, Floats, Ints, Settings
from learners.grammar.tableaux import Pairs
from learners.grammar.theory import Theory


class Rule(Settings):
    """A way to learn. Its fields are its settings, and any of them can be an axis of a sweep."""

    name: ClassVar[str]
    theory: ClassVar[Theory]
    takes_noise: ClassVar[bool] = True

    def features(self, violations: Ints, training: Pairs) -> Ints:
        """What the weights apply to, for each candidate."""
        return violations


class UpdateRule(Rule):
    """An error-driven rule: it changes the weights after an error, and remembers nothing else."""

    usual_rate: ClassVar[float] = 1.0
    # Whether scaling the weights and the rate together scales the whole run. If so, the
    # engines count in a unit small enough to keep every weight whole, and ties are exact.
    additive: ClassVar[bool] = True

    @staticmethod
    @abstractmethod
    def update(theta: Floats, a: Floats, noisy: Floats, rate: float, settings: Floats) -> None:
        """Change `theta` in place after an error on row `a`. Compiled by numba.

        `noisy` holds the values that made the error, wherever `a` is not zero.
        """

    def numbers(self) -> list[float]:
        """The `settings` that `update` receives."""
        return []

    def denominator(self, rows: Ints) -> int:
        """Every update is a whole multiple of the rate divided by this."""
        return 1

    def start(self, initial: Floats) -> Floats:
        """The first weights, given the user's initial values."""
        return initial

    def steps(self, rows: Floats) -> Floats:
        """What `update` receives as `a`, for each row."""
        return rows


class MemoryRule(Rule):
    """A rule that stores rows and solves for a grammar that fits them all."""

    takes_noise = False
    # A batch rule stores every datum and solves once. The others store their mistakes.
    batch: ClassVar[bool] = False

    @abstractmethod
    def fit(self, stored: Ints) -> Floats:
        """Weights or ranking values that get every stored row right."""

    def predict(self, stored: Ints, rows: Ints) -> tuple[Floats, Bools]:
        """The grammar, and which of `rows` the learner now gets right."""
        values = self.fit(stored)
        return values, self.theory.right(rows, values)
