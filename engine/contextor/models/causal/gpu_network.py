"""Serve the context model through torch, with its cache on the device."""

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional

from contextor.inference.graphs import captured
from contextor.models.causal.llama import Llama
from contextor.models.causal.reader import Floats, Reading

_STEP = 16  # A reading of up to so many tokens is padded to that, and replayed as one graph.


class GpuNetwork:
    chunk, read_ahead, can_branch, can_rewind = 1024, _STEP // 2, True, True

    @torch.inference_mode()
    def __init__(self, llama: Llama, device: torch.device) -> None:
        self._llama, self._device, shape = llama.to(device), device, llama.shape
        self.most_tokens, self._size = shape.most_tokens, shape.most_tokens + _STEP
        size = shape.layers, 2, 1, shape.shared_heads, self._size, shape.head
        self._cache = torch.zeros(size, device=device)
        self._step = self._inputs(Reading(0, [0], [0], np.ones((1, 1), np.bool_), []), _STEP)
        self._replay = captured(lambda: self._forward(*self._step), [self._cache])

    @torch.inference_mode()
    def read(self, reading: Reading) -> Floats:
        inputs = self._inputs(reading, max(len(reading.tokens), _STEP))
        if len(reading.tokens) > _STEP:
            states = self._forward(*inputs)
        else:
            for fixed, new in zip(self._step, inputs, strict=True):
                fixed.copy_(new)
            states = self._replay()
        return self._llama.logits(states[list(reading.rows)]).log_softmax(-1).cpu().numpy()

    def _inputs(self, reading: Reading, length: int) -> tuple[Tensor, Tensor]:
        """Padding goes into the cache after the tokens, where nothing sees it."""
        count, seen = reading.visible.shape
        numbers, visible = np.zeros((3, length), np.int64), np.zeros((length, self._size), np.bool_)
        numbers[:2, :count] = reading.tokens, reading.positions
        numbers[2] = reading.start + np.arange(length)
        visible[:count, :seen], visible[count:, 0] = reading.visible, True
        return torch.from_numpy(numbers).to(self._device), torch.from_numpy(visible).to(
            self._device
        )

    def _forward(self, numbers: Tensor, visible: Tensor) -> Tensor:  # [steps, width]
        tokens, positions, slots = numbers
        bias = torch.where(visible, 0.0, -torch.inf)

        def attend(layer: int, queries: Tensor, keys: Tensor, values: Tensor) -> Tensor:
            keys = self._cache[layer, 0].index_copy_(2, slots, keys)
            values = self._cache[layer, 1].index_copy_(2, slots, values)
            return functional.scaled_dot_product_attention(
                queries, keys, values, bias, enable_gqa=True
            )

        return self._llama(tokens[None], positions[None], attend)[0]  # type: ignore[no-any-return]
