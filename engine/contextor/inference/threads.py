"""How many threads torch uses. By default it takes every core, and a busy one stalls the rest."""

from collections.abc import Iterator
from contextlib import contextmanager

import torch

_FOR_SMALL_MODELS = 4
_ALL = torch.get_num_threads()


def all_cores() -> int:
    """Or fewer, where the program has asked torch for very few."""
    return _ALL if torch.get_num_threads() >= _FOR_SMALL_MODELS else torch.get_num_threads()


def leave_cores_free() -> None:
    torch.set_num_threads(min(torch.get_num_threads(), _FOR_SMALL_MODELS))


@contextmanager
def every_core() -> Iterator[None]:
    before = torch.get_num_threads()
    torch.set_num_threads(all_cores())
    try:
        yield
    finally:
        torch.set_num_threads(before)
