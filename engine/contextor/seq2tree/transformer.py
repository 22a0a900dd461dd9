"""The synchronous bidirectional Transformer decoder (the paper's section 3.2).

Each direction's queries also attend to the other's keys and values:
a = a_self + θ · tanh(W · a_other). The directions share their weights.
"""

import torch
from torch import Tensor, nn
from torch.nn.functional import scaled_dot_product_attention as attend

from contextor.seq2tree.config import ModelConfig
from contextor.seq2tree.decoder import Decoder, Stepper


class Layer(nn.Module):
    def __init__(self, config: ModelConfig) -> None:
        super().__init__()
        hidden = config.hidden
        self.heads, self.theta = config.heads, config.theta
        self.self_norm, self.source_norm = nn.LayerNorm(hidden), nn.LayerNorm(hidden)
        self.self_in = nn.Linear(hidden, 3 * hidden)
        self.other_gate = nn.Linear(hidden, hidden, bias=False)
        self.self_out = nn.Linear(hidden, hidden)
        self.source_query = nn.Linear(hidden, hidden)
        self.source_in = nn.Linear(hidden, 2 * hidden)
        self.source_out = nn.Linear(hidden, hidden)
        self.feed_forward = nn.Sequential(
            nn.LayerNorm(hidden),
            nn.Linear(hidden, config.feed_forward),
            nn.ReLU(inplace=True),
            nn.Linear(config.feed_forward, hidden),
        )
        self.dropout = nn.Dropout(config.dropout)

    def split(self, states: Tensor) -> Tensor:
        """[..., steps, hidden] to [..., heads, steps, head]."""
        return states.unflatten(-1, (self.heads, -1)).transpose(-2, -3)  # type: ignore[no-any-return]

    def queries_keys_values(self, states: Tensor) -> list[Tensor]:
        return [self.split(part) for part in self.self_in(self.self_norm(states)).chunk(3, -1)]

    def source_keys_values(self, memory: Tensor) -> list[Tensor]:
        return [self.split(part) for part in self.source_in(memory).chunk(2, -1)]

    def finish(
        self,
        states: Tensor,  # [batch, steps, hidden]: all the steps that read one source
        own: Tensor,  # as states
        other: Tensor | None,  # as states
        source: list[Tensor],
        source_mask: Tensor | None,
    ) -> Tensor:
        fused = own if other is None else own + self.theta * torch.tanh(self.other_gate(other))
        states = states + self.dropout(self.self_out(fused))
        queries = self.split(self.source_query(self.source_norm(states)))
        read = _merge(attend(queries, source[0], source[1], source_mask))
        states = states + self.dropout(self.source_out(read))
        return states + self.dropout(self.feed_forward(states))  # type: ignore[no-any-return]


class TransformerDecoder(Decoder):
    def __init__(self, config: ModelConfig) -> None:
        super().__init__()
        self.config = config
        self.positions = nn.Parameter(torch.randn(config.max_steps, config.hidden) * 0.02)
        self.stack = [Layer(config) for _ in range(config.layers)]
        self.layers = nn.ModuleList(self.stack)
        self.input_norm, self.output_norm = nn.LayerNorm(config.hidden), nn.LayerNorm(config.hidden)

    def forward(self, inputs: Tensor, memory: Tensor, source_mask: Tensor, sharing: bool) -> Tensor:
        batch, _, steps, hidden = inputs.shape
        states = self.input_norm(inputs + self.positions[:steps]).view(batch, -1, hidden)
        partners = torch.arange(2 * batch, device=inputs.device) ^ 1
        for layer in self.stack:
            queries, keys, values = layer.queries_keys_values(states.view(-1, steps, hidden))
            own = _merge(attend(queries, keys, values, is_causal=True))
            other = None
            if sharing:
                heads = attend(queries, keys[partners], values[partners], is_causal=True)
                other = _merge(heads).view_as(states)
            states = layer.finish(
                states,
                own.view_as(states),
                other,
                layer.source_keys_values(memory),
                source_mask[:, None, None],
            )
        return self.output_norm(states).view_as(inputs)  # type: ignore[no-any-return]

    def start(self, memory: Tensor, beam: int) -> Stepper:
        return _CachedSteps(self, memory, beam)


class _CachedSteps(Stepper):
    def __init__(self, decoder: TransformerDecoder, memory: Tensor, beam: int) -> None:
        config = decoder.config
        self._decoder = decoder
        self._sources = [layer.source_keys_values(memory) for layer in decoder.stack]
        self._length = 0
        # [layers, key or value, direction, beam, heads, steps, head]
        self._cache = memory.new_empty(
            config.layers, 2, 2, beam, config.heads, config.max_steps, config.hidden // config.heads
        )

    def step(self, inputs: Tensor, leader_lengths: Tensor) -> Tensor:
        decoder, now = self._decoder, self._length
        self._length += 1
        states = decoder.input_norm(inputs + decoder.positions[now]).flatten(0, 1)[None]
        visible = torch.arange(now + 1, device=inputs.device) < leader_lengths.flip(0)[:, None]
        for layer, cache, source in zip(decoder.stack, self._cache, self._sources, strict=True):
            # The beam takes the place of the steps axis: [direction, heads, beam, head].
            queries, *newest = layer.queries_keys_values(states.view_as(inputs))
            cache[..., now, :] = torch.stack(newest).transpose(2, 3)
            keys, values = cache[..., : now + 1, :]
            single = queries.transpose(1, 2).flatten(0, 1)[:, :, None]
            own = _merge(attend(single, keys.flatten(0, 1), values.flatten(0, 1)))
            leaders = keys[:, 0].flip(0), values[:, 0].flip(0)
            other = _merge(attend(queries, *leaders, visible[:, None, None]))
            states = layer.finish(states, own.view_as(states), other.view_as(states), source, None)
        return decoder.output_norm(states).view_as(inputs)  # type: ignore[no-any-return]

    def reorder(self, parents: Tensor) -> None:
        written = self._cache[..., : self._length, :]
        directions = torch.arange(2, device=parents.device)[:, None]
        written.copy_(written[:, :, directions, parents])


def _merge(heads: Tensor) -> Tensor:
    """[..., heads, steps, head] to [..., steps, hidden]."""
    return heads.transpose(-2, -3).flatten(-2).contiguous()
