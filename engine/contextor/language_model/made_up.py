"""Keep a model from overwriting the user's variables with examples of its own.

# mean age in df
df = pd.DataFrame({"age": [1, 2]})      left out
df["age"].mean()
"""

import ast
from collections.abc import Sequence

from contextor.checks.names import free_names
from contextor.checks.rejection import Rejected
from contextor.context.request import Request

_GROWING = ("append", "extend", "add", "update", "insert", "setdefault")


def without_made_up_data(statements: Sequence[ast.stmt], request: Request) -> list[ast.stmt]:
    """Raises Rejected if the last one makes data up."""
    variables = {symbol.name.partition(".")[0] for symbol in request.scope.symbols}
    known, kept = set(variables), []
    for number, statement in enumerate(statements, 1):
        targets, later = _assigned(statement), statements[number:]
        value = getattr(statement, "value", None)
        is_derived = not value or any(name.id in known for name in free_names(value))
        lost = set() if is_derived else targets & variables
        if not (value and lost) or _is_asked_for(value, lost, later, request.comment.text):
            known |= targets if is_derived else set()
            kept.append(statement)
        elif not later:
            raise Rejected("it overwrites a variable with made-up data")
    return kept


def _is_asked_for(
    value: ast.expr, names: set[str], later: Sequence[ast.stmt], comment: str
) -> bool:
    """The comment gives its literals, or it starts something empty that is then filled."""
    constants = (node.value for node in ast.walk(value) if isinstance(node, ast.Constant))
    if literals := [each for each in constants if each and each is not True]:
        return all(str(literal) in comment for literal in literals)
    nodes = (node for statement in later for node in ast.walk(statement))
    return not later or any(names & _changed(node) for node in nodes)


def _changed(node: ast.AST) -> set[str]:
    if isinstance(node, ast.Attribute) and node.attr in _GROWING:
        return _roots(node.value)
    return _roots(node.target) if isinstance(node, ast.AugAssign) else _assigned(node)


def _assigned(node: ast.AST) -> set[str]:
    """The variables that it sets, or whose items or attributes it sets."""
    if isinstance(node, ast.Assign):
        return {name for target in node.targets for name in _roots(target)}
    return _roots(node.target) if isinstance(node, ast.AnnAssign) else set()


def _roots(target: ast.expr) -> set[str]:
    match target:
        case ast.Name():
            return {target.id}
        case ast.Tuple() | ast.List():
            return {name for part in target.elts for name in _roots(part)}
        case ast.Attribute() | ast.Subscript() | ast.Starred():
            return _roots(target.value)
    return set()
