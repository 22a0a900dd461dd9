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

    def queries_keys_values(self, states: Tensor) -> Tensor:  # [3, batch, heads, steps, head]
        parts = self.self_in(self.self_norm(states)).view(*states.shape[:2], 3, self.heads, -1)
        return parts.permute(2, 0, 3, 1, 4)  # type: ignore[no-any-return]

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
        sharing, (sides, steps) = self.config.is_bidirectional, inputs.shape[1:3]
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
    are whose ancestors. So reordering the beam moves no keys or values.

    The hypotheses of both directions are the rows of one sequence, the left-to-right ones first.
    """

    def __init__(
        self, decoder: TransformerDecoder, memory: Tensor, source_mask: Tensor, beam: int
    ) -> None:
        config, device, rows = decoder.config, memory.device, 2 * beam
        slots, head = config.max_steps * rows, config.hidden // config.heads
        self._decoder = decoder
        self._sources = [
            [part.contiguous() for part in layer.source_keys_values(memory)]
            for layer in decoder.stack
        ]
        self._source_bias = _as_bias(source_mask[:, None, None])
        self._rows = torch.arange(rows, device=device)
        self._leaders = torch.tensor([[0], [beam]], device=device)
        self._step_of_slot = torch.arange(slots, device=device) // rows
        self._own_slots = torch.eye(rows, dtype=torch.bool, device=device)
        # Each row's ancestors, and those of the other direction's leader.
        self._visible = torch.zeros(2, rows, slots, dtype=torch.bool, device=device)
        # For each layer: [keys or values, 1, heads, slots, head].
        self._caches = [memory.new_zeros(2, 1, config.heads, slots, head) for _ in decoder.stack]
        sources = (tensor for pair in self._sources for tensor in pair)
        self.state = [self._source_bias, self._visible, *sources, *self._caches]

    def step(
        self, inputs: Tensor, parents: Tensor, leader_lengths: Tensor, number: Tensor, window: int
    ) -> Tensor:
        decoder, rows = self._decoder, len(self._rows)
        slots, used = self._rows.add(number, alpha=rows), window * rows
        visible = self._advance(parents, leader_lengths, slots, used)
        states = decoder.input_norm(inputs.view(1, rows, -1) + decoder.positions[number])
        for layer, cache, source in zip(decoder.stack, self._caches, self._sources, strict=True):
            parts = layer.queries_keys_values(states)
            cache.index_copy_(3, slots, parts[1:])
            # The same queries read the same cache twice, once under each mask.
            keys, values = cache.narrow(3, 0, used).expand(-1, 2, -1, -1, -1).unbind()
            heads = attend(parts[0].expand(2, -1, -1, -1), keys, values, visible)
            own, other = _merge(heads).chunk(2)
            shared = other if decoder.config.is_bidirectional else None
            states = layer.finish(states, own, shared, source, self._source_bias)
        return decoder.output_norm(states).view_as(inputs)  # type: ignore[no-any-return]

    def _advance(self, parents: Tensor, leader_lengths: Tensor, slots: Tensor, used: int) -> Tensor:
        """What each row now sees, as a bias: [own or other, 1, rows, used]."""
        visible = self._visible.narrow(2, 0, used)
        own, other = visible.unbind()
        own.copy_(own.index_select(0, (parents + self._leaders).flatten()))
        own.index_copy_(1, slots, self._own_slots)
        leaders = own[:: parents.shape[1]] & (self._step_of_slot[:used] < leader_lengths[:, None])
        other.view(2, -1, used).copy_(leaders.flip(0)[:, None])
        return _as_bias(visible[:, None])


def _as_bias(usable: Tensor) -> Tensor:
    """Attention would do this to a mask in every layer."""
    return torch.where(usable, 0.0, -torch.inf)


def _weights(queries: Tensor, keys: Tensor, usable: Tensor) -> Tensor:
    return (queries @ keys.mT / math.sqrt(keys.shape[-1]) + _as_bias(usable)).softmax(-1)


def _merge(heads: Tensor) -> Tensor:
    """[..., heads, steps, head] to [..., steps, hidden]."""
    return heads.transpose(-2, -3).flatten(-2).contiguous()
