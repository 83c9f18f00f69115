"""Writing machine code, by doing arithmetic in Python with the registers that it will have.

They have LLVM's own types, so the code compiles for any CPU. That takes hundredths of a second,
where numba takes seconds.
"""

import ctypes
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import AbstractContextManager, contextmanager
from typing import Any, SupportsInt

import numpy as np
from llvmlite import ir
from numba.core import cgutils
from numba.core.registry import cpu_target

from learners.compiling import address_of_compiled

_TRIPLE, _, _FEATURES = cpu_target.target_context.codegen().magic_tuple()
HAS_AVX2 = "+avx2" in _FEATURES
IS_ARM = _TRIPLE.startswith(("aarch64", "arm64"))
# The bytes in one of the CPU's vectors.
WIDTH = 64 if "+avx512bw" in _FEATURES else 32 if HAS_AVX2 else 16
# The bytes of an address, a count, or a word of random bits.
WORD = 8
I32, I64 = ir.IntType(32), ir.IntType(64)
# A loop of up to so many turns is written out.
MOST_UNROLLED = 16


def number_type(size: int) -> Any:
    """LLVM's type of a number of so many bytes."""
    return ir.IntType(8 * size)


def vector_type(size: int = 1, count: int | None = None) -> Any:
    """LLVM's type of a vector of such numbers, by default as many as the CPU's vectors hold."""
    return ir.VectorType(number_type(size), count or WIDTH // size)


def _operator(instruction: Callable[..., Any]) -> Callable[["Register", "Operand"], "Register"]:
    def apply(self: "Register", other: "Operand") -> "Register":
        return self.holding(instruction(self.builder, self.value, self.like(other).value))

    return apply


def _comparison(sign: str) -> Callable[["Register", "Operand"], "Register"]:
    return _operator(lambda builder, left, right: builder.icmp_signed(sign, left, right))


class Register:
    """A whole number or a vector of them, which wrap around. A comparison gives flags."""

    def __init__(self, builder: Any, value: Any) -> None:
        self.builder, self.value = builder, value

    __add__ = _operator(ir.IRBuilder.add)
    __sub__ = _operator(ir.IRBuilder.sub)
    __mul__ = _operator(ir.IRBuilder.mul)
    __and__ = _operator(ir.IRBuilder.and_)
    __or__ = _operator(ir.IRBuilder.or_)
    __xor__ = _operator(ir.IRBuilder.xor)
    __lshift__ = _operator(ir.IRBuilder.shl)
    __rshift__ = _operator(ir.IRBuilder.lshr)
    __lt__, __le__, __gt__, __ge__ = map(_comparison, ("<", "<=", ">", ">="))
    differs_from = _comparison("!=")

    def __neg__(self) -> "Register":
        return self.like(0) - self

    def holding(self, value: Any) -> "Register":
        return Register(self.builder, value)

    def like(self, other: "Operand") -> "Register":
        """Another register as it is, or a constant in every place of one of this type."""
        return other if isinstance(other, Register) else self.holding(self.value.type(int(other)))

    def view(self, size: int) -> "Register":
        """The same bits, as a vector of numbers of so many bytes."""
        return self.holding(self.builder.bitcast(self.value, vector_type(size)))

    def resized(self, size: int, is_signed: bool = True) -> "Register":
        """The same numbers, in so many bytes each. A flag with a sign becomes −1 or 0."""
        count = getattr(self.value.type, "count", None)
        kind = vector_type(size, count) if count else number_type(size)
        widen = self.builder.sext if is_signed else self.builder.zext
        is_wider = 8 * size > getattr(self.value.type, "element", self.value.type).width
        return self.holding((widen if is_wider else self.builder.trunc)(self.value, kind))

    def repeated(self, count: int) -> "Register":
        """A vector with this number in every place."""
        single = ir.VectorType(self.value.type, 1)
        return self.holding(self.builder.bitcast(self.value, single)).shuffled([0] * count)

    def shuffled(self, places: Iterable[int], other: "Operand" = 0) -> "Register":
        """The numbers at these places, in this vector and the other end to end."""
        order = list(map(int, places))
        mask = ir.VectorType(I32, len(order))(order)
        return self.holding(self.builder.shuffle_vector(self.value, self.like(other).value, mask))

    def mask(self) -> "Register":
        """A word with a bit for each of these flags."""
        bits = self.builder.bitcast(self.value, ir.IntType(self.value.type.count))
        return self.holding(bits).resized(WORD, is_signed=False)

    def any(self) -> "Register":
        return self.mask().differs_from(0)

    def count_bits(self) -> "Register":
        return self.holding(self.builder.ctpop(self.value))

    def choose(self, if_set: "Register", otherwise: "Operand") -> "Register":
        other = if_set.like(otherwise)
        return self.holding(self.builder.select(self.value, if_set.value, other.value))

    def then(self, likely: bool | None = None) -> AbstractContextManager[None]:
        """A branch in the code, which is taken if this flag is set."""
        branch: AbstractContextManager[None] = self.builder.if_then(self.value, likely)
        return branch

    def maximum(self, other: "Operand") -> "Register":
        return self.by_llvm("smax", other)

    def minimum(self, other: "Operand") -> "Register":
        return self.by_llvm("smin", other)

    def clipped_difference(self, other: "Operand") -> "Register":
        """This less the other, stopping at the ends of the signed range."""
        return self.by_llvm("ssub.sat", other)

    def by_llvm(self, operation: str, other: "Operand") -> "Register":
        kind = self.value.type
        name = f"v{kind.count}{kind.element}" if isinstance(kind, ir.VectorType) else kind
        return self.call(f"llvm.{operation}.{name}", other)

    def call(self, name: str, other: "Operand") -> "Register":
        kind = ir.FunctionType(self.value.type, [self.value.type] * 2)
        function = cgutils.get_or_insert_function(self.builder.module, kind, name)
        return self.holding(self.builder.call(function, [self.value, self.like(other).value]))


Operand = Register | SupportsInt
Place = Register | int


class Array:
    """Memory that the code reads and writes, as numbers or vectors of one type."""

    def __init__(self, builder: Any, pointer: Any, kind: Any) -> None:
        self._builder, self._kind = builder, kind
        self._first = builder.bitcast(pointer, kind.as_pointer())

    @classmethod
    def at(cls, address: Register, kind: Any) -> "Array":
        builder = address.builder
        return cls(builder, builder.inttoptr(address.value, kind.as_pointer()), kind)

    def __getitem__(self, place: Place) -> Register:
        return Register(self._builder, self._builder.load(self._pointer(place), align=1))

    def __setitem__(self, place: Place, register: Register) -> None:
        value = self._builder.bitcast(register.value, self._kind)
        self._builder.store(value, self._pointer(place), align=1)

    def since(self, place: Place, kind: Any = None) -> "Array":
        """The memory from that place on, perhaps read as another type."""
        return Array(self._builder, self._pointer(place), kind or self._kind)

    def _pointer(self, place: Place) -> Any:
        index = place.value if isinstance(place, Register) else I64(place)
        return self._builder.gep(self._first, [index])


class MachineCode:
    """A function that is being written. Its arguments and its result are words."""

    def __init__(self, arguments: int) -> None:
        self._module = ir.Module()
        function = ir.Function(self._module, ir.FunctionType(I64, [I64] * arguments), "entry_point")
        self._builder = ir.IRBuilder(function.append_basic_block())
        self.arguments = [Register(self._builder, argument) for argument in function.args]

    def word(self, number: int) -> Register:
        return Register(self._builder, I64(number))

    def variable(self, initial: int) -> Array:
        return self.variables([self.word(initial)])

    def variables(self, initial: Sequence[Register]) -> Array:
        """Room for registers that a branch or a loop changes."""
        kind = initial[0].value.type
        room = cgutils.alloca_once(self._builder, ir.ArrayType(kind, len(initial)))
        variables = Array(self._builder, room, kind)
        for place, register in enumerate(initial):
            variables[place] = register
        return variables

    def range(self, count: Place) -> Iterator[Register]:
        """The counter of a loop in the code."""
        if isinstance(count, int) and count <= MOST_UNROLLED:
            yield from map(self.word, range(count))
            return
        with cgutils.for_range(self._builder, self.word(0).like(count).value) as loop:
            yield Register(self._builder, loop.index)

    @contextmanager
    def repeat(self) -> Iterator[Callable[[Register], None]]:
        """A loop. It ends by calling what this gives, with a flag that says whether to go round."""
        builder = self._builder
        body, after = builder.append_basic_block(), builder.append_basic_block()
        builder.branch(body)
        builder.position_at_end(body)
        yield lambda again: builder.cbranch(again.value, body, after)
        builder.position_at_end(after)

    def set_bits(self, mask: Register) -> Iterator[Register]:
        """A loop over the places of the bits that are set in a mask, which has at least one."""
        left = self.variables([mask])
        with self.repeat() as while_:
            yield mask.holding(self._builder.cttz(left[0].value, cgutils.true_bit))
            left[0] &= left[0] - 1
            while_(left[0].differs_from(0))

    @contextmanager
    def either(self, flag: Register) -> Iterator[tuple[Any, Any]]:
        """The branch that is nearly always taken, if the flag is set, and the other."""
        with self._builder.if_else(flag.value, likely=True) as branches:
            yield branches

    def returns(self, result: Register) -> None:
        self._builder.ret(result.value)

    def compiled(self) -> Callable[..., int]:
        """It takes whole numbers, and contiguous arrays for their addresses."""
        signature = ctypes.CFUNCTYPE(ctypes.c_int64, *[ctypes.c_int64] * len(self.arguments))
        function = signature(address_of_compiled(str(self._module)))
        return lambda *given: function(*map(_as_word, given))


def _as_word(argument: int | np.ndarray | None) -> int:
    if isinstance(argument, np.ndarray):
        assert argument.flags.c_contiguous
        return argument.ctypes.data
    return argument or 0
