"""Any of transformers' causal models, as a network that a `Reader` can drive."""

import inspect
from collections.abc import Callable
from typing import Any

import torch
from torch import Tensor
from transformers import Cache, DynamicCache, PreTrainedModel, StaticCache

from contextor.errors import ContextorError
from contextor.inference.graphs import captured
from contextor.models.causal.reader import Floats, Reading

MOST_TOKENS = 2560
_CPU_CHUNK, _CPU_READ_AHEAD = 64, 3


class Network:
    can_branch = False  # Not every architecture takes a mask of ours.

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
        self._length, self._cache = 0, self._empty_cache()
        self.can_rewind, is_on_cpu = _can_rewind(self._cache), self.device.type == "cpu"
        self.chunk = _CPU_CHUNK if is_on_cpu else MOST_TOKENS
        self.read_ahead = _CPU_READ_AHEAD * (is_on_cpu and self.can_rewind)
        self._token = torch.zeros(1, 1, dtype=torch.long, device=self.device)
        self._single: Callable[[], Tensor] = lambda: self._forward(self._token, 1)
        if has_fixed_shapes:
            self._fix_shapes()

    @torch.inference_mode()
    def read(self, reading: Reading) -> Floats:
        start, tokens, _, _, rows = reading
        self._keep(start)
        if len(tokens) == 1:
            self._token.fill_(tokens[0])
            logits = self._single()
        else:
            logits = self._forward(torch.tensor([tokens], device=self.device), max(len(rows), 1))
        self._length += len(tokens)
        return logits[: len(rows)].log_softmax(-1).cpu().numpy()

    def _forward(self, tokens: Tensor, count: int) -> Tensor:
        options = {self._cache_name: self._cache, "use_cache": True, "logits_to_keep": count}
        logits: Tensor = self._model(input_ids=tokens, **options).logits
        return logits[0, -count:].float()

    def _keep(self, length: int) -> None:
        if length < self._length and self.can_rewind:
            self._cache.crop(length - self._length)
        elif length < self._length:  # A recurrent layer has forgotten its earlier states.
            self._cache = self._empty_cache()
        self._length = length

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
            self._single()  # The cache is allocated at its first use.
            self._length = 1
            state = [vars(layer)["cumulative_length"] for layer in cache.layers]
            self._single = captured(self._single, state)


def _can_rewind(cache: Cache) -> bool:
    return _kinds(cache) <= {"DynamicLayer", "StaticLayer"} and all(
        hasattr(x, "crop") for x in cache.layers
    )


def _kinds(cache: Cache) -> set[str]:
    return {type(layer).__name__ for layer in cache.layers}
