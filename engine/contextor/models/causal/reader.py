"""Keep what a network has read, as a trunk with branches, so that no token is read twice.

The trunk is the prompt. Branches are the ways in which it may go on: a search's beams, or other
sources' code to be scored. They lie one after another in one cache, and a mask shows each token
only its own ancestors, so a step of the search copies nothing and reads all its beams at once.
"""

from collections.abc import Mapping, Sequence
from itertools import takewhile
from typing import NamedTuple, Protocol, TypeVar

import numpy as np
from numpy.typing import NDArray

from contextor.cancellation import stop_if_unwanted

Floats = NDArray[np.float32]
Key = TypeVar("Key")
_TRUNK = -1
_ROWS_AT_ONCE = 48


class Reading(NamedTuple):
    """Tokens to put into the cache from `start` on, in place of whatever is there."""

    start: int
    tokens: Sequence[int]
    positions: Sequence[int]
    visible: NDArray[np.bool_]  # [tokens, start + tokens]
    rows: Sequence[int]  # The tokens whose successors' probabilities are wanted.


class Network(Protocol):
    most_tokens: int  # That its cache holds.
    chunk: int  # Tokens of a prompt that are read between two chances to stop.
    read_ahead: int  # So few more tokens cost little to read along with a search's step.
    can_branch: bool  # If not, it is only ever given one chain of tokens.
    can_rewind: bool  # If not, it is given only a `start` of 0 or of its whole cache.

    def read(self, reading: Reading) -> Floats:  # [rows, vocabulary], log-probabilities
        ...


class Branch(NamedTuple):
    tokens: Sequence[int]  # They follow the trunk.
    count: int = 1  # type: ignore[assignment]  # How many of the last ones' successors are wanted.


class Reader:
    def __init__(self, network: Network) -> None:
        self.network = network
        self._chain: list[int] = []  # The cache's first tokens, each of which follows the last.
        self._trunk: list[int] = []
        self._children: dict[tuple[int, int], int] = {}  # By parent and token.
        self._paths: list[list[int]] = []  # For each token of a branch: its ancestors and itself.

    def begin(self, trunk: Sequence[int]) -> None:
        """Forgets the branches. What the trunk shares with the last one is not read again."""
        self._trunk, self._children, self._paths = list(trunk), {}, []

    def log_probabilities(self, branches: Sequence[Branch]) -> list[Floats]:
        """For each branch, [count, vocabulary]."""
        if not self.network.can_branch:
            return [self._follow([*self._trunk, *tokens], count) for tokens, count in branches]
        room = self.network.most_tokens - len(self._trunk)
        if len(branches) > 1 and sum(len(branch.tokens) for branch in branches) > room:
            return [self.log_probabilities([branch])[0] for branch in branches]
        if len(self._paths) + sum(len(branch.tokens) for branch in branches) > room:
            self.begin(self._trunk)
        if self._chain != self._trunk:
            self._follow(self._trunk, 0)
        try:
            return self._branch_out(branches)
        except BaseException:  # The cache may lack the new tokens.
            self.begin(self._trunk)
            raise

    def _follow(self, tokens: Sequence[int], count: int) -> Floats:
        chain, network = self._chain, self.network
        kept = min(shared_length(tokens, chain), len(tokens) - count)
        if network.can_branch:
            # The same chunks whatever was read before, and so the same rounding errors.
            kept -= kept % network.chunk
        del chain[kept if network.can_rewind or kept == len(chain) else 0 :]
        while True:
            start = len(chain)
            is_last = len(tokens) - start <= network.chunk + count
            end = len(tokens) if is_last else start + network.chunk
            if start == end:
                return np.empty((0, 0), np.float32)
            stop_if_unwanted()
            visible = np.tri(end - start, end, start, np.bool_)
            rows = range(end - start - count * is_last, end - start)
            result = network.read(
                Reading(start, tokens[start:end], range(start, end), visible, rows)
            )
            chain += tokens[start:end]
            if is_last:
                return result

    def _branch_out(self, branches: Sequence[Branch]) -> list[Floats]:
        stop_if_unwanted()
        base, first, new = len(self._trunk), len(self._paths), list[int]()
        wanted = [self._grow(branch, first, new) for branch in branches]
        paths = self._paths[first:]
        visible = np.zeros((len(new), base + len(self._paths)), np.bool_)
        visible[:, :base] = True
        for row, path in zip(visible[:, base:], paths, strict=True):
            row[path] = True
        rows = sorted({node - first for nodes in wanted for node in nodes})
        positions = [base + len(path) - 1 for path in paths]
        result = self.network.read(Reading(base + first, new, positions, visible, rows))
        places = (np.searchsorted(rows, np.array(nodes) - first) for nodes in wanted)
        # A slice copies nothing.
        return [result[p[0] : p[-1] + 1] if p[-1] - p[0] < len(p) else result[p] for p in places]

    def _grow(self, branch: Branch, first_new: int, new: list[int]) -> list[int]:
        """The branch's last nodes. Those are read again, since no probabilities are kept."""
        node, tokens = _TRUNK, branch.tokens
        for number, token in enumerate(tokens):
            oldest = first_new if number >= len(tokens) - branch.count else 0
            if self._children.get((node, token), _TRUNK) < oldest:
                self._children[node, token] = len(self._paths)
                self._paths.append([*(self._paths[node] if number else ()), len(self._paths)])
                new.append(token)
            node = self._children[node, token]
        return self._paths[node][-branch.count :]

    def scores(self, continuations: Sequence[Sequence[int]]) -> list[list[float]]:
        """The log-probability of each token but the first, for tokens that follow the trunk."""
        wholes = [tuple(tokens) for tokens in continuations]
        beginnings = (own[:end] for own in wholes for end in range(0, len(own), _ROWS_AT_ONCE))
        ordered = sorted({*wholes, *beginnings} - {()})
        scores: dict[tuple[int, ...], list[float]] = {(): []}
        previous = dict(zip(ordered, [(), *ordered], strict=False))
        # What one shares with the one before it is scored once.
        known = {own: max(shared_length(own, previous[own]) - 1, 0) for own in ordered}
        for group in _in_groups({own: len(own) - 1 - known[own] for own in ordered}):
            read = self.log_probabilities([Branch(own[:-1], count) for own, count in group])
            for (own, count), rows in zip(group, read, strict=True):
                new = rows[np.arange(count), own[-count:]].tolist()
                scores[own] = scores[previous[own]][: known[own]] + new
        return [scores[own] for own in wholes]


def _in_groups(counts: Mapping[Key, int]) -> list[list[tuple[Key, int]]]:
    """Probabilities take much memory, and are slow once they outgrow the processor's cache."""
    groups: list[list[tuple[Key, int]]] = []
    for key, count in counts.items():
        if not groups or sum(each for _, each in groups[-1]) + count > _ROWS_AT_ONCE:
            groups.append([])
        groups[-1].append((key, count))
    return groups


def shared_length(first: Sequence[int], second: Sequence[int]) -> int:
    pairs = zip(first, second, strict=False)
    return sum(1 for _ in takewhile(lambda pair: pair[0] == pair[1], pairs))
