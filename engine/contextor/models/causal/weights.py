"""The context model's weights as they are stored, turned into floats only a few rows at a time."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from contextor.models.causal.reader import Floats
from contextor.storage import SCALE

PIECE = "#"  # `words.weight#1` holds further rows of a matrix that is too large for one shard.
LEFT, RIGHT = ".left", ".right"  # An adapter adds their product to the matrix of that name.
Arrays = Mapping[str, NDArray[Any]]


class Matrix:
    def __init__(self, stored: Arrays, name: str, adapter: Arrays) -> None:
        pieces = [name, *sorted(n for n in stored if n.startswith(name + PIECE) and SCALE not in n)]
        self._rounded = _joined([stored[piece] for piece in pieces])
        self._scales = _joined([stored[piece + SCALE] for piece in pieces])
        self._factors = [adapter[name + side] for side in (LEFT, RIGHT) if name + LEFT in adapter]
        self.height, self.width = self._rounded.shape

    def rows(self, chosen: slice | list[int] = slice(None)) -> Floats:
        rows: Floats = self._rounded[chosen] * self._scales[chosen]
        if self._factors:
            rows += self._factors[0][chosen] @ self._factors[1]
        return rows


Weights = dict[str, "Matrix | Floats"]


def weights_of(stored: Arrays, adapter: Arrays) -> Weights:
    names = (name for name in stored if PIECE not in name and not name.endswith(SCALE))
    return {n: Matrix(stored, n, adapter) if stored[n].ndim == 2 else stored[n] for n in names}


def _joined(pieces: Sequence[NDArray[Any]]) -> NDArray[Any]:
    return np.concatenate(pieces) if len(pieces) > 1 else pieces[0]
