"""Plain reversal: the left-to-right actions, last one first (the baseline of the paper's Table 7).

A node then comes after its children, so nothing says which field is open and no mask can guide the
writing. A finished sequence is checked by growing its tree from the front.
"""

from __future__ import annotations

from typing import NamedTuple

from contextor.grammar.asdl import Field, Grammar, Production, Tree
from contextor.grammar.masks import Masks
from contextor.grammar.permissions import Allow
from contextor.grammar.tokens import Token, form_of
from contextor.grammar.transitions import REDUCE, Action, Direction, Frontier, derivation


def any_field(grammar: Grammar) -> Field:
    """Stands where a reversed sequence has no field. Its id follows the grammar's own."""
    return Field(len(grammar.fields), "any", "any", 0, False)


class Reversed(NamedTuple):
    """A finished sequence, which may not be a tree."""

    actions: tuple[Action, ...]

    def tree(self, root: Production, masks: Masks, place: Allow) -> Tree | None:
        state: Frontier | Tree = Frontier(root, Direction.LEFT_TO_RIGHT)
        for steps_left, action in reversed(list(enumerate((REDUCE, *self.actions), 1))):
            if isinstance(state, Tree) or not _is_legal(action, state, masks, place, steps_left):
                return None
            state = state.apply(action)
        return state if isinstance(state, Tree) else None


class Backwards(NamedTuple):
    """An unfinished sequence. The root's production ends it."""

    root: Production
    field: Field
    actions: tuple[Action, ...] = ()

    def apply(self, action: Action) -> Backwards | Reversed:
        if action is self.root:
            return Reversed(self.actions)
        return self._replace(actions=(*self.actions, action))


def reversed_derivation(tree: Tree, grammar: Grammar) -> list[tuple[Field, Action]]:
    """The root's last `REDUCE` goes without saying, so both directions take as many steps."""
    *actions, _ = (action for _, action in derivation(tree, Direction.LEFT_TO_RIGHT))
    field = any_field(grammar)
    return [(field, action) for action in (*reversed(actions), tree.production)]


def _is_legal(action: Action, at: Frontier, masks: Masks, place: Allow, steps_left: int) -> bool:
    legal = masks.legal(at, place, steps_left)
    if isinstance(action, Token):
        return form_of(action) in legal.forms and action not in masks.taken(at)
    return action in legal.productions if isinstance(action, Production) else legal.can_reduce
