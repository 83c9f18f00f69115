"""How far a search may go."""

import math
import time


class SearchLimitError(Exception):
    """A search has spent its budget, or reached its greatest size."""


class Budget:
    """Seconds, where a user sets them; or else steps, which every machine counts alike."""

    def __init__(self, seconds: float = math.inf, steps: float = math.inf) -> None:
        self._deadline, self._steps = time.monotonic() + seconds, steps

    @property
    def is_spent(self) -> bool:
        return self._steps < 0 or time.monotonic() > self._deadline

    def spend(self, steps: int = 1) -> None:
        self._steps -= steps
        if self.is_spent:
            raise SearchLimitError
