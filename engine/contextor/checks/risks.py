"""Offer code that deletes, evaluates text or uses a shell only when the comment asks for it."""

import ast
import re

from contextor.checks.rejection import Rejected

_ASKS = {
    "deletes": r"\b(del|remov|rm|eras|unlink|purg|wip|clea[nr]|discard|drop|destroy|trash|rid\b)",
    "evaluates text": r"\b(eval|exec)",
    "uses a shell": r"\b(shell|bash|system|popen|command|terminal|console)",
    "makes a generator": r"\b(yield|generator)",
}
_CALLS = {
    "deletes": r"(.*\.)?(rmtree|unlink|rmdir|removedirs|truncate|delete)|os\.remove",
    "evaluates text": r"eval|exec",
    "uses a shell": r"os\.(system|popen)|subprocess\.get(status)?output",
}


def check_risks(module: ast.Module, comment: str) -> None:
    for risk in filter(None, map(_risk, ast.walk(module))):
        if not re.search(_ASKS[risk], comment, re.IGNORECASE):
            raise Rejected(f"it {risk}, and the comment doesn't ask for that")


def _risk(node: ast.AST) -> str | None:
    match node:
        case ast.Delete():
            return "deletes"
        case ast.Yield() | ast.YieldFrom():
            return "makes a generator"
        case ast.keyword(arg="shell"):
            return "uses a shell"
        case ast.Name() | ast.Attribute():
            name = ast.unparse(node)
            is_harmless = name == "np.delete"
            found = (risk for risk, calls in _CALLS.items() if re.fullmatch(calls, name))
            return None if is_harmless else next(found, None)
    return None
