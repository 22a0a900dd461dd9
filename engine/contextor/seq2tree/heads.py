"""Separate output heads for constructors and for primitives (the paper's section 3.2).

Each has its own projection and its own softmax. In the paper's grammar a field takes one kind only.
In ours an expression may be a constructor or a bare name, so a gate chooses between the heads.
"""

import torch
from torch import Tensor, nn
from torch.nn.functional import linear

_LEAST_POSSIBLE = -1e8  # Above what a mask leaves, and below any real score.


class SeparateHeads(nn.Module):
    def __init__(self, hidden: int, constructors: int) -> None:
        super().__init__()
        self._constructors = constructors
        self.constructor, self.primitive = nn.Linear(hidden, hidden), nn.Linear(hidden, hidden)
        self.gate = nn.Parameter(torch.zeros(2, hidden))
        # So that an action starts near its own embedding, as it does without these heads.
        for head in (self.constructor, self.primitive):
            nn.init.eye_(head.weight)

    def scores(self, states: Tensor, embeddings: Tensor) -> Tensor:  # [..., actions]
        of_constructors, of_primitives = embeddings.tensor_split([self._constructors])
        constructors = linear(self.constructor(states), of_constructors)
        return torch.cat([constructors, linear(self.primitive(states), of_primitives)], -1)

    def normalised(self, scores: Tensor, states: Tensor) -> Tensor:
        """`scores` are masked, and end with those for copying, which writes primitives."""
        parts = scores.tensor_split([self._constructors], -1)
        best = torch.stack([part.detach().amax(-1) for part in parts], -1)
        gate = linear(states, self.gate).where(best > _LEAST_POSSIBLE, best).log_softmax(-1)
        pairs = zip(parts, gate.split(1, -1), strict=True)
        return torch.cat([part.log_softmax(-1) + share for part, share in pairs], -1)
