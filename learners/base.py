"""What every module shares: array types, the error for bad input, and validated settings."""

from fractions import Fraction
from functools import lru_cache
from typing import Any, ClassVar

import numpy as np
from numpy.typing import NDArray
from pydantic import BaseModel, ConfigDict
from pydantic_core import to_jsonable_python

Ints = NDArray[np.int64]
Floats = NDArray[np.float64]
Bools = NDArray[np.bool_]
Words = NDArray[np.uint64]


class InputError(ValueError):
    """The user's input is at fault. The message is one line that names the cause."""


class Settings(BaseModel):
    """Immutable settings, checked against their annotations when they are made.

    A report explains them to its reader by their `summary` and their fields' descriptions.
    """

    model_config = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False, defer_build=True)
    summary: ClassVar[str] = ""

    def __init_subclass__(cls, **options: Any) -> None:
        super().__init_subclass__(**options)
        # What is said of its parent need not be true of a subclass.
        cls.summary = vars(cls).get("summary", "")

    def changed(self) -> dict[str, Any]:
        """The settings that are not at their defaults."""
        return self.model_dump(mode="json", exclude_defaults=True)


def defaults_of(kind: type[Settings]) -> dict[str, Any]:
    """The defaults of those of its settings that have one, as they are stored."""
    return {
        name: to_jsonable_python(field.get_default(call_default_factory=True))
        for name, field in kind.model_fields.items()
        if not field.is_required()
    }


@lru_cache(maxsize=1024, typed=True)
def as_typed(number: float | Fraction) -> Fraction:
    """The decimal that was typed, so 0.1 is one tenth and not its nearest double."""
    return Fraction(str(number))


def is_ours(code: object) -> bool:
    """Whether a class or function is erclab's own, and not a user's."""
    return (code.__module__ or "").startswith(("learners.", "pipeline.files."))
