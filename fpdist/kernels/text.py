"""Python's lists of text, read into Arrow's form: the bytes side by side, and where each begins.

Reading holds the GIL, so it is the one step that no second core can share. Calling CPython's
stable interface from a loop takes a quarter of the time that Arrow's conversion does.
"""

import numpy as np
from numba import types

from fpdist.kernels.itemsets import Array
from fpdist.kernels.jit import kernel_with_gil

NOT_TEXTS = -1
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
