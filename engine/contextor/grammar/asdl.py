"""Read a grammar file into productions, fields and types."""

from __future__ import annotations

import ast
import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import NamedTuple

from contextor.grammar.tokens import TERMINALS, Token

_BOUNDS = {"": (1, False), "?": (0, False), "*": (0, True), "+": (1, True), "++": (2, True)}


@dataclass(frozen=True, eq=False)
class Field:
    id: int
    name: str
    type: str
    minimum: int
    is_list: bool


@dataclass(frozen=True, eq=False)
class Production:
    name: str  # `Tuple.target`
    kind: str  # `Tuple`
    fields: tuple[Field, ...]
    fixed: dict[str, object]

    def __repr__(self) -> str:
        return self.name


class Tree(NamedTuple):
    production: Production
    children: tuple[tuple[Tree | Token, ...], ...]  # For each field, its items in source order.


class Grammar:
    def __init__(self, text: str) -> None:
        self.text = text
        self.fields: list[Field] = []
        self.productions: dict[str, Production] = {}
        self._alternatives: dict[str, list[Production | str]] = {}
        rules = re.split(r"^(\w+) =", re.sub(r"--.*", "", text), flags=re.MULTILINE)[1:]
        for name, rule in zip(rules[::2], rules[1::2], strict=True):
            self._alternatives[name] = [self._alternative(part.strip()) for part in rule.split("|")]
        self.root = self.productions["Module"]
        choices = {name: list(self._expand(name)) for name in [*self._alternatives, *TERMINALS]}
        self.productions_of = {
            name: tuple(c for c in found if isinstance(c, Production))
            for name, found in choices.items()
        }
        self.terminals_of = {
            name: tuple(c for c in found if isinstance(c, str)) for name, found in choices.items()
        }

    def _alternative(self, text: str) -> Production | str:
        name, bracket, inside = text.removesuffix(")").partition("(")
        if not bracket:
            return name
        fields, fixed = [], {}
        for part in filter(None, map(str.strip, inside.split(","))):
            if "=" in part:
                key, value = part.split("=")
                fixed[key] = ast.literal_eval(value)
                continue
            marked_type, field_name = part.split()
            type_ = marked_type.rstrip("?*+")
            bounds = _BOUNDS[marked_type.removeprefix(type_)]
            fields.append(Field(len(self.fields), field_name, type_, *bounds))
            self.fields.append(fields[-1])
        self.productions[name] = Production(name, name.partition(".")[0], tuple(fields), fixed)
        return self.productions[name]

    def _expand(self, choice: Production | str) -> Iterator[Production | str]:
        if isinstance(choice, Production) or choice in TERMINALS:
            yield choice
        else:
            for alternative in self._alternatives[choice]:
                yield from self._expand(alternative)


@cache
def python_grammar() -> Grammar:
    """The grammar that new models are trained on. A checkpoint carries its own copy."""
    return Grammar(Path(__file__).with_name("python.asdl").read_text("utf-8"))
