"""Offer code that destroys, evaluates text or uses a shell only when the comment asks for it."""

import ast
import re
from collections.abc import Sequence

from contextor.checks.rejection import Rejected
from contextor.context.callables import Definition
from contextor.context.place import FUNCTIONS
from contextor.context.symbols import Import
from contextor.context.words import name_words

_DELETE = (
    r"(?:del|rm|rmdir|rmtree|(?:delet|remov|eras|purg|wip|truncat|nuk)(?:e|es|ing)|unlink|clean"
    r"|cleanup|clear|discard|drop|destroy|trash|forget|empty|get rid of|throw (?:away|out))\b"
)
_READING = re.compile(
    r"(?i)\b(read|load|pars|open|count|print|show|find|search|check|get|list|first|last|size|how)"
)
_WRITING = re.compile(
    rf"(?i)\b(?:{_DELETE}|(?:over|re)?writ|sav|dump|stor|export|persist|creat|cop[yi]|updat|replac"
    r"|convert|download|pickl|merg|concat|redirect|seed|(?:to|into|in place|back|new|put|add)\b)|>"
)
# JSON and its like have to be written whole.
_A_FILE = (
    r"(?:the |an? )?(?:\w+ )?\W?"
    r"(?:(?:\w+_)?(?:file\w*|log|path)|[\w/-]+\.(?!json\b|ya?ml|toml)\w{2,5})\b"
)
_APPENDING = re.compile(
    r"(?i)append mode|for appending"
    r"|\b(?:append(?:ing)?|add (?:\w+ ){0,2}(?:lines?|rows?|entry))\b(?:(?! to ).){0,80}"
    rf" to {_A_FILE}|\b(?:to|at) the (?:end|bottom) of {_A_FILE}"
)
_FILES = r"\b(?:files?|folders?|dirs?|director(?:y|ies)|trees?|logs|disk|everything|contents)\b"
_ASKS = {
    "deletes": _DELETE,
    # "Remove the spaces from the path" takes something out of a value, not off the disk.
    "deletes files": rf"{_DELETE}(?:(?!.*\b(?:from|in|of)\b)|.*{_FILES}(?! ?names?\b))",
    "evaluates text": r"(?:eval|exec|evaluat(?:e|es|ing))\b|(?:execute|run)\b.*\b(?:code|python)\b",
    "uses a shell": r"(?:shell|bash|terminal|popen|os\.system|system (?:call|command))\b",
    "empties a table": r"(?:all|every\w*|whole|entire|empty|clear|wipe|truncate|purge)\b",
    "makes a generator": r"(?:yields?|generator)\b",
}
_CALLS = {
    "deletes": r"(?!np\.|numpy\.).*\.delete",
    "deletes files": r"(.*\.)?(rmtree|unlink|rmdir|removedirs|truncate)|os\.remove",
    "overwrites a file": r".*\.write_(text|bytes)",
    "evaluates text": r"eval|exec",
    "uses a shell": r"os\.(system|popen)|subprocess\.get(status)?output",
}
_TEXTS = {
    "empties a table": r"(?i)\s*delete from \S+\s*$",
    "deletes": r"(?i)\s*(delete from|drop table)\b",
    "deletes files": r"(rm|rmdir)( |$)",
}
_DESTRUCTIVE_NAMES = frozenset(("delete", "del", "rm", "purge", "wipe", "destroy", "erase", "nuke"))
_DESTRUCTIVE_CODE = re.compile(
    r"(?i)(\b(rmtree|unlink|rmdir|os\.remove|drop_all)|\.delete(_\w+)?)\(|delete from|drop table"
)
_YIELDS = (ast.Yield, ast.YieldFrom)
_REFUSAL = r"\b(?:not|never|without|no|don'?t|instead of)\s+(?:\w+\s+)?"
_STATE = re.compile(r"(?i)\b(?:is|are|was|were|whether)\b(?: \w+){0,2} (?:empty|clean|clear)\W*$")


def check_risks(module: ast.Module, comment: str, imports: Sequence[Import]) -> None:
    meanings = {imported.name: imported.target for imported in imports}
    for node in ast.walk(module):
        if isinstance(node, ast.Import | ast.ImportFrom):
            package = f"{node.module}." if isinstance(node, ast.ImportFrom) else ""
            meanings |= {alias.asname or alias.name: package + alias.name for alias in node.names}
    # A `yield` in a new function leaves the user's own function as it is.
    new = (node for node in module.body if isinstance(node, (*FUNCTIONS, ast.ClassDef)))
    own = {node for each in new for node in ast.walk(each) if isinstance(node, _YIELDS)}
    for risk in filter(None, (_risk(n, meanings) for n in ast.walk(module) if n not in own)):
        needs = [risk, "deletes"] if risk == "empties a table" else [risk]
        if not all(_is_asked(need, comment) for need in needs):
            raise Rejected(f"it {risk}, and the comment doesn't ask for that")


def destroys_unasked(definition: Definition, comment: str) -> bool:
    """By its name, or by what the start of its code calls."""
    is_named_so = not _DESTRUCTIVE_NAMES.isdisjoint(name_words(definition.name))
    is_function = definition.result != "instance"
    destroys = is_named_so or (is_function and _DESTRUCTIVE_CODE.search(definition.excerpt.code))
    return bool(destroys) and not _is_asked("deletes", comment)


def _is_asked(risk: str, comment: str) -> bool:
    if risk == "overwrites a file":
        if _APPENDING.search(comment):
            return False
        # There are too many ways to ask for that to list them.
        return not _READING.search(comment) or bool(_WRITING.search(comment))
    comment = _STATE.sub("", comment)  # "Is the cache empty" doesn't ask to empty it.
    asks, refuses = (
        re.search(rf"{before}(?:{_ASKS[risk]})", comment, re.IGNORECASE)
        for before in (r"\b", _REFUSAL)
    )
    return bool(asks and not refuses)


def _risk(node: ast.AST, meanings: dict[str, str]) -> str | None:
    match node:
        case ast.Delete():
            return "deletes"
        case _ if isinstance(node, _YIELDS):
            return "makes a generator"
        case ast.keyword(arg="shell", value=value) if ast.unparse(value) != "False":
            return "uses a shell"
        case ast.Call(func=ast.Name("open") | ast.Attribute(attr="open")) if _truncates(node):
            return "overwrites a file"
        case ast.Constant(value=str(text)):
            return next((risk for risk, start in _TEXTS.items() if re.match(start, text)), None)
        case ast.Name() | ast.Attribute():
            root, dot, rest = ast.unparse(node).partition(".")
            name = meanings.get(root, root) + dot + rest
            return next((risk for risk, calls in _CALLS.items() if re.fullmatch(calls, name)), None)
    return None


def _truncates(call: ast.Call) -> bool:
    modes = [*call.args, *(keyword.value for keyword in call.keywords if keyword.arg == "mode")]
    return any(re.fullmatch(r"'w[bt+]*'", ast.unparse(mode)) for mode in modes)
