"""Choose values for a recipe's slots from a comment and its scope, and write them into its code."""

import ast
from collections.abc import Iterable, Iterator, Mapping
from functools import cache
from itertools import combinations, product
from typing import NamedTuple

from contextor.context.known_types import DATES, DICTS, LISTS, NUMBERS, TEXTS
from contextor.context.linking import FILLERS
from contextor.context.mentions import Mention, Mentions
from contextor.context.symbols import Symbol
from contextor.context.words import NUMBER_WORDS, name_words
from contextor.grammar.tokens import is_identifier
from contextor.recipes.corpus import SLOT, Recipe, Slot, fill
from contextor.retrieval.terms import stem, word_terms

_OPTIONS = 3  # For each slot.
_UNMENTIONED = 6  # How many of the nearest variables a comment may mean without naming them.
_CALLABLE = ("function", "class")
_OUT_OF_ORDER = 0.25
_ALSO_FITS = {
    **dict.fromkeys(("str", "file", "url"), TEXTS),
    **dict.fromkeys(("file", "folder"), (*TEXTS, "path")),
    **dict.fromkeys(NUMBERS, NUMBERS),
    **dict.fromkeys(LISTS, ("list", "tuple")),
    **dict.fromkeys(DICTS, DICTS),
    **dict.fromkeys(DATES, DATES),
    **dict.fromkeys(("array", "matrix"), ("array", "matrix")),
    "list": (*LISTS, "tuple", "set"),
    "nested": ("list", "pairs"),
    "pairs": ("list", "nested"),
    "function": ("class",),
}


class Value(NamedTuple):
    text: str
    positions: frozenset[int]  # The words of the comment that give it.
    fit: float


class Filling(NamedTuple):
    values: dict[str, Value]
    fit: float

    @property
    def positions(self) -> set[int]:
        return {position for value in self.values.values() for position in value.positions}

    @property
    def guesses(self) -> int:
        """Plain words that were taken for keys, strings or new names."""
        return sum(bool(value.positions) and value.fit < 0.5 for value in self.values.values())


class SlotOptions:
    """What one comment offers. Many recipes ask for the same kind of variable."""

    def __init__(self, mentions: Mentions) -> None:
        self.mentions = mentions
        self.variables = cache(lambda slot: _best(_variables(slot, mentions)))
        self._kinds = {kind for kind in "KSNT" if any(_literals(kind, frozenset(), mentions))}

    def may_fill(self, recipe: Recipe) -> bool:
        return all(
            self.variables(slot) if name[0] == "V" else name[0] in self._kinds
            for name, slot in recipe.slots.items()
        )


def fillings(
    recipe: Recipe, phrasing: str, terms: frozenset[str], offered: SlotOptions
) -> list[Filling]:
    """Best first. The words of `phrasing`, whose terms are `terms`, are not taken for values."""
    options = [
        offered.variables(slot)
        if name[0] == "V"
        else _best(_literals(name[0], terms, offered.mentions))
        for name, slot in recipe.slots.items()
    ]
    order = [name for name in SLOT.findall(phrasing) if name in recipe.slots]
    results = []
    for chosen in product(*options):
        if any(a.positions & b.positions or a[:2] == b[:2] for a, b in combinations(chosen, 2)):
            continue
        values = dict(zip(recipe.slots, chosen, strict=True))
        places = [min(values[name].positions) for name in order if values[name].positions]
        swaps = sum(first > second for first, second in combinations(places, 2))
        misfit = sum(1 - value.fit for value in chosen) + _OUT_OF_ORDER * swaps
        results.append(Filling(values, -misfit))
    return sorted(results, key=lambda filling: -filling.fit)


def filled(code: str, filling: Filling) -> ast.Module:
    """In the tree, not the text, so that a user's string can never become code."""
    values = {name: value.text for name, value in filling.values.items()}
    module = ast.parse(code)
    _Filler(values).visit(module)
    return ast.fix_missing_locations(module)


class _Filler(ast.NodeTransformer):
    def __init__(self, values: Mapping[str, str]) -> None:
        self._values = values

    def visit(self, node: ast.AST) -> ast.AST:
        if isinstance(node, ast.Name) and node.id in self._values:
            if node.id[0] in "KS" and not is_identifier(self._values[node.id]):
                raise ValueError("that text is not a name")
            new = ast.parse(self._values[node.id], mode="eval").body
            if isinstance(new, ast.Name | ast.Attribute):
                new.ctx = node.ctx
            return new
        for field in ("value", "attr", "arg", "name", "id"):
            if isinstance(text := getattr(node, field, None), str):
                setattr(node, field, fill(text, self._values))
                if field != "value" and not is_identifier(getattr(node, field)):
                    raise ValueError("that text is not a name")
        return self.generic_visit(node)


def _best(values: Iterable[Value]) -> list[Value]:
    return sorted(values, key=lambda value: -value.fit)[:_OPTIONS]


def _variables(slot: Slot, mentions: Mentions) -> Iterator[Value]:
    owners = [mention.owner for mention in mentions.of_members.values() if mention.owner]
    linked = [mention.symbol for mention in mentions.of_symbols.values()]
    for symbol in dict.fromkeys([*linked, *owners, *mentions.symbols[:_UNMENTIONED]]):
        places = _places(symbol, mentions.of_symbols)
        is_exact = any(mentions.of_symbols[position].is_exact for position in places)
        fit = 0.8 if is_exact else 0.7 if places else 0.6 if symbol in owners else 0.2
        if symbol.type == slot.type or (slot.type == "any" and symbol.type not in _CALLABLE):
            fit += 0.2
        elif symbol.type in _ALSO_FITS.get(slot.type or "", ()):
            fit += 0.1
        elif symbol.type != "unknown":
            continue
        if symbol.members and not {m.name for m in symbol.members} >= set(slot.members):
            continue
        own = {stem(word)[:4] for word in name_words(symbol.name)}
        is_usual_name = any(stem(choice)[:4] in own for choice in slot.choices)
        yield Value(symbol.name, places, fit + 0.3 * is_usual_name)
    for position, word in enumerate(mentions.words):
        if word.kind in ("name", "code") and position not in mentions.of_symbols:
            yield Value(word.text, frozenset([position]), 0.7)
        elif word.kind == "number" and slot.type in (*NUMBERS, "any"):
            yield Value(word.text, frozenset([position]), 0.6)
        elif word.kind == "string" and slot.type in (*TEXTS, "folder", "any"):
            yield Value(repr(word.text), frozenset([position]), 0.6)


def _literals(kind: str, terms: frozenset[str], mentions: Mentions) -> Iterator[Value]:
    if kind == "K":
        for member in dict.fromkeys(mention.symbol for mention in mentions.of_members.values()):
            yield Value(member.name, _places(member, mentions.of_members), 1)
    for position, word in enumerate(mentions.words):
        here = frozenset([position])
        is_spare = word.text not in FILLERS and terms.isdisjoint(word_terms(word))
        if kind == "N":
            if word.kind == "number" or (word.text in NUMBER_WORDS and word.kind == "word"):
                yield Value(word_terms(word)[0] if word.kind == "word" else word.text, here, 1)
        elif kind == "K" and position in mentions.of_members:
            continue
        elif word.kind == ("name" if kind == "T" else "string"):
            yield Value(word.text, here, 1 if kind != "K" else 0.8)
        elif word.kind == "name" or (word.kind == "word" and is_spare and word.text.isidentifier()):
            is_a_variable = position in mentions.of_symbols and kind != "T"
            yield Value(word.text, here, 0.1 if is_a_variable else 0.4)


def _places(symbol: Symbol, mentions: Mapping[int, Mention]) -> frozenset[int]:
    return frozenset(p for p, mention in mentions.items() if mention.symbol.name == symbol.name)
