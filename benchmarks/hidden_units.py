"""Fit the choice model with hidden units, by which one kind of evidence can temper another.

The generator's opinion, for one, counts for much in a short script and for little in a long file.
"""

from collections.abc import Sequence

import numpy as np
import torch
from torch import Tensor

from choice_model import Choice, as_arrays

UNITS, NETWORKS = 8, 4  # The networks' scores are averaged.
STEPS, RATE, SHRINKAGE, OWN_SHRINKAGE = 250, 0.02, 4e-3, 1e-3


def fitted_network(choices: Sequence[Choice]) -> dict[str, list[float]]:
    """As `Ranker` reads it."""
    names, arrays = as_arrays([choice for choice in choices if choice.teaches])
    evidence, exists, right = (torch.tensor(array, dtype=torch.float32) for array in arrays)
    is_option = (exists > 0) & (torch.arange(exists.shape[1]) > 0)
    rows, is_bias = evidence[is_option], torch.tensor([name == "bias" for name in names])
    mean, spread = rows.mean(0) * ~is_bias, rows.std(0).clamp(min=0.3).where(~is_bias, 1)
    own, inputs, outputs = _trained((rows - mean) / spread, is_option, exists > 0, right > 0)
    table = torch.cat([own.mean(0), *inputs], 1) / spread[:, None]
    table[is_bias] -= mean @ table
    weights = dict(zip(names, table.tolist(), strict=True))
    weights["outputs"] = (outputs.flatten() / NETWORKS).tolist()
    return {name: np.round(values, 3).tolist() for name, values in weights.items()}


def _trained(rows: Tensor, is_option: Tensor, exists: Tensor, right: Tensor) -> list[Tensor]:
    torch.manual_seed(0)
    width = rows.shape[1]
    own, inputs = torch.zeros(NETWORKS, width, 1), 0.1 * torch.randn(NETWORKS, width, UNITS)
    parts = [own, inputs, outputs := 0.3 * torch.randn(NETWORKS, UNITS, 1)]
    optimizer = torch.optim.Adam([part.requires_grad_() for part in parts], RATE)
    schedule = torch.optim.lr_scheduler.LinearLR(optimizer, 1, 0, STEPS)
    for _ in range(STEPS):
        scores = torch.zeros(NETWORKS, *exists.shape)
        scores[:, is_option] = (rows @ own + (rows @ inputs).tanh() @ outputs)[..., 0]
        every, wanted = (scores.where(among, -1e9).logsumexp(-1) for among in (exists, right))
        size = SHRINKAGE * inputs.square().sum()
        size = size + OWN_SHRINKAGE * (own.square().sum() + outputs.square().sum())
        optimizer.zero_grad()
        ((every - wanted).mean(1).sum() + size).backward()
        optimizer.step()
        schedule.step()
    return [part.detach() for part in parts]
