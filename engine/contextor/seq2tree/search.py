"""Bidirectional beam search (the paper's section 3.3).

Both directions advance together, and every hypothesis attends to the other direction's best one.
A finished hypothesis keeps its place in the beam, so a side that ends first still has a leader.
"""

from collections import ChainMap
from collections.abc import Mapping, Sequence
from functools import lru_cache
from typing import NamedTuple

import torch
from torch import Tensor

from contextor.cancellation import stop_if_unwanted
from contextor.grammar.asdl import Tree
from contextor.grammar.masks import Legal, Masks
from contextor.grammar.permissions import Allow
from contextor.grammar.reversal import Backwards, Reversed, any_field
from contextor.grammar.tokens import Token
from contextor.grammar.transitions import Action, Direction, Frontier
from contextor.seq2tree.features import NO_ACTION, EncodedSource
from contextor.seq2tree.network import Memory, legal_tables, token_forms
from contextor.seq2tree.step import Beams, Steps
from contextor.seq2tree.vocabulary import UNKNOWN, Vocabulary

# Of the margin, for those that still grow behind a finished leader: they can only fall further.
_ONCE_FINISHED = 0.5
_Growing = Frontier | Backwards
_NOTHING = Legal(frozenset(), frozenset(), False)


class Hypothesis(NamedTuple):
    state: Frontier | Backwards | Tree | Reversed | None  # None is an empty place in the beam.
    score: float = -torch.inf
    length: int = 0
    last_action: int = NO_ACTION
    parent: int = 0  # Its place in the beam before that action.


class Finished(NamedTuple):
    tree: Tree
    direction: Direction
    score: float
    length: int


class BeamSearch:
    def __init__(self, steps: Steps, vocabulary: Vocabulary, masks: Masks) -> None:
        self._steps = steps
        self._vocabulary = vocabulary
        self._masks = masks
        self._legal_row = lru_cache(maxsize=2048)(self._make_legal_row)

    def run(
        self,
        memory: Memory,
        source: EncodedSource,
        place: Allow,
        beam: int,
        margin: float = torch.inf,
    ) -> list[Finished]:
        """Hypotheses whose log-probability falls `margin` below their leader's are dropped."""
        actions = [*self._vocabulary.actions, *source.extra_ids]
        ids = ChainMap(self._vocabulary.ids, source.extra_ids)
        extra_forms = token_forms([a for a in source.extra_ids if isinstance(a, Token)])
        step = self._steps.start(memory, beam)
        empty = [Hypothesis(None)] * (beam - 1)
        sides = [[first, *empty] for first in self._first_hypotheses()]
        for steps_left in range(self._steps.config.max_steps, 0, -1):
            stop_if_unwanted()
            flat = [*sides[0], *sides[1]]
            frontiers = [h.state if isinstance(h.state, _Growing) else None for h in flat]
            if not any(frontiers):
                break
            beams = Beams(
                [h.parent for h in flat],
                [h.last_action for h in flat],
                [f.field.id if f else 0 for f in frontiers],
                [h.length + bool(f) for h, f in zip(flat, frontiers, strict=True)],
                [int(bool(f)) for f in frontiers],
            )
            legal = self._legal(frontiers, place, steps_left, ids, extra_forms)
            scores, indices = step.best(beams, [h.score for h in flat], legal)
            sides = [
                _advance(side, values, [divmod(n, step.actions) for n in numbers], actions, margin)
                for side, values, numbers in zip(sides, scores, indices, strict=True)
            ]
        return [
            Finished(tree, direction, hypothesis.score, hypothesis.length)
            for direction in Direction
            for hypothesis in sides[direction]
            if (tree := self._tree_of(hypothesis, place))
        ]

    def _first_hypotheses(self) -> list[Hypothesis]:
        config, grammar = self._steps.config, self._vocabulary.grammar
        first, second = (Hypothesis(Frontier(grammar.root, side), 0.0) for side in Direction)
        if config.order == "reversed":
            second = Hypothesis(Backwards(grammar.root, any_field(grammar)), 0.0)
        return [first, second if config.is_bidirectional else Hypothesis(None)]

    def _tree_of(self, hypothesis: Hypothesis, place: Allow) -> Tree | None:
        if isinstance(state := hypothesis.state, Reversed):
            return state.tree(self._vocabulary.grammar.root, self._masks, place)
        return state if isinstance(state, Tree) else None

    def _legal(
        self,
        frontiers: Sequence[_Growing | None],
        place: Allow,
        steps_left: int,
        ids: Mapping[Action, int],
        extra_forms: Tensor,
    ) -> Tensor:  # [direction * beam, actions]
        legal = [self._allowed(frontier, place, steps_left) for frontier in frontiers]
        known, forms = map(torch.cat, zip(*map(self._legal_row, legal), strict=True))
        rows = torch.cat([known, forms[:, extra_forms]], 1)
        for index, frontier in enumerate(frontiers):
            for token in self._masks.taken(frontier) if isinstance(frontier, Frontier) else ():
                rows[index, ids[token]] = False
        return rows

    def _allowed(self, state: _Growing | None, place: Allow, steps_left: int) -> Legal:
        if isinstance(state, Frontier):
            return self._masks.legal(state, place, steps_left)
        return self._masks.anything if state else _NOTHING

    def _make_legal_row(self, legal: Legal) -> tuple[Tensor, Tensor]:
        known, forms = legal_tables([legal], self._vocabulary)
        known[:, [self._vocabulary.ids[token] for token in UNKNOWN.values()]] = False
        return known, forms


def _advance(
    side: list[Hypothesis],
    scores: list[float],
    choices: list[tuple[int, int]],
    actions: list[Action],
    margin: float,
) -> list[Hypothesis]:
    is_leader_growing = isinstance(side[choices[0][0]].state, _Growing)
    growing_margin = margin if is_leader_growing else margin * _ONCE_FINISHED
    advanced = []
    for score, (place, action) in zip(scores, choices, strict=True):
        parent = side[place]
        is_growing = isinstance(parent.state, _Growing)
        if not score > scores[0] - (growing_margin if is_growing else margin):
            advanced.append(Hypothesis(None))
        elif isinstance(parent.state, _Growing):
            state = parent.state.apply(actions[action])
            advanced.append(Hypothesis(state, score, parent.length + 1, action, place))
        else:
            advanced.append(parent._replace(parent=place))
    return advanced
