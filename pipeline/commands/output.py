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


def print_pairs(pairs: list[dict[str, Any]]) -> None:
    """Winner–loser pairs, each with the constraints that take a side."""
    rows = []
    for pair in pairs:
        sides = (
            f"{name} {'W' if a > 0 else 'L'}{abs(a) if abs(a) > 1 else ''}"
            for name, a in pair["differences"].items()
        )
        rows.append([f"{pair['input']}: {pair['winner']} ≻ {pair['loser']}", ", ".join(sides)])
    print_table(rows, "  ")


def bounding(entry: dict[str, Any]) -> str:
    ot, hg = (
        way and f"{way['kind']} by {', '.join(way['by'])}" for way in (entry["ot"], entry["hg"])
    )
    how = f"{ot}, in OT and HG" if ot == hg else f"in OT {ot}; in HG {hg or 'not bounded'}"
    return f"{entry['input']} → {entry['candidate']}: {how}"


def print_some(heading: str, lines: list[str], most: int = 12) -> None:
    if lines:
        print(f"\n{heading}", *(f"  {line}" for line in lines[:most]), sep="\n")
    if len(lines) > most:
        print(f"  and {len(lines) - most:,} more, which --json lists")


def named_grammar(constraints: Sequence[str], grammar: list[Any]) -> dict[str, Any]:
    """Strata or weights, by name."""
    if isinstance(grammar[0], list):
        return {"strata": [[constraints[k] for k in stratum] for stratum in grammar]}
    return {"weights": dict(zip(constraints, grammar, strict=True))}


def grammar_text(entry: dict[str, Any]) -> str:
    return ranking(entry["strata"]) if "strata" in entry else weighting(entry["weights"])


def ranking(strata: Iterable[Iterable[str]]) -> str:
    return " ≫ ".join("{" + ", ".join(stratum) + "}" for stratum in strata)


def weighting(weights: dict[str, Any]) -> str:
    return ", ".join(f"{name} = {weight}" for name, weight in weights.items())
