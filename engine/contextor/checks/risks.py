"""Offer code that deletes, evaluates text or uses a shell only when the comment asks for it."""

import ast
import re
from collections.abc import Sequence

from contextor.checks.rejection import Rejected
from contextor.context.symbols import Import

_DELETE = (
    r"(?:del|rm|rmdir|rmtree|(?:delet|remov|eras|purg|wip|truncat|nuk)(?:e|es|ing)|unlink|clean"
    r"|cleanup|clear|discard|drop|destroy|trash|forget|empty|get rid of|throw (?:away|out))\b"
)
_FILES = r"\b(?:files?|folders?|dirs?|director(?:y|ies)|trees?|logs|disk|everything|contents)\b"
_ASKS = {
    "deletes": _DELETE,
    # "Remove the spaces from the path" takes something out of a value, not off the disk.
    "deletes files": rf"{_DELETE}(?:(?!.*\b(?:from|in|of)\b)|.*{_FILES}(?! ?names?\b))",
    "evaluates text": r"(?:eval|exec|evaluat(?:e|es|ing))\b|(?:execute|run)\b.*\b(?:code|python)\b",
    "uses a shell": r"(?:shell|bash|terminal|popen|os\.system|system (?:call|command))\b",
    "makes a generator": r"(?:yields?|generator)\b",
}
_CALLS = {
    "deletes": r"(?!np\.|numpy\.).*\.delete",
    "deletes files": r"(.*\.)?(rmtree|unlink|rmdir|removedirs|truncate)|os\.remove",
    "evaluates text": r"eval|exec",
    "uses a shell": r"os\.(system|popen)|subprocess\.get(status)?output",
}
_TEXTS = {"deletes": r"(?i)\s*(delete from|drop table)\b", "deletes files": r"(rm|rmdir)( |$)"}
_REFUSAL = r"\b(?:not|never|without|no|don'?t|instead of)\s+(?:\w+\s+)?"


def check_risks(module: ast.Module, comment: str, imports: Sequence[Import]) -> None:
    meanings = {imported.name: imported.target for imported in imports}
    for risk in filter(None, (_risk(node, meanings) for node in ast.walk(module))):
        asks, refuses = (
            re.search(rf"{before}(?:{_ASKS[risk]})", comment, re.IGNORECASE)
            for before in (r"\b", _REFUSAL)
        )
        if refuses or not asks:
            raise Rejected(f"it {risk}, and the comment doesn't ask for that")


def _risk(node: ast.AST, meanings: dict[str, str]) -> str | None:
    match node:
        case ast.Delete():
            return "deletes"
        case ast.Yield() | ast.YieldFrom():
            return "makes a generator"
        case ast.keyword(arg="shell", value=value) if ast.unparse(value) != "False":
            return "uses a shell"
        case ast.Constant(value=str(text)):
            return next((risk for risk, start in _TEXTS.items() if re.match(start, text)), None)
        case ast.Name() | ast.Attribute():
            root, dot, rest = ast.unparse(node).partition(".")
            name = meanings.get(root, root) + dot + rest
            return next((risk for risk, calls in _CALLS.items() if re.fullmatch(calls, name)), None)
    return None
