"""Give a new class what the comment declares of it. A small model often leaves that out.

# a frozen dataclass Pin, subclass of Part, with a `label` property and str()
"""

import ast
import re
from collections.abc import Container

from contextor.checks.names import BUILTINS

_UNLESS_DENIED = r"(?<!not )(?<!non-)(?<!no )\b"
_DATACLASS_OPTIONS = {"frozen": "frozen|immutable", "order": "sortable|orderable"}
_BASE = re.compile(r"\b(?:subclass(?:ing| of)|extend(?:s|ing)|(?:inherit|deriv)\w+ from) (\w+)")
_PROPERTY = re.compile(r"(\w+)(?: as a)? property\b|\bproperty (?:called |named )?(\w+)")
_PROTOCOLS = ("len", "str", "repr", "iter", "hash", "bool", "abs", "reversed")


def add_what_is_declared(new: ast.ClassDef, comment: str, visible: Container[str]) -> None:
    comment = comment.replace("`", "")
    _add_base(new, comment, visible)
    new.decorator_list = [_with_options(each, comment) for each in new.decorator_list]
    properties = {name for pair in _PROPERTY.findall(comment) for name in pair}
    used = {node.attr for node in ast.walk(new) if isinstance(node, ast.Attribute)}
    for method in new.body:
        if not isinstance(method, ast.FunctionDef) or method.decorator_list or method.name in used:
            continue
        name, takes_only_self = method.name, len(method.args.args) == 1
        if takes_only_self and name in properties:
            method.decorator_list = [ast.Name("property")]
        elif takes_only_self and name in _PROTOCOLS and re.search(rf"(?<![\w.]){name}\(", comment):
            method.name = f"__{name}__"


def _add_base(new: ast.ClassDef, comment: str, visible: Container[str]) -> None:
    is_plain = list(map(ast.unparse, new.bases)) in ([], ["object"], ["Exception"])
    base = found[1] if (found := _BASE.search(comment)) else ""
    if is_plain and base != new.name and (base in visible or base in BUILTINS):
        new.bases = [ast.Name(base)]


def _with_options(decorator: ast.expr, comment: str) -> ast.expr:
    call = decorator if isinstance(decorator, ast.Call) else ast.Call(decorator, [], [])
    if ast.unparse(call.func).rpartition(".")[2] != "dataclass":
        return decorator
    given = {keyword.arg for keyword in call.keywords}
    description = re.split(r"\bwith\b|[:(]", comment)[0]  # After that, a word may name a field.
    call.keywords += [
        ast.keyword(option, ast.Constant(True))
        for option, words in _DATACLASS_OPTIONS.items()
        if option not in given and re.search(rf"(?i){_UNLESS_DENIED}({words})\b", description)
    ]
    return call if call.keywords else decorator
