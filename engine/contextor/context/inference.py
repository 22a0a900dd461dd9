"""Guess a value's type and members from literals, annotations and well-known calls."""

import re
from collections.abc import Iterable, Mapping

from tree_sitter import Node

from contextor.context.known_types import CALLS, CLASSES, ITEM_OF, LIST_OF
from contextor.context.symbols import Symbol
from contextor.context.syntax import field_text, parts, string_content, text_of

Known = Mapping[str, Symbol]
UNKNOWN = Symbol("")

_BY_NODE = {
    "integer": "int",
    "float": "float",
    "true": "bool",
    "false": "bool",
    "not_operator": "bool",
    "concatenated_string": "str",
    "set": "set",
    "set_comprehension": "set",
    "tuple": "tuple",
    "expression_list": "tuple",
    "dictionary_comprehension": "dict",
    "lambda": "function",
}
_SAMPLED_ITEMS = 32
_MAX_DEPTH = 8


def infer(node: Node | None, known: Known, depth: int = 0) -> Symbol:
    """A nameless symbol for the value of the expression `node`."""
    if node is None or depth > _MAX_DEPTH:
        return UNKNOWN

    def inner(child: Node | None) -> Symbol:
        return infer(child, known, depth + 1)

    first = next(iter(parts(node)), None)
    match node.type:
        case "identifier" | "attribute":
            return known.get(text_of(node), UNKNOWN)
        case "string":
            return Symbol("", _string_type(node))
        case "list" | "list_comprehension":
            return list_of(inner(first))
        case "dictionary":
            pairs = [pair for pair in parts(node)[:_SAMPLED_ITEMS] if pair.type == "pair"]
            keys = [string_content(pair.child_by_field_name("key")) for pair in pairs]
            values = [inner(pair.child_by_field_name("value")) for pair in pairs]
            is_counts = bool(values) and all(value.type in ("int", "float") for value in values)
            return Symbol("", "counts" if is_counts else "dict", _members(keys, values))
        case "call":
            return _call(node, inner(_first_argument(node)), known)
        case "parenthesized_expression" | "unary_operator" | "binary_operator" | "await":
            return inner(first)
        case "subscript" if parts(node)[-1].type == "slice":
            return inner(first)
        case "subscript":
            return item_of(inner(first))
    return Symbol("", _BY_NODE.get(node.type, "unknown"))


def annotated(annotation: str, known: Known) -> Symbol:
    words = [w for w in re.findall(r"\w+(?![\w.])", annotation) if w not in ("Optional", "None")]
    if not words:
        return UNKNOWN
    outer, *inner = (_instance(word, known) for word in words[:3])
    if outer.type == "list" and inner:
        return list_of(inner[0])
    if outer.type == "dict" and inner and inner[-1].type in ("int", "float"):
        return Symbol("", "counts")
    return outer


def list_of(item: Symbol) -> Symbol:
    return Symbol("", LIST_OF.get(item.type, "list"), item.members)


def item_of(container: Symbol) -> Symbol:
    type_ = ITEM_OF.get(container.type)
    return Symbol("", type_, container.members) if type_ else UNKNOWN


def _instance(class_name: str, known: Known) -> Symbol:
    symbol = known.get(class_name, UNKNOWN)
    if symbol.type == "class":
        return Symbol("", "object", symbol.members)
    return Symbol("", CLASSES.get(class_name, "unknown"))


def _string_type(node: Node) -> str:
    if "b" in text_of(node.children[0]).lower():
        return "bytes"
    content = string_content(node)
    if content.startswith(("http://", "https://")):
        return "url"
    return "file" if re.fullmatch(r"[\w/~.-]{1,200}\.[a-z]{2,4}", content) else "str"


def _members(names: Iterable[str], values: Iterable[Symbol]) -> tuple[Symbol, ...]:
    return tuple(Symbol(n, value.type) for n, value in zip(names, values, strict=True) if n)


def _first_argument(call: Node) -> Node | None:
    return next(iter(parts(call.child_by_field_name("arguments"))), None)


def _call(call: Node, argument: Symbol, known: Known) -> Symbol:
    callee = field_text(call, "function")
    if callee in known:
        return _instance(callee, known)
    path = callee.split(".")
    type_ = CALLS.get(".".join(path[-2:])) or CALLS.get(path[-1], "unknown")
    if type_ == "dataframe":
        return Symbol("", type_, argument.members)
    if type_ == "array" and argument.type == "nested":
        return Symbol("", "matrix")
    if type_ == "list" and argument.type in LIST_OF.values():
        return argument
    if type_ == "unknown" and path[-1][:1].isupper():
        keywords = parts(call.child_by_field_name("arguments"))
        names = [field_text(k, "name") for k in keywords if k.type == "keyword_argument"]
        return Symbol("", "object", tuple(map(Symbol, names)))
    return Symbol("", type_)
