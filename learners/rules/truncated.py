from typing import Annotated

from pydantic import Field

from learners.base import Floats, InputError, Ints, as_typed
from learners.grammars.theory import Theory
from learners.rules.base import Floor, Method, Traits, UpdateRule, UpdateSettings
from learners.rules.perceptron import WithMargin

NegativeWeights = Annotated[bool, Field(description="Whether a stored weight may be below zero.")]


class AddsRowsAboveZero(UpdateRule):
    """θ ← θ + a, where a weight that would go negative is clipped (37b) or left unchanged (7b)."""

    truncation: Floor = Field(
        default="clip",
        description="A weight that would fall below zero is set to zero (clip), or left unchanged.",
    )

    @staticmethod
    def update(
        theta: Floats, a: Floats, noisy: Floats, rate: float, settings: UpdateSettings
    ) -> None:
        for k in range(len(theta)):
            if not settings.has_floor or theta[k] + rate * a[k] >= 0:
                theta[k] += rate * a[k]
            elif settings.clips:
                theta[k] = 0

    @property
    def floor(self) -> Floor | None:
        return self.truncation

    def derived_settings(self) -> dict[str, float]:
        return {"has_floor": self.floor is not None, "clips": self.floor == "clip"}

    def start(self, initial: Floats, rows: Ints) -> Floats:
        if self.floor and (initial < 0).any():
            raise InputError(f"initial: {self.name} cannot start from a negative weight")
        return initial


class AddsRowsWithOptionalFloor(AddsRowsAboveZero):
    negative_weights: NegativeWeights = False

    @property
    def floor(self) -> Floor | None:
        return None if self.negative_weights else self.truncation


class Truncated(WithMargin, AddsRowsAboveZero):
    """The Perceptron with weights that stay non-negative.

    Parameters
    ----------
    truncation : a weight that would go negative is set to zero ("clip") or left "unchanged".
    margin : it updates on a row whose score is at most this (0).

    Examples
    --------
    >>> learn([[1, -2]], Truncated(truncation="unchanged"), initial=1).weights
    array([3., 1.])
    """

    name = "truncated"
    summary = "HG. The Perceptron, with weights that never fall below zero."
    noisy_for_variation = True
    theory = Theory.HG

    def traits(self) -> Traits:
        return Traits(Method.ADDS_ROWS, floor=self.truncation, margin=as_typed(self.margin))
