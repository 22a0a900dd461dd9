"""What the code at a comment can refer to."""

from __future__ import annotations

from dataclasses import dataclass
from typing import NamedTuple


class Symbol(NamedTuple):
    name: str
    type: str = "unknown"
    # Keys, columns, attributes or parameters. For a list, those of its items.
    members: tuple[Symbol, ...] = ()


class Import(NamedTuple):
    name: str  # As the file uses it: `np`, `datetime`, `os.path`.
    target: str  # What that is: `numpy`, `datetime.datetime`, `os.path`.


@dataclass(frozen=True)
class Scope:
    symbols: tuple[Symbol, ...] = ()  # The nearest definition first.
    imports: tuple[Import, ...] = ()
