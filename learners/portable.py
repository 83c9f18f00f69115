"""Arithmetic whose every digit is the same on every CPU, for numbers that decide something.

BLAS, which does `@` and SciPy's optimisers, adds in an order that depends on the CPU. NumPy's `exp`
and `log` have versions for some CPUs too. A last digit can break a tie, and a fit can magnify it
into another optimum. Here there are only +, −, × and ÷, in a fixed order or without rounding.
"""

import math
from collections.abc import Callable
from decimal import Context
from functools import cache
from operator import mul
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from learners.base import Floats

# Beyond these, exp is zero or infinite as a double.
LEAST_POWER, GREATEST_POWER = -746, 710
PARTS = 256
LOG_2 = 0.6931471805599453
# Taylor's series of exp(x / PARTS) for |x| ≤ ½, and of 2·artanh(z) / z in z² for |z| < 0.18.
# As arrays, their coefficients spare NumPy a conversion at each use.
EXP = [np.array(1 / (PARTS**k * math.factorial(k))) for k in range(5)]
TWICE_ARTANH = [np.array(2 / (2 * k + 1)) for k in range(10)]
# BLAS is slower on a smaller table, and with larger entries it would cost a vector too many digits.
FEWEST_CELLS, LARGEST_ENTRY = 2_000, 100

MOST_STEPS = 10_000
STEPS_REMEMBERED = 14
# Wolfe's conditions: a step gains this share of what the slope promised, and flattens the slope.
ENOUGH_GAIN, STILL_STEEP = 1e-4, 0.9
JUST_OVER_ONE = 1 + 1e-12


def dot(rows: NDArray[Any], values: Floats) -> Floats:
    """`rows @ values`, added from left to right as the kernels add."""
    terms = np.multiply(rows, values, dtype=np.float64)
    return terms.cumsum(axis=-1, out=terms)[..., -1]


def inner(first: Floats, second: Floats) -> float:
    """`first @ second`. NumPy's own sum adds in pairs, in the same order everywhere."""
    return float(np.add.reduce(first * second))


def product_with(table: Floats) -> Callable[[Floats], Floats]:
    """The function `table @ values`, for a table of whole numbers that is used many times.

    A large one goes to BLAS. The values then lose a few digits first, so that no sum is rounded
    and the order of adding cannot matter.
    """
    largest = max(table.max(), -table.min())
    if table.size < FEWEST_CELLS or largest > LARGEST_ENTRY:
        # NumPy is quickest along the longer side.
        table = np.asarray(table, order="F" if len(table) > table.shape[1] else "C")
        return lambda values: np.add.reduce(table * values, axis=1)

    def without_rounding(values: Floats) -> Floats:
        # Adding this keeps only the digits that even the greatest sum has room for.
        far = 3 * math.ldexp(1, math.frexp(largest * abs(values).sum())[1])
        return table @ (values + far - far)

    return without_rounding


def exp(powers: Floats, least: float = LEAST_POWER) -> Floats:
    """e to each power, or to the `least`.

    A table gives e to the nearest multiple of 1/PARTS, and Taylor's series the rest.
    """
    rest = np.minimum(np.maximum(powers, least), GREATEST_POWER)
    rest *= PARTS
    parts = np.rint(rest)
    rest -= parts
    result = _polynomial(EXP, rest)
    result *= _e_to_each_part().take(parts.astype(np.intp))
    return result


@cache
def _e_to_each_part() -> Floats:
    """e to each multiple of 1/PARTS. The negative powers are last, as an index counts them."""
    with np.errstate(over="ignore"):
        return np.roll(np.outer(*powers_of_e()), LEAST_POWER * PARTS).ravel()


@cache
def powers_of_e() -> tuple[Floats, Floats]:
    """e to each whole power from the least to the greatest, and to each part of 1."""
    decimal = Context(prec=30)
    e, root = decimal.exp(1), decimal.exp(decimal.divide(1, PARTS))
    wholes = [float(decimal.power(e, k)) for k in range(LEAST_POWER, GREATEST_POWER + 1)]
    return np.array(wholes), np.array([float(decimal.power(root, k)) for k in range(PARTS)])


def log(numbers: Floats) -> Floats:
    """Logarithms, by log(m·2ᵏ) = 2·artanh((m − 1) / (m + 1)) + k·log 2, with m near 1."""
    _, k = np.frexp(numbers * math.sqrt(1 / 2))
    m = np.ldexp(numbers, -k)
    z = (m - 1.0) / (m + 1.0)
    return z * _polynomial(TWICE_ARTANH, z * z) + k * LOG_2


def _polynomial(coefficients: list[Floats], x: Floats) -> Floats:
    """Horner's rule, in place: fresh arrays would take longer than the arithmetic."""
    result = x * coefficients[-1]
    for coefficient in coefficients[-2:0:-1]:
        result += coefficient
        result *= x
    result += coefficients[0]
    return result


class Probe(NamedTuple):
    """A place, with a function's value and gradient there."""

    place: Floats
    loss: float
    slope: Floats


Loss = Callable[[Floats], tuple[float, Floats]]


def minimum(
    loss: Loss, start: Floats, lowest: Floats, tolerance: float, remembered: int = STEPS_REMEMBERED
) -> Probe:
    """A local minimum at or above `lowest`, by L-BFGS on the variables that are free to move.

    It stops where no slope is over `tolerance`, or no step gains more than its power of 1.5.
    """

    def probe(place: Floats) -> Probe:
        place = np.maximum(place, lowest)
        return Probe(place, *loss(place))

    here = probe(start)
    # The latest steps, newest first; and the changes of slope along them.
    history = np.empty((2, 0, len(start)))
    for _ in range(MOST_STEPS):
        is_above = here.place > lowest
        free = is_above | (here.slope < 0)
        downhill = -here.slope * free
        if abs(downhill).max() <= tolerance:
            break
        direction = _newton_step(downhill, history * free)
        direction *= is_above | (direction > 0)
        negligible = tolerance * math.sqrt(tolerance) * max(1, abs(here.loss))
        there = _along(probe, here, direction, lowest, negligible)
        if here.loss - there.loss > negligible:
            newest = np.array([there.place - here.place, there.slope - here.slope])
            history = np.concatenate([newest[:, None], history[:, : remembered - 1]], axis=1)
        elif history.size and (here.place + direction < lowest).any():
            # Where a floor bends the step, only the steepest descent is sure to gain.
            history = history[:, :0]
        else:
            return there
        here = there
    return here


def _newton_step(downhill: Floats, history: Floats) -> Floats:
    """Newton's step, with the curvature that earlier steps and their changes of slope show.

    Each of the two loops of L-BFGS is a triangular system, which takes few calls of NumPy.
    """
    if not history.size:
        return downhill / math.sqrt(inner(downhill, downhill))
    steps, changes, total = history[0], history[1], np.add.reduce
    crossed = total(steps[:, None] * changes, axis=2)
    curvatures = crossed.diagonal()
    if min(curvatures.tolist()) <= 0:
        return _newton_step(downhill, history[:, curvatures > 0])
    shares = _solve_lower(crossed, total(steps * downhill, axis=1))
    direction = downhill - total(shares[:, None] * changes)
    direction *= curvatures[0] / inner(changes[0], changes[0])
    lacking = curvatures * shares - total(changes * direction, axis=1)
    shares = _solve_lower(crossed.T[::-1, ::-1], lacking[::-1])
    return direction + total(shares[::-1, None] * steps)


def _solve_lower(square: Floats, right: Floats) -> Floats:
    """x, such that the lower triangle of the square times x is `right`."""
    x: list[float] = []
    for row, wanted in zip(square.tolist(), right.tolist(), strict=True):
        x.append((wanted - math.fsum(map(mul, row, x))) / row[len(x)])
    return np.array(x)


def _along(
    probe: Callable[[Floats], Probe], here: Probe, step: Floats, lowest: Floats, negligible: float
) -> Probe:
    """A lower point in the direction of a step, which is shortened or lengthened as needed."""

    def is_lower(there: Probe) -> bool:
        promised = inner(here.slope, here.place - there.place)
        return here.loss - there.loss > ENOUGH_GAIN * max(promised, 0)

    there = probe(here.place + step)
    if is_lower(there):
        while inner(there.slope - STILL_STEEP * here.slope, step) < 0:
            step = step * 4
            further = probe(here.place + step)
            if not further.loss < there.loss:
                break
            there = further
        return there
    # A step that a floor bends may gain up to that floor, which shorter steps would only creep to.
    if (is_bent := here.place + step < lowest).any():
        step = step * ((lowest - here.place)[is_bent] / step[is_bent]).min() * JUST_OVER_ONE
        if is_lower(there := probe(here.place + step)):
            return there
    while -inner(here.slope, step) > negligible:
        step = step / 4
        if is_lower(there := probe(here.place + step)):
            return there
    return here
