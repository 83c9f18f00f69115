"""What engines and theorems need to know about a rule."""

from abc import abstractmethod
from enum import Enum, auto
from fractions import Fraction
from typing import Any, ClassVar, Literal, NamedTuple

import numpy as np

from learners.base import Bools, Floats, Ints, Settings, Words
from learners.grammars.harmony import NoisyHarmony
from learners.grammars.theory import Theory
from learners.tableaux import Tableaux
from learners.tableaux.candidates import Pairs

Floor = Literal["clip", "unchanged"]
# A named tuple of a rule's fields and its `derived_settings`.
UpdateSettings = Any
# Where sums of weights are rounded, a score within this share of its terms is a tie. It is above
# what rounding can do to 2,000 terms, so a winner that is further ahead truly is.
ROUNDING_OF_SUMS = 1e-12


class Method(Enum):
    ADDS_ROWS = auto()  # θ ← θ + rate·a
    MULTIPLIES = auto()  # θ ← θ·(1 + rate)ᵃ
    PROJECTS = auto()  # moves θ to the nearest weights under which θ·a = rate
    ADAPTS = auto()  # θ ← θ + rate·a / √Σa²
    DIVIDES = auto()  # divides each undominated L by more than the Ls' violations
    CUTS = auto()  # rules out a part of the remaining weights with each error
    CALIBRATES = auto()  # demotes each undominated L, and promotes each W by c·ℓ/w
    DEMOTES = auto()  # puts every L below the highest W
    HALVES = auto()  # rules out half of the remaining rankings with each mistake
    MAXIMISES_LIKELIHOOD = auto()


class Traits(NamedTuple):
    """What a rule declares itself to be. Fast engines, theorems and audits go by this alone."""

    method: Method | None = None
    floor: Floor | None = None  # what becomes of a weight that would go below zero
    promotion: Fraction = Fraction(0)  # c
    margin: Fraction = Fraction(0)  # it updates on a row whose score is at most this
    dual: bool = False  # it keeps a counter for each row, in place of weights
    harmony: NoisyHarmony | None = None  # if it is not simply that of the weights plus noise


def _undeclared(rule: "Rule") -> Traits:
    return Traits()


class Rule(Settings):
    """A way to learn. Its fields are its settings, and any of them can be an axis of a sweep."""

    name: ClassVar[str]
    theory: ClassVar[Theory]
    # When the result of some seed changes, raise it above every other version: the highest of a
    # run's parts is in its id. It holds for subclasses too, which inherit the change.
    version: ClassVar[int] = 1
    takes_noise: ClassVar[bool] = True
    usual_noise: ClassVar[str] = "none"
    # Whether the field gives it Gaussian noise to learn data that vary.
    noisy_for_variation: ClassVar[bool] = False

    def __init_subclass__(cls, **options: Any) -> None:
        super().__init_subclass__(**options)
        # A subclass may change anything, so what was proved of its parent does not pass to it.
        if "traits" not in vars(cls):
            cls.traits = _undeclared  # type: ignore[method-assign, assignment]
        cls.noisy_for_variation = vars(cls).get("noisy_for_variation", False)

    def traits(self) -> Traits:
        return Traits()

    @property
    def is_perceptron(self) -> bool:
        """Whether it is the Perceptron, primal or dual, with or without a floor or a margin."""
        traits = self.traits()
        return self.theory is Theory.HG and traits.method is Method.ADDS_ROWS and not traits.harmony

    def check(self, tableaux: Tableaux) -> None:
        """Raise InputError if the rule cannot take these tableaux."""

    def features(self, violations: Ints, training: Pairs) -> Ints:
        """What the weights apply to, for each candidate."""
        return violations


class UpdateRule(Rule):
    """The base of error-driven rules, which change the weights after an error and store no data.

    Parameters
    ----------
    A subclass has a `name`, a `theory` and an `update`. Its annotated fields are its settings.
    It may keep a state (`first_state`), say when it updates (`needs_update`), and give a grammar
    other than its current weights (`read_out`).

    Examples
    --------
    >>> class Eager(UpdateRule):
    ...     name = "eager"
    ...     theory = Theory.HG
    ...     times: int = 2
    ...
    ...     @staticmethod
    ...     def update(theta, a, noisy, rate, settings):
    ...         theta += settings.times * rate * a
    >>> learn([[1, -1]], Eager(times=3)).weights
    array([ 3., -3.])
    """

    usual_rate: ClassVar[float] = 1.0
    # Whether scaling the weights and the rate together scales the whole run. If so, the
    # engines count in a unit small enough to keep every weight whole, and ties are exact.
    additive: ClassVar[bool] = True

    @staticmethod
    @abstractmethod
    def update(
        theta: Floats, a: Floats, noisy: Floats, rate: float, settings: UpdateSettings
    ) -> None:
        """Change `theta` in place after an error on row `a`. Compiled by numba.

        `noisy` holds the values that made the error, wherever `a` is not zero. It may take two more
        arguments, and so may `needs_update`: the rule's `state`, and the number of data `seen`.
        """

    def first_state(self, theta: Floats) -> Floats:
        """Numbers that `update` may change, and that a run and its checkpoints keep.

        It may take one more argument, the `rows` of the data.
        """
        return np.zeros(0)

    @staticmethod
    def needs_update(score: float, a: Floats, settings: UpdateSettings) -> bool:
        """Whether to update on row `a`, whose winner is so far ahead. Compiled by numba."""
        return score <= 0

    @staticmethod
    def read_out(weights: Floats, settings: UpdateSettings, state: Floats, seen: int) -> None:
        """Change a copy of `theta` in place, into the weights of the grammar. Compiled by numba."""

    @property
    def says_when_to_update(self) -> bool:
        return type(self).needs_update is not UpdateRule.needs_update

    @property
    def reads_out(self) -> bool:
        return type(self).read_out is not UpdateRule.read_out

    @property
    def has_hooks(self) -> bool:
        """Whether it has a `needs_update` or a `read_out` of its own."""
        return self.says_when_to_update or self.reads_out

    def derived_settings(self) -> dict[str, float]:
        """Numbers that `update` can read by name, besides the fields."""
        return {}

    def denominator(self, rows: Ints) -> int:
        """Every update is a whole multiple of the rate divided by this."""
        return 1

    def start(self, initial: Floats, rows: Ints) -> Floats:
        """The first weights, given the user's initial values and the rows of the data."""
        return initial

    def reported(self, values: Floats) -> Floats:
        """The values to show, among all those that are the same grammar."""
        return values

    def steps(self, rows: Floats) -> Floats:
        """What `update` receives as `a`, for each row."""
        return rows


class Sample(NamedTuple):
    """The data that a rule with a memory has stored."""

    rows: Ints
    tableaux: Tableaux
    frequencies: Floats  # of the candidates, among those data
    seed: Words  # for a rule that draws where to start


class MemoryRule(Rule):
    """A rule that stores data and solves for a grammar that fits them."""

    takes_noise = False
    # A batch rule stores every datum and solves once. The others store their mistakes.
    batch: ClassVar[bool] = False

    @abstractmethod
    def fit(self, sample: Sample) -> Floats:
        """Weights or ranking values."""

    def predict(self, sample: Sample, rows: Ints) -> tuple[Floats, Bools]:
        """The grammar, and which of `rows` the learner now gets right."""
        values = self.fit(sample)
        return values, self.theory.right(rows, values)
