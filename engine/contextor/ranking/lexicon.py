"""How well a piece of code accounts for a comment's words: IBM model 1, from code to words.

The generator gives the probability of the code, which favours leaving half of a request out.
This is the other direction, which doesn't.
"""

import ast
import math
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

from contextor.checks.libraries import LIBRARIES
from contextor.checks.names import BUILTINS
from contextor.recipes.corpus import SLOT, Recipe
from contextor.retrieval.terms import phrasing_terms

_NOTHING = ""  # The part of every piece of code that accounts for filler words.
_PLAIN = (ast.Module, ast.Expr, ast.Call, ast.expr_context, ast.arguments, ast.arg, ast.BinOp)
_ROUNDS = 5
_SMALLEST = 0.002
_BACKGROUND = 0.15


class Lexicon(NamedTuple):
    terms_of: dict[str, dict[str, float]]  # For each part of code, each term's probability.
    frequencies: dict[str, float]

    def support(self, terms: Iterable[str], module: ast.Module) -> float:
        """The log of how much likelier the terms are under this code than under any."""
        rows = [self.terms_of.get(part, {}) for part in _parts(module)]
        return sum(
            math.log(_BACKGROUND + sum(row.get(term, 0) for row in rows) / len(rows) / frequency)
            for term in terms
            if (frequency := self.frequencies.get(term))
        )


def learn_lexicon(recipes: Sequence[Recipe]) -> Lexicon:
    pairs = [
        (parts, sorted(phrasing_terms(phrasing)))
        for recipe in recipes
        for parts in [_parts(ast.parse(recipe.code))]
        for phrasing in recipe.phrasings
    ]
    table: dict[str, dict[str, float]] = defaultdict(dict)
    for _ in range(_ROUNDS):
        counts: dict[str, dict[str, float]] = defaultdict(lambda: defaultdict(float))
        for parts, terms in pairs:
            for term in terms:
                shares = [table[part].get(term, 1) for part in parts]
                total = sum(shares)
                for part, share in zip(parts, shares, strict=True):
                    counts[part][term] += share / total
        for part, row in counts.items():
            total = sum(row.values())
            table[part] = {term: count / total for term, count in row.items()}
    seen = Counter(term for _, terms in pairs for term in terms)
    all_terms = seen.total()
    return Lexicon(
        {a: {t: round(p, 3) for t, p in row.items() if p >= _SMALLEST} for a, row in table.items()},
        {term: float(f"{(count + 3) / all_terms:.2g}") for term, count in seen.items()},
    )


def _parts(module: ast.Module) -> list[str]:
    labels = (label for node in ast.walk(module) for label in _labels(node))
    return [_NOTHING, *sorted({label for label in labels if not SLOT.search(label)})]


def _labels(node: ast.AST) -> Iterator[str]:
    match node:
        case ast.Name():
            if node.id in BUILTINS or node.id in LIBRARIES:
                yield node.id
        case ast.Attribute():
            yield node.attr
        case ast.Constant():
            yield repr(node.value)
        case ast.keyword(value=ast.Constant(value=bool() | int() as value)):
            yield f"{node.arg}={value}"
        case ast.keyword():
            yield f"{node.arg}="
        case ast.comprehension():
            yield from ["comprehension if"] * bool(node.ifs)
        case ast.Subscript(slice=ast.Constant(value=int()) | ast.UnaryOp() as index):
            yield f"[{ast.unparse(index)}]"
        case ast.Slice():
            yield ":".join("n" * bool(end) for end in (node.lower, node.upper, node.step))
        case _ if not isinstance(node, _PLAIN):
            yield type(node).__name__
