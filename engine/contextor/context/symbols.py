"""What the code at a comment can refer to."""

from __future__ import annotations

from dataclasses import dataclass
from typing import NamedTuple

from tree_sitter import Node


class Symbol(NamedTuple):
    name: str
    type: str = "unknown"
    # Keys, columns, attributes or parameters. For a list, those of its items.
    members: tuple[Symbol, ...] = ()
    result: Symbol | None = None  # What calling it gives.
    parameter_list: str = ""  # As written, less a method's `self`. Empty if that isn't known.
    sample: str = ""  # The start of a string's literal value.
    is_guess: bool = False  # A hint for the model, too weak to reject code on.
    definition: Node | None = None  # Of a function or class that the file defines.
    class_name: str = ""  # Of an instance, or of a list's items, as the file writes it.

    def member(self, name: str) -> Symbol:
        return next((member for member in self.members if member.name == name), UNKNOWN)


UNKNOWN = Symbol("")


class Import(NamedTuple):
    name: str  # As the file uses it: `np`, `datetime`, `os.path`.
    target: str  # What that is: `numpy`, `datetime.datetime`, `os.path`.


@dataclass(frozen=True)
class Scope:
    symbols: tuple[Symbol, ...] = ()  # The nearest definition first.
    imports: tuple[Import, ...] = ()

    @property
    def names(self) -> set[str]:
        """Those that code may begin an expression with."""
        dotted = [*(s.name for s in self.symbols), *(i.name for i in self.imports)]
        return {name.partition(".")[0] for name in dotted}
