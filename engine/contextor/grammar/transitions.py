"""Grow a tree one action at a time, left to right or right to left.

An action applies a production, writes a token, or closes a list or optional field (`REDUCE`).
Right to left visits the fields, and the items of each list, in reverse (the paper's section 3.1).

Applying an action returns a new state and leaves the old one unchanged, because the hypotheses
of a beam share their prefixes.
"""

from __future__ import annotations

from collections.abc import Iterator
from enum import IntEnum
from typing import Final, Literal, NamedTuple

from contextor.grammar.asdl import Field, Production, Tree
from contextor.grammar.tokens import Token

REDUCE: Final = "Reduce"
Action = Production | Token | Literal["Reduce"]


class Direction(IntEnum):
    LEFT_TO_RIGHT = 0
    RIGHT_TO_LEFT = 1

    @property
    def stride(self) -> int:
        return -1 if self else 1


class Frontier(NamedTuple):
    """An unfinished node, and through `parent` the unfinished nodes above it."""

    production: Production
    direction: Direction
    parent: Frontier | None = None
    closed: tuple[tuple[Tree | Token, ...], ...] = ()  # Finished fields, in the order written.
    items: tuple[Tree | Token, ...] = ()  # The open field's items, in the order written.

    @property
    def field(self) -> Field:
        done = len(self.closed)
        return self.production.fields[-1 - done if self.direction else done]

    def apply(self, action: Action) -> Frontier | Tree:
        """The next state, or the whole tree. The masks say which actions are legal."""
        if isinstance(action, Token):
            return self._add(action)
        if not isinstance(action, Production):
            return self._close(self.items)
        if action.fields:
            return Frontier(action, self.direction, self)
        return self._add(Tree(action, ()))

    def _add(self, item: Tree | Token) -> Frontier | Tree:
        if self.field.is_list:
            return self._replace(items=(*self.items, item))
        return self._close((item,))

    def _close(self, items: tuple[Tree | Token, ...]) -> Frontier | Tree:
        stride = self.direction.stride
        closed = (*self.closed, items[::stride])
        if len(closed) < len(self.production.fields):
            return Frontier(self.production, self.direction, self.parent, closed)
        tree = Tree(self.production, closed[::stride])
        return self.parent._add(tree) if self.parent else tree


def derivation(tree: Tree, direction: Direction) -> Iterator[tuple[Field, Action]]:
    """The actions that build `tree` from `Frontier(tree.production, direction)`."""
    stride = direction.stride
    for field, items in zip(tree.production.fields[::stride], tree.children[::stride], strict=True):
        for item in items[::stride]:
            if isinstance(item, Token):
                yield field, item
            else:
                yield field, item.production
                yield from derivation(item, direction)
        if field.is_list or not items:
            yield field, REDUCE
