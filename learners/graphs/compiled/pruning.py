"""Dropping the rows of violations that cannot win, in whole numbers and so exactly.

`learners/grammars/contenders.py` answers the same for a finished tableau. A search asks it of
thousands of rows for each word, so it is compiled here, and a test holds the two together.

Both kernels count their work, and raise OverflowError if it is over `most`.
"""

import numpy as np

from learners.base import Ints

MAX_PIVOTS = 1_000
# Once an inequality is broken, a worse one is sought among only so many more.
LOOKED_FURTHER = 32
# The product of two such numbers fits in a word, with room for a difference.
LARGEST = 2**30


def unbounded(marks: Ints, kept: Ints, by_row: Ints, most: int) -> tuple[int, int]:
    """Fill `kept` with the different rows that no one other row bounds; their number, and the work.

    They are in lexical order. `by_row` is room for four numbers for each row.
    """
    count, n, work = 0, marks.shape[1], 8 * marks.size
    outlines, of_kept, order = by_row[0], by_row[1], by_row[2]
    _outline(marks, outlines)
    _sort(marks, order, by_row[3])
    for place in range(len(marks)):
        row = order[place]
        # Any row that bounds it has come before it, and has no bit of an outline that it lacks.
        lacking = ~outlines[row]
        for rival in range(count - 1, -1, -1):
            if not of_kept[rival] & lacking and _bounds(kept, rival, marks, row):
                work += count - rival
                break
        else:
            for k in range(n):
                kept[count, k] = marks[row, k]
            of_kept[count], count, work = outlines[row], count + 1, work + count
        if work > most:
            raise OverflowError
    return count, work


def _outline(marks: Ints, outlines: Ints) -> None:
    """Give each row bits that say where it has more marks than the fewest, and two more or over."""
    for row in range(len(marks)):
        outlines[row] = 0
    for k in range(marks.shape[1] if len(marks) else 0):
        fewest = marks[0, k]
        for row in range(len(marks)):
            fewest = min(fewest, marks[row, k])
        for row in range(len(marks)):
            excess = marks[row, k] - fewest
            outlines[row] |= ((excess > 0) + 2 * (excess > 1)) << (2 * k % 62)


def _bounds(some: Ints, one: int, others: Ints, other: int) -> bool:
    for k in range(some.shape[1] - 1, -1, -1):  # noqa: SIM110
        if some[one, k] > others[other, k]:
            return False
    return True


def _sort(marks: Ints, order: Ints, merged: Ints) -> None:
    """Put the rows' numbers in lexical `order`, by merging runs that double in length."""
    for row in range(len(marks)):
        order[row] = row
    run = 1
    while run < len(marks):
        for first in range(0, len(marks), 2 * run):
            middle, stop = min(first + run, len(marks)), min(first + 2 * run, len(marks))
            left, right = first, middle
            for place in range(first, stop):
                if right == stop or (left < middle and _precedes(marks, order[left], order[right])):
                    merged[place], left = order[left], left + 1
                else:
                    merged[place], right = order[right], right + 1
        for place in range(len(marks)):
            order[place] = merged[place]
        run *= 2


def _precedes(marks: Ints, one: int, other: int) -> bool:
    for k in range(marks.shape[1]):
        if marks[one, k] != marks[other, k]:
            return marks[one, k] < marks[other, k]
    return True


def can_win_in_hg(marks: Ints, rows: Ints, table: Ints, most: int) -> tuple[int, int]:
    """Of rows that all differ, move those that can win to the front; their number, and the work.

    One that would take too large numbers to decide stays. `rows` is room for as many, and `table`
    for a square with one more column.
    """
    count, n = marks.shape
    work = 3 * count * (count + 8 * n) * n
    if work > most:
        raise OverflowError
    # Of two rows that do not bound each other, either can win.
    for winner in range(count - 1 if count > 2 else -1, -1, -1):
        for rival in range(count - 1):
            for k in range(n):
                rows[rival, k] = marks[rival + (rival >= winner), k] - marks[winner, k]
        if _has_no_weights(rows[: count - 1], table[:n], table[n]):
            count -= 1
            for k in range(n):
                marks[winner, k] = marks[count, k]
    return count, work


def _has_no_weights(rows: Ints, table: Ints, broken: Ints) -> bool:
    """Whether it is proved that no weights w ≥ 0 give every row a score of at least 1.

    The dual simplex method, for the least sum of weights, with Edmonds's pivots in whole numbers.
    Weight k is `table[k, n]`, plus `table[k, j]` times each free variable j, over `denominator`.
    """
    for k in range(len(table)):
        for j in range(len(broken)):
            table[k, j] = j == k
    denominator = 1
    for _ in range(MAX_PIVOTS):
        if not _most_broken(rows, table, denominator, broken):
            return False
        entering = _cheapest_mend(table, broken)
        if entering < 0:
            return True
        if not _pivot(table, denominator, broken, entering):
            return False
        denominator = broken[entering]
    return False


def _most_broken(rows: Ints, table: Ints, denominator: int, broken: Ints) -> bool:
    """Puts in `broken` an inequality that the weights do not meet, in the free variables."""
    n = len(table)
    for k in range(n):
        if table[k, n] < 0:
            for j in range(n + 1):
                broken[j] = table[k, j]
            return True
        broken[k] = table[k, n]
    worst, least = -1, denominator
    for row in range(len(rows)):
        score = 0
        for k in range(n):
            score += rows[row, k] * broken[k]
        if score < least:
            worst, least = row, score
        if worst >= 0 and row > worst + LOOKED_FURTHER:
            break
    if worst < 0:
        return False
    for j in range(n):
        broken[j] = 0
        for k in range(n):
            broken[j] += rows[worst, k] * table[k, j]
    broken[n] = least - denominator
    return True


def _cheapest_mend(table: Ints, broken: Ints) -> int:
    """The free variable that mends it at the least cost in weights, or −1 if none does."""
    best, least = -1, np.inf
    for j in range(len(table)):
        if broken[j] > 0:
            cost = 0
            for k in range(len(table)):
                cost += table[k, j]
            # A rounded ratio can only choose a slower way to the same exact answer.
            if cost / broken[j] < least:
                best, least = j, cost / broken[j]
    return best


def _pivot(table: Ints, denominator: int, broken: Ints, entering: int) -> bool:
    """The broken inequality's slack takes the place of that variable. False if numbers grow."""
    for j in range(len(broken)):
        if abs(broken[j]) > LARGEST:
            return False
    for k in range(len(table)):
        for j in range(len(broken)):
            if j != entering:
                entry = table[k, j] * broken[entering] - table[k, entering] * broken[j]
                table[k, j] = entry if denominator == 1 else entry // denominator
                if abs(table[k, j]) > LARGEST:
                    return False
    return True
