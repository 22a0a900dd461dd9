"""The loss of both directions under adapted scheduled sampling (the paper's section 3.4)."""

import torch
from torch import Tensor

from contextor.seq2tree.features import NO_ACTION, SourceBatch, TreeBatch
from contextor.seq2tree.network import Choices, Network, log_likelihoods
from contextor.training.config import TrainingConfig


def gold_probability(config: TrainingConfig, progress: float, share_of_steps: Tensor) -> Tensor:
    """λ₁ᵉ + λ₂·t/maxstep - λ₂. Our runs have few epochs, so e follows the share of training done.

    Early steps are replaced most: they are the ones that give the other direction its answers.
    """
    decay = config.lambda1 ** (progress * config.sampling_epochs)
    return (decay + config.lambda2 * (share_of_steps - 1)).clamp(0, 1)  # type: ignore[no-any-return]


def batch_loss(
    network: Network, source: SourceBatch, trees: TreeBatch, config: TrainingConfig, progress: float
) -> Tensor:
    """Per action. Where an input is replaced, targets and frontier fields stay gold."""
    gold, device = trees.actions, trees.actions.device
    is_real = gold != NO_ACTION
    memory = network.encode(source)
    # Batches without sharing keep each direction able to score a tree alone. They leak nothing,
    # so they need no sampling either.
    sharing = bool(torch.rand(()) < config.sharing)
    share_of_steps = torch.arange(gold.shape[-1], device=device) / is_real.sum(-1, keepdim=True)
    keeps_gold = torch.rand(gold.shape, device=device) < gold_probability(
        config, progress, share_of_steps
    )
    inputs = gold
    if sharing and not (keeps_gold | ~is_real).all():
        with torch.no_grad():
            predicted = _best_actions(network.forced(memory, trees, gold, sharing), source)
        inputs = torch.where(keeps_gold, gold, predicted.view_as(gold))
    choices = network.forced(memory, trees, inputs, sharing)
    return -log_likelihoods(choices, trees, source).sum() / is_real.sum()


def _best_actions(choices: Choices, source: SourceBatch) -> Tensor:  # [batch, steps]
    generate, copy = choices.generate.max(-1), choices.copy.max(-1)
    copied = source.copy_ids.gather(1, copy.indices)
    return torch.where(copy.values > generate.values, copied, generate.indices)
