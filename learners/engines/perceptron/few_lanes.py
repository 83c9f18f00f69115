"""The kernel with a vector for each lane. It takes any task, and stops a lane at any step.

A lane's numbers are its scores and then its weights, in chunks of 16. The kernel takes a step of
each lane in turn, so that the CPU overlaps them. It works in blocks of steps, on a narrow *window*
of each number. One that is too large for the window is also too large to come near zero within the
block, so every decision is exact.
"""

import math
from collections.abc import Callable
from functools import cache
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from learners.base import Ints
from learners.engines.perceptron.dynamics import Dynamics, aligned
from learners.engines.perceptron.lanes import HASH, OVERTIME, PATIENCE, WYRAND, Lanes
from learners.engines.perceptron.simd import (
    I64,
    WIDTH,
    WORD,
    Array,
    MachineCode,
    Register,
    number_type,
    vector_type,
)
from learners.grammars.compiled.generator import scramble
from learners.rules.base import Floor

CHUNK = 16
LONGEST_BLOCK = 256
# A window has two bytes for a number if that leaves room for a block of so many steps.
SHORTEST_BLOCK = 16
STEPS_PER_CALL = 2**19
# Running totals of chances are added up, and compared, in pieces of so many rows.
PIECE = 8
GENERATORS_IN_A_VECTOR = WIDTH // WORD
HIGH_HALF = -(2**32)


class LaneShape(NamedTuple):
    """What the code is compiled for. Tasks of one shape share it."""

    size: int  # the bytes of a number in the window
    score_chunks: int
    weight_chunks: int
    noisy_rows: int  # at least a piece, so that small tasks share their code; 0 without noise
    table_width: int  # the scores that the table of chances has room for
    floor: Floor | None
    is_hashed: bool

    @property
    def chunks(self) -> int:
        return self.score_chunks + self.weight_chunks

    @property
    def total_size(self) -> int:
        """The bytes of a sum of chances."""
        return 4 if self.score_chunks == 1 else WORD

    @property
    def words_in_a_piece(self) -> int:
        return PIECE * self.total_size // WORD


def _largest_in_window(size: int) -> int:
    """A window's numbers begin a block within half the range of their type."""
    return 1 << 8 * size - 2


class FewLanes:
    def __init__(self, dynamics: Dynamics, lanes: int, is_hashed: bool) -> None:
        rows, n = dynamics.rows.shape
        reach, stride = dynamics.reach, dynamics.stride
        size = 2 if reach + stride * SHORTEST_BLOCK < _largest_in_window(2) else WORD
        shape = LaneShape(
            size,
            score_chunks=math.ceil(rows / CHUNK),
            weight_chunks=math.ceil(n / CHUNK),
            noisy_rows=max(rows, PIECE) if dynamics.is_noisy else 0,
            # As a power of two, it would put every row in one set of the cache.
            table_width=2 ** (2 * reach).bit_length() + 1,
            floor=dynamics.floor,
            is_hashed=is_hashed,
        )
        self._take_steps = _compiled(shape)
        # Scores start each call below 2⁵³, so they stay far inside 64 bits.
        self._most_steps = max(1, 2**60 // stride)
        block = max(1, min(LONGEST_BLOCK, (_largest_in_window(size) - reach - 1) // stride))

        scores = shape.score_chunks * CHUNK
        self._unused_scores, self._weights = slice(rows, scores), slice(scores, scores + n)
        # Row k has the numbers of a weight of 1 on constraint k, which is Magri's dummy datum.
        self._basis = np.zeros((n, shape.chunks * CHUNK), dtype=np.int64)
        self._basis[:, :rows], self._basis[:, self._weights] = dynamics.rows.T, np.eye(n)
        # The moves are an error on each row, and then raising each weight by 1.
        moves = aligned(np.vstack([dynamics.updates @ self._basis, self._basis]), f"i{size}")
        table = _chances(dynamics, shape) if dynamics.is_noisy else _places_of_bits()

        window = aligned(np.zeros((lanes, shape.chunks * CHUNK)), f"i{size}")
        cells = aligned(np.zeros((lanes, scores)), f"i{size}")
        totals = aligned(np.zeros((lanes, scores)), f"i{shape.total_size}")
        self._for_every_call = window, moves, table, cells, totals, block, rows, reach

    def run(self, lanes: Lanes, steps: int = STEPS_PER_CALL) -> None:
        """Step until a lane has used up what it is allowed, or lanes have long been at a stop."""
        count, groups = len(lanes), math.ceil(len(lanes) / GENERATORS_IN_A_VECTOR)
        numbers = np.ascontiguousarray(lanes.weights @ self._basis)
        numbers[:, self._unused_scores] = 1  # so that they are never wrong
        words, by_move = lanes.words, lanes.tallies_by_move
        if by_move is None:
            # A row for each word of the generators, and one for what they have drawn.
            words = aligned(np.zeros((5, groups * GENERATORS_IN_A_VECTOR)), np.int64)
            words[:4, :count] = lanes.words.T
        missed = np.zeros(count, dtype=np.int64)
        steps = min(steps, self._most_steps, int(lanes.allowed.min()))
        own = numbers, missed, words, by_move, count, groups, steps
        lanes.allowed -= self._take_steps(*own, *self._for_every_call) - missed
        lanes.weights = numbers[:, self._weights]
        if by_move is None:
            lanes.words = words[:4, :count].T.copy()


def _chances(dynamics: Dynamics, shape: LaneShape) -> Ints:
    """By row and score, what its chance adds to the totals of its piece. It starts at score 0."""
    chances = np.zeros((shape.noisy_rows, shape.table_width, 1), dtype=np.int64)
    chances[: len(dynamics.rows), : 2 * dynamics.reach + 1, 0] = dynamics.chances()
    is_included = np.arange(PIECE) >= np.arange(shape.noisy_rows)[:, None, None] % PIECE
    table: Ints = aligned(chances * is_included, f"i{shape.total_size}")
    return table.ravel()[dynamics.reach * PIECE :]


@cache
def _places_of_bits() -> NDArray[np.uint8]:
    """Entry 16·mask + j is the place of the j-th bit that is set in a mask."""
    masks = np.arange(2**CHUNK, dtype=np.uint16)[:, None]
    is_unset = (masks & 2 ** np.arange(CHUNK, dtype=np.uint16)) == 0
    return is_unset.argsort(axis=1, kind="stable").astype(np.uint8).ravel()


@cache
def _compiled(shape: LaneShape) -> Callable[..., int]:
    return _Steps(shape).code.compiled()


class _Steps:
    """The code that moves the lanes on. It returns the steps, and counts those that each missed."""

    def __init__(self, shape: LaneShape) -> None:
        self._shape = shape
        self.code = code = MachineCode(arguments=15)
        numbers, missed, words, by_move, self._lanes, self._groups, steps = code.arguments[:7]
        window, moves, table, cells, totals, block, self._rows, reach = code.arguments[7:]
        chunk, two_tallies = vector_type(shape.size, CHUNK), vector_type(WORD, 2)
        self._numbers = Array.at(numbers, vector_type(WORD, CHUNK))
        self._missed = Array.at(missed, I64)
        self._generators = Array.at(words, vector_type(WORD))
        self._drawn = self._generators.since(self._groups * 4, I64)
        self._tallies, self._by_move = Array.at(words, two_tallies), Array.at(by_move, two_tallies)
        self._window, self._moves = Array.at(window, chunk), Array.at(moves, chunk)
        self._table = Array.at(table, I64 if shape.noisy_rows else number_type(1))
        self._cells = Array.at(cells, chunk)
        self._piece = vector_type(shape.total_size, PIECE)
        self._all_totals = Array.at(totals, vector_type(shape.total_size, CHUNK))
        self._highest = reach.resized(shape.size).repeated(CHUNK)
        self._lowest = -self._highest
        self._waited, taken = code.variable(0), code.variable(0)

        with code.repeat() as while_:
            length, waited_before = block.minimum(steps - taken[0]), self._waited[0]
            self._open_window()
            for _ in code.range(length):
                self._step()
            self._close_window()
            taken[0] += length
            has_moved = self._waited[0] - waited_before < length * self._lanes
            while_(has_moved & (taken[0] < steps) & (self._waited[0] <= PATIENCE))
        code.returns(taken[0])

    def _open_window(self) -> None:
        """Move into it as much of each number as fits."""
        largest = _largest_in_window(self._shape.size)
        for chunk in self.code.range(self._lanes * self._shape.chunks):
            within = self._numbers[chunk].minimum(largest).maximum(-largest)
            self._window[chunk] = within.resized(self._shape.size)
            self._numbers[chunk] -= within

    def _close_window(self) -> None:
        for chunk in self.code.range(self._lanes * self._shape.chunks):
            self._numbers[chunk] += self._window[chunk].resized(WORD)

    def _step(self) -> None:
        code, shape = self.code, self._shape
        if not shape.is_hashed:
            self._draw()
        if shape.noisy_rows:
            # In passes, since a CPU is slow to read in one width what it just wrote in another.
            for lane in code.range(self._lanes):
                self._find_cells(lane)
            for lane in code.range(self._lanes):
                self._add_up_chances(lane)
        for lane in code.range(self._lanes):
            errs = self._any_below(1, self._scores(lane), shape.score_chunks)
            if shape.is_hashed:
                errs &= self._tally(lane, OVERTIME) < 0
            with code.either(errs) as (error, wait):
                with error:
                    self._make_error(lane)
                with wait:
                    self._missed[lane] += 1
                    self._waited[0] += 1

    def _make_error(self, lane: Register) -> None:
        shape = self._shape
        row = self._pick_by_chance(lane) if shape.noisy_rows else self._pick_wrong(lane)
        self._move(lane, row, times=self.code.word(1))
        if shape.floor:
            with self._any_below(0, self._weights(lane), shape.weight_chunks).then(likely=False):
                self._truncate(lane, row)

    def _truncate(self, lane: Register, row: Register) -> None:
        """Where a weight is negative, raise it to zero, or else to where it was."""
        shape, number = self._shape, number_type(self._shape.size)
        weights = self._weights(lane).since(0, number)
        update = self._moves.since(row * shape.chunks + shape.score_chunks, number)
        for k in self.code.range(self.code.word(shape.weight_chunks * CHUNK)):
            with (weights[k] < 0).then(likely=False):
                rise = -(weights[k] if shape.floor == "clip" else update[k])
                self._move(lane, self._rows + k, times=rise)

    def _move(self, lane: Register, move: Register, times: Register) -> None:
        shape = self._shape
        numbers, change = self._scores(lane), self._moves.since(move * shape.chunks)
        for chunk in self.code.range(shape.chunks):
            numbers[chunk] += change[chunk] * times.resized(shape.size).repeated(CHUNK)
        if shape.is_hashed:
            self._tallies[lane] += self._by_move[move] * times.resized(WORD).repeated(2)

    def _pick_wrong(self, lane: Register) -> Register:
        """One of the wrong rows, each as likely as the others."""
        code, scores, chunks = self.code, self._scores(lane), self._shape.score_chunks
        count, row, to_pass = (code.variable(0) for _ in range(3))
        for chunk in code.range(chunks):
            count[0] += (scores[chunk] < 1).mask().count_bits()
        to_pass[0] = self._random_below(count[0], lane)
        for chunk in code.range(chunks):
            wrong = (scores[chunk] < 1).mask()
            # The last chunk that is reached has the row. A branch would be mispredicted.
            is_reached = (chunk < 1) | (to_pass[0] >= 0)
            j = to_pass[0] & CHUNK - 1 if chunks > 1 else to_pass[0]
            place = self._table[wrong * CHUNK + j].resized(WORD, is_signed=False)
            row[0] = is_reached.choose(chunk * CHUNK + place, row[0])
            to_pass[0] -= wrong.count_bits()
        return row[0]

    def _find_cells(self, lane: Register) -> None:
        """Where each score's entry is in its row of the table, in words."""
        shape, cells = self._shape, self._cells.since(lane * self._shape.score_chunks)
        for chunk in self.code.range(shape.score_chunks):
            within_reach = self._scores(lane)[chunk].minimum(self._highest).maximum(self._lowest)
            cells[chunk] = within_reach * shape.words_in_a_piece

    def _add_up_chances(self, lane: Register) -> None:
        shape, totals = self._shape, self._totals(lane)
        cells = self._cells.since(lane * shape.score_chunks, number_type(shape.size))
        before = self.code.variables([totals[0].like(0)])

        def add_up(piece: Register, rows: int) -> None:
            total = before[0]
            for row in (piece * PIECE + place for place in range(rows)):
                by_score = self._table.since(row * shape.table_width * shape.words_in_a_piece)
                total += by_score.since(cells[row].resized(WORD), self._piece)[0]
            totals[piece], before[0] = total, total.shuffled([PIECE - 1] * PIECE)

        full_pieces, last = divmod(shape.noisy_rows - 1, PIECE)
        for piece in self.code.range(full_pieces):
            add_up(piece, PIECE)
        add_up(self.code.word(full_pieces), last + 1)

    def _pick_by_chance(self, lane: Register) -> Register:
        """A row in proportion to its chance of error: the count of totals that are passed."""
        size, last, totals = self._shape.total_size, self._shape.noisy_rows - 1, self._totals(lane)
        whole = totals.since(0, number_type(size))[last].resized(WORD)
        wanted = self._random_below(whole, lane).resized(size).repeated(PIECE)
        pieces = math.ceil(last / PIECE)
        row = self.code.variable(pieces * PIECE)
        for piece in self.code.range(pieces):
            row[0] -= (totals[piece] > wanted).mask().count_bits()
        return row[0]

    def _draw(self) -> None:
        """Each generator's next word."""
        for group in self.code.range(self._groups):
            places = [group + self._groups * word for word in range(5)]
            drawn, *state = scramble(*(self._generators[place] for place in places[:4]))
            for place, words in zip(places, [*state, drawn], strict=True):
                self._generators[place] = words

    def _random_below(self, total: Register, lane: Register) -> Register:
        """total × bits / 2³², rounded down, where the bits are the upper half of a random word."""
        if self._shape.is_hashed:
            linear = self._tally(lane, HASH)
            upper, lower = _product(linear, linear ^ WYRAND)
            word = upper ^ lower
        else:
            word = self._drawn[lane]
        if self._shape.total_size < WORD:
            return total * (word >> 32) >> 32
        return _product(total, word & HIGH_HALF)[0]

    def _any_below(self, limit: int, chunks: Array, count: int) -> Register:
        lowest = self.code.variables([chunks[0]])
        for chunk in self.code.range(count):
            lowest[0] = lowest[0].minimum(chunks[chunk])
        return (lowest[0] < limit).any()

    def _tally(self, lane: Register, which: int) -> Register:
        return self._tallies.since(lane, I64)[which]

    def _totals(self, lane: Register) -> Array:
        return self._all_totals.since(lane * self._shape.score_chunks, self._piece)

    def _scores(self, lane: Register) -> Array:
        return self._window.since(lane * self._shape.chunks)

    def _weights(self, lane: Register) -> Array:
        return self._scores(lane).since(self._shape.score_chunks)


def _product(first: Register, second: Register) -> tuple[Register, Register]:
    """The upper and the lower word of the product of two that have no sign."""
    product = first.resized(2 * WORD, is_signed=False) * second.resized(2 * WORD, is_signed=False)
    return (product >> 8 * WORD).resized(WORD), product.resized(WORD)
