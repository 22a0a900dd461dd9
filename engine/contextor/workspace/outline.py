"""List what a module offers to other modules, and what importing it imports."""

from collections.abc import Iterator
from typing import NamedTuple

from tree_sitter import Node

from contextor.context.callables import Definition, definition_of
from contextor.context.syntax import (
    DEFINITIONS,
    ancestors,
    decorators_of,
    field_text,
    imports_in,
    is_skipped_on_import,
    statements_of,
)

_IMPORTS = ("import_statement", "import_from_statement")
_NOT_OFFERED = (".setter", ".deleter", "overload", "fixture")


class Outline(NamedTuple):
    definitions: list[Definition]
    imports: list[str]  # Dotted, with a relative import's leading dots.


def outline_of(root: Node) -> Outline:
    """Only public names. Of two with one name, the later stands, as it does in Python."""
    found, imports = {}, []
    for node in _run_on_import(root):
        if node.type in _IMPORTS:
            imports += _imported_by(node)
        elif _is_offered(node):
            owner = field_text(node, "name")
            found["", owner] = node
            if node.type == "class_definition":
                methods = (n for n in statements_of(node) if n.type == "function_definition")
                found |= {(owner, field_text(m, "name")): m for m in methods if _is_offered(m)}
    return Outline(list(map(definition_of, found.values())), list(dict.fromkeys(imports)))


def _imported_by(statement: Node) -> list[str]:
    """`from a import b` gives `a` and `a.b`, since `b` may be a module."""
    module = field_text(statement, "module_name")
    return [*filter(None, [module]), *(target for _, target in imports_in(statement))]


def _run_on_import(root: Node) -> Iterator[Node]:
    nodes = (node for node in statements_of(root) if node.type in (*DEFINITIONS, *_IMPORTS))
    return (node for node in nodes if not is_skipped_on_import(ancestors(node)))


def _is_offered(node: Node) -> bool:
    name = field_text(node, "name")
    is_public = name.isidentifier() and not name.startswith(("_", "test_"))
    decorators = (decorator.partition("(")[0] for decorator in decorators_of(node))
    return is_public and not any(decorator.endswith(_NOT_OFFERED) for decorator in decorators)
