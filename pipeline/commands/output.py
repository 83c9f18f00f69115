"""Printing answers, as plain text or as JSON."""

import json
import sys
from collections.abc import Iterable, Sequence
from decimal import Decimal
from fractions import Fraction
from typing import Any

from rich.cells import cell_len


def print_json(answer: dict[str, Any]) -> None:
    """An exact fraction becomes a string such as "1966/5"."""
    sys.set_int_max_str_digits(0)
    print(json.dumps(answer, indent=1, ensure_ascii=False, default=_plain))


def _plain(value: Any) -> Any:
    return str(value) if isinstance(value, Fraction) else value.tolist()


def print_table(rows: Iterable[Sequence[object]], indent: str = "") -> None:
    cells = [[str(cell) for cell in row] for row in rows]
    widths = [max(map(cell_len, column)) for column in zip(*cells, strict=True)]
    for row in cells:
        padded = (c + " " * (width - cell_len(c)) for c, width in zip(row, widths, strict=True))
        print(indent + "  ".join(padded).rstrip())


def exact(value: Fraction | int | None) -> str:
    """In full if it is short, and rounded beside that if it is not whole."""
    if value is None:
        return "none"
    rounded = f"{Decimal(value.numerator) / value.denominator:,.7g}"
    if max(abs(value.numerator), value.denominator) > 10**24:
        return f"≈ {rounded}"
    return f"{value.numerator:,}" if value.denominator == 1 else f"{value} ≈ {rounded}"


def ranking(strata: Iterable[Iterable[str]]) -> str:
    return " ≫ ".join("{" + ", ".join(stratum) + "}" for stratum in strata)


def weighting(weights: dict[str, Any]) -> str:
    return ", ".join(f"{name} = {weight}" for name, weight in weights.items())
