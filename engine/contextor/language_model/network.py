"""A causal model's logits, computing only what differs from the last tokens that it read."""

import inspect
from collections.abc import Callable, Sequence
from itertools import takewhile
from typing import Any

import torch
from torch import Tensor
from transformers import Cache, DynamicCache, PreTrainedModel, StaticCache

from contextor.cancellation import stop_if_unwanted
from contextor.errors import ContextorError
from contextor.inference.graphs import captured

MOST_TOKENS = 2560
_CPU_CHUNK = 64  # Tokens that are read between two chances to stop.


class Network:
    def __init__(self, model: PreTrainedModel, has_fixed_shapes: bool) -> None:
        """With fixed shapes the cache is static, and a GPU replays a single token as one graph."""
        config = model.config.get_text_config()
        self._model, self.device = model, next(model.parameters()).device
        self.most_tokens = min(getattr(config, "max_position_embeddings", MOST_TOKENS), MOST_TOKENS)
        taken = inspect.signature(model.forward).parameters
        # Transformers 5 renames this parameter.
        self._cache_name = "cache" if "cache" in taken else "past_key_values"
        if self._cache_name not in taken:  # It would ignore the cache, and so all earlier tokens.
            raise ContextorError("it keeps no cache of keys and values")
        self._read: list[int] = []
        self._cache = self._empty_cache()
        self.reads_ahead = self.device.type == "cpu" and _can_rewind(self._cache)
        self._token = torch.zeros(1, 1, dtype=torch.long, device=self.device)
        self._single: Callable[[], Tensor] = lambda: self._forward(self._token, 1)
        if has_fixed_shapes:
            self._fix_shapes()

    @torch.inference_mode()
    def logits(self, tokens: Sequence[int], count: int = 1) -> Tensor:  # [count, vocabulary]
        """For what follows each of the last `count` tokens."""
        self._keep(min(shared_length(tokens, self._read), len(tokens) - count))
        chunk = _CPU_CHUNK if self.device.type == "cpu" else MOST_TOKENS
        while len(tokens) - len(self._read) > chunk + count:
            self._add(tokens[len(self._read) : len(self._read) + chunk], 1)
        return self._add(tokens[len(self._read) :], count)

    def _add(self, tokens: Sequence[int], count: int) -> Tensor:
        stop_if_unwanted()
        if len(tokens) == 1:
            self._token.fill_(tokens[0])
            logits = self._single()
        else:
            logits = self._forward(torch.tensor([tokens], device=self.device), count)
        self._read += tokens
        return logits.cpu()

    def _forward(self, tokens: Tensor, count: int) -> Tensor:
        options = {self._cache_name: self._cache, "use_cache": True, "logits_to_keep": count}
        logits: Tensor = self._model(input_ids=tokens, **options).logits
        return logits[0, -count:].float()

    def _keep(self, length: int) -> None:
        if length == len(self._read):
            return
        if _can_rewind(self._cache):
            self._cache.crop(length - len(self._read))
            del self._read[length:]
        else:  # A recurrent layer has forgotten its earlier states.
            self._cache, self._read = self._empty_cache(), []

    def _empty_cache(self) -> Cache:
        """A sliding window keeps every token too, so that it can rewind. Its mask hides them."""
        cache = DynamicCache(config=self._model.config)
        is_attention = _kinds(cache) <= {"DynamicLayer", "DynamicSlidingWindowLayer"}
        return DynamicCache() if is_attention else cache

    @torch.inference_mode()
    def _fix_shapes(self) -> None:
        cache = StaticCache(self._model.config, self.most_tokens)
        # A graph can follow the cache's length only where that is a tensor.
        lengths: list[Any] = [getattr(layer, "cumulative_length", None) for layer in cache.layers]
        if _can_rewind(cache) and all(isinstance(length, Tensor) for length in lengths):
            self._cache = cache
            self.logits([0])  # The cache is allocated at its first use.
            state = [vars(layer)["cumulative_length"] for layer in cache.layers]
            self._single = captured(self._single, state)


def shared_length(first: Sequence[int], second: Sequence[int]) -> int:
    return sum(
        1 for _ in takewhile(lambda pair: pair[0] == pair[1], zip(first, second, strict=False))
    )


def _can_rewind(cache: Cache) -> bool:
    return _kinds(cache) <= {"DynamicLayer", "StaticLayer"} and all(
        hasattr(x, "crop") for x in cache.layers
    )


def _kinds(cache: Cache) -> set[str]:
    return {type(layer).__name__ for layer in cache.layers}
