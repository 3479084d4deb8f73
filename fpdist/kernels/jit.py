"""How kernels are compiled. No other module uses a name that Numba does not document.

Those names only save time, so each is left out where a release of Numba lacks it.
"""

from collections.abc import Callable
from contextlib import suppress
from importlib import import_module
from pathlib import Path
from typing import Any, TypeVar, cast

import numba
import numpy as np
from llvmlite import ir
from numba.extending import intrinsic

from fpdist.kernels.cache import cache_folder, copy_name

F = TypeVar("F", bound=Callable[..., Any])

as_int = cast(Callable[[Any], int], np.int64)
"""For an argument that is a constant, which Numba would compile its callee for once more."""


def _known(**options: bool) -> dict[str, bool]:
    """Those of these undocumented options that this Numba has."""
    try:
        declared = import_module("numba.core.cpu").CPUTargetOptions
    except (ImportError, AttributeError):
        return {}
    return {name: value for name, value in options.items() if hasattr(declared, name)}


def _compiled(function: F, **options: bool) -> F:
    # Without Numba's runtime (_nrt) there is no reference counting, so calls between kernels are
    # cheaper. Without it and the wrappers that nobody calls, there is less to compile.
    lean = _known(_nrt=False, no_cfunc_wrapper=True)
    return cast(F, numba.njit(error_model="numpy", **lean, **options)(function))


def kernel(function: F) -> F:
    """Compile a function that Python calls, at its first call. It runs without the GIL."""
    return _cached(function, nogil=True)


def kernel_with_gil(function: F) -> F:
    """For a kernel that reads Python's objects, which no other thread may change meanwhile."""
    return _cached(function, nogil=False)


def _cached(function: F, nogil: bool) -> F:
    folder = None if numba.config.DISABLE_JIT else cache_folder()
    copy = folder and folder / copy_name(Path(function.__code__.co_filename))
    if not (copy and copy.exists()):
        return _compiled(function, nogil=nogil)
    function.__code__ = function.__code__.replace(co_filename=str(copy))
    elsewhere = numba.config.CACHE_DIR
    numba.config.CACHE_DIR = str(folder)  # read only now, so other users of Numba are not affected
    try:
        return cast(F, _loading_at_once(_compiled(function, nogil=nogil, cache=True)))
    finally:
        numba.config.CACHE_DIR = elsewhere


def _loading_at_once(dispatcher: Any) -> Any:
    """Load from the cache without setting up the compiler first, which takes 0.2 s.

    Code without Numba's runtime needs none of that, and a kernel that is not cached still gets it.
    """
    with suppress(AttributeError):
        if _known(_nrt=False):
            dispatcher._cache.load_overload = dispatcher._cache._load_overload
    return dispatcher


def subroutine(function: F) -> F:
    """Compile a function that only kernels call."""
    return _compiled(function, **_known(no_cpython_wrapper=True))


def _instruction(emit: Callable[[Any, Any], Any]) -> Callable[[Any], int]:
    def typed(context: Any, word: Any) -> Any:
        return word(word), lambda context, builder, signature, values: emit(builder, values[0])

    return cast(Callable[[Any], int], intrinsic(typed))


lowest_bit = _instruction(lambda builder, word: builder.cttz(word, ir.IntType(1)(1)))
count_bits = _instruction(lambda builder, word: builder.ctpop(word))


def _prefetch(context: Any, array: Any, index: Any) -> Any:
    def emit(context: Any, builder: Any, signature: Any, values: Any) -> None:
        data = context.make_array(array)(context, builder, values[0]).data
        address = builder.bitcast(builder.gep(data, [values[1]]), ir.IntType(8).as_pointer())
        hints = [ir.IntType(32)(hint) for hint in (0, 3, 1)]  # to read, to keep, as data
        kind = ir.FunctionType(ir.VoidType(), [value.type for value in (address, *hints)])
        declared = builder.module.declare_intrinsic("llvm.prefetch", fnty=kind)
        builder.call(declared, [address, *hints])

    return numba.void(array, index), emit


prefetch = cast(Callable[[Any, Any], None], intrinsic(_prefetch))
"""Ask for array[index] ahead of its use."""
