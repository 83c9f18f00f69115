"""A search for square matrices of small margin. It has only +, −, × and ÷, in a fixed order."""

from learners.base import Floats, Ints, Words
from learners.compiling import kernel
from learners.grammars.compiled.generator import uniform
from learners.grammars.noise import DATA
from learners.inlining import inlined

# The share of changes that also turn their row round.
TURNS = 0.2
GREATEST_POWER = 3


@kernel
def anneal(
    rows: Ints,
    best: Ints,
    largest: int,
    is_ranked: bool,
    steps: int,
    room: Floats,
    generators: Words,
) -> None:
    """Change one entry at a time, and leave in `best` the hardest rows on the way.

    If `is_ranked`, each row's first entry that is not zero stays a W, so the columns' order fits.
    """
    n = len(rows)
    now = record = _hardness(rows, room)
    for step in range(steps):
        i, k = int(uniform(generators, DATA) * n), int(uniform(generators, DATA) * n)
        before = rows[i, k]
        entry = int(uniform(generators, DATA) * 2 * largest) - largest
        rows[i, k] = entry + (entry >= before)
        turns = _begins_with_l(rows, i) if is_ranked else uniform(generators, DATA) < TURNS
        if turns:
            _turn(rows, i)
        hardness = _hardness(rows, room)
        # Easier rows are taken by chance, and less readily as the search goes on.
        chance = (hardness / now) ** (1 + GREATEST_POWER * step // steps)
        if uniform(generators, DATA) < chance:
            now = hardness
        else:
            if turns:
                _turn(rows, i)
            rows[i, k] = before
        if now > record:
            record = now
            for place in range(n * n):
                best[place // n, place % n] = rows[place // n, place % n]


@inlined
def _begins_with_l(rows: Ints, i: int) -> bool:
    for k in range(len(rows)):
        if rows[i, k]:
            return bool(rows[i, k] < 0)
    return False


@inlined
def _turn(rows: Ints, i: int) -> None:
    for k in range(len(rows)):
        rows[i, k] = -rows[i, k]


@inlined
def _hardness(rows: Ints, room: Floats) -> float:
    """A lower bound on 1/μ², which is exact if the best weights score just 1 on every row.

    Those are θ = A⁻¹1, or Aᵀu with u = A⁻ᵀθ. Any u ≥ 0 shows that 1/μ² ≥ (Σu)² / ‖Aᵀu‖².
    """
    n = len(rows)
    if not _invert(rows, room):
        return 0.0
    inverse, theta, u = room[:n, n:], room[n, :n], room[n, n:]
    for k in range(n):
        theta[k] = 0
        for i in range(n):
            theta[k] += inverse[k, i]
    total = squared_length = 0.0
    for i in range(n):
        u[i] = max(_dot_column(inverse, i, theta), 0)
        total += u[i]
    for k in range(n):
        squared_length += _dot_column(rows, k, u) ** 2
    return total * total / squared_length


@inlined
def _dot_column(matrix: Floats | Ints, column: int, vector: Floats) -> float:
    total = 0.0
    for i in range(len(vector)):
        total += matrix[i, column] * vector[i]
    return total


@inlined
def _invert(rows: Ints, room: Floats) -> bool:
    """Gauss and Jordan's method, from [A | I] to [I | A⁻¹]. False if there is no inverse."""
    n, determinant = len(rows), 1.0
    for i in range(n):
        for k in range(n):
            room[i, k] = rows[i, k]
            room[i, n + k] = 1.0 if i == k else 0.0
    for column in range(n):
        top = column
        for i in range(column, n):
            if abs(room[i, column]) > abs(room[top, column]):
                top = i
        pivot = room[top, column]
        determinant *= abs(pivot)
        if determinant < 1 / 2:  # that of whole numbers is whole
            return False
        for k in range(column, 2 * n):
            room[top, k], room[column, k] = room[column, k], room[top, k] / pivot
        for i in range(n):
            factor = room[i, column]
            if i != column and factor:
                for k in range(column, 2 * n):
                    room[i, k] -= factor * room[column, k]
    return True
