"""Give the variable of a comprehension or lambda one name throughout training.

[s.strip() for s in names]   →   [x.strip() for x in names]

Otherwise the model divides its probability among answers that differ only in that name.
"""

import ast

from contextor.checks.item_names import ITEM, item_variables
from contextor.checks.names import rename
from contextor.evaluation.rows import parse_quietly

_MEANINGFUL = ("i", "_", "k", "v", "line")


def with_usual_item_name(code: str, comment: str = "") -> str:
    module = parse_quietly(code)
    variables = item_variables(module)
    names = {node.id for node in ast.walk(module) if isinstance(node, ast.Name)}
    if len(variables) != 1 or ITEM in names:
        return code
    [name] = variables
    if name in _MEANINGFUL or f"`{name}`" in comment:
        return code
    rename(module, name, ITEM)
    return ast.unparse(module)
