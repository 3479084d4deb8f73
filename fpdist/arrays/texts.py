"""Expanding item numbers to text, which is most of the work of listing a dense result."""

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from fpdist.kernels.itemsets import Array
from fpdist.kernels.text import copy_taken, measure_taken

MANY_TEXTS = 1 << 16
WORD = 8


def take(values: pa.Array, places: Array) -> pa.Array:
    """`values` has no nulls, and `places` are not checked."""
    if values.type != pa.string() or len(places) < max(len(values), MANY_TEXTS):
        return pc.take(values, places, boundscheck=False)
    _, ends, content = values.buffers()
    bounds = np.frombuffer(ends, np.int32, len(values) + 1, 4 * values.offset).astype(np.int64)
    padded = np.append(np.frombuffer(content, np.uint8), np.zeros(WORD, np.uint8))
    places = np.require(places, np.int32, ["C", "W"])

    offsets = pa.allocate_buffer(4 * (len(places) + 1))
    size = measure_taken(bounds, places, np.frombuffer(offsets, np.int32))
    if size >= 2**31 - WORD:
        raise pa.ArrowCapacityError("The items are too long for one column of text.")
    data = pa.allocate_buffer(size + WORD)
    copy_taken(bounds, _words(padded), places, np.frombuffer(offsets, np.int32), _words(data))
    return pa.StringArray.from_buffers(len(places), offsets, data.slice(0, size))


def _words(content: Array | pa.Buffer) -> Array:
    """A word starts at every byte, so they overlap."""
    return np.ndarray(len(content) - WORD + 1, np.uint64, content, strides=1)
