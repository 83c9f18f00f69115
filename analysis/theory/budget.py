"""How far a search may go."""

import math
import time
from functools import cached_property


class SearchLimitError(Exception):
    """A search has spent its budget, or reached its greatest size."""


class Budget:
    """Seconds, where a user sets them; or else steps, which every machine counts alike."""

    def __init__(self, seconds: float = math.inf, steps: float = math.inf) -> None:
        self._seconds, self._steps = seconds, steps

    @cached_property
    def _deadline(self) -> float:
        """The clock starts with the first step, and not while a search is prepared."""
        return time.monotonic() + self._seconds

    @property
    def is_spent(self) -> bool:
        return self._steps < 0 or self._deadline <= time.monotonic()

    def spend(self, steps: int = 1) -> None:
        self._steps -= steps
        if self.is_spent:
            raise SearchLimitError
