"""A low-rank adapter (LoRA; Hu et al. 2021): each matrix gains a product of two thin ones."""

import torch
from torch import Tensor, nn
from torch.nn import functional

from contextor.models.causal.llama import Llama
from contextor.models.causal.shape import MATRICES
from contextor.models.causal.weights import LEFT, RIGHT


class _Adapted(nn.Module):
    def __init__(self, linear: nn.Linear, rank: int) -> None:
        super().__init__()
        self._frozen = [linear]  # In a list, so that a training state leaves it out.
        self.left = nn.Parameter(torch.zeros(linear.out_features, rank))
        self.right = nn.Parameter(torch.randn(rank, linear.in_features) / linear.in_features**0.5)

    def forward(self, inputs: Tensor) -> Tensor:
        change = functional.linear(functional.linear(inputs, self.right), self.left)
        return self._frozen[0](inputs) + change  # type: ignore[no-any-return]


def adapted(llama: Llama, rank: int) -> nn.ModuleList:
    """Freezes the network, and gives the new parts that are to be trained."""
    parts = nn.ModuleList()
    for layer in llama.requires_grad_(False).layers:
        for name in MATRICES:
            parts.append(_Adapted(getattr(layer, name), rank).to(llama.words.weight.device))
            setattr(layer, name, parts[-1])
    return parts


def factors_of(llama: Llama) -> dict[str, Tensor]:
    return {
        f"{name}.weight{side}": factor.detach()
        for name, part in llama.named_modules()
        if isinstance(part, _Adapted)
        for side, factor in ((LEFT, part.left), (RIGHT, part.right))
    }
