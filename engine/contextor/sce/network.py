"""SCE's encoders (the paper's section 2), and a head that tells a request from a remark."""

import copy
from typing import TYPE_CHECKING

import torch
from torch import Tensor, nn
from torch.nn.functional import layer_norm, normalize

from contextor.sce.config import EmbeddingConfig
from contextor.sce.features import NODE_BUCKETS, CodeBatch, TextBatch

if TYPE_CHECKING:
    from transformers import PreTrainedModel

_MAX_SHARE = 0.5  # Beside the mean. Maxima vary more, and would drown it.


class PathEncoder(nn.Module):
    """Equations 5 to 9."""

    def __init__(self, word_width: int, width: int) -> None:
        super().__init__()
        self.nodes = nn.Embedding(NODE_BUCKETS, width, padding_idx=0)
        self.leaves = nn.Linear(word_width, width)
        self.node_lstm = nn.LSTM(width, width, batch_first=True, bidirectional=True)
        self.leaf_lstm = nn.LSTM(width, width, batch_first=True, bidirectional=True)

    def forward(
        self,
        codes: CodeBatch,
        leaf_words: Tensor,  # [paths, pieces, word width]
    ) -> Tensor:  # [batch, 4 * width]
        batch = len(codes.text.pieces)
        total = self.nodes.weight.new_zeros(batch, 4 * self.nodes.embedding_dim)
        if not len(codes.owners):
            return total
        leaves = self.leaves(layer_norm(leaf_words, leaf_words.shape[-1:]))
        _, (of_nodes, _) = self.node_lstm(self.nodes(codes.nodes))
        _, (of_leaves, _) = self.leaf_lstm(leaves)
        total = total.index_add(0, codes.owners, torch.cat([*of_nodes, *of_leaves], 1))
        return total / codes.owners.bincount(minlength=batch).clamp(min=1)[:, None]


class EmbeddingNetwork(nn.Module):
    def __init__(self, config: EmbeddingConfig, encoder: "PreTrainedModel") -> None:
        super().__init__()
        self.config, self.encoder = config, encoder
        self.mixes_precision = False
        self.token_encoder = None if config.shares_encoder else copy.deepcopy(encoder)
        self.width: int = encoder.config.hidden_size
        self.paths = PathEncoder(self.words.shape[1], config.path_width) if config.paths else None
        path_width = 4 * config.path_width * bool(config.paths)
        self.fusion = nn.Linear(self.width + path_width, self.width)
        self.comment_shift = nn.Parameter(torch.zeros(self.width))
        self.asks = nn.Linear(self.width, 1)
        # Code starts where the pretrained encoder puts its words, in tanh's straight part.
        with torch.no_grad():
            self.fusion.weight.mul_(0.05)[:, : self.width] = 0.3 * torch.eye(self.width)
            self.fusion.bias.zero_()

    @property
    def device(self) -> torch.device:
        return self.comment_shift.device

    @property
    def words(self) -> Tensor:  # [vocabulary, word width]
        return self.encoder.get_input_embeddings().get_parameter("weight")

    def comments(self, batch: TextBatch) -> tuple[Tensor, Tensor]:
        """[batch, width] of length one, and [batch]: the log-odds that each asks for code."""
        pooled = self._pooled(self.encoder, batch)
        return normalize(pooled + self.comment_shift, dim=1), self.asks(pooled)[:, 0]

    def codes(self, batch: CodeBatch) -> Tensor:  # [batch, width], of length one
        views = [self._pooled(self.token_encoder or self.encoder, batch.text)]
        if self.paths:
            views.append(self.paths(batch, self.words[batch.leaves].float()))
        return normalize(self.fusion(torch.cat(views, 1)).tanh(), dim=1)  # Equation 10.

    def _pooled(self, encoder: "PreTrainedModel", batch: TextBatch) -> Tensor:  # [batch, width]
        # Only the transformer may run in half precision: the rest is cheap.
        with torch.autocast(self.device.type, torch.bfloat16, self.mixes_precision):
            states = encoder(input_ids=batch.pieces, attention_mask=batch.mask).last_hidden_state
        states, mask = states.float(), batch.mask[..., None]
        pooled = states.masked_fill(~mask, -torch.inf).amax(1)
        if self.config.pooling == "max+mean":
            pooled = _MAX_SHARE * pooled + (states * mask).sum(1) / mask.sum(1)
        return layer_norm(pooled, pooled.shape[1:])
