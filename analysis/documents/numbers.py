"""Numbers in words and in cells, with no more digits than they have."""

import math
from collections.abc import Iterable, Sequence
from decimal import Decimal
from fractions import Fraction

from analysis.documents.blocks import Cell


def counted(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


def first_few(items: Sequence[str], most: int, separator: str = ", ") -> str:
    """The first items, and how many more there are."""
    more = [f"and {len(items) - most:,} more"] if len(items) > most else []
    return separator.join([*items[:most], *more])


def exact(value: Fraction | int | None) -> str:
    """A rational in full if it is short, and rounded beside that if it is not whole."""
    if value is None:
        return "none"
    rounded = f"{Decimal(value.numerator) / value.denominator:,.7g}"
    if max(abs(value.numerator), value.denominator) > 10**24:
        return f"≈ {rounded}"
    return f"{value.numerator:,}" if value.denominator == 1 else f"{value} ≈ {rounded}"


def number(value: float | None, form: str, otherwise: str = "") -> Cell:
    """A cell in a format such as ".2f". `otherwise` stands for a number that is missing."""
    if value is None or math.isnan(value):
        return Cell(otherwise, value=math.nan)
    return Cell(format(value, form).replace("-inf", "−∞").replace("inf", "∞"), value=value)


def estimate(value: float, error: float, decimals: int, beside: Iterable[float] = ()) -> Cell:
    """A cell that is marked if it has a sampling `error`, and ends in a digit worth twice that.

    It has more digits if two are needed of its gap to a number that it stands `beside`.
    """
    if not error or math.isinf(value):
        return number(value, f"z.{decimals}f")
    sure = min(decimals, math.floor(-math.log10(2 * error)))
    if sure < 1 and abs(value) >= 1:  # however rough it is, its size must show
        sure = max(sure, 1 - math.floor(math.log10(abs(value))))
    elif 2 * error < abs(value) < 1:  # and one that is surely not zero must not seem so
        sure = max(sure, min(decimals, -math.floor(math.log10(abs(value)))))
    if gaps := [abs(value - other) for other in beside if 0 < abs(value - other) < math.inf]:
        sure = max(sure, min(decimals, 1 - math.floor(math.log10(min(gaps)))))
    return Cell(f"≈ {round(value, sure):z.{max(sure, 0)}f}", value=value)


def share_error(share: float, trials: int) -> float:
    """A sampled share's standard error. That of 0 or 1 is as large as if one trial had differed."""
    return math.sqrt(max(share * (1 - share), 1 / trials) / trials)


def sampled_share(share: float, trials: int | None, decimals: int = 3) -> Cell:
    """A cell for a share that was estimated from so many trials, or is exact without them."""
    return estimate(share, share_error(share, trials) if trials else 0, decimals)
