"""One error in every lane, as code for one task. A group is as many lanes as a vector has.

A lane's numbers are its scores, and then its weights. Each has a *level*, at or above which it
needs no attention. It is held in two bytes: how much it has changed in this block, and the change
that would bring it to its level. The second is clipped to ±127. A block ends before a clipped
number could seem to be near zero, so every decision is exact.
"""

import math
from collections.abc import Sequence
from functools import reduce
from itertools import accumulate, pairwise
from operator import add
from typing import NamedTuple, Self

import numpy as np

from learners.base import Ints
from learners.engines.perceptron.dynamics import Dynamics, aligned
from learners.engines.perceptron.lanes import WYRAND
from learners.engines.perceptron.many_lanes.lookups import (
    PAGE,
    byte_at,
    in_pages,
    joined,
    look_up,
    packed,
    parts_of,
    unpacked,
)
from learners.engines.perceptron.simd import (
    I64,
    WIDTH,
    WORD,
    Array,
    MachineCode,
    Register,
    number_type,
)
from learners.grammars.compiled.generator import scramble

LOW_HALF = 2**32 - 1
# A rough chance is the chance over this, so that a sum of seven certainties fits two bytes.
ROUGHNESS = 2**14
LOWEST_ROUGH, HIGHEST_ROUGH = -(2**15), 2**15 - 1


class Places(NamedTuple):
    """Where a group keeps its vectors."""

    changes: range  # by number
    to_level: range
    words: range  # the hash, or the four of the generator, in parts
    words_before: range  # as they were when the block began
    has_erred: int  # above 0 if some row was wrong at every step
    chosen: int  # the row of this step

    @classmethod
    def of(cls, numbers: int, words: int) -> Self:
        bounds = list(accumulate([0, numbers, numbers, words * WORD, words * WORD]))
        changes, to_level, now, before = (range(*ends) for ends in pairwise(bounds))
        return cls(changes, to_level, now, before, has_erred=bounds[-1], chosen=bounds[-1] + 1)

    @property
    def length(self) -> int:
        return self.chosen + 1


class ByteStep:
    """Writes the two halves of a step for a group, and lays out the tables that they read."""

    def __init__(
        self, dynamics: Dynamics, is_hashed: bool, code: MachineCode, tables: Array
    ) -> None:
        self._dynamics, self._is_hashed = dynamics, is_hashed
        self._code, self._tables = code, tables
        self._rows, n = dynamics.rows.shape
        # Row k has the numbers of a weight of 1 on constraint k.
        self.basis = np.hstack([dynamics.rows.T, np.eye(n, dtype=np.int64)])
        self.levels = np.repeat([dynamics.reach, 0], [self._rows, n])
        self.places = Places.of(self._rows + n, words=1 if is_hashed else 4)
        self._steps = dynamics.updates @ self.basis

        # The tables begin with the keys of the hash, which each run fills in.
        self._keys_by_weight = range(n)
        self._keys_by_row = range(n, n + WORD * math.ceil(self._rows / PAGE))
        self._planes = list(np.zeros((self._keys_by_row.stop, WIDTH), dtype=np.int64))

    def tables(self) -> Ints:
        """What the code that has been written needs."""
        tables: Ints = aligned(np.array(self._planes), np.int8)
        return tables

    def set_keys(self, tables: Ints, by_move: Ints) -> None:
        """Set what an error on each row adds to the hash, and what raising each weight does."""
        tables[self._keys_by_row] = in_pages(by_move[: self._rows], WORD).reshape(-1, WIDTH)
        tables.view(np.int64)[self._keys_by_weight] = by_move[self._rows :, None]

    def pick_row(self, group: Array) -> None:
        if self._dynamics.is_noisy:
            self._pick_by_chance(group)
        else:
            self._pick_wrong(group)

    def _pick_wrong(self, group: Array) -> None:
        """One of the wrong rows, each as likely as the others; or else one past the last."""
        places, rows = self.places, range(self._rows)
        wrong = (_ones(group[places.to_level[r]] > group[places.changes[r]]) for r in rows)
        counts = list(accumulate(wrong, Register.__sub__, initial=group[0].like(0)))[1:]
        self._note_errors(group, counts[-1])
        parts = enumerate(parts_of(counts[-1], WORD))
        wanted = joined([(count * self._random_bits(group, j)) >> 32 for j, count in parts])
        group[places.chosen] = reduce(add, (_ones(count > wanted) for count in counts)) + len(rows)

    def _pick_by_chance(self, group: Array) -> None:
        """A row in proportion to its chance of error.

        Rough chances, with 16 of the random bits, settle it in all but one lane in a hundred or so.
        Each is off by up to ½. So a running total is off from the wanted share of the whole by up
        to ½ for each row, and by less than 2 more for the bits that are dropped.
        """
        slack = math.ceil(self._rows / 2)
        # Totals count up from the lowest number, since not every CPU can compare without a sign.
        origin = LOWEST_ROUGH + slack
        totals, worst = [[group[0].view(2).like(origin)] * 2], group[0].like(0)
        for row, by_score in enumerate(self._dynamics.chances()):
            lack = self._lack(group, row)
            worst = worst.maximum(lack)
            pairs = zip(totals[-1], self._rough_chance(by_score[::-1], lack), strict=True)
            totals.append([total.by_llvm("sadd.sat", chance) for total, chance in pairs])
        self._note_errors(group, worst - (self._dynamics.reach - 1))

        bits = [self._random_bits(group, j) for j in range(WORD)]
        even_and_odd = [joined([part >> 16 for part in bits[j::2]], size=2) for j in range(2)]
        wanted = [
            _share(total - origin, share.view(2)) + (LOWEST_ROUGH + 1)
            for total, share in zip(totals[-1], unpacked(even_and_odd, size=2), strict=True)
        ]
        passed, nearest = worst.like(0), packed(*(_ones(t < HIGHEST_ROUGH, 2) for t in totals[-1]))
        for own in totals[1:-1]:
            # The total is surely passed if this is negative, and surely not if above 2 × slack.
            excess = packed(*map(Register.clipped_difference, own, wanted))
            passed -= _ones(excess < 0)
            nearest = nearest.by_llvm("umin", excess)
        group[self.places.chosen] = passed
        is_settled = nearest.by_llvm("usub.sat", 2 * slack).differs_from(0)
        self._pick_exactly(group, (is_settled ^ 1).mask(), bits)

    def _rough_chance(self, by_lack: Ints, lack: Register) -> list[Register]:
        rough = (by_lack + ROUGHNESS // 2) // ROUGHNESS
        last = np.flatnonzero(np.diff(rough, prepend=-1))[-1]
        place, planes = lack.minimum(last), [lack.like(0)] * 2
        # A place reads every page up to its own, so each holds its difference from the one before.
        for page in np.diff(in_pages(rough[: last + 1], size=2), axis=0, prepend=0):
            planes = list(map(add, planes, (byte_at(one, place) for one in self._stored(page))))
            place = place.clipped_difference(PAGE)
        return unpacked(planes)

    def _pick_exactly(self, group: Array, lanes: Register, bits: list[Register]) -> None:
        """Pick again by the whole chances, in each lane whose bit is set in a mask."""
        by_lack = self._dynamics.chances()[:, ::-1]
        table = self._stored_words(by_lack)
        with lanes.differs_from(0).then(likely=False):
            all_bits = self._code.variables(bits).since(0, I64)
            for lane in self._code.set_bits(lanes):
                own = group.since(0, number_type(1)).since(lane)
                chances = []
                for row in range(self._rows):
                    held = self.places.to_level[row], self.places.changes[row]
                    to_level, change = (own[place * WIDTH].resized(WORD) for place in held)
                    lack = (to_level - change).maximum(0).minimum(by_lack.shape[1] - 1)
                    chances.append(table.since(row * by_lack.shape[1])[lack])
                *totals, whole = accumulate(chances)
                wanted = (whole * all_bits[(lane & 7) * (WIDTH // WORD) + (lane >> 3)]) >> 32
                passed = (_ones(total <= wanted) for total in totals)
                own[self.places.chosen * WIDTH] = reduce(Register.__sub__, passed, own[0].like(0))

    def _random_bits(self, group: Array, part: int) -> Register:
        """32 for each lane in one part of the words."""
        places = self.places.words[part::WORD]
        words = [group[place].view(WORD) for place in places]
        if self._is_hashed:
            return _hashed_bits(*words)
        word, *state = scramble(*words)
        for place, following in zip(places, state, strict=True):
            group[place] = following
        drawn: Register = word >> 32
        return drawn

    def _note_errors(self, group: Array, errs: Register) -> None:
        group[self.places.has_erred] = group[self.places.has_erred].minimum(errs)

    def _lack(self, group: Array, number: int) -> Register:
        """How far a number is below its level, which is exact if it is near zero."""
        to_level = group[self.places.to_level[number]]
        return to_level.clipped_difference(group[self.places.changes[number]])

    def add_row(self, group: Array) -> None:
        places, chosen = self.places, group[self.places.chosen]
        if self._is_hashed:
            for page, start in enumerate(self._keys_by_row[::WORD]):
                planes = [self._tables[start + j] for j in range(WORD)]
                self._add_to_hash(group, look_up(planes, chosen - page * PAGE))
        weights, lack = range(self._rows, len(places.changes)), chosen.like(0)
        for number, place in enumerate(places.changes):
            group[place] = change = group[place] + self._entry(self._steps[:, number], chosen)
            if self._dynamics.floor and number in weights:
                lack = lack.maximum(group[places.to_level[number]].clipped_difference(change))
        if self._dynamics.floor:
            with (lack > 0).any().then(likely=False):
                for k, number in enumerate(weights):
                    self._truncate(group, k, self._lack(group, number), chosen)

    def _truncate(self, group: Array, k: int, lack: Register, chosen: Register) -> None:
        """Where weight k is negative, raise it to zero, or else to where it was."""
        with (lack > 0).any().then():
            if self._dynamics.floor == "clip":
                rise = lack.maximum(0)
            else:
                rise = (lack > 0).choose(self._entry(-self._dynamics.updates[:, k], chosen), 0)
            # What this adds to the scores is Magri's dummy datum.
            for number in np.flatnonzero(self.basis[k]):
                group[self.places.changes[number]] += rise * self.basis[k, number]
            if self._is_hashed:
                key = self._tables[self._keys_by_weight[k]].view(WORD)
                self._add_to_hash(group, [part * key for part in parts_of(rise, WORD)])

    def _add_to_hash(self, group: Array, parts: Sequence[Register]) -> None:
        for place, part in zip(self.places.words, parts, strict=True):
            group[place] = group[place].view(WORD) + part

    def _entry(self, by_row: Ints, chosen: Register) -> Register:
        """Each lane's byte in a table by row."""
        entry = chosen.like(0)
        for page, planes in enumerate(in_pages(by_row)):
            if planes.any():
                entry += look_up(self._stored(planes), chosen - page * PAGE)[0]
        return entry

    def _stored(self, planes: Ints) -> list[Register]:
        """Add planes to the tables, and read them from there."""
        first = len(self._planes)
        self._planes.extend(planes)
        return [self._tables[place] for place in range(first, len(self._planes))]

    def _stored_words(self, table: Ints) -> Array:
        first, as_bytes = len(self._planes), table.flatten().view(np.int8)
        self._planes.extend(np.pad(as_bytes, (0, -len(as_bytes) % WIDTH)).reshape(-1, WIDTH))
        return self._tables.since(first, I64)


def _ones(flags: Register, size: int = 1) -> Register:
    """−1, with all its bits set, for each flag that is set; elsewhere 0."""
    return flags.resized(size)


def _share(total: Register, bits: Register) -> Register:
    """total × bits / 2¹⁶, rounded down."""
    product = total.resized(4, is_signed=False) * bits.resized(4, is_signed=False)
    return (product >> 16).resized(2)


def _hashed_bits(word: Register) -> Register:
    """The upper half of the scrambled hash, by products of halves: vectors have no others."""
    a1, a0 = word >> 32, word & LOW_HALF
    b1, b0 = a1 ^ (WYRAND >> 32), (word ^ WYRAND) & LOW_HALF
    first = a1 * b0 + ((a0 * b0) >> 32)
    second = a0 * b1 + (first & LOW_HALF)
    upper = a1 * b1 + (first >> 32) + (second >> 32)
    return ((upper >> 32) ^ second) & LOW_HALF
