"""The synchronous bidirectional LSTM decoder (the paper's section 3.2).

h = LSTM([input : last a], last h), and a = tanh(W · [h : a_source : a_other]), where both
attentions are additive and the second passes a noise mask. The directions share their weights.
"""

from typing import NamedTuple

import torch
from torch import Tensor, nn

from contextor.inference.graphs import overwrite
from contextor.seq2tree.config import ModelConfig
from contextor.seq2tree.decoder import Attention, Decoder, Stepper

_HIDDEN_SCORE = -1e9
_FIRST_THRESHOLD = -3.0  # A logit. From 0, a weight would need to be half of all to get through.
_SOFTNESS = 0.05  # How near its threshold a weight must be for the mask to learn from it.


class AdditiveAttention(nn.Module):
    def __init__(self, hidden: int) -> None:
        super().__init__()
        self.query, self.key = nn.Linear(hidden, hidden), nn.Linear(hidden, hidden, bias=False)
        self.score = nn.Parameter(torch.randn(hidden) * hidden**-0.5)

    def forward(
        self,
        states: Tensor,  # [batch, readers, hidden]
        keys: Tensor,  # [batch, places, hidden], from `key`
        usable: Tensor | None,  # [batch, places]
    ) -> Tensor:  # [batch, readers, places]
        scores: Tensor = (self.query(states)[:, :, None] + keys[:, None]).tanh_() @ self.score
        if usable is not None:
            scores = scores.masked_fill(~usable[:, None], _HIDDEN_SCORE)
        return scores.softmax(-1)


class NoiseMask(nn.Module):
    """Zeroes each weight that is below sigmoid(W · [own state : other state])."""

    def __init__(self, hidden: int) -> None:
        super().__init__()
        self.own = nn.Parameter(torch.zeros(hidden))
        self.other = nn.Parameter(torch.zeros(hidden))
        self.bias = nn.Parameter(torch.tensor([_FIRST_THRESHOLD]))

    def forward(self, weights: Tensor, states: Tensor, others: Tensor) -> Tensor:
        logits = (states @ self.own)[..., None] + (others @ self.other)[:, None] + self.bias
        excess = weights - logits.sigmoid()
        # A threshold has no gradient, so the backward pass takes a sigmoid's (straight-through).
        soft = (excess / _SOFTNESS).sigmoid()
        return weights * ((excess >= 0) + (soft - soft.detach()))


class _Carried(NamedTuple):
    """From one step to the next. Each is [..., hidden]."""

    hidden: Tensor
    cell: Tensor
    attended: Tensor


class _Places(NamedTuple):
    """What an attention reads."""

    values: Tensor  # [batch, places, hidden]
    keys: Tensor
    usable: Tensor | None


class LstmDecoder(Decoder):
    def __init__(self, config: ModelConfig) -> None:
        super().__init__()
        hidden = config.hidden
        self.config = config
        self.input_norm, self.output_norm = nn.LayerNorm(hidden), nn.LayerNorm(hidden)
        self.first_hidden = nn.Linear(hidden, hidden)
        # Plain linear layers and not an LSTMCell, so that Muon and int8 reach them.
        self.input_gates = nn.Linear(hidden, 4 * hidden)
        self.carried_gates = nn.Linear(2 * hidden, 4 * hidden, bias=False)
        self.source_attention = AdditiveAttention(hidden)
        self.other_attention = AdditiveAttention(hidden)
        self.noise_mask = NoiseMask(hidden) if config.noise_mask else None
        self.fusion = nn.Linear(3 * hidden, hidden)
        self.dropout = nn.Dropout(config.dropout)

    def forward(self, inputs: Tensor, memory: Tensor, source_mask: Tensor, sharing: bool) -> Tensor:
        return self._unroll(inputs, memory, source_mask, sharing)[0]

    def attention(self, inputs: Tensor, memory: Tensor, source_mask: Tensor) -> Attention:
        sharing = self.config.is_bidirectional
        source, *other = zip(*self._unroll(inputs, memory, source_mask, sharing)[1], strict=True)
        return Attention(torch.stack(source, 2)[0], *map(_as_square, other))

    def branches(self, inputs: Tensor, depths: Tensor, ancestry: Tensor, memory: Tensor) -> Tensor:
        is_parent = ancestry & (depths[:, None] == depths[..., None] - 1)
        parents = torch.block_diag(*is_parent.int()).argmax(1)
        gates, depths = self.gates(inputs.flatten(0, 1)), depths.flatten()
        source = self.source(memory, None)
        table = torch.stack(self.first(memory, len(depths)))  # [part, 1, nodes, hidden]
        for depth in range(int(depths.max()) + 1):
            nodes = (depths == depth).nonzero()[:, 0]
            hidden, cell = self.recur(gates[None, nodes], _Carried(*table[:, :, parents[nodes]]))
            attended, _ = self.attend(hidden, source, None)
            table[:, :, nodes] = torch.stack([hidden, cell, attended])
        return self.output_norm(table[-1]).view_as(inputs)  # type: ignore[no-any-return]

    def start(self, memory: Tensor, source_mask: Tensor, beam: int) -> Stepper:
        return _Steps(self, memory, source_mask, beam)

    def gates(self, inputs: Tensor) -> Tensor:
        return self.input_gates(self.dropout(self.input_norm(inputs)))  # type: ignore[no-any-return]

    def source(self, memory: Tensor, usable: Tensor | None) -> _Places:
        return _Places(memory, self.source_attention.key(memory), usable)

    def first(self, memory: Tensor, readers: int) -> _Carried:
        hidden = self.first_hidden(memory[:, :1]).tanh().repeat(1, readers, 1)
        return _Carried(hidden, torch.zeros_like(hidden), torch.zeros_like(hidden))

    def recur(self, gates: Tensor, last: _Carried) -> tuple[Tensor, Tensor]:
        gates = gates + self.carried_gates(torch.cat([last.hidden, last.attended], -1))
        admit, keep, new, show = gates.chunk(4, -1)
        cell = (keep + 1).sigmoid() * last.cell + admit.sigmoid() * new.tanh()
        return show.sigmoid() * cell.tanh(), cell

    def attend(
        self,
        hidden: Tensor,  # [batch, readers, hidden]
        source: _Places,
        other: _Places | None,  # Its batch has one row for each direction of each source.
    ) -> tuple[Tensor, list[Tensor]]:
        """The step's result, and the weights: on the source, on the other side, and once masked."""
        weights = [self.source_attention(hidden, source.keys, source.usable)]
        future = torch.zeros_like(hidden)
        if other:
            readers = hidden.view(len(other.values), -1, hidden.shape[-1])
            weights.append(self.other_attention(readers, other.keys, other.usable))
            if self.noise_mask:
                weights.append(self.noise_mask(weights[-1], readers, other.values))
            future = (weights[-1] @ other.values).view_as(hidden)
        fused = self.fusion(torch.cat([hidden, weights[0] @ source.values, future], -1))
        return self.dropout(fused.tanh()), weights

    def _unroll(
        self, inputs: Tensor, memory: Tensor, source_mask: Tensor, sharing: bool
    ) -> tuple[Tensor, list[list[Tensor]]]:
        source, carried = self.source(memory, source_mask), self.first(memory, inputs.shape[1])
        values, keys, results, weights = [], [], [], []
        for gates in self.gates(inputs).unbind(2):
            hidden, cell = self.recur(gates, carried)
            other = None
            if sharing:
                values.append(hidden.flip(1).flatten(0, 1))
                keys.append(self.other_attention.key(values[-1]))
                other = _Places(torch.stack(values, 1), torch.stack(keys, 1), None)
            attended, step_weights = self.attend(hidden, source, other)
            carried = _Carried(hidden, cell, attended)
            results.append(attended)
            weights.append(step_weights)
        return self.output_norm(torch.stack(results, 2)), weights


class _Steps(Stepper):
    def __init__(
        self, decoder: LstmDecoder, memory: Tensor, source_mask: Tensor, beam: int
    ) -> None:
        config = decoder.config
        self._decoder = decoder
        self._source = decoder.source(memory, source_mask)
        self._carried = decoder.first(memory, 2 * beam)
        # Each hypothesis's hidden states, with their keys beside them.
        self._history = memory.new_zeros(2, beam, config.max_steps, 2 * config.hidden)
        self._steps = torch.arange(config.max_steps, device=memory.device)
        self._sides = torch.arange(2, device=memory.device)[:, None]
        self.state = [memory, self._source.keys, source_mask, *self._carried, self._history]

    def step(
        self, inputs: Tensor, parents: Tensor, leader_lengths: Tensor, number: Tensor, window: int
    ) -> Tensor:
        decoder, rows = self._decoder, (parents + self._sides * inputs.shape[1]).flatten()
        last = _Carried(*(part[:, rows] for part in self._carried))
        hidden, cell = decoder.recur(decoder.gates(inputs.flatten(0, 1)[None]), last)
        other = None
        if decoder.config.is_bidirectional:
            history = self._history[:, :, :window]
            history.copy_(history[self._sides, parents])
            latest = torch.cat([hidden, decoder.other_attention.key(hidden)], -1)
            history.index_copy_(2, number, latest.view(*parents.shape, 1, -1))
            values, keys = history[:, 0].flip(0).chunk(2, -1)
            other = _Places(values, keys, self._steps[:window] < leader_lengths.flip(0)[:, None])
        attended, _ = decoder.attend(hidden, self._source, other)
        overwrite(self._carried, [hidden, cell, attended])
        return decoder.output_norm(attended).view_as(inputs)  # type: ignore[no-any-return]


def _as_square(rows: tuple[Tensor, ...]) -> Tensor:
    """Step t's [direction, 1, t + 1] weights, as one [direction, steps, steps]."""
    return torch.cat([nn.functional.pad(row, (0, len(rows) - row.shape[-1])) for row in rows], 1)
