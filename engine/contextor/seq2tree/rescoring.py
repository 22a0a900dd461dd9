"""Score whole trees in both directions. Candidates often begin alike, and that is computed once."""

from collections.abc import Sequence

import numpy as np
import torch

from contextor.seq2tree.features import NO_ACTION, EncodedTree, TreeBatch
from contextor.seq2tree.network import Memory, Network, log_likelihoods

_ROOT = -1


class _Trie:
    """A node is an action, after the actions of its ancestors."""

    def __init__(self) -> None:
        self._nodes: dict[tuple[int, int], int] = {}
        self.parents: list[int] = []
        self.rows: list[tuple[int, int, int, int]] = []  # Previous action, field, action, depth.

    def add(self, fields: Sequence[int], actions: Sequence[int]) -> list[int]:
        path, node, previous = [], _ROOT, NO_ACTION
        for depth, (field, action) in enumerate(zip(fields, actions, strict=True)):
            parent, node = node, self._nodes.setdefault((node, action), len(self._nodes))
            if node == len(self.rows):
                self.parents.append(parent)
                self.rows.append((previous, field, action, depth))
            path.append(node)
            previous = action
        return path


def rescore(network: Network, memory: Memory, trees: Sequence[EncodedTree]) -> list[list[float]]:
    """[trees, direction]: log-probabilities, each without the other direction's help."""
    if not trees:
        return []
    tries = [_Trie() for _ in range(network.config.directions)]
    paths = [list(map(_Trie.add, tries, tree.fields, tree.actions)) for tree in trees]
    size = max(len(trie.rows) for trie in tries)
    ancestry = np.stack([np.eye(size, dtype=np.bool_)] * len(tries))
    for visible, trie in zip(ancestry, tries, strict=True):
        for node, parent in enumerate(trie.parents):
            if parent != _ROOT:
                visible[node] |= visible[parent]
    padding = [(NO_ACTION, 0, NO_ACTION, 0)]
    rows = [trie.rows + padding * (size - len(trie.rows)) for trie in tries]
    previous, fields, actions, depths = torch.tensor([rows], device=network.device).unbind(-1)
    states = network.decoder.branches(
        network.embed(previous, fields, memory)[0],
        depths[0],
        torch.from_numpy(ancestry).to(network.device),
        memory.states,
    )
    choices = network.choices(states.flatten(0, 1)[None], fields.flatten(1), memory)
    scores = log_likelihoods(choices, TreeBatch(fields, actions), memory.source)[0].tolist()
    return [
        [sum(side[node] for node in path) for side, path in zip(scores, both, strict=True)]
        for both in paths
    ]
