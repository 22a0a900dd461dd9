"""Give a new class what the comment declares of it. A small model often leaves that out.

# a frozen dataclass Pin, subclass of Part, with a `label` property and support for str()
"""

import ast
import re
from collections.abc import Container

from contextor.checks.names import BUILTINS

_FROZEN = re.compile(r"(?i)(?<!not )(?<!non-)\b(frozen|immutable) (\w+ )?(data ?)?class\b")
_BASE = re.compile(
    r"(?<!not a )\b(?:subclass(?:ing| of)|extend(?:s|ing)|inherit\w* from) (\w+)\b(?!\.\w)"
)
_DETAILS = re.compile(r"\b(with|for|whose)\b|:")
_CONTAINERS = ("dict", "list", "set", "str", "tuple")
_PROTOCOLS = ("len", "str", "repr", "iter")


def add_what_is_declared(new: ast.ClassDef, comment: str, visible: Container[str]) -> None:
    comment = comment.replace("`", "")
    _add_base(new, _DETAILS.split(comment)[0], visible)
    attributes = [node for node in ast.walk(new) if isinstance(node, ast.Attribute)]
    if _FROZEN.search(comment) and all(isinstance(node.ctx, ast.Load) for node in attributes):
        new.decorator_list = list(map(_frozen, new.decorator_list))
    methods = [node for node in new.body if isinstance(node, ast.FunctionDef)]
    used = {node.attr for node in attributes}
    for method in methods:
        name = method.name
        if method.decorator_list or len(method.args.args) > 1 or name in used:
            continue
        if re.search(rf"\b({name}( as a)? property|property (called |named )?{name})\b", comment):
            method.decorator_list = [ast.Name("property", ast.Load())]
        elif _is_a_protocol(name, comment) and all(m.name != f"__{name}__" for m in methods):
            method.name = f"__{name}__"


def _add_base(new: ast.ClassDef, description: str, visible: Container[str]) -> None:
    base = found[1] if (found := _BASE.search(description)) else ""
    is_a_class = (base.lower() != base != base.upper()) or base in _CONTAINERS
    is_an_error = base.endswith(("Error", "Exception", "Warning"))
    bases = list(map(ast.unparse, new.bases))
    is_plain = bases in ([], ["object"]) or (bases == ["Exception"] and is_an_error)
    if is_a_class and is_plain and base != new.name and (base in visible or base in BUILTINS):
        new.bases = [ast.Name(base, ast.Load())]


def _frozen(decorator: ast.expr) -> ast.expr:
    if ast.unparse(decorator) not in ("dataclass", "dataclasses.dataclass"):
        return decorator
    return ast.Call(decorator, [], [ast.keyword("frozen", ast.Constant(True))])


def _is_a_protocol(name: str, comment: str) -> bool:
    is_called = re.search(rf"(?<![\w.]){name}\(", comment)
    return name in _PROTOCOLS and bool(is_called) and "method" not in comment
