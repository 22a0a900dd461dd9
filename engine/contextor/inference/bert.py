"""BERT's forward pass, for serving: importing transformers takes longer than all else at a start.

It loads transformers' weights and stands in for its model. Padding never reaches a matrix product.
"""

from collections.abc import Mapping
from typing import Any, NamedTuple

import torch
from torch import Tensor, nn
from torch.nn.functional import gelu

_LAYER_NAMES = {
    "attention.output.dense": "attention_out",
    "attention.output.LayerNorm": "attention_norm",
    "intermediate.dense": "widen",
    "output.dense": "narrow",
    "output.LayerNorm": "output_norm",
}


class Shape(NamedTuple):
    hidden_size: int


class Output(NamedTuple):
    last_hidden_state: Tensor  # [batch, length, hidden]


def is_plain_bert(config: Mapping[str, Any]) -> bool:
    kind = config["model_type"], config.get("hidden_act"), config.get("position_embedding_type")
    is_bert = kind in (("bert", "gelu", None), ("bert", "gelu", "absolute"))
    return is_bert and not config.get("is_decoder")


class Bert(nn.Module):
    """It has no weights until they are loaded, with `assign=True`."""

    def __init__(self, config: Mapping[str, Any]) -> None:
        super().__init__()
        hidden = config["hidden_size"]
        self.config = Shape(hidden)
        self.word_embeddings = _table(config["vocab_size"], hidden)
        self.position_embeddings = _table(config["max_position_embeddings"], hidden)
        self.token_type_embeddings = _table(config["type_vocab_size"], hidden)
        self.LayerNorm = nn.LayerNorm(hidden, config["layer_norm_eps"])
        self.layers = nn.ModuleList(_Layer(config) for _ in range(config["num_hidden_layers"]))
        self.register_load_state_dict_pre_hook(_rename_weights)  # type: ignore[no-untyped-call]

    def get_input_embeddings(self) -> nn.Embedding:
        return self.word_embeddings

    def forward(
        self,
        attention_mask: Tensor,  # [batch, length], True = not padding
        input_ids: Tensor | None = None,
        inputs_embeds: Tensor | None = None,
    ) -> Output:
        words = self.word_embeddings(input_ids) if inputs_embeds is None else inputs_embeds
        places = self.position_embeddings.weight[: words.shape[1]]
        inputs = words + places + self.token_type_embeddings.weight[0]
        rows = attention_mask.flatten().nonzero()[:, 0]
        states = self.LayerNorm(inputs.flatten(0, 1)[rows])
        bias = torch.where(attention_mask[:, None, None], 0.0, -torch.inf)
        for layer in self.layers:
            states = layer(states, rows, attention_mask, bias)
        return Output(_padded(states, rows, attention_mask))


class _Layer(nn.Module):
    def __init__(self, config: Mapping[str, Any]) -> None:
        super().__init__()
        hidden, wide = config["hidden_size"], config["intermediate_size"]
        self.heads = config["num_attention_heads"]
        self.attention_in = nn.Linear(hidden, 3 * hidden, device="meta")
        self.attention_out = nn.Linear(hidden, hidden, device="meta")
        self.attention_norm = nn.LayerNorm(hidden, config["layer_norm_eps"])
        self.widen = nn.Linear(hidden, wide, device="meta")
        self.narrow = nn.Linear(wide, hidden, device="meta")
        self.output_norm = nn.LayerNorm(hidden, config["layer_norm_eps"])

    def forward(self, states: Tensor, rows: Tensor, mask: Tensor, bias: Tensor) -> Tensor:
        """`states` and the result are [pieces, hidden]."""
        parts = _padded(self.attention_in(states), rows, mask).unflatten(2, (3, self.heads, -1))
        queries, keys, values = parts.permute(2, 0, 3, 1, 4).contiguous().unbind()
        # For texts this short, fused attention takes twice as long on two threads.
        heads = bias.add(queries @ keys.mT, alpha=keys.shape[-1] ** -0.5).softmax(-1) @ values
        read = heads.transpose(1, 2).reshape(mask.numel(), -1).index_select(0, rows)
        states = self.attention_norm(states + self.attention_out(read))
        return self.output_norm(states + self.narrow(gelu(self.widen(states))))  # type: ignore[no-any-return]


def _padded(states: Tensor, rows: Tensor, mask: Tensor) -> Tensor:  # [batch, length, width]
    if len(rows) < mask.numel():
        states = states.new_zeros(mask.numel(), states.shape[1]).index_copy_(0, rows, states)
    return states.view(*mask.shape, -1)


def _table(count: int, width: int) -> nn.Embedding:
    return nn.Embedding.from_pretrained(torch.empty(count, width, device="meta"))  # type: ignore[no-any-return]


def _rename_weights(bert: Bert, weights: dict[str, Tensor], prefix: str, *_: object) -> None:
    for name in list(weights):
        if name.startswith(f"{prefix}embeddings."):
            weights[prefix + name.removeprefix(f"{prefix}embeddings.")] = weights.pop(name)
        elif name.startswith(f"{prefix}pooler."):
            del weights[name]
    for number in range(len(bert.layers)):
        old, new = f"{prefix}encoder.layer.{number}", f"{prefix}layers.{number}"
        for part in ("weight", "bias"):
            three = (f"{old}.attention.self.{role}.{part}" for role in ("query", "key", "value"))
            weights[f"{new}.attention_in.{part}"] = torch.cat([*map(weights.pop, three)])
            for theirs, ours in _LAYER_NAMES.items():
                weights[f"{new}.{ours}.{part}"] = weights.pop(f"{old}.{theirs}.{part}")
