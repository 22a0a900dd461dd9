"""Adjust a source's score by how well the finished code fits its comment and file."""

import ast

from contextor.candidate import Candidate
from contextor.checks.finishing import Finished
from contextor.checks.surroundings import Surroundings

_STRANGE_MEMBER = 0.5
_UNDEFINED_WORD = 0.3
_IGNORED_MENTION = 0.3
_CONFIDENT = 0.4


def rank_score(candidate: Candidate, finished: Finished, around: Surroundings) -> float:
    # A name that the user marked as one is meant, whether or not the file has it yet.
    marked = {word.text.partition(".")[0] for word in around.words if word.kind == "name"}
    return (
        candidate.score
        - _STRANGE_MEMBER * finished.strangers
        - _UNDEFINED_WORD * len(finished.undefined - marked)
        - _IGNORED_MENTION * _ignored_mentions(finished, around)
    )


def is_confident(candidate: Candidate, finished: Finished) -> bool:
    """Whether to show it unasked, as ghost text."""
    return candidate.probability >= _CONFIDENT and not (finished.undefined or finished.strangers)


def _ignored_mentions(finished: Finished, around: Surroundings) -> int:
    """The variables and quoted strings that the comment spells out and the code doesn't use."""
    nodes = list(ast.walk(finished.module))
    names = {getattr(node, field, None) for node in nodes for field in ("id", "attr", "arg")}
    strings = [str(node.value) for node in nodes if isinstance(node, ast.Constant)]
    wanted = {
        word.text.rpartition(".")[2] if word.kind != "string" else word.text
        for word in around.words
        if word.kind in ("name", "string") or (word.text in around.symbols and word.text != "a")
    }
    return sum(text not in names and not any(text in s for s in strings) for text in wanted)
