"""The context model's network in torch, for training and for a GPU."""

from collections.abc import Callable

import torch
from torch import Tensor, nn
from torch.nn import functional

from contextor.models.causal.shape import Shape

# From a layer's number and its queries, keys and values, each [batch, heads, steps, head].
Attend = Callable[[int, Tensor, Tensor, Tensor], Tensor]


class Layer(nn.Module):
    def __init__(self, shape: Shape) -> None:
        super().__init__()
        self._head, self._heads = shape.head, [shape.heads, shape.shared_heads, shape.shared_heads]
        self.attention_norm = nn.RMSNorm(shape.width, shape.epsilon)
        self.qkv = nn.Linear(shape.width, sum(self._heads) * shape.head, bias=False)
        self.out = nn.Linear(shape.width, shape.width, bias=False)
        self.mlp_norm = nn.RMSNorm(shape.width, shape.epsilon)
        self.gate_up = nn.Linear(shape.width, 2 * shape.inner, bias=False)
        self.down = nn.Linear(shape.inner, shape.width, bias=False)

    def before_attention(self, states: Tensor, cos: Tensor, sin: Tensor) -> list[Tensor]:
        heads = self.qkv(self.attention_norm(states)).unflatten(-1, (-1, self._head))
        queries, keys, values = heads.transpose(1, 2).split(self._heads, 1)
        return [_turned(queries, cos, sin), _turned(keys, cos, sin), values.contiguous()]

    def after_attention(self, states: Tensor, mixed: Tensor) -> Tensor:
        states = states + self.out(mixed.transpose(1, 2).flatten(2))
        gate, up = self.gate_up(self.mlp_norm(states)).chunk(2, -1)
        return states + self.down(functional.silu(gate) * up)  # type: ignore[no-any-return]


class Llama(nn.Module):
    angles: Tensor

    def __init__(self, shape: Shape) -> None:
        super().__init__()
        self.shape = shape
        self.words = nn.Embedding(shape.vocabulary, shape.width)
        self.layers = nn.ModuleList(Layer(shape) for _ in range(shape.layers))
        self.norm = nn.RMSNorm(shape.width, shape.epsilon)
        self.register_buffer("angles", torch.from_numpy(shape.angles()), persistent=False)

    def forward(self, tokens: Tensor, positions: Tensor, attend: Attend) -> Tensor:
        """From [batch, steps] twice to [batch, steps, width]."""
        states, angles = self.words(tokens), self.angles[positions][:, None]
        cos, sin = angles.cos(), angles.sin()
        for number, layer in enumerate(self.layers):
            assert isinstance(layer, Layer)
            mixed = attend(number, *layer.before_attention(states, cos, sin))
            states = layer.after_attention(states, mixed)
        return self.norm(states)  # type: ignore[no-any-return]

    def logits(self, states: Tensor) -> Tensor:
        return functional.linear(states, self.words.weight).float()


def _turned(heads: Tensor, cos: Tensor, sin: Tensor) -> Tensor:
    first, second = heads.chunk(2, -1)
    return torch.cat([first * cos - second * sin, second * cos + first * sin], -1).to(heads.dtype)
