"""Muon for the decoder's matrices, which start from nothing, and AdamW for the rest."""

from collections.abc import Iterable

import torch
from torch import Tensor, nn
from torch.optim import AdamW, Optimizer

from contextor.seq2tree.network import Network
from contextor.training.config import TrainingConfig

_MOMENTUM = 0.95
_NEWTON_SCHULZ = (3.4445, -4.7750, 2.0315)


class Muon(Optimizer):
    """torch's own works in bfloat16, which most CPUs only emulate, many times slower."""

    def __init__(self, matrices: Iterable[Tensor], lr: float, weight_decay: float) -> None:
        super().__init__(matrices, {"lr": lr, "weight_decay": weight_decay})

    @torch.no_grad()
    def step(self) -> None:  # type: ignore[override]
        for group in self.param_groups:
            for matrix in (m for m in group["params"] if m.grad is not None):
                momentum = self.state[matrix].setdefault("momentum", torch.zeros_like(matrix))
                momentum.lerp_(matrix.grad, 1 - _MOMENTUM)
                update = _orthogonalised(matrix.grad.lerp(momentum, _MOMENTUM))
                matrix.mul_(1 - group["lr"] * group["weight_decay"])
                # Scaled to the size of an AdamW update, so that one learning rate serves both.
                matrix.sub_(update, alpha=group["lr"] * 0.2 * max(matrix.shape) ** 0.5)


def _orthogonalised(matrix: Tensor) -> Tensor:
    if matrix.shape[0] > matrix.shape[1]:
        return _orthogonalised(matrix.T).T
    linear, cubic, quintic = _NEWTON_SCHULZ
    matrix = matrix / torch.linalg.norm(matrix).clamp(min=1e-7)
    for _ in range(5):
        gram = matrix @ matrix.T
        polynomial = torch.addmm(gram, gram, gram, beta=cubic, alpha=quintic)
        matrix = torch.addmm(matrix, polynomial, matrix, beta=linear)
    return matrix


def make_optimizers(network: Network, config: TrainingConfig) -> list[Optimizer]:
    # Frozen word embeddings save most of the encoder's update, and can be shared between models.
    network.encoder.get_input_embeddings().requires_grad_(False)
    encoder = [p for p in network.encoder.parameters() if p.requires_grad]
    own = [module for name, module in network.named_modules() if not name.startswith("encoder")]
    matrices = [module.weight for module in own if isinstance(module, nn.Linear)]
    placed = {*encoder, *matrices}
    rest = [p for p in network.parameters() if p.requires_grad and p not in placed]
    groups = [
        {"params": encoder, "lr": config.encoder_learning_rate},
        {"params": rest, "lr": config.learning_rate},
    ]
    adam = AdamW(groups, betas=(0.9, 0.98), weight_decay=0, fused=True)
    if config.optimizer == "muon":
        return [adam, Muon(matrices, config.learning_rate, config.weight_decay)]
    adam.add_param_group(
        {"params": matrices, "lr": config.learning_rate, "weight_decay": config.weight_decay}
    )
    return [adam]


def set_learning_rates(optimizers: list[Optimizer], warmup: float, progress: float) -> None:
    """Up from zero through the warm-up, then down to zero in a straight line."""
    factor = progress / warmup if progress < warmup else (1 - progress) / (1 - warmup)
    for group in (group for optimizer in optimizers for group in optimizer.param_groups):
        group["lr"] = group.setdefault("peak_lr", group["lr"]) * factor
