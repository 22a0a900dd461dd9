"""The generator's best trees as they are, before any naming or imports."""

import ast
from collections.abc import Iterable
from typing import NamedTuple

from contextor.context.request import read
from contextor.context.symbols import Scope
from contextor.grammar.permissions import FUNCTION_BODY
from contextor.grammar.transitions import Direction
from contextor.recipes.example import Example
from contextor.seq2tree.generator import Generated, Generator
from contextor.seq2tree.proposer import Seq2Tree


class Answer(NamedTuple):
    """Code that is missing is an empty string."""

    comment: str
    reference: str
    code: str  # The best of both directions' trees.
    left_to_right: str  # The best by that direction's own search.
    right_to_left: str


def scope_of(example: Example) -> Scope:
    """Through the reader that serves the editor, so that training sees the same format."""
    if not example.above:
        return Scope()
    request = read(f"{example.above}# comment\n", example.above.count("\n"))
    assert request, example.above
    return request.scope


def answers_of(
    generator: Generator | Seq2Tree, examples: Iterable[Example], beam: int | None = None
) -> list[Answer]:
    answers = []
    for example in examples:
        results = generator.generate(example.comment, scope_of(example), FUNCTION_BODY, None, beam)
        sides = (_first([r for r in results if side in r.best_of]) for side in Direction)
        answers.append(Answer(example.comment, example.code, _first(results), *sides))
    return answers


def _first(results: list[Generated]) -> str:
    try:
        return ast.unparse(results[0].module) if results else ""
    except ValueError:
        return ""
