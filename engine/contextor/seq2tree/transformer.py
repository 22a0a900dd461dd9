"""The synchronous bidirectional Transformer decoder (the paper's section 3.2).

Each direction's queries also attend to the other's keys and values:
a = a_self + θ · tanh(W · a_other). The directions share their weights.
"""

import math
from contextlib import ExitStack

import torch
from torch import Tensor, nn
from torch.nn.functional import scaled_dot_product_attention as attend

from contextor.seq2tree.config import ModelConfig
from contextor.seq2tree.decoder import Attention, Decoder, Stepper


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
        return states.view(*states.shape[:-1], self.heads, -1).transpose(-2, -3)

    def queries_keys_values(self, states: Tensor) -> list[Tensor]:
        parts = self.self_in(self.self_norm(states)).view(*states.shape[:2], 3, self.heads, -1)
        return list(parts.permute(2, 0, 3, 1, 4).unbind())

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
        fused = own if other is None else own.add(self.other_gate(other).tanh(), alpha=self.theta)
        states = states + self._dropped(self.self_out(fused))
        queries = self.split(self.source_query(self.source_norm(states)))
        read = _merge(attend(queries, source[0], source[1], source_mask))
        states = states + self._dropped(self.source_out(read))
        return states + self._dropped(self.feed_forward(states))

    def _dropped(self, states: Tensor) -> Tensor:
        return self.dropout(states) if self.training else states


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

    def attention(self, inputs: Tensor, memory: Tensor, source_mask: Tensor) -> Attention:
        """The mean over layers and heads. Fused attention hides its weights, so they are redone."""
        sharing, (sides, steps) = self.config.directions == 2, inputs.shape[1:3]
        outputs: dict[nn.Module, Tensor] = {}
        with ExitStack() as hooks:
            for part in (p for layer in self.stack for p in (layer.self_in, layer.source_query)):
                hook = part.register_forward_hook(lambda m, _, out: outputs.update({m: out}))
                hooks.enter_context(hook)
            self(inputs, memory, source_mask, sharing)
        causal = inputs.new_ones(steps, steps).tril().bool()
        on_source, on_other = [], []
        for layer in self.stack:
            queries = layer.split(outputs[layer.source_query].view(sides, steps, -1))
            on_source.append(_weights(queries, layer.source_keys_values(memory)[0], source_mask))
            queries, keys, _ = map(layer.split, outputs[layer.self_in].chunk(3, -1))
            on_other.append(_weights(queries, keys.flip(0), causal))
        source, other = (torch.cat(heads, 1).mean(1) for heads in (on_source, on_other))
        return Attention(source, other if sharing else None)

    def branches(self, inputs: Tensor, depths: Tensor, ancestry: Tensor, memory: Tensor) -> Tensor:
        states = self.input_norm(inputs + self.positions[depths]).flatten(0, 1)[None]
        visible = _as_bias(ancestry[:, None])
        for layer in self.stack:
            queries, keys, values = layer.queries_keys_values(states.view_as(inputs))
            own = _merge(attend(queries, keys, values, visible)).view_as(states)
            states = layer.finish(states, own, None, layer.source_keys_values(memory), None)
        return self.output_norm(states).view_as(inputs)  # type: ignore[no-any-return]

    def start(self, memory: Tensor, source_mask: Tensor, beam: int) -> Stepper:
        return _CachedSteps(self, memory, source_mask, beam)


class _CachedSteps(Stepper):
    """Every hypothesis of every step has its own slot in the cache, and a mask says which slots
    are whose ancestors. So reordering the beam moves no keys or values."""

    def __init__(
        self, decoder: TransformerDecoder, memory: Tensor, source_mask: Tensor, beam: int
    ) -> None:
        config, device = decoder.config, memory.device
        slots, head = config.max_steps * beam, config.hidden // config.heads
        self._decoder = decoder
        self._sources = [
            [part.contiguous() for part in layer.source_keys_values(memory)]
            for layer in decoder.stack
        ]
        self._source_bias = _as_bias(source_mask[:, None, None])
        self._places = torch.arange(beam, device=device)
        self._step_of_slot = torch.arange(slots, device=device) // beam
        self._own_slots = torch.eye(beam, dtype=torch.bool, device=device).expand(2, -1, -1)
        self._ancestry = torch.zeros(2, beam, slots, dtype=torch.bool, device=device)
        # For each layer, keys and values: [direction, heads, slots, head].
        self._caches = [
            [memory.new_zeros(2, config.heads, slots, head) for _ in range(2)]
            for _ in decoder.stack
        ]
        held = (tensor for pair in (*self._sources, *self._caches) for tensor in pair)
        self.state = [self._source_bias, self._ancestry, *held]

    def step(
        self, inputs: Tensor, parents: Tensor, leader_lengths: Tensor, number: Tensor, window: int
    ) -> Tensor:
        decoder, beam = self._decoder, inputs.shape[1]
        slots, used = number * beam + self._places, window * beam
        visible = self._visible(parents, leader_lengths, slots, used)
        states = decoder.input_norm(inputs + decoder.positions[number]).flatten(0, 1)[None]
        for layer, cache, source in zip(decoder.stack, self._caches, self._sources, strict=True):
            # The beam takes the place of the steps axis: [direction, heads, beam, head].
            queries, keys, values = layer.queries_keys_values(states.view_as(inputs))
            keys = cache[0].index_copy_(2, slots, keys)[:, :, :used]
            values = cache[1].index_copy_(2, slots, values)[:, :, :used]
            both = torch.cat([queries, queries.flip(0)], 2)
            own, other = _merge(attend(both, keys, values, visible)).chunk(2, 1)
            own, other = own.reshape_as(states), other.flip(0).view_as(states)
            shared = other if decoder.config.directions == 2 else None
            states = layer.finish(states, own, shared, source, self._source_bias)
        return decoder.output_norm(states).view_as(inputs)  # type: ignore[no-any-return]

    def _visible(self, parents: Tensor, leader_lengths: Tensor, slots: Tensor, used: int) -> Tensor:
        """[direction, 1, 2 * beam, used]: to its own hypotheses, and then to the other side's."""
        ancestry = self._ancestry[..., :used]
        ancestry.copy_(ancestry.gather(1, parents[..., None].expand_as(ancestry)))
        ancestry.index_copy_(2, slots, self._own_slots)
        leaders = ancestry[:, :1] & (self._step_of_slot[:used] < leader_lengths[:, None, None])
        return _as_bias(torch.cat([ancestry, leaders.expand_as(ancestry)], 1)[:, None])


def _as_bias(usable: Tensor) -> Tensor:
    """Attention would do this to a mask in every layer."""
    return torch.where(usable, 0.0, -torch.inf)


def _weights(queries: Tensor, keys: Tensor, usable: Tensor) -> Tensor:
    return (queries @ keys.mT / math.sqrt(keys.shape[-1]) + _as_bias(usable)).softmax(-1)


def _merge(heads: Tensor) -> Tensor:
    """[..., heads, steps, head] to [..., steps, hidden]."""
    return heads.transpose(-2, -3).flatten(-2).contiguous()
