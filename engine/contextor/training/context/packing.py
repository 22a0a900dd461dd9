"""Pack examples into rows of one length. None sees another, and no review sees its request."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor

from contextor.training.context.examples import Tokens

_OPEN_ROWS = 24


class Emphasis(NamedTuple):
    """Weights in the loss, where the answer has 1."""

    file: float = 0
    review: float = 0


Row = list[tuple[Tokens, Emphasis]]


class Packed(NamedTuple):
    """Each is [batch, steps]."""

    ids: Tensor
    positions: Tensor
    first: Tensor  # Of the token's example.
    hidden_from: Tensor
    hidden_to: Tensor
    weights: Tensor  # Of the next token in the loss.

    def mask(self) -> Callable[[Tensor, Tensor, Tensor, Tensor], Tensor]:
        """In the form that flex attention takes."""
        first, hidden_from, hidden_to = self.first, self.hidden_from, self.hidden_to

        def sees(row: Tensor, _head: Tensor, query: Tensor, key: Tensor) -> Tensor:
            is_shown = (key < hidden_from[row, query]) | (key >= hidden_to[row, query])
            return (key <= query) & (key >= first[row, query]) & is_shown

        return sees


def into_rows(examples: Row, length: int) -> list[Row]:
    """Each goes into the first of the latest rows that has room."""
    rows, room = list[Row](), list[int]()
    for example in examples:
        size, latest = len(example[0].ids), range(max(len(rows) - _OPEN_ROWS, 0), len(rows))
        number = next((n for n in latest if room[n] >= size), len(rows))
        if number == len(rows):
            rows.append([])
            room.append(length)
        rows[number].append(example)
        room[number] -= size
    return rows


def packed(rows: Sequence[Row], count: int, length: int, device: torch.device) -> Packed:
    """Padded to `count` rows, so that a compiled network meets one shape."""
    numbers, weights = np.zeros((5, count, length), np.int64), np.zeros((count, length), "f")
    numbers[2] = np.arange(length)  # Padding sees itself.
    for number, row in enumerate(rows):
        start = 0
        for (tokens, ends), emphasis in row:
            file, request, answer, code, end = ends.tolist()
            ids, positions, first, hidden_from, hidden_to = numbers[:, number, start : start + end]
            ids[:], first[:] = tokens, start
            positions[:answer], positions[answer:] = range(answer), range(file, file + end - answer)
            hidden_from[answer:], hidden_to[answer:] = start + file, start + answer
            own = weights[number, start : start + end]
            own[: file - 1], own[request : answer - 1] = emphasis.file, 1
            if code > answer:
                own[answer : code - 1] = emphasis.review / 2
                own[code - 1 : end - 1] = emphasis.review
            start += end
    return Packed(*(torch.from_numpy(array).to(device) for array in (*numbers, weights)))
