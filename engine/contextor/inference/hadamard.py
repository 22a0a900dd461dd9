"""The rotation that spreads a large input over its block, before both are rounded to int8."""

import math
from functools import cache

import numpy as np
from numpy.typing import NDArray

BLOCK = 64


@cache
def hadamard(size: int) -> NDArray[np.float32]:
    """Symmetric, and its own inverse. `size` is a power of two."""
    if size == 1:
        return np.ones((1, 1), np.float32)
    return np.kron(np.array([[1, 1], [1, -1]]) / math.sqrt(2), hadamard(size // 2)).astype("f")
