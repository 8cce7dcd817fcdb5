"""Sets of rows, a bit to a row, in arrays of 64-bit words."""

from typing import Any

import numpy as np
from numba import types
from numba.extending import intrinsic

ONE = np.uint64(1)


def pack(mask: np.ndarray) -> np.ndarray:
    packed = np.zeros((len(mask) + 63) // 64 * 8, dtype=np.uint8)
    packed[: (len(mask) + 7) // 8] = np.packbits(mask, bitorder="little")
    return packed.view(np.uint64)


def unpack(rows: np.ndarray, n_rows: int) -> np.ndarray:
    return np.unpackbits(rows.view(np.uint8), count=n_rows, bitorder="little").view(bool)


def _trailing_zeros(typing_context: Any, word: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        return builder.cttz(arguments[0], context.get_constant(types.boolean, True))

    return types.uint64(types.uint64), generate


#: In a kernel, the position of the lowest set bit of a word that is not zero.
lowest_bit: Any = intrinsic(_trailing_zeros)
