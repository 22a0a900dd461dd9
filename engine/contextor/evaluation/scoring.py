"""The few figures that a training run logs and selects on."""

import ast
from collections.abc import Sequence
from typing import NamedTuple

from contextor.context.compiling import compiles, parse_quietly
from contextor.evaluation.answers import Answer
from contextor.evaluation.bleu import corpus_bleu


class Scores(NamedTuple):
    rows: int
    bleu: float
    exact_match: float  # The same tree, in per cent.
    validity: float  # Compiles as the body of a function, in per cent.


def score(answers: Sequence[Answer]) -> Scores:
    references, codes = [a.reference for a in answers], [a.code for a in answers]
    same = sum(answer.code == ast.unparse(parse_quietly(answer.reference)) for answer in answers)
    rows, valid = len(answers), sum(map(_is_valid, codes))
    figures = corpus_bleu(references, codes), 100 * same / rows, 100 * valid / rows
    return Scores(rows, *(round(figure, 2) for figure in figures))


def _is_valid(code: str) -> bool:
    return compiles("def f():\n " + code.replace("\n", "\n "))
