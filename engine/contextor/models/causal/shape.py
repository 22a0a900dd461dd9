"""The sizes of the context model's network, which is a Llama."""

from typing import NamedTuple

import numpy as np

from contextor.models.causal.reader import Floats

MATRICES = ("qkv", "out", "gate_up", "down")  # Of each layer.


class Shape(NamedTuple):
    vocabulary: int
    width: int
    layers: int
    heads: int
    shared_heads: int  # Of keys, and of values.
    inner: int
    rotary_base: float
    epsilon: float
    most_tokens: int

    @property
    def head(self) -> int:
        return self.width // self.heads

    def angles(self) -> Floats:  # [most_tokens, head / 2]
        speeds = self.rotary_base ** -(np.arange(0, self.head, 2) / self.head)
        return np.outer(np.arange(self.most_tokens), speeds).astype(np.float32)
