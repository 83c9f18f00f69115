"""The ways in which Noisy HG gets from weights and noise to a candidate's harmony."""

from typing import Literal, Self

from pydantic import Field, model_validator

from learners import portable
from learners.base import Floats, Settings

# What a reader sees above the values of an exponential grammar.
LOG_WEIGHT = "log weight"


class NoisyHarmony(Settings):
    """The variants that Hayes compares in "Varieties of Noisy Harmonic Grammar".

    Parameters
    ----------
    noise_on : "weights", "cells" or "candidates".
    noise_added : "before" or "after" a weight is multiplied by the violations.
    noise_in_empty_cells : whether a cell without violations gets noise too.
    exponential : whether values are logarithms of weights.
    lowest_weight : a weight with its noise counts as at least this. None for no floor.
    bounded_can_tie : whether a harmonically bounded candidate can win a tie, as in Praat.

    Examples
    --------
    >>> grammar = Grammar("hg", {"C1": -1, "C2": -2}, harmony=NoisyHarmony(lowest_weight=0))
    >>> grammar.predict(Tableaux.from_matrix([[1, -1]]))
    array([0.5, 0.5])
    """

    noise_on: Literal["weights", "cells", "candidates"] = Field(
        default="weights",
        description="What gets noise: each weight, each cell of a tableau, or each candidate.",
    )
    # Only stored grammars and runs have after_floor, where the floor holds for the weight alone.
    noise_added: Literal["before", "after", "after_floor"] = Field(
        default="before",
        description="Noise is added before or after a weight is multiplied by the violations.",
    )
    noise_in_empty_cells: bool = Field(
        default=False, description="Whether a cell without violations gets noise too."
    )
    exponential: bool = Field(
        default=False, description="Whether values are logarithms: a weight is exp(value + noise)."
    )
    lowest_weight: float | None = Field(
        default=0.0,
        description="A weight, with any noise that was added to it, counts as at least this.",
    )
    bounded_can_tie: bool = Field(
        default=False,
        description="Whether a harmonically bounded candidate can win a tie, as in Praat.",
    )

    @model_validator(mode="after")
    def _variant_exists(self) -> Self:
        if self.noise_in_empty_cells and (self.noise_on != "cells" or self.noise_added == "before"):
            raise ValueError("noise_in_empty_cells needs noise_on=cells and noise_added=after")
        if self.exponential and not self.noise_is_multiplied:
            raise ValueError("exponential weights need their noise added before multiplying")
        return self

    @property
    def noise_is_multiplied(self) -> bool:
        return self.noise_on != "candidates" and self.noise_added == "before"

    @property
    def floors_cells(self) -> bool:
        """Whether the lowest weight holds for a cell with its noise, as in OTSoft."""
        is_added_to_cells = self.noise_on != "candidates" and self.noise_added == "after"
        return is_added_to_cells and self.lowest_weight is not None

    @property
    def respects_bounding(self) -> bool:
        """Whether only those candidates can win that some positive weights prefer."""
        has_floor = self.lowest_weight is not None and self.lowest_weight >= 0
        never_negative = self.exponential or has_floor
        noise_is_shared = self.noise_on == "weights" and self.noise_is_multiplied
        return never_negative and noise_is_shared and not self.bounded_can_tie

    def as_first_meant(self) -> Self:
        """The variant that a file of version 1 means: its noise added "after" was never floored."""
        return self.model_copy(update={"noise_added": "after_floor"}) if self.floors_cells else self

    def weights(self, values: Floats, unit: int = 1) -> Floats:
        """The weights without noise. Exponential ones are scaled so that the largest is 1."""
        if self.exponential:
            return portable.exp((values - values.max()) / unit)
        return values if self.lowest_weight is None else values.clip(self.lowest_weight * unit)
