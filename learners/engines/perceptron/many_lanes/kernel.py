"""The tasks that the kernel of many lanes takes, and its loop over blocks of steps.

Within a block nothing asks whether a lane should stop. A lane that turns out to have passed its
stop loses that block, and waits.
"""

import math
from collections.abc import Iterator

import numpy as np

from learners.base import Bools
from learners.engines.perceptron.dynamics import Dynamics, aligned
from learners.engines.perceptron.lanes import HASH, OVERTIME, PATIENCE, Lanes
from learners.engines.perceptron.many_lanes.lookups import PAGE, parts_of
from learners.engines.perceptron.many_lanes.step import ByteStep
from learners.engines.perceptron.simd import (
    I64,
    WIDTH,
    WORD,
    Array,
    MachineCode,
    Register,
    vector_type,
)

LARGEST_BYTE = 127
MOST_STEPS_TO_A_CHECK = 8
LONGEST_BLOCK = 2**11
BLOCKS_PER_CALL = 2**8
# Blocks of fewer steps than this, on average, cost more to open than they save.
SHORTEST_BLOCK = 32
MOST_ROWS = 7 * PAGE
# The sum of their chances, times 32 random bits, must fit a word.
MOST_NOISY_ROWS = 32
# More would make the step too long to compile.
MOST_CONSTRAINTS = 128
# Between blocks a lane is held in words: these three, and then each number less its level.
ALLOWED, LATE, WAITS, NUMBERS = range(4)


class ManyLanes:
    @staticmethod
    def takes(dynamics: Dynamics) -> bool:
        """Whether its rows can be counted in a byte, and a byte leaves its numbers room to move."""
        rows, n = dynamics.rows.shape
        most_rows = MOST_NOISY_ROWS if dynamics.is_noisy else MOST_ROWS
        has_room = dynamics.stride + dynamics.reach <= LARGEST_BYTE // 2
        return rows <= most_rows and n <= MOST_CONSTRAINTS and has_room

    def __init__(self, dynamics: Dynamics, lanes: int, is_hashed: bool) -> None:
        blocks = _Blocks(dynamics, is_hashed)
        self._rows, self._step = len(dynamics.rows), blocks.step
        self._take_steps, self._tables = blocks.code.compiled(), self._step.tables()
        shape = math.ceil(lanes / WIDTH), self._step.places.length, WIDTH
        self._room = aligned(np.zeros(shape), np.int8)

    def run(self, lanes: Lanes) -> Bools | None:
        """Returns which lanes are within a block of their stop; or None if it is of no use to them.

        It is not where weights change so fast that blocks are short, as on easy data.
        """
        step, count, groups = self._step, len(lanes), math.ceil(len(lanes) / WIDTH)
        # Copies fill the last group.
        padded = lanes[np.arange(groups * WIDTH) % count]
        held = np.zeros((groups * WIDTH, NUMBERS + len(step.levels)), dtype=np.int64)
        held[:, ALLOWED], held[:, LATE] = padded.allowed, -1
        held[:, NUMBERS:] = padded.weights @ step.basis - step.levels
        clock, drawn_from = np.zeros_like(step.levels), slice(None)
        if (by_move := lanes.tallies_by_move) is not None:
            step.set_keys(self._tables, by_move[:, HASH])
            clock[self._rows :] = by_move[self._rows :, OVERTIME]
            held[:, LATE], drawn_from = padded.words[:, OVERTIME], slice(HASH, HASH + 1)
        by_group = held.reshape(groups, WIDTH, -1).transpose(0, 2, 1).copy()
        parts = self._room[:groups, step.places.words.start : step.places.words.stop].view(np.int64)
        words = parts.reshape(groups, -1, WORD, WIDTH // WORD).transpose(0, 3, 2, 1)
        words[:] = padded.words[:, drawn_from].reshape(words.shape)

        steps = self._take_steps(by_group, clock, self._room, self._tables, groups)

        held = by_group.transpose(0, 2, 1).reshape(held.shape)[:count]
        lanes.weights, lanes.allowed = held[:, NUMBERS + self._rows :], held[:, ALLOWED]
        lanes.words[:, drawn_from] = words.reshape(groups * WIDTH, -1)[:count]
        if by_move is not None:
            lanes.words[:, OVERTIME] = held[:, LATE]
        waits: Bools = held[:, WAITS] != 0
        return waits if waits.any() or steps >= SHORTEST_BLOCK * BLOCKS_PER_CALL else None


class _Blocks:
    """The code that moves the lanes on, and counts down what is allowed. It returns the steps."""

    def __init__(self, dynamics: Dynamics, is_hashed: bool) -> None:
        self.code = code = MachineCode(arguments=5)
        held, clock, room, tables, self._count = code.arguments
        self._held, self._clock = Array.at(held, vector_type(WORD, WIDTH)), Array.at(clock, I64)
        self._room = Array.at(room, vector_type())
        self.step = ByteStep(dynamics, is_hashed, code, Array.at(tables, vector_type()))
        self._places, self._numbers = self.step.places, len(self.step.levels)
        # After a larger change, a number that was clipped could seem to be within reach.
        safe_change = LARGEST_BYTE - 2 * dynamics.reach
        self._steps_to_a_check = min(MOST_STEPS_TO_A_CHECK, safe_change // 2 // dynamics.stride)
        self._largest_change = safe_change - self._steps_to_a_check * dynamics.stride

        steps, waited = code.variable(0), code.variable(0)
        for _ in code.range(BLOCKS_PER_CALL):
            for group, held_group in self._groups():
                self._open_block(group, held_group)
            block, waiting = self._take_block(), code.variable(0)
            for group, held_group in self._groups():
                waiting[0] += self._close_block(group, held_group, block)
            steps[0] += block
            waited[0] += waiting[0] * block
            with ((waited[0] > PATIENCE) | (waiting[0] >= self._count * WIDTH)).then():
                code.returns(steps[0])
        code.returns(steps[0])

    def _groups(self) -> Iterator[tuple[Array, Array]]:
        """Each one's bytes, and its words."""
        for group in self.code.range(self._count):
            held = self._held.since(group * (NUMBERS + self._numbers))
            yield self._room.since(group * self._places.length), held

    def _open_block(self, group: Array, held: Array) -> None:
        places = self._places
        for number in self.code.range(self.code.word(self._numbers)):
            to_level = (-held[number + NUMBERS]).minimum(LARGEST_BYTE).maximum(-LARGEST_BYTE)
            group[number + places.to_level.start] = to_level.resized(1)
            group[number + places.changes.start] = group[0].like(0)
        for now, before in zip(places.words, places.words_before, strict=True):
            group[before] = group[now]
        group[places.has_erred] = group[0].like(1)

    def _take_block(self) -> Register:
        """Returns its steps."""
        code = self.code
        steps, largest = code.variable(0), code.variables([self._room[0].like(0)])
        with code.repeat() as while_:
            for _ in code.range(code.word(self._steps_to_a_check)):
                # In two passes, so that a CPU works on the next group while it waits for this one.
                for group, _ in self._groups():
                    self.step.pick_row(group)
                for group, _ in self._groups():
                    self.step.add_row(group)
            steps[0] += self._steps_to_a_check
            for group, _ in self._groups():
                highest = lowest = largest[0]
                for place in self._places.changes:
                    change = group[place]
                    highest, lowest = highest.maximum(change), lowest.minimum(change)
                largest[0] = highest.maximum(-lowest)
            is_in_range = (largest[0] > self._largest_change).any() ^ 1
            while_(is_in_range & (steps[0] < LONGEST_BLOCK))
        return steps[0]

    def _close_block(self, group: Array, held: Array, steps: Register) -> Register:
        """Keep it in each lane whose run or stretch did not end in it. Returns how many wait."""
        places, numbers = self._places, self.code.word(self._numbers)
        # A clock never goes back, so it is enough to look at it now.
        late = self.code.variables([held[LATE]])
        for number in self.code.range(numbers):
            change = group[number + places.changes.start].resized(WORD)
            late[0] += change * self._clock[number].repeated(WIDTH)
        allowed = held[ALLOWED] - steps.repeated(WIDTH)
        waits = (late[0] >= 0) | (allowed < 0) | (group[places.has_erred] <= 0)

        held[WAITS] = waits.resized(WORD)
        held[LATE] = waits.choose(held[LATE], late[0])
        held[ALLOWED] = waits.choose(held[ALLOWED], allowed)
        undone = waits.resized(1)
        for number in self.code.range(numbers):
            change = group[number + places.changes.start] & (undone ^ -1)
            held[number + NUMBERS] += change.resized(WORD)
        for part, is_undone in enumerate(part > 0 for part in parts_of(undone, WORD)):
            for now, before in zip(
                places.words[part::WORD], places.words_before[part::WORD], strict=True
            ):
                group[now] = is_undone.choose(group[before].view(WORD), group[now].view(WORD))
        return waits.mask().count_bits()
