"""How kernels are compiled, and where the machine code is kept."""

import hashlib
import os
import tempfile
from collections.abc import Callable
from functools import cache
from pathlib import Path
from typing import Any, TypeVar, cast

import numba
import numpy as np
import platformdirs
from llvmlite import ir
from numba.core import cgutils
from numba.extending import intrinsic

F = TypeVar("F", bound=Callable[..., Any])

as_int = cast(Callable[[Any], int], np.int64)
"""For an argument that is a constant, which Numba would compile its callee for once more."""


@cache
def cache_folder() -> str | None:
    """A private, writable folder for this version of the kernels, if there is one.

    Numba does not notice a change to a callee in another file, so the folder's name covers all
    the sources. Its cache files are pickles, so a folder that others can write to will not do.
    """
    sources = sorted(Path(__file__).parent.glob("*.py"))
    if not sources:  # imported from a zip file, where Numba cannot cache
        return None
    version = hashlib.sha256(b"".join(map(Path.read_bytes, sources))).hexdigest()[:16]
    user = os.getuid() if hasattr(os, "getuid") else 0
    homes = [numba.config.CACHE_DIR, platformdirs.user_cache_dir("fpdist"), tempfile.gettempdir()]
    for home in filter(None, homes):
        folder = Path(home, f"fpdist-kernels-{user}-{version}")
        try:
            folder.mkdir(mode=0o700, parents=True, exist_ok=True)
            if folder.lstat().st_uid == user and os.access(folder, os.W_OK):
                return str(folder)
        except OSError:
            continue
    return None


def _compiled(function: F, **options: bool) -> F:
    # Without Numba's runtime (_nrt) there is no reference counting: calls between kernels are
    # cheaper, and there is less to compile.
    compiler = numba.njit(_nrt=False, error_model="numpy", no_cfunc_wrapper=True, **options)
    return cast(F, compiler(function))


def kernel(function: F) -> F:
    """Compile a function that Python calls, at its first call. It runs without the GIL."""
    folder, elsewhere = cache_folder(), numba.config.CACHE_DIR
    numba.config.CACHE_DIR = folder  # read only now, so other users of Numba are not affected
    try:
        return _compiled(function, nogil=True, cache=folder is not None)
    finally:
        numba.config.CACHE_DIR = elsewhere


def subroutine(function: F) -> F:
    """Compile a function that only kernels call."""
    return _compiled(function, no_cpython_wrapper=True)


def _instruction(emit: Callable[[Any, Any], Any]) -> Callable[[Any], int]:
    def typed(context: Any, word: Any) -> Any:
        return word(word), lambda context, builder, signature, values: emit(builder, values[0])

    return cast(Callable[[Any], int], intrinsic(typed))


lowest_bit = _instruction(lambda builder, word: builder.cttz(word, cgutils.true_bit))
count_bits = _instruction(lambda builder, word: builder.ctpop(word))


def _prefetch(context: Any, array: Any, index: Any) -> Any:
    def emit(context: Any, builder: Any, signature: Any, values: Any) -> None:
        data = context.make_array(array)(context, builder, values[0]).data
        address = builder.bitcast(builder.gep(data, [values[1]]), cgutils.voidptr_t)
        hints = [cgutils.int32_t(hint) for hint in (0, 3, 1)]  # to read, to keep, as data
        kind = ir.FunctionType(ir.VoidType(), [address.type, *[cgutils.int32_t] * 3])
        builder.call(
            cgutils.get_or_insert_function(builder.module, kind, "llvm.prefetch"), [address, *hints]
        )

    return numba.void(array, index), emit


prefetch = cast(Callable[[Any, Any], None], intrinsic(_prefetch))
"""Ask for array[index] ahead of its use."""
