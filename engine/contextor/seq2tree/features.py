"""Turn sources and trees into numbers, and batch them.

An action's id is its place in the vocabulary. A token that only this source offers gets an id
past the vocabulary's end, so generating and copying the same token count as one action.
"""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache
from typing import NamedTuple

import torch
from tokenizers import Tokenizer
from torch import Tensor

from contextor.grammar.asdl import Field, Tree
from contextor.grammar.reversal import reversed_derivation
from contextor.grammar.tokens import KINDS, Form, Token, form_of
from contextor.grammar.transitions import Action, Direction, derivation
from contextor.seq2tree.config import ModelConfig
from contextor.seq2tree.source import Item, Source
from contextor.seq2tree.vocabulary import UNKNOWN, Vocabulary

NO_ACTION = -1
_PIECES_PER_ITEM = 4
_TAGS_PER_PIECE = 6
_MAX_PIECES = 256


class Piece(NamedTuple):
    id: int
    tags: tuple[int, ...]
    copy_ids: tuple[int, ...]  # By kind.
    copy_forms: tuple[int, ...]


class EncodedSource(NamedTuple):
    pieces: list[Piece]
    extra_ids: dict[Action, int]  # The tokens that are not in the vocabulary.


class EncodedTree(NamedTuple):
    fields: list[list[int]]  # [direction, steps]
    actions: list[list[int]]


@dataclass
class SourceBatch:
    pieces: Tensor  # [batch, source]
    tags: Tensor  # [batch, source, tags], 0 = none
    mask: Tensor  # [batch, source], True = not padding
    copy_ids: Tensor  # [batch, kinds * source]
    copy_forms: Tensor  # [batch, kinds * source]


@dataclass
class TreeBatch:
    fields: Tensor  # [batch, direction, steps]
    actions: Tensor  # [batch, direction, steps], NO_ACTION = padding


class Featurizer:
    def __init__(self, tokenizer: Tokenizer, vocabulary: Vocabulary, tags: Sequence[str]) -> None:
        self.tokenizer = tokenizer
        self.vocabulary = vocabulary
        self.tags = tuple(tags)
        self._tag_ids = {tag: index for index, tag in enumerate(tags, 1)}
        tokenizer.no_padding()
        self._start, self._separator = (self._piece(i, ()) for i in tokenizer.encode("").ids)
        self.word_pieces = lru_cache(maxsize=1 << 16)(self._split)

    def encode_source(self, source: Source) -> EncodedSource:
        extra_ids: dict[Action, int] = {}
        comment = [p for item in source.comment for p in self._item_pieces(item, extra_ids)]
        scope = [p for item in source.scope for p in self._item_pieces(item, extra_ids)]
        pieces = [self._start, *comment, self._separator, *scope]
        return EncodedSource(pieces[:_MAX_PIECES], extra_ids)

    def derivations(self, tree: Tree, config: ModelConfig) -> list[list[tuple[Field, Action]]]:
        """For each direction that such a model has."""
        sides = [list(derivation(tree, Direction(n))) for n in range(config.directions)]
        if config.order == "reversed":
            sides[1] = reversed_derivation(tree, self.vocabulary.grammar)
        return sides

    def encode_tree(self, tree: Tree, source: EncodedSource, config: ModelConfig) -> EncodedTree:
        def action_id(action: Action) -> int:
            ids = self.vocabulary.ids
            if isinstance(action, Token) and action not in ids:
                return source.extra_ids.get(action, ids[UNKNOWN[action.kind]])
            return ids[action]

        steps = self.derivations(tree, config)
        return EncodedTree(
            [[field.id for field, _ in side] for side in steps],
            [[action_id(action) for _, action in side] for side in steps],
        )

    def _split(self, text: str) -> list[int]:
        ids: list[int] = self.tokenizer.encode(f" {text}", add_special_tokens=False).ids
        return ids[:_PIECES_PER_ITEM]

    def _item_pieces(self, item: Item, extra_ids: dict[Action, int]) -> list[Piece]:
        copy_ids, copy_forms = [NO_ACTION] * len(KINDS), [0] * len(KINDS)
        for token in item.copies:
            kind = KINDS.index(token.kind)
            copy_forms[kind] = form_of(token)
            copy_ids[kind] = self.vocabulary.ids.get(token) or extra_ids.setdefault(
                token, len(self.vocabulary) + len(extra_ids)
            )
        first, *rest = self.word_pieces(item.text) or [self._separator.id]
        head = self._piece(first, item.tags)
        head = head._replace(copy_ids=tuple(copy_ids), copy_forms=tuple(copy_forms))
        return [head, *(self._piece(piece, ("continued", *item.tags)) for piece in rest)]

    def _piece(self, piece: int, tags: Sequence[str]) -> Piece:
        # A checkpoint ignores the tags that were added after it was trained.
        ids = [self._tag_ids.get(tag, 0) for tag in tags] + [0] * _TAGS_PER_PIECE
        nothing = (NO_ACTION,) * len(KINDS), (Form.INVALID,) * len(KINDS)
        return Piece(piece, tuple(ids[:_TAGS_PER_PIECE]), *nothing)


def batch_sources(sources: Sequence[EncodedSource], device: torch.device) -> SourceBatch:
    lengths = [len(source.pieces) for source in sources]
    # The first piece is the start marker, which offers nothing to copy.
    rows = [s.pieces + s.pieces[:1] * (max(lengths) - len(s.pieces)) for s in sources]
    pieces, tags, copy_ids, copy_forms = (
        torch.tensor([[piece[part] for piece in row] for row in rows], device=device)
        for part in range(len(Piece._fields))
    )
    mask = torch.arange(max(lengths)) < torch.tensor(lengths)[:, None]
    return SourceBatch(
        pieces, tags, mask.to(device), copy_ids.mT.flatten(1), copy_forms.mT.flatten(1)
    )


def batch_trees(trees: Sequence[EncodedTree], device: torch.device) -> TreeBatch:
    steps = max(len(tree.actions[0]) for tree in trees)

    def padded(rows: list[list[list[int]]], filler: int) -> Tensor:
        sides = [[side + [filler] * (steps - len(side)) for side in row] for row in rows]
        return torch.tensor(sides, device=device)

    return TreeBatch(
        padded([tree.fields for tree in trees], 0),
        padded([tree.actions for tree in trees], NO_ACTION),
    )
