"""Linear layers that read the same input, as one product. The model's own code stays as it is."""

from collections.abc import Sequence

import torch
from torch import Tensor, nn

from contextor.inference.int8 import MakeLinear

# As most of transformers' causal models name them.
_GROUPS = (("q_proj", "k_proj", "v_proj"), ("gate_proj", "up_proj"))


class _Joined:
    def __init__(self, linears: Sequence[nn.Linear], make: MakeLinear) -> None:
        biases: list[Tensor] = [linear.bias for linear in linears if linear.bias is not None]
        weight = torch.cat([linear.weight for linear in linears])
        self._product = make(weight, torch.cat(biases) if biases else None)
        self._widths = [linear.out_features for linear in linears]
        self._inputs: Tensor | None = None
        self._unread: dict[int, Tensor] = {}

    def part(self, number: int, inputs: Tensor) -> Tensor:
        if inputs is not self._inputs or number not in self._unread:
            self._inputs = inputs
            self._unread = dict(enumerate(self._product(inputs).split(self._widths, -1)))
        return self._unread.pop(number).contiguous()


class _Part(nn.Module):
    def __init__(self, joined: _Joined, number: int) -> None:
        super().__init__()
        self._joined, self._number = joined, number

    def forward(self, inputs: Tensor) -> Tensor:
        return self._joined.part(self._number, inputs)


def join_linears(module: nn.Module, make: MakeLinear) -> None:
    for names in _GROUPS:
        linears = [x for name in names if type(x := getattr(module, name, None)) is nn.Linear]
        kinds = {(linear.in_features, linear.bias is None) for linear in linears}
        if len(linears) == len(names) and len(kinds) == 1:
            joined = _Joined(linears, make)
            for number, name in enumerate(names):
                setattr(module, name, _Part(joined, number))
    for child in module.children():
        join_linears(child, make)
