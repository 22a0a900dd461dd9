"""Small helpers over tree-sitter's nodes."""

import re
from collections.abc import Iterable, Iterator

import tree_sitter_python
from tree_sitter import Language, Node, Parser

PYTHON = Language(tree_sitter_python.language())
DEFINITIONS = ("function_definition", "class_definition")
COMPREHENSIONS = (
    *("list_comprehension", "set_comprehension"),
    *("dictionary_comprehension", "generator_expression"),
)
_HOLDS_BINDINGS = (
    *("block", "ERROR", "decorated_definition", "expression_statement", "assignment"),
    *("if_statement", "elif_clause", "else_clause", "for_statement", "while_statement"),
    *("try_statement", "except_clause", "finally_clause", "with_statement", "with_clause"),
    *("with_item", "match_statement", "case_clause", "parenthesized_expression"),
    *("comparison_operator", "boolean_operator", "not_operator"),
)


def parse(text: str) -> Node:
    return Parser(PYTHON).parse(text.encode("utf-8", "replace")).root_node


def text_of(node: Node | None) -> str:
    return node.text.decode() if node and node.text else ""


def field_text(node: Node, field: str) -> str:
    return text_of(node.child_by_field_name(field))


def parts(node: Node | None) -> list[Node]:
    return [child for child in node.named_children if not child.is_extra] if node else []


def ancestors(node: Node) -> Iterator[Node]:
    while node.parent:
        node = node.parent
        yield node


def statements_of(owner: Node) -> Iterator[Node]:
    """The nodes that may bind a name in a module's, class's or function's own scope, in order."""
    pending = (owner.child_by_field_name("body") or owner).named_children[::-1]
    while pending:
        node = pending.pop()
        yield node
        if node.type in _HOLDS_BINDINGS:
            pending += node.named_children[::-1]


def decorators_of(definition: Node) -> set[str]:
    parent = definition.parent
    above = parts(parent)[:-1] if parent and parent.type == "decorated_definition" else []
    return set(map(text_of, above))


def is_property(function: Node) -> bool:
    return any(each.endswith(("property", ".setter")) for each in decorators_of(function))


def imports_in(statement: Node) -> Iterator[tuple[str, str]]:
    """Each name that an import statement binds, with the dotted name of what that is."""
    module = field_text(statement, "module_name")
    prefix = module + "." * bool(module.strip("."))
    for node in statement.children_by_field_name("name"):
        original = field_text(node, "name") or text_of(node)
        yield field_text(node, "alias") or original, prefix + original


def is_skipped_on_import(around: Iterable[Node]) -> bool:
    """By the conditions of the statements around something."""
    conditions = " ".join(field_text(node, "condition") for node in around)
    return "TYPE_CHECKING" in conditions or "__main__" in conditions


def without_first_parameter(parameter_list: str) -> str:
    return re.sub(r"^\((?:\s|#.*\n)*+\w+\s*(:[^,\[]*?(?=[,)]))?(,\s*/)?,?", "(", parameter_list)


def docstring_of(definition: Node) -> Node | None:
    """The statement that is a function's or class's docstring."""
    first = next(iter(parts(definition.child_by_field_name("body"))), None)
    is_text = first and [part.type for part in parts(first)] == ["string"]
    return first if first and is_text and first.type == "expression_statement" else None


def string_content(node: Node | None) -> str:
    """The text between a string's quotes; empty for any other node."""
    return "".join(map(text_of, node.children[1:-1])) if node and node.type == "string" else ""
