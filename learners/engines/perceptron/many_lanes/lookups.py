"""Looking up an entry of a small table for every lane at once.

A CPU can do that for a *page* of 16 bytes. So a table is cut into pages, and longer numbers are
stored as *planes*: a page of their lowest bytes, a page of their second bytes, and so on.
"""

from typing import Any

import numpy as np
from llvmlite import ir
from numba import types
from numba.extending import intrinsic

from learners.base import Ints
from learners.engines.perceptron.many_lanes.simd import (
    HAS_AVX2,
    I32,
    WIDTH,
    VectorOf,
    call,
    llvm_operation,
    pointer,
    select,
)

PAGE = 16
X86_SHUFFLES = {32: "llvm.x86.avx2.pshuf.b", 64: "llvm.x86.avx512.pshuf.b.512"}


def in_pages(table: Ints, size: int = 1) -> Ints:
    """The last axis becomes pages of planes, for entries of so many bytes."""
    padded = np.pad(table, [(0, 0)] * (table.ndim - 1) + [(0, -table.shape[-1] % PAGE)])
    pages = padded.reshape(*table.shape[:-1], -1, 1, PAGE)
    return (pages >> 8 * np.arange(size)[:, None]).astype(np.int8).astype(np.int64)


@intrinsic
def look_up(_: Any, dtype: Any, pages: Any, which: Any, places: Any) -> Any:
    """Each lane's entry of one of the pages, or 0 where its place is not in the page."""
    result = VectorOf(dtype.instance_type)
    size = result.dtype.bitwidth // 8
    plane = ir.VectorType(ir.IntType(8), PAGE)

    def write(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        _, array, page, wanted = arguments
        first = pointer(context, builder, pages, array, builder.mul(page, page.type(size)), plane)
        planes = [builder.load(builder.gep(first, [I32(i)]), align=1) for i in range(size)]
        # The lanes are moved beforehand, so that unpacking puts them back.
        wanted = select(builder, wanted, _order_after_unpacking(size).argsort().tolist())
        entries = [_shuffled(builder, one, wanted) for one in planes]
        return _joined(builder, _from_bytes(builder, entries))

    return result(dtype, pages, types.intp, VectorOf(types.int8)), write


def _shuffled(builder: Any, plane: Any, places: Any) -> Any:
    if HAS_AVX2:
        # This instruction reads the low four bits of a place, and gives 0 if the top bit is set.
        places = llvm_operation("uadd.sat")(builder, places, places.type(128 - PAGE))
        repeated = select(builder, plane, [*range(PAGE)] * (WIDTH // PAGE))
        return call(builder, X86_SHUFFLES[WIDTH], repeated, places)
    # LLVM knows this pattern, and uses whatever instruction the CPU has for it.
    within, entries = builder.and_(places, places.type(PAGE - 1)), places.type(None)
    for lane in map(I32, range(WIDTH)):
        entry = builder.extract_element(plane, builder.extract_element(within, lane))
        entries = builder.insert_element(entries, entry, lane)
    return builder.select(builder.icmp_unsigned("==", within, places), entries, places.type(None))


def _from_bytes(builder: Any, planes: list[Any]) -> list[Any]:
    """As many registers as there are planes, with whole numbers in them."""
    if len(planes) == 1:
        return planes
    low, high = planes[: len(planes) // 2], planes[len(planes) // 2 :]
    pairs = zip(_from_bytes(builder, low), _from_bytes(builder, high), strict=True)
    return [register for pair in pairs for register in _unpacked(builder, *pair)]


def _unpacked(builder: Any, low: Any, high: Any) -> list[Any]:
    """Two registers of numbers twice as long, from their low halves and their high ones."""
    count = low.type.count
    twice_as_long = ir.VectorType(ir.IntType(2 * low.type.element.width), count // 2)
    in_turn = [np.column_stack([half, half + count]).ravel() for half in _halves(np.arange(count))]
    return [builder.bitcast(select(builder, low, o.tolist(), high), twice_as_long) for o in in_turn]


def _halves(lanes: Ints) -> list[Ints]:
    """CPUs unpack the first half of every 16 bytes in a register, or the second half."""
    return [half.ravel() for half in np.hsplit(lanes.reshape(WIDTH // PAGE, -1), 2)]


def _order_after_unpacking(size: int) -> Ints:
    registers = [np.arange(WIDTH)]
    while len(registers) < size:
        registers = [half for lanes in registers for half in _halves(lanes)]
    return np.concatenate(registers)


def _joined(builder: Any, registers: list[Any]) -> Any:
    """End to end."""
    while len(registers) > 1:
        both = range(2 * registers[0].type.count)
        pairs = zip(registers[::2], registers[1::2], strict=True)
        registers = [select(builder, first, both, second) for first, second in pairs]
    return registers[0]
