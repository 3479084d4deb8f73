"""Texts as Arrow keeps them: their bytes side by side, and where each begins.

Arrow has a function for each of these loops, but they are two to four times as slow, and took
a third of the time from lists to itemsets.
"""

import numpy as np
from numba import types

from fpdist.kernels.itemsets import Array
from fpdist.kernels.jit import kernel, kernel_with_gil

NOT_TEXTS = -1
# These are of CPython's stable interface.
_OBJECT = _ADDRESS = _SIZE = types.intp
_length = types.ExternalFunction("PyList_Size", _SIZE(_OBJECT))
_element = types.ExternalFunction("PyList_GetItem", _OBJECT(_OBJECT, _SIZE))
_utf8 = types.ExternalFunction(
    "PyUnicode_AsUTF8AndSize", types.CPointer(types.uint8)(_OBJECT, _ADDRESS)
)
_clear_error = types.ExternalFunction("PyErr_Clear", types.void())


@kernel_with_gil
def read_lists(
    rows: int, lengths: Array, offsets: Array, data: Array, size: Array
) -> tuple[int, int]:
    """Read the list whose `id` is `rows`. Returns how many texts and bytes its lists hold.

    What does not fit is only counted. `offsets` starts with 0, and `size` is one spare number.
    """
    texts = end = 0
    for index in range(len(lengths)):
        row = _element(rows, index)
        length = _length(row) if row else -1
        lengths[index] = length
        if length < 0:
            _clear_error()
            return NOT_TEXTS, 0
        for place in range(length):
            size[0] = -1  # and it stays so, unless this is a text
            text = _utf8(_element(row, place), size.ctypes.data)
            count = size[0]
            if count < 0:
                _clear_error()
                return NOT_TEXTS, 0
            start, end, texts = end, end + count, texts + 1
            if texts < len(offsets) and end <= len(data):
                for byte in range(count):
                    data[np.uint64(start + byte)] = text[byte]
                offsets[np.uint64(texts)] = end
    return texts, end


@kernel
def measure_taken(bounds: Array, places: Array, offsets: Array) -> int:
    """Fill the `offsets` of the texts at `places`, among those with these `bounds`."""
    end = 0
    offsets[0] = 0
    for index in range(len(places)):
        place = np.uint32(places[index])
        end += bounds[place + np.uint32(1)] - bounds[place]
        offsets[index + 1] = end
    return end


@kernel
def copy_taken(bounds: Array, words: Array, places: Array, offsets: Array, out: Array) -> None:
    """Copy those texts. `words` and `out` have the eight bytes that start at each byte.

    What is copied beyond a text's end, the next one overwrites.
    """
    for index in range(len(places)):
        source, target = bounds[np.uint32(places[index])], offsets[index]
        out[np.uint32(target)] = words[np.uint32(source)]
        for step in range(8, offsets[index + 1] - target, 8):
            out[np.uint32(target + step)] = words[np.uint32(source + step)]
