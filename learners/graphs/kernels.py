"""Running the loops over a graph's arcs: in Python at first, and compiled once that is worth it.

Compiling them takes seconds, and a small system needs less than one in all. It is the same
function either way, with the same arithmetic, so no result depends on which way it ran.
"""

import inspect
import sys
import time
from collections.abc import Callable
from functools import cache, cached_property
from types import ModuleType
from typing import Any

# A loop is compiled once Python has spent this long in it, or for a graph with more arcs.
PATIENCE, MOST_ARCS = 0.5, 2_000


class GraphLoop:
    """A function that takes a graph's two tables first.

    It may allocate arrays. The functions that it calls are `inlined`, so they only fill those.
    """

    def __init__(self, function: Callable[..., Any]) -> None:
        self._function, self._seconds, self._is_compiled = function, 0.0, False

    def __call__(self, nodes: Any, arcs: Any, *others: Any) -> Any:
        if self.compiles_for(arcs):
            return self.compiled(nodes, arcs, *others)
        began = time.process_time()
        try:
            return self._function(nodes, arcs, *others)
        finally:
            self._seconds += time.process_time() - began

    def compiles_for(self, arcs: Any) -> bool:
        """Whether it runs compiled from now on, once it has met so many arcs."""
        self._is_compiled = (
            self._is_compiled
            or self._seconds >= PATIENCE
            or len(arcs) > MOST_ARCS
            or ("learners.compiling" in sys.modules and self._is_on_disk)
        )
        return self._is_compiled

    @cached_property
    def compiled(self) -> Any:
        from learners.compiling import LEAN, cached

        _inline_functions_of(inspect.getmodule(self._function))
        return cached(self._function, **LEAN | {"_nrt": True})

    @cached_property
    def _is_on_disk(self) -> bool:
        from learners.compiling import is_on_disk

        return is_on_disk(self.compiled)


kernel = cache(GraphLoop)


@cache
def _inline_functions_of(module: ModuleType) -> None:
    """Let compiled code call a module's functions, and those of the modules that it calls into."""
    from learners.inlining import inlined

    for function in filter(inspect.isfunction, vars(module).values()):
        if (home := inspect.getmodule(function)) is module:
            inlined(function)
        else:
            _inline_functions_of(home)
