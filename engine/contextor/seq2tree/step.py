"""The network's part of one step of the beam search, from the last actions to the best next ones.

A step reads its inputs from tensors that it owns and never asks the host for anything. With fixed
shapes, a GPU can therefore replay it as one graph.
"""

from collections.abc import Sequence
from functools import partial
from typing import NamedTuple

import torch
from torch import Tensor
from torch.nn.functional import pad

from contextor.grammar.tokens import KINDS, Form
from contextor.inference.graphs import captured, overwrite
from contextor.seq2tree.features import NO_ACTION, SourceBatch
from contextor.seq2tree.network import Memory, Network

SOURCE_LENGTHS = (64, 256)  # With fixed shapes, a source is padded to one of these.
_LEAST = -69.0  # A log-probability. `exp` is many times slower where it underflows.


class Beams(NamedTuple):
    """One number for each hypothesis, the left-to-right ones first."""

    parents: Sequence[int]  # Its place in its direction's beam at the last step.
    previous: Sequence[int]
    fields: Sequence[int]
    lengths: Sequence[int]  # With the action that it is about to take.
    is_growing: Sequence[int]


class Step:
    def __init__(self, network: Network, memory: Memory, beam: int) -> None:
        self._network, self._memory, self._beam = network, memory, beam
        source, device = memory.source, network.device
        self._stepper = network.decoder.start(memory.states, source.mask, beam)
        # Any place in the source may offer a token that the vocabulary lacks.
        self.actions = network.actions.num_embeddings + source.copy_ids.shape[1]
        self._beams = torch.zeros(len(Beams._fields), 2, beam, dtype=torch.long, device=device)
        self._scores = torch.zeros(2 * beam, 1, device=device)
        self._legal = torch.zeros(2 * beam, self.actions, dtype=torch.bool, device=device)
        self._number = torch.zeros(1, dtype=torch.long, device=device)
        self._taken = 0
        # A place that offers nothing has no probability to add, so any action will do for it.
        self._offered = source.copy_ids[0].clamp(min=0)
        self._offers_the_same = (self._offered[:, None] == self._offered).float()
        self._embedded = _embedded_actions(network, memory, self.actions)
        self.state = [memory.states, source.copy_ids, source.copy_forms, *self._stepper.state]
        self.state += [self._offered, self._offers_the_same, self._embedded]

    def best(
        self,
        beams: Beams,
        scores: Sequence[float],
        legal: Tensor,  # [direction * beam, up to `actions`], True = allowed
    ) -> tuple[list[list[float]], list[list[int]]]:
        """For each direction: the new scores, and parent * `actions` + action."""
        self._beams.copy_(torch.tensor(beams).view_as(self._beams))
        self._scores.copy_(torch.tensor(scores)[:, None])
        self._legal.copy_(pad(legal, (0, self.actions - legal.shape[1])))
        self._number.fill_(self._taken)
        self._taken += 1
        values, indices = self._run().tolist()
        return values, [list(map(int, side)) for side in indices]

    def _run(self) -> Tensor:
        return self._compute(self._taken)

    def _compute(self, window: int) -> Tensor:  # [value or index, direction, beam]
        network, memory = self._network, self._memory
        parents, previous, fields, lengths, is_growing = self._beams
        inputs = network.with_place(self._embedded[previous], fields)
        states = self._stepper.step(inputs, parents, lengths[:, 0], self._number, window)
        generate, copy = network.choices(states.flatten(0, 1)[None], fields.view(1, -1), memory)
        # An action's probability is the sum of its ways.
        scores = pad(generate[0], (0, copy.shape[2]), value=_LEAST)
        copied = (copy[0].clamp(min=_LEAST).exp_() @ self._offers_the_same).log_()
        scores.index_copy_(1, self._offered, copied.logaddexp(scores[:, self._offered]))
        scores = scores.where(self._legal, -torch.inf)
        # A hypothesis that can't grow competes once more, unchanged, through column 0.
        scores[:, 0].masked_fill_(is_growing.flatten() == 0, 0)
        best = scores.add_(self._scores).view(2, -1).topk(self._beam)
        return torch.stack([best.values, best.indices.float()])  # Exact: they are far below 2**24.


class FixedStep(Step):
    """One serves every source of its padded length."""

    def __init__(self, network: Network, memory: Memory, beam: int) -> None:
        super().__init__(network, memory, beam)
        self._replay = captured(partial(self._compute, network.config.max_steps), self.state)

    def restart(self, memory: Memory) -> None:
        overwrite(self.state, Step(self._network, memory, self._beam).state)
        self._taken = 0

    def _run(self) -> Tensor:
        return self._replay()


class Steps:
    """On a CPU the padding of fixed shapes would only cost time."""

    def __init__(self, network: Network, has_fixed_shapes: bool) -> None:
        self._network, self._has_fixed_shapes = network, has_fixed_shapes
        self.config = network.config
        self._fixed: dict[tuple[int, int], FixedStep] = {}

    def start(self, memory: Memory, beam: int) -> Step:
        if not self._has_fixed_shapes:
            return Step(self._network, memory, beam)
        length = min(n for n in SOURCE_LENGTHS if n >= memory.states.shape[1])
        memory = _padded(memory, length)
        if (length, beam) not in self._fixed:
            self._fixed[length, beam] = FixedStep(self._network, memory, beam)
        self._fixed[length, beam].restart(memory)
        return self._fixed[length, beam]


def _embedded_actions(network: Network, memory: Memory, count: int) -> Tensor:
    """[count + 1, hidden]. NO_ACTION, which is -1, finds the last row, of zeros."""
    table, offered = network.actions.weight, memory.source.copy_ids
    table = pad(table, (0, 0, 0, count + 1 - len(table)))
    return table.index_put_([offered], network.embed_actions(offered, memory))


def _padded(memory: Memory, length: int) -> Memory:
    source, extra = memory.source, length - memory.states.shape[1]

    def by_kind(values: Tensor, filler: int) -> Tensor:
        return pad(values.unflatten(1, (len(KINDS), -1)), (0, extra), value=filler).flatten(1)

    return Memory(
        pad(memory.states, (0, 0, 0, extra)),
        SourceBatch(
            pad(source.pieces, (0, extra)),
            pad(source.tags, (0, 0, 0, extra)),
            pad(source.mask, (0, extra)),
            by_kind(source.copy_ids, NO_ACTION),
            by_kind(source.copy_forms, Form.INVALID),
        ),
    )
