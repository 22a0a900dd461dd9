"""Describe a function by its parameters and result, and a class by its members."""

from tree_sitter import Node

from contextor.context.inference import Known, annotated, infer, with_names
from contextor.context.symbols import UNKNOWN, Symbol
from contextor.context.syntax import (
    decorators_of,
    field_text,
    is_property,
    parts,
    statements_of,
    string_content,
    text_of,
    without_first_parameter,
)

_MEMBER_DEPTH = 2  # Classes that hold each other would otherwise grow without bound.


def declared_value(node: Node, value_field: str, known: Known) -> Symbol:
    """Of an assignment or a parameter: by its annotation, or else by its value."""
    value = node.child_by_field_name(value_field)
    if value and field_text(value, "function").endswith("namedtuple"):
        listed = parts(value.child_by_field_name("arguments"))[1:2]
        fields = " ".join(string_content(s) for each in listed for s in [each, *parts(each)])
        return Symbol("", "class", tuple(map(Symbol, fields.replace(",", " ").split())))
    declared, inferred = annotated(field_text(node, "type"), known), infer(value, known)
    is_vague = declared.type == "unknown" or (inferred.members and not declared.members)
    return inferred if is_vague else declared


def parameter_symbols(function: Node, known: Known) -> tuple[Symbol, ...]:
    parameters = []
    for node in parts(function.child_by_field_name("parameters")):
        name = node
        while parts(name):
            name = parts(name)[0]
        value = UNKNOWN if text_of(node).startswith("*") else declared_value(node, "value", known)
        if node.type == "default_parameter":  # Callers may pass anything else.
            value = value._replace(is_guess=True)
        if name.type == "identifier":
            parameters.append(value._replace(name=text_of(name)))
    return tuple(parameters)


def function_symbol(function: Node, known: Known, is_method: bool = False) -> Symbol:
    result = annotated(field_text(function, "return_type"), known)
    decorators = decorators_of(function)
    if is_property(function):
        return result._replace(definition=function) if is_method else result
    parameters, written = parameter_symbols(function, known), field_text(function, "parameters")
    if is_method and "@staticmethod" not in decorators:
        parameters, written = parameters[1:], without_first_parameter(written)
    # Any other decorator may change what the function takes.
    is_plain = decorators <= {"@staticmethod", "@classmethod"}
    return Symbol(
        "",
        "function",
        parameters,
        result,
        written if is_plain else "",
        definition=function,
    )


def class_symbol(definition: Node, known: Known) -> Symbol:
    bases = [text_of(base) for base in parts(definition.child_by_field_name("superclasses"))]
    members = {m.name: m for base in bases for m in known.get(base, UNKNOWN).members}
    members |= _own_members(definition, known)
    if any(base.endswith(("Enum", "Flag")) for base in bases):
        members = {name: Symbol(name) for name in members}
    shown = tuple(
        _shallow(member, _MEMBER_DEPTH)._replace(name=name)
        for name, member in members.items()
        if name.isidentifier() and not name.startswith("__")
    )
    type_ = "dict" if any(base.endswith("TypedDict") for base in bases) else "object"
    written = members.get("__init__", UNKNOWN).parameter_list
    instance = Symbol("", type_, shown, class_name=field_text(definition, "name"))
    return Symbol("", "class", shown, instance, written, definition=definition)


def _own_members(definition: Node, known: Known) -> dict[str, Symbol]:
    members: dict[str, Symbol] = {}
    for node in statements_of(definition):
        if node.type == "assignment":
            members[field_text(node, "left")] = declared_value(node, "right", known)
        elif node.type == "function_definition":
            members = _instance_attributes(node, known) | members
            members[field_text(node, "name")] = function_symbol(node, known, is_method=True)
    return members


def _instance_attributes(method: Node, known: Known) -> dict[str, Symbol]:
    inside = with_names(known, {p.name: p for p in parameter_symbols(method, known)})
    return {
        field_text(node, "left").removeprefix("self."): declared_value(node, "right", inside)
        for node in statements_of(method)
        if node.type == "assignment" and field_text(node, "left").startswith("self.")
    }


def _shallow(symbol: Symbol, depth: int) -> Symbol:
    if not depth:
        return symbol._replace(members=(), result=None)
    members = tuple(_shallow(member, depth - 1) for member in symbol.members)
    result = symbol.result and _shallow(symbol.result, depth - 1)
    return symbol._replace(members=members, result=result)
