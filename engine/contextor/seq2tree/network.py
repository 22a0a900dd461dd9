"""The generator's network: encoder, action embeddings, a decoder, and the choice among generating
and copying. It knows the grammar only as a table of what each field can hold."""

from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING, NamedTuple

import torch
from torch import Tensor, nn
from torch.nn.functional import embedding, linear

from contextor.grammar.masks import Legal, Masks
from contextor.grammar.tokens import KINDS, Form, Token, form_of
from contextor.inference.int8 import Int8Linear, RotatedInt8Linear, replace_linears
from contextor.seq2tree.config import ModelConfig
from contextor.seq2tree.decoder import Attention, Decoder
from contextor.seq2tree.features import NO_ACTION, SourceBatch, TreeBatch
from contextor.seq2tree.heads import SeparateHeads
from contextor.seq2tree.lstm import LstmDecoder
from contextor.seq2tree.transformer import TransformerDecoder
from contextor.seq2tree.vocabulary import Vocabulary

if TYPE_CHECKING:
    from transformers import PreTrainedModel

# Finite, so that a sum over no usable entry has a gradient of zero and not NaN.
IMPOSSIBLE = -1e9
DECODERS: dict[str, Callable[[ModelConfig], Decoder]] = {
    "transformer": TransformerDecoder,
    "lstm": LstmDecoder,
}


class Memory(NamedTuple):
    states: Tensor  # [batch, source, hidden]
    source: SourceBatch


class Choices(NamedTuple):
    """Log-probabilities that sum to one over both parts."""

    generate: Tensor  # [batch, steps, actions]
    copy: Tensor  # [batch, steps, kinds * source]


class Network(nn.Module):
    field_actions: Tensor  # [fields, actions], 0 where the field's type admits the action
    field_forms: Tensor  # [fields, forms], True = admitted

    def __init__(
        self, config: ModelConfig, encoder: "PreTrainedModel", vocabulary: Vocabulary, tags: int
    ) -> None:
        super().__init__()
        hidden, grammar = config.hidden, vocabulary.grammar
        masks = Masks(grammar)
        by_field = [masks.by_type(field) for field in grammar.fields]
        by_field += [masks.anything] * (config.order == "reversed")
        self.config = config
        self.encoder = encoder
        width = encoder.get_input_embeddings().get_parameter("weight").shape[1]
        self.tags = _embedding(tags + 1, width, padding_idx=0)
        self.bridge = nn.Sequential(
            nn.Linear(encoder.config.hidden_size, hidden), nn.LayerNorm(hidden)
        )
        self.actions = _embedding(len(vocabulary), hidden)
        self.action_bias = nn.Parameter(torch.zeros(len(vocabulary)))
        self.fields = _embedding(len(by_field), hidden)
        self.directions = nn.Parameter(torch.randn(2, 1, hidden) * 0.02)
        self.copied = nn.Linear(hidden, hidden, bias=False)
        self.pointer = nn.Linear(hidden, len(KINDS) * hidden)
        self.decoder: Decoder = DECODERS[config.decoder](config)
        self.heads = (
            SeparateHeads(hidden, vocabulary.first_token) if config.separate_heads else None
        )
        self.int8_output: Int8Linear | None = None
        actions, forms = legal_tables(by_field, vocabulary)
        self.register_buffer("field_actions", ~actions * IMPOSSIBLE, persistent=False)
        self.register_buffer("field_forms", forms, persistent=False)

    @property
    def device(self) -> torch.device:
        return self.action_bias.device

    def use_int8(self) -> None:
        """After this it can be neither trained nor saved."""
        replace_linears(self.encoder, RotatedInt8Linear)
        replace_linears(self, Int8Linear)
        if not self.heads:
            self.int8_output = Int8Linear(self.actions.weight, self.action_bias)

    def encode(self, source: SourceBatch) -> Memory:
        words = self.encoder.get_input_embeddings()(source.pieces)
        inputs = words + self.tags(source.tags).sum(2)
        states = self.encoder(inputs_embeds=inputs, attention_mask=source.mask).last_hidden_state
        return Memory(self.bridge(states), source)

    def embed(
        self,
        previous: Tensor,  # [batch, direction, steps], NO_ACTION at the start
        fields: Tensor,  # [batch, direction, steps]
        memory: Memory,
    ) -> Tensor:  # [batch, direction, steps, hidden]
        """The previous action, the field to fill, and the direction."""
        return self.with_place(self.embed_actions(previous, memory), fields)

    def with_place(self, actions: Tensor, fields: Tensor) -> Tensor:
        return actions + self.fields(fields) + self.directions[: fields.shape[-2]]  # type: ignore[no-any-return]

    def embed_actions(self, previous: Tensor, memory: Memory) -> Tensor:  # [batch, ..., hidden]
        """Each with the source states that offer it."""
        is_known = (previous >= 0) & (previous < self.actions.num_embeddings)
        actions = self.actions(previous * is_known) * is_known[..., None]
        offers = _offers(previous.flatten(1), memory.source).unflatten(-1, (len(KINDS), -1)).any(2)
        weights = offers / offers.sum(-1, keepdim=True).clamp(min=1)
        return actions + self.copied(weights @ memory.states).view_as(actions) * 0.1  # type: ignore[no-any-return]

    def choices(
        self,
        states: Tensor,  # [batch, steps, hidden]
        fields: Tensor,  # [batch, steps]
        memory: Memory,
    ) -> Choices:
        """Normalised over what the field's type admits.

        The search forbids more (`return` outside a function) without normalising again, so that
        a second choice doesn't look certain only because the first was impossible.
        """
        batch, steps, hidden = states.shape
        if self.heads:
            generate = self.heads.scores(states, self.actions.weight) + self.action_bias
        elif self.int8_output:
            generate = self.int8_output(states)
        else:
            generate = linear(states, self.actions.weight, self.action_bias)
        generate = generate + embedding(fields, self.field_actions)
        queries = self.pointer(states).view(batch, -1, hidden) * hidden**-0.5
        copy = (queries @ memory.states.mT).view(batch, steps, -1)
        forms = memory.source.copy_forms[:, None].expand(-1, steps, -1)
        copy = copy.masked_fill(~self.field_forms[fields].gather(-1, forms), IMPOSSIBLE)
        both = torch.cat([generate, copy], -1)
        both = self.heads.normalised(both, states) if self.heads else both.log_softmax(-1)
        return Choices(*both.split([generate.shape[-1], copy.shape[-1]], -1))

    def forced(self, memory: Memory, trees: TreeBatch, inputs: Tensor, sharing: bool) -> Choices:
        """Every step at once, as if `inputs` ([batch, direction, steps]) had been chosen."""
        embedded = self.embed(_previous(inputs), trees.fields, memory)
        sharing = sharing and self.config.is_bidirectional
        states = self.decoder(embedded, memory.states, memory.source.mask, sharing)
        return self.choices(states.flatten(1, 2), trees.fields.flatten(1), memory)

    def attention(self, memory: Memory, tree: TreeBatch) -> Attention:
        """While both directions write this one tree."""
        embedded = self.embed(_previous(tree.actions), tree.fields, memory)
        return self.decoder.attention(embedded, memory.states, memory.source.mask)


def log_likelihoods(choices: Choices, trees: TreeBatch, source: SourceBatch) -> Tensor:
    """[batch, direction, steps]: of each action, generated or copied. Zero for padding."""
    actions = trees.actions.flatten(1)
    is_known = (actions >= 0) & (actions < choices.generate.shape[-1])
    generated = choices.generate.gather(-1, (actions * is_known)[..., None])
    ways = torch.cat([generated, choices.copy], -1)
    usable = torch.cat([is_known[..., None], _offers(actions, source)], -1)
    total = ways.masked_fill(~usable, IMPOSSIBLE).logsumexp(-1)
    return total.masked_fill(actions == NO_ACTION, 0).view_as(trees.actions)


def legal_tables(rows: Sequence[Legal], vocabulary: Vocabulary) -> tuple[Tensor, Tensor]:
    """[rows, actions] and [rows, forms], True = legal."""
    productions = vocabulary.actions[1 : vocabulary.first_token]
    structure = [[row.can_reduce, *(p in row.productions for p in productions)] for row in rows]
    forms = torch.tensor([[form in row.forms for form in Form] for row in rows])
    return torch.cat([torch.tensor(structure), forms[:, token_forms(vocabulary.tokens)]], 1), forms


def token_forms(tokens: Sequence[Token]) -> Tensor:
    return torch.tensor([form_of(token) for token in tokens], dtype=torch.long)


def _previous(actions: Tensor) -> Tensor:
    return nn.functional.pad(actions[..., :-1], (1, 0), value=NO_ACTION)


def _offers(actions: Tensor, source: SourceBatch) -> Tensor:
    """[batch, steps, kinds * source]: where the source offers each action."""
    return (source.copy_ids[:, None] == actions[..., None]) & (actions[..., None] != NO_ACTION)


def _embedding(count: int, width: int, padding_idx: int | None = None) -> nn.Embedding:
    table = nn.Embedding(count, width, padding_idx)
    with torch.no_grad():
        table.weight *= 0.03
    return table
