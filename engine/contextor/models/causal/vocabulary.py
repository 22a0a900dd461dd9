"""A causal model's tokens as bytes, and which of them a grammar allows next."""

from collections.abc import Iterable
from functools import lru_cache

import numpy as np
from llguidance import LLMatcher, LLTokenizer
from numpy.typing import NDArray


class Vocabulary:
    def __init__(self, table: LLTokenizer, width: int, ends: Iterable[int] = ()) -> None:
        """`width` is that of the logits. The `ends` finish an answer, as the table's own does."""
        self._table, self._width = table, width
        self.ends = sorted(end for end in {*ends, table.eos_token} if end < width)
        self._matchers = lru_cache(maxsize=64)(lambda rules: LLMatcher(table, rules, log_level=0))

    def bytes_of(self, token: int) -> bytes:
        return self._table.decode_bytes([token])

    def matcher(self, rules: str) -> LLMatcher:
        return self._matchers(rules).deep_copy()

    def allowed(self, matcher: LLMatcher) -> NDArray[np.bool_]:  # [vocabulary]
        bits = np.unpackbits(np.frombuffer(matcher.compute_bitmask(), np.uint8), bitorder="little")
        allowed = bits[: self._width].view(np.bool_)
        allowed[self.ends] = matcher.is_accepting()
        return allowed
