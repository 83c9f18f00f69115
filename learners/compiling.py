"""Compiling with numba, and keeping the result for as long as its source stands.

numba's own cache watches a kernel's file, but not the files that the kernel inlines.
"""

import fcntl
import gc
import hashlib
import inspect
from collections.abc import Callable
from contextlib import ExitStack, suppress
from enum import EnumType
from functools import cache, partial
from pathlib import Path
from types import ModuleType
from typing import Any

from llvmlite import binding as llvm
from numba import __version__ as numba_version
from numba import njit
from numba.core import event
from numba.core.caching import FunctionCache, IndexDataCacheFile
from numba.core.compiler_lock import global_compiler_lock
from numba.core.extending import _Intrinsic
from numba.core.registry import cpu_target
from numba.core.runtime import rtsys
from numba.extending import is_jitted

from learners import inlining
from learners.stopwatch import STOPWATCH

# Kernels allocate nothing, so they can do without numba's atomic reference counts.
# Only Python calls them, so they need no way in from C.
LEAN = {
    "_nrt": False,
    "error_model": "numpy",
    "no_cfunc_wrapper": True,
    "pipeline_class": inlining.LeanCompiler,
}


class _WhileCompiling(event.Listener):
    """The stopwatch stands still. So does the collector of garbage, which would add a tenth."""

    def __init__(self) -> None:
        self._was_collecting: list[bool] = []  # compiling one function may compile others

    def on_start(self, _: Any) -> None:
        STOPWATCH.pause()
        self._was_collecting.append(gc.isenabled())
        gc.disable()

    def on_end(self, _: Any) -> None:
        STOPWATCH.resume()
        if self._was_collecting.pop():
            gc.enable()


event.register("numba:compiler_lock", _WhileCompiling())


def kernel(function: Callable[..., Any]) -> Any:
    return cached(function, **LEAN)


def cached(function: Callable[..., Any], signature: Any = None, **options: Any) -> Any:
    """A function, compiled and kept on disk. A closure needs a `__qualname__` of its own."""
    compiled = njit(**options)(function)
    # With no folder to write to, each process compiles for itself.
    with suppress(RuntimeError):
        compiled._cache = _SourceCache(function)
        compiled.compile = partial(compiled._cache.in_turn, compiled.compile)
    if signature is not None:
        compiled.compile(signature)
        compiled.disable_compile()
    return compiled


def is_on_disk(compiled: Any) -> bool:
    """Whether a `cached` function has been compiled before, for any arguments."""
    stored = compiled._cache
    return bool(stored.cache_path) and any(Path(stored.cache_path).glob(f"{stored.stem}.*.nbc"))


@cache
def address_of_compiled(code: str) -> int:
    """Compile LLVM's text of a function named `entry_point`, for the life of this process."""
    name = f"function_{hashlib.sha256(code.encode()).hexdigest()}"
    with global_compiler_lock:
        library = inlining.UnoptimisedCode(cpu_target.target_context.codegen(), name)
        module = llvm.parse_assembly(code.replace("entry_point", name))
        module.triple = llvm.get_process_triple()
        library.add_llvm_module(module)
        return int(library.get_pointer_to_function(name))


def source_digest(function: Callable[..., Any]) -> str:
    """A hash of the files that a kernel is compiled from, and of the constants that they import."""
    content = hashlib.sha256(Path(__file__).read_bytes() + Path(inlining.__file__).read_bytes())
    for module in modules_used(function):
        content.update(Path(inspect.getfile(module)).read_bytes())
        for name, value in vars(module).items():
            if isinstance(value, int | float):
                content.update(repr((name, value)).encode())
            elif isinstance(value, EnumType):
                content.update(repr(value.__members__).encode())
    return content.hexdigest()[:16]


def modules_used(function: Callable[..., Any]) -> list[ModuleType]:
    """A function's module, and every module of compiled code that its imports reach."""
    enclosed = inspect.getclosurevars(function).nonlocals.values()
    parts = [function, *filter(is_jitted, enclosed)]
    modules = [module for module in map(inspect.getmodule, parts) if module]
    # The list grows as it is read.
    for module in modules:
        for imported in map(inspect.getmodule, list(vars(module).values())):
            if imported and imported not in modules and _has_compiled_code(imported):
                modules.append(imported)
    return modules


def _has_compiled_code(module: ModuleType) -> bool:
    if module.__name__.partition(".")[0] == "numba":
        return False
    return any(map(_is_compiled, vars(module).values()))


def _is_compiled(value: Any) -> bool:
    if inspect.isfunction(value):
        return value in inlining.INLINED
    return is_jitted(value) or isinstance(value, _Intrinsic)


class _SourceCache(FunctionCache):
    """Each signature has files of its own.

    In numba's one index, two processes that compile at once can give their kernels the same file.
    """

    def __init__(self, function: Callable[..., Any]) -> None:
        super().__init__(function)
        # Machines that share a clone each have their own files, and remove only those.
        self._digest, name = source_digest(function), f"{self._impl.filename_base}.{_machine()}"
        self.stem = f"{name}.{self._digest}"
        for path in Path(self._cache_path).glob(f"{name}.*.nb[cil]"):
            if self._digest not in path.name:
                path.unlink(missing_ok=True)

    def in_turn(self, compile_or_load: Callable[[Any], Any], signature: Any) -> Any:
        """Of the processes that lack a kernel, one compiles it, and the others then load it."""
        index = Path(self._files(signature)._index_path)
        with global_compiler_lock, ExitStack() as held:
            if not index.exists():
                # Without locks, each compiles for itself.
                with suppress(OSError):
                    lock = held.enter_context(index.with_suffix(".nbl").open("w"))
                    fcntl.flock(lock, fcntl.LOCK_EX)
            return compile_or_load(signature)

    def load_overload(self, signature: Any, context: Any) -> Any:
        """numba's own would first load its whole compiler, which takes half a second."""
        rtsys.initialize(context)
        data = self._files(signature).load(signature)
        return None if data is None else self._impl.rebuild(context, data)

    def save_overload(self, signature: Any, compiled: Any) -> None:
        if self._impl.check_cachable(compiled):
            self._impl.locator.ensure_cache_path()
            self._files(signature).save(signature, self._impl.reduce(compiled))

    def _files(self, signature: Any) -> IndexDataCacheFile:
        name = f"{self.stem}.{_short_hash(signature)}"
        return IndexDataCacheFile(self._cache_path, name, self._digest)


def _machine() -> str:
    """A hash of what code is compiled for, and by."""
    return _short_hash((cpu_target.target_context.codegen().magic_tuple(), numba_version))


def _short_hash(value: object) -> str:
    return hashlib.sha256(repr(value).encode()).hexdigest()[:8]
