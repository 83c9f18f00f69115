"""The small functions that kernels are made of, compiled at little cost.

numba would optimise each one and make machine code of it, and again within each of its callers. It
would also pass a named tuple as all the numbers in it, which are hundreds. Here only the kernel is
optimised, a named tuple is passed by its address, and branches that a learner cannot take are
dropped before they are typed.
"""

import operator
from collections.abc import Callable
from functools import cache
from typing import Any

from llvmlite import binding as llvm
from numba import typeof, types
from numba.core import cgutils, ir
from numba.core.codegen import JITCodeLibrary
from numba.core.compiler import Compiler, Flags, compile_extra
from numba.core.compiler_machinery import FunctionPass, register_pass
from numba.core.ir_utils import build_definitions, get_definition, guard
from numba.core.registry import cpu_target
from numba.core.typing.templates import AbstractTemplate, AttributeTemplate, infer_global
from numba.core.untyped_passes import IRProcessing
from numba.extending import (
    infer_getattr,
    lower_builtin,
    lower_cast,
    lower_getattr_generic,
    models,
    register_model,
)

# True or false, in a form that numba can tell from the type alone.
Known = tuple[None] | None
INLINED: set[Callable[..., Any]] = set()


def known(truth: bool) -> Known:
    """A field of a named tuple, for each value of which a kernel is compiled separately.

    A function that is passed the tuple can test the field, and loses the other branch.
    """
    return (None,) if truth else None


def inlined(function: Callable[..., Any]) -> Any:
    """Let compiled code call a function, with positional arguments. It may allocate nothing."""

    class Typing(AbstractTemplate):
        key = function

        def generic(self, arguments: tuple[Any, ...], _: Any) -> Any:
            return _compile(function, tuple(map(_as_passed, arguments))).signature

    @lower_builtin(function, types.VarArg(types.Any))
    def write(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        compiled = _compile(function, signature.args)
        context.add_linking_libs([compiled.library])
        return context.call_internal(builder, compiled.fndesc, signature, arguments)

    infer_global(function, types.Function(Typing))
    INLINED.add(function)
    return function


@cache
def _compile(function: Callable[..., Any], arguments: tuple[Any, ...]) -> Any:
    flags = Flags()
    flags.forceinline = flags.no_compile = flags.no_cpython_wrapper = flags.no_cfunc_wrapper = True
    flags.nrt, flags.error_model, flags.enable_ssa = False, "numpy", True
    contexts = cpu_target.typing_context, cpu_target.target_context
    return compile_extra(
        *contexts, function, arguments, None, flags, {}, pipeline_class=_InliningCompiler
    )


class _Code(JITCodeLibrary):
    """Code without reference counts, which needs none of the passes that numba adds for them."""

    def _optimize_functions(self, module: Any) -> None:
        """Optimise only enough to make small what is then copied into its callers."""
        module.data_layout = self.codegen._data_layout
        for function in module.functions:
            if not function.is_declaration:
                passes = llvm.create_new_function_pass_manager()
                passes.add_sroa_pass()
                passes.add_simplify_cfg_pass()
                passes.run(function, self._pass_builder())

    def _optimize_final_module(self) -> None:
        builder = self._pass_builder()
        builder.getModulePassManager().run(self._final_module, builder)

    def _pass_builder(self) -> Any:
        options = llvm.create_pipeline_tuning_options(speed_level=3)
        options.loop_vectorization = True
        options.slp_vectorization = options.loop_unrolling = False
        return llvm.create_pass_builder(self.codegen._tm, options)


class UnoptimisedCode(_Code):
    """Code that is compiled as it was written."""

    def _optimize_final_module(self) -> None:
        pass


class _InlinedCode(UnoptimisedCode):
    """Code that is only ever linked into other code, and optimised there."""

    def _finalize_final_module(self) -> None:
        self._finalized = True


class LeanCompiler(Compiler):
    """numba's compiler for kernels. It unrolls no loop, as most are over a few constraints."""

    code = _Code

    def define_pipelines(self) -> list[Any]:
        state = self.state
        state.library = self.code(state.targetctx.codegen(), state.func_id.func_qualname)
        state.library.enable_object_caching()
        (passes,) = super().define_pipelines()
        passes.add_pass_after(_FillInWhatIsKnown, IRProcessing)
        passes.finalize()
        return [passes]


class _InliningCompiler(LeanCompiler):
    code = _InlinedCode


@register_pass(mutates_CFG=False, analysis_only=False)
class _FillInWhatIsKnown(FunctionPass):
    """Puts constants for an argument's `Known` fields, and for tests of whether it is None.

    numba then prunes the branches on them, as it does those on any constant.
    """

    _name = "fill_in_what_is_known"

    def __init__(self) -> None:
        super().__init__()

    def run_pass(self, state: Any) -> bool:
        code = state.func_ir
        for block in code.blocks.values():
            for assignment in block.find_insts(ir.Assign):
                if (truth := _truth_of(assignment.value, code, state.args)) is not None:
                    assignment.value = ir.Const(truth, assignment.loc)
        code._definitions = build_definitions(code.blocks)
        return True


def _truth_of(expression: Any, code: Any, arguments: tuple[Any, ...]) -> bool | None:
    def type_of(variable: Any) -> Any:
        source = guard(get_definition, code, variable)
        if isinstance(source, ir.Const) and source.value is None:
            return types.none
        return _as_passed(arguments[source.index]) if isinstance(source, ir.Arg) else None

    match expression:
        case ir.Expr(op="getattr") if isinstance(owner := type_of(expression.value), _Address):
            truths = {typeof(known(truth)): truth for truth in (False, True)}
            return truths.get(owner.fields.get(expression.attr))
        case ir.Expr(op="binop") if expression.fn in (operator.is_, operator.is_not):
            tested = type_of(expression.lhs)
            if tested is not None and type_of(expression.rhs) == types.none:
                return bool(expression.fn(tested, types.none))
    return None


class _Address(types.Type):
    """The type of a named tuple's address."""

    def __init__(self, named_tuple: Any) -> None:
        super().__init__(f"&{named_tuple}")
        self.named_tuple = named_tuple
        self.fields = dict(zip(named_tuple.fields, named_tuple.types, strict=True))

    @property
    def key(self) -> Any:
        return self.named_tuple

    @property
    def mangling_args(self) -> tuple[str, tuple[Any, ...]]:
        return self.named_tuple.instance_class.__name__, ()


def _as_passed(kind: Any) -> Any:
    return _Address(kind) if isinstance(kind, types.BaseNamedTuple) else kind


register_model(_Address)(models.OpaqueModel)


@lower_cast(types.BaseNamedTuple, _Address)
def _take_address(context: Any, builder: Any, _: Any, address: _Address, value: Any) -> Any:
    copy = cgutils.alloca_once_value(builder, value)
    return builder.bitcast(copy, cgutils.voidptr_t)


@infer_getattr
class _FieldTyping(AttributeTemplate):
    key = _Address

    def generic_resolve(self, address: _Address, name: str) -> Any:
        return _as_passed(address.fields.get(name))


@lower_getattr_generic(_Address)
def _read_field(context: Any, builder: Any, address: _Address, value: Any, name: str) -> Any:
    whole = builder.bitcast(value, context.get_value_type(address.named_tuple).as_pointer())
    field = cgutils.gep_inbounds(builder, whole, 0, list(address.fields).index(name))
    if isinstance(address.fields[name], types.BaseNamedTuple):
        return builder.bitcast(field, cgutils.voidptr_t)
    return builder.load(field)
