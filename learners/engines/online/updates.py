"""A rule's own functions, compiled so that any kernel can be handed them."""

import hashlib
import inspect
from collections.abc import Callable
from functools import cache
from typing import Any, NamedTuple, Self

import numpy as np
from numba import njit, types
from numba.core.errors import NumbaError
from numba.experimental import function_type  # noqa: F401  (it lets kernels take functions)

from learners.base import Floats, InputError, Ints, as_typed, is_ours
from learners.compiling import cached
from learners.inlining import Known, inlined, known
from learners.rules.base import UpdateRule
from learners.rules.calling import arguments_taken, settings_of
from learners.training.task import Task

# What each function is offered after its settings: the rule's state, and the number of data seen.
RuleInputs = tuple[Floats, int]
Update = Callable[[Floats, Floats, Floats, float, Floats, int], None]
NeedsUpdate = Callable[[float, Floats, Floats, int], bool]
ReadOut = Callable[[Floats, Floats, int], None]

VECTOR = types.float64[::1]
# How often a hook is called depends on how a run is sliced, so it must change no state.
_FIXED = VECTOR.copy(readonly=True)
UPDATE = types.FunctionType(types.void(VECTOR, VECTOR, VECTOR, types.float64, VECTOR, types.int64))
NEEDS_UPDATE = types.FunctionType(types.boolean(types.float64, _FIXED, _FIXED, types.int64))
READ_OUT = types.FunctionType(types.void(VECTOR, _FIXED, types.int64))


class Updating(NamedTuple):
    """What goes with an update, besides the error."""

    has_one_rate: Known
    rates: Floats  # the different ones
    rate_of: Ints  # for each weight, which of them it has
    rounds: bool  # whether weights are made whole again
    ceiling: float
    dominations: Ints
    apriori_gap: float
    # To write in, where there are several rates.
    before: Floats
    trial: Floats

    @classmethod
    def of(cls, task: Task, rate: float) -> Self:
        arithmetic = task.arithmetic
        sizes = {f: arithmetic.step_size(as_typed(rate) * f) for f in set(arithmetic.factors)}
        rates, rate_of = np.unique([sizes[f] for f in arithmetic.factors], return_inverse=True)
        return cls(
            has_one_rate=known(len(rates) == 1),
            rates=rates,
            rate_of=rate_of,
            rounds=arithmetic.needs_rounding,
            ceiling=arithmetic.ceiling,
            dominations=arithmetic.dominations,
            apriori_gap=arithmetic.apriori_gap,
            before=np.zeros(len(rate_of)),
            trial=np.zeros(len(rate_of)),
        )


@inlined
def apply_update(
    update: Update, inputs: RuleInputs, how: Updating, theta: Floats, a: Floats, noisy: Floats
) -> bool:
    """Update the weights, and say whether they are still in range."""
    if how.has_one_rate:
        update(theta, a, noisy, how.rates[0], *inputs)
    else:
        _update_at_several_rates(update, inputs, how, theta, a, noisy)
    for i in range(len(how.dominations)):
        higher, lower = how.dominations[i, 0], how.dominations[i, 1]
        theta[lower] = min(theta[lower], theta[higher] - how.apriori_gap)
    if how.rounds:
        for k in range(len(theta)):
            theta[k] = np.rint(theta[k])
    out_of_range = 0
    for k in range(len(theta)):
        out_of_range += not abs(theta[k]) <= how.ceiling
    return out_of_range == 0


@inlined
def _update_at_several_rates(
    update: Update, inputs: RuleInputs, how: Updating, theta: Floats, a: Floats, noisy: Floats
) -> None:
    """Each weight ends where it would if all had its rate."""
    before, trial = how.before, how.trial
    for k in range(len(theta)):
        before[k] = theta[k]
    for which in range(len(how.rates)):
        for k in range(len(theta)):
            trial[k] = before[k]
        if how.rates[which] > 0:
            update(trial, a, noisy, how.rates[which], *inputs)
        for k in range(len(theta)):
            if how.rate_of[k] == which:
                theta[k] = trial[k]


def compile_function(rule: UpdateRule, name: str) -> Any:
    """A rule's `update`, `needs_update` or `read_out`, with its settings built in."""
    function = getattr(rule, name)
    if inspect.ismethod(function):
        raise InputError(f"the {name} of {rule.name} must be a @staticmethod, without self")
    settings = settings_of(rule)
    try:
        return _compile(name, function, settings, repr(settings))
    except NumbaError as error:
        cause = next(line for line in str(error).splitlines() if "mode pipeline" not in line)
        raise InputError(f"numba cannot compile the {name} of {rule.name}: {cause}") from error


@cache
def _compile(name: str, function: Any, settings: tuple[Any, ...], spelling: str) -> Any:
    """A function with its settings built in. `spelling` tells equal tuples apart by their names."""
    own, options = _own(function), _options(function)
    # numba slices a tuple as it compiles, so `own` gets just the arguments that it asks for.
    taken = arguments_taken(function)

    def update(
        theta: Floats, a: Floats, noisy: Floats, rate: float, state: Floats, seen: int
    ) -> None:
        own(*(theta, a, noisy, rate, settings, state, seen)[:taken])

    def needs_update(score: float, a: Floats, state: Floats, seen: int) -> bool:
        return own(*(score, a, settings, state, seen)[:taken])

    def read_out(weights: Floats, state: Floats, seen: int) -> None:
        own(*(weights, settings, state, seen)[:taken])

    adapters: dict[str, tuple[Any, Any]] = {
        "update": (update, UPDATE),
        "needs_update": (needs_update, NEEDS_UPDATE),
        "read_out": (read_out, READ_OUT),
    }
    adapter, kind = adapters[name]
    # A user's rule may have no file to cache beside.
    if is_ours(function):
        identity = f"{function.__module__}.{function.__qualname__}{spelling}"
        adapter.__qualname__ = f"{name}_{hashlib.sha256(identity.encode()).hexdigest()[:16]}"
        compiled = cached(adapter, kind.signature, **options)
    else:
        compiled = njit(kind.signature, **options)(adapter)
    # Handed the function itself, a kernel would work out its address and type at every call.
    address = types.CompileResultWAP(compiled.overloads[compiled.signatures[0]])
    address._numba_type_ = kind
    return address


@cache
def _own(function: Any) -> Any:
    """The function itself, which is compiled once for all the values of its settings."""
    only_inlined = {"forceinline": True, "no_cpython_wrapper": True, "no_cfunc_wrapper": True}
    return njit(**only_inlined, **_options(function))(function)


def _options(function: Any) -> dict[str, bool]:
    """A user's function may allocate arrays, and its indices are worth checking."""
    return {"_nrt": not is_ours(function), "boundscheck": not is_ours(function)}
