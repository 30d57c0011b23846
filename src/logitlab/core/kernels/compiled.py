"""How hot loops are compiled, and the machine-level helpers that they use."""

import hashlib
import math
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import numba
import numpy as np
from llvmlite import ir
from numba import types
from numba.core import event
from numba.core.compiler_lock import global_compiler_lock
from numba.extending import intrinsic, register_jitable

from logitlab.core.clock import Pauses
from logitlab.paths import cache_folder

# Sums may be reordered, so that they vectorise; infinities and NaN keep their meaning.
OPTIONS = {"fastmath": {"reassoc", "contract", "nsz"}, "error_model": "numpy"}

# numba notices an edit to a kernel's own file, but not to the code that it inlines from this
# package. A cache folder named after that code can never be stale.
_SOURCES = b"".join(path.read_bytes() for path in sorted(Path(__file__).parent.glob("*.py")))
_VERSION = hashlib.sha256(_SOURCES).hexdigest()[:16]
_CACHE = cache_folder("logitlab", _VERSION, numba.config.CACHE_DIR)


class _Compiling(Pauses, event.Listener):
    """Stops the clock while numba compiles kernels, or loads them from its cache."""


event.register("numba:compiler_lock", _Compiling())


@contextmanager
def _our_cache() -> Iterator[bool]:
    """Whether there is one. numba reads its folder when a function is decorated."""
    config: Any = numba.config
    theirs, config.CACHE_DIR = config.CACHE_DIR, str(_CACHE)
    try:
        yield _CACHE is not None
    finally:
        config.CACHE_DIR = theirs


def kernel(function: Callable[..., Any], **options: Any) -> Any:
    """Compile an entry point: cached on disk where that is possible, and free of the GIL."""
    with _our_cache() as cache:
        return numba.njit(cache=cache, nogil=True, **OPTIONS | options)(function)


_CALLBACKS: dict[str, Any] = {}  # an address holds only while its code is kept


def callback(function: Callable[..., Any], signature: Any, name: str) -> int:
    """Compile a function that kernels call by its address. It is cached under this name."""
    function.__qualname__ = name
    with global_compiler_lock, _our_cache() as cache:
        if name not in _CALLBACKS:
            _CALLBACKS[name] = numba.cfunc(signature, cache=cache, **OPTIONS)(function)
    return _CALLBACKS[name].address


# Helpers allocate nothing, so they need no reference counts, which would cost more than they do.
HELPER: dict[str, Any] = OPTIONS | {"forceinline": True, "_nrt": False}
_FORMULA = HELPER | {"fastmath": {"contract"}}


def bare_kernel(function: Callable[..., Any]) -> Any:
    """An entry point that, like a helper, allocates nothing."""
    return kernel(function, _nrt=False)


def helper(function: Callable[..., Any]) -> Any:
    """Compile a function to be inlined into kernels."""
    return numba.njit(**HELPER)(function)


def formula(function: Callable[..., Any]) -> Any:
    """A helper whose order of operations matters, so that the compiler must keep it."""
    return numba.njit(**_FORMULA)(function)


def inlined(function: Callable[..., Any], may_reorder: bool = False) -> Any:
    """A formula or a helper that stays a plain function, so that a closure on it can be cached."""
    return register_jitable(**HELPER if may_reorder else _FORMULA)(function)


def verbatim(function: Callable[..., Any]) -> Any:
    """A helper that measures its own rounding, so that not even a product and a sum may fuse."""
    return numba.njit(**HELPER | {"fastmath": False})(function)


@intrinsic
def prefetch(_: Any, array: Any, index: Any) -> Any:
    """Start fetching the index-th stored value of an array. Out of range is harmless."""

    def emit(context: Any, builder: Any, signature: Any, args: Any) -> None:
        data = context.make_array(signature.args[0])(context, builder, args[0]).data
        address = builder.bitcast(builder.gep(data, [args[1]]), ir.IntType(8).as_pointer())
        flags = [ir.IntType(32)(flag) for flag in (0, 3, 1)]  # to read, keep in cache, data
        kind = ir.FunctionType(ir.VoidType(), [value.type for value in (address, *flags)])
        function = builder.module.declare_intrinsic("llvm.prefetch", [address.type], kind)
        builder.call(function, [address, *flags])

    return types.void(array, types.intp), emit


@intrinsic
def fused(_: Any, left: Any, right: Any, addend: Any) -> Any:
    """left·right + addend, rounded once."""

    def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        return builder.fma(*args)

    return types.float64(types.float64, types.float64, types.float64), emit


@intrinsic
def _power_of_two(_: Any, exponent: Any) -> Any:
    def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        word = ir.IntType(64)
        biased = builder.add(builder.sext(args[0], word), word(1023))
        return builder.bitcast(builder.shl(biased, word(52)), ir.DoubleType())

    return types.float64(types.int32), emit


_TAYLOR = tuple(1 / math.factorial(k) for k in range(13, -1, -1))
_LN2_HIGH, _LN2_LOW = 0.6931471803691238, 1.9082149292705877e-10


@formula
def exp_nonpositive(x: float) -> float:
    """exp(x) for x ≤ 0, to the last bit or so. Unlike the C library's, it vectorises."""
    clipped = max(x, -708.0)
    k = np.floor(clipped * (1 / _LN2_HIGH) + 0.5)
    rest = clipped - k * _LN2_HIGH - k * _LN2_LOW
    series = 0.0
    for coefficient in _TAYLOR:
        series = series * rest + coefficient
    return 0.0 if x < -708.0 else series * _power_of_two(np.int32(k))


@formula
def log1p_to_one(x: float) -> float:
    """log(1 + x) for 0 ≤ x ≤ 1, as a series in x/(2 + x), so that it vectorises."""
    halved = x > 0.41421356237309503
    s = (x - 1) / (x + 3) if halved else x / (x + 2)
    series = 0.0
    for odd in (21.0, 19.0, 17.0, 15.0, 13.0, 11.0, 9.0, 7.0, 5.0, 3.0, 1.0):
        series = series * (s * s) + 2 / odd
    return s * series + (0.6931471805599453 if halved else 0.0)
