"""Decide when a request is met. Left alone, a model goes on to demonstrate it, and to a next step.

total = 0              only prepares, so the model goes on
for n in numbers:
    total += n         it may stop here
print(total)           nobody asked: stop, and leave this out
"""

import ast
import re
from collections.abc import Sequence

from contextor.document.page import DEFINITIONS
from contextor.language_model.asking import Asked
from contextor.language_model.steering import DEFINING

_MOST_STEPS, _MOST_BLOCK_STEPS = 4, 6
_CONTAINERS = ("list", "dict", "set", "defaultdict", "Counter", "deque", "float", "OrderedDict")
_LOOPS = ("for", "while", "with", "try", "if")


def only_prepares(statement: ast.stmt) -> bool:
    match statement:
        case ast.Import() | ast.ImportFrom():
            return True
        case ast.Assign(value=value) | ast.AnnAssign(value=ast.expr() as value):
            if isinstance(value, ast.Call):
                is_container = ast.unparse(value.func).rpartition(".")[2] in _CONTAINERS
                is_empty = re.fullmatch(
                    r"[\w.]+\((list|int|set|float|'-?inf')?\)", ast.unparse(value)
                )
                return bool(is_container and is_empty)
            return not any(
                isinstance(n, ast.Name) and isinstance(n.ctx, ast.Load) for n in ast.walk(value)
            )
    return False


def is_met(written: Sequence[ast.stmt], has_gap: bool, next_word: str, asked: Asked) -> bool:
    """`next_word` begins the statement or comment that the model wants to add."""
    steps = [statement for statement in written if not only_prepares(statement)]
    has_assigned = any(isinstance(s, ast.Assign | ast.AnnAssign) for s in written)
    if len(steps) >= (_MOST_BLOCK_STEPS if asked.block or asked.clauses > 2 else _MOST_STEPS):
        return True
    if next_word == "print":
        return bool(steps or has_assigned) and (not asked.printing or (has_gap and _prints(steps)))
    if not steps:
        return has_assigned and next_word == "#" and not asked.block
    if isinstance(steps[-1], (*DEFINITIONS, ast.Return, ast.Raise)):
        return True
    if asked.block and next_word in _LOOPS and not any(hasattr(s, "body") for s in steps):
        return False
    if next_word in ("assert", *DEFINING):
        return True
    is_a_break = has_gap or next_word == "#"
    return (
        is_a_break and len(steps) >= asked.clauses and not _lacks_a_step(written, next_word, asked)
    )


def _lacks_a_step(written: Sequence[ast.stmt], next_word: str, asked: Asked) -> bool:
    """A clause may take several statements, so counting them isn't enough."""
    if asked.clauses == 1:
        return False
    code = "\n".join(map(ast.unparse, written))
    writes_back = (
        asked.saving and next_word in ("with", "#") and isinstance(written[-1], ast.Assign)
    )
    return writes_back or any(repr(thing)[1:-1] not in code for thing in asked.things)


def _prints(statements: Sequence[ast.stmt]) -> bool:
    nodes = (node for statement in statements for node in ast.walk(statement))
    return any(isinstance(node, ast.Name) and node.id == "print" for node in nodes)
