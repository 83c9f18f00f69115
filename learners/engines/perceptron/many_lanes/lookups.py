"""Looking up an entry of a small table for every lane at once.

A CPU can do that for a *page* of 16 bytes. So a table is cut into pages, and longer numbers are
stored as *planes*: a page of their lowest bytes, a page of their second bytes, and so on.

Such numbers need several vectors, or *parts*. Of k parts, part j has the lanes j, j + k, j + 2k and
so on. So bytes become parts by shifts, and no lane moves far.
"""

from collections.abc import Sequence
from functools import reduce
from operator import or_
from typing import Any

import numpy as np
from llvmlite import ir

from learners.base import Ints
from learners.engines.perceptron.simd import HAS_AVX2, I32, IS_ARM, WIDTH, Register, vector_type

PAGE = 16
X86_SHUFFLES = {32: "llvm.x86.avx2.pshuf.b", 64: "llvm.x86.avx512.pshuf.b.512"}
PORTABLE_SHUFFLE = "shuffle"


def parts_of(by_lane: Register, size: int) -> list[Register]:
    """Unsigned bytes, as numbers of `size` bytes."""
    return [(by_lane.view(size) >> 8 * j) & 255 for j in range(size)]


def joined(parts: Sequence[Register], size: int = 1) -> Register:
    """The reverse of `parts_of`, for numbers that fit so many bytes."""
    return reduce(or_, (part << 8 * size * j for j, part in enumerate(parts))).view(size)


def in_pages(table: Ints, size: int = 1) -> Ints:
    """Entries of so many bytes, by page and plane. A plane is repeated to fill a vector."""
    pages = np.pad(table, (0, -len(table) % PAGE)).reshape(-1, 1, PAGE)
    planes = (pages >> 8 * np.arange(size)[:, None]).astype(np.int8)
    return np.tile(planes.astype(np.int64), WIDTH // PAGE)


def look_up(planes: Sequence[Register], places: Register) -> list[Register]:
    """The parts of each lane's entry in a page, which is 0 where its place is not in the page."""
    # This gives every other place a sign.
    places = places.by_llvm("uadd.sat", 128 - PAGE)
    # The lanes are moved beforehand, so that unpacking puts them back.
    places = places.shuffled(_lanes_to_unpack(len(planes)))
    return unpacked([byte_at(plane, places) for plane in planes])


def byte_at(plane: Register, places: Register) -> Register:
    """Each lane's byte of a plane, by the low four bits of its place; or 0 if that is negative."""
    if HAS_AVX2:
        return plane.call(X86_SHUFFLES[WIDTH], places)
    if IS_ARM and WIDTH == PAGE:
        return plane.call("llvm.aarch64.neon.tbl1.v16i8", places & (PAGE - 1 - 128))
    if PORTABLE_SHUFFLE not in (module := plane.builder.module).globals:
        _write_portable_shuffle(module)
    return plane.call(PORTABLE_SHUFFLE, places)


def _write_portable_shuffle(module: Any) -> None:
    """Lane by lane. It is one function, since a copy for each table would be slow to compile."""
    kind = ir.FunctionType(vector_type(), [vector_type()] * 2)
    function = ir.Function(module, kind, PORTABLE_SHUFFLE)
    function.linkage = "internal"
    builder = ir.IRBuilder(function.append_basic_block())
    plane, places = (Register(builder, argument) for argument in function.args)
    within = places & (PAGE - 1)
    entries = zeros = plane.like(0).value
    for lane in map(I32, range(WIDTH)):
        entry = builder.extract_element(plane.value, builder.extract_element(within.value, lane))
        entries = builder.insert_element(entries, entry, lane)
    builder.ret(builder.select((places < 0).value, zeros, entries))


def unpacked(planes: list[Register], size: int = 1) -> list[Register]:
    """As many vectors, each with whole numbers that have a piece of so many bytes from each."""
    if len(planes) == 1:
        return planes
    half = len(planes) // 2
    count = WIDTH // (half * size)
    in_turn = [np.column_stack([own, own + count]).ravel() for own in _halves(np.arange(count))]
    pairs = zip(unpacked(planes[:half], size), unpacked(planes[half:], size), strict=True)
    whole = len(planes) * size
    return [low.shuffled(order, high).view(whole) for low, high in pairs for order in in_turn]


def packed(first: Register, second: Register) -> Register:
    """A byte for each lane, from numbers that were unpacked from two planes. They are clipped."""
    numbers = first.shuffled(range(WIDTH), second).minimum(127).maximum(-128)
    return numbers.resized(1).shuffled(np.concatenate(_halves(np.arange(WIDTH))).argsort())


def _halves(places: Ints) -> list[Ints]:
    """CPUs unpack the first half of every 16 bytes in a register, or the second half."""
    return [half.ravel() for half in np.hsplit(places.reshape(WIDTH // PAGE, -1), 2)]


def _lanes_to_unpack(size: int) -> Ints:
    """For each byte of a plane, the lane that unpacking gives it to."""
    parts = [np.arange(WIDTH)]
    while len(parts) < size:
        parts = [half for places in parts for half in _halves(places)]
    return np.column_stack(parts).ravel().argsort()
