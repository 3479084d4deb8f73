"""Texts as Arrow keeps them: their bytes side by side, and where each begins."""

import numpy as np

from fpdist.kernels.itemsets import Array
from fpdist.kernels.jit import kernel


@kernel
def split_at_zeros(joined: Array, out: Array, offsets: Array) -> int:
    """Copy the bytes but for the zeros that part the texts. Returns how many texts there are.

    `offsets` starts with 0, and is right only if it has a place for the end of each text.
    """
    size = zeros = 0
    for byte in joined:
        out[np.uint64(size)] = byte
        offsets[np.uint64(min(zeros + 1, len(offsets) - 1))] = size
        size += byte != 0
        zeros += byte == 0
    offsets[len(offsets) - 1] = size
    return zeros + 1
