"""Make a terse comment of a statement's own words, since few statements have a real one."""

import ast
import random

from contextor.context.words import name_words

_OPENINGS: dict[type[ast.stmt], str] = {
    ast.Return: "return",
    ast.Raise: "raise",
    ast.Assert: "check",
    ast.If: "if",
    ast.For: "for each",
    ast.AugAssign: "update",
}


def hint_for(statement: ast.stmt, visible: str, rng: random.Random) -> str:
    """It has every literal that is not `visible`, as nobody could guess those."""
    value = getattr(statement, "value", None)
    value = value.value if isinstance(value, ast.Await) else value
    said = [_OPENINGS[type(statement)]] if type(statement) in _OPENINGS else []
    if isinstance(value, ast.Call):
        said += name_words(getattr(value.func, "attr", None) or getattr(value.func, "id", ""))
    said = (said or [rng.choice(["get", "set", "compute", ""])]) + ["the"] * (rng.random() < 0.4)
    share = rng.choice([0.15, 0.4, 0.7])
    nodes = (node for node in ast.walk(statement) if isinstance(node, ast.expr))
    for node in sorted(nodes, key=lambda node: (node.lineno, node.end_col_offset)):
        name = getattr(node, "id", None) or getattr(node, "attr", None)
        is_set = isinstance(getattr(node, "ctx", None), ast.Store)
        if isinstance(node, ast.Constant):
            if node.value not in (None, 0, 1) and str(node.value) not in visible:
                said.append(repr(node.value) if rng.random() < 0.6 else str(node.value))
        elif isinstance(node, ast.UnaryOp) and isinstance(node.op, ast.Not):
            said.append("not")
        elif name and name != "self" and rng.random() < (0.8 if is_set else share):
            said += name_words(name) if rng.random() < 0.75 else [name]
    return " ".join(" ".join(dict.fromkeys(said)).split())[:140]
