"""Collect the names that are visible at one statement."""

import re
from collections.abc import Iterator

from tree_sitter import Node

from contextor.context.inference import annotated, infer, list_of, loop_variables, unpacked
from contextor.context.symbols import UNKNOWN, Import, Scope, Symbol
from contextor.context.syntax import ancestors, field_text, parts, string_content, text_of
from contextor.context.usage import Usage

_DEFINITIONS = ("function_definition", "class_definition")
_HOLDS_BINDINGS = (
    *("block", "ERROR", "decorated_definition", "expression_statement", "assignment"),
    *("if_statement", "elif_clause", "else_clause", "for_statement", "while_statement"),
    *("try_statement", "except_clause", "finally_clause", "with_statement", "with_clause"),
    *("with_item", "match_statement", "case_clause", "parenthesized_expression"),
    "comparison_operator",
)


def scope_at(statement: Node) -> Scope:
    *definitions, module = (
        n for n in ancestors(statement) if n.type in _DEFINITIONS or not n.parent
    )
    collector = _Collector()
    levels = [module, *reversed(definitions)]
    for level, inner in zip(levels, [*levels[1:], None], strict=True):
        if level.type == "class_definition" and inner:
            continue  # A method doesn't see the names in its class's body.
        if level.type == "function_definition":
            collector.enter_function(level)
        nodes = list(_bindings(level.child_by_field_name("body") or level))
        # A function runs later, so it also sees what is defined below it. That is less relevant.
        is_deferred = any(later.type == "function_definition" for later in definitions) and inner
        below = [n for n in nodes if n.start_byte > statement.start_byte] if is_deferred else []
        for node in below + [n for n in nodes if n.start_byte < statement.start_byte]:
            if node != inner:  # The function being written would be near, and seldom meant.
                collector.bind(node)
    symbols = map(Usage(module, statement).refined, reversed(collector.known.values()))
    return Scope(tuple(symbols), tuple(collector.imports.values()))


def _bindings(body: Node) -> Iterator[Node]:
    """The nodes of one scope that may bind a name, in the order of the file."""
    pending = body.named_children[::-1]
    while pending:
        node = pending.pop()
        yield node
        if node.type in _HOLDS_BINDINGS:
            pending += node.named_children[::-1]


class _Collector:
    def __init__(self) -> None:
        self.known: dict[str, Symbol] = {}
        self.imports: dict[str, Import] = {}

    def bind(self, node: Node) -> None:
        field = node.child_by_field_name
        match node.type:
            case "assignment":
                self._assignment(node)
            case "named_expression":
                self._assign(field("name"), infer(field("value"), self.known))
            case "for_statement":
                for name, value in loop_variables(node, self.known).items():
                    self._define(name, value)
            case "as_pattern":
                for target in parts(field("alias")):
                    self._assign(target, infer(parts(node)[0], self.known))
            case "call":
                self._append(node)
            case "function_definition":
                self._define(field_text(node, "name"), self._function(node))
            case "class_definition":
                self._define(field_text(node, "name"), self._class(node))
            case "import_statement" | "import_from_statement":
                self._import(node)

    def enter_function(self, function: Node) -> None:
        parameters = self._parameters(function)
        owner = next((n for n in ancestors(function) if n.type in _DEFINITIONS), None)
        if owner and owner.type == "class_definition" and parameters[:1] == (Symbol("self"),):
            for member in self._members(owner):
                self._define(f"self.{member.name}", member)
        for parameter in parameters:
            self._define(parameter.name, parameter)

    def _define(self, name: str, value: Symbol) -> None:
        self.known.pop(name, None)
        self.imports.pop(name, None)
        self.known[name] = value._replace(name=name)

    def _assign(self, target: Node | None, *values: Symbol) -> None:
        for name, value in unpacked(target, values):
            self._define(name, value)

    def _assignment(self, node: Node) -> None:
        target, right = node.child_by_field_name("left"), node.child_by_field_name("right")
        if right and right.type == "expression_list":
            self._assign(target, *(infer(part, self.known) for part in parts(right)))
        elif right and field_text(right, "function").endswith("namedtuple"):
            listed = parts(right.child_by_field_name("arguments"))[1:2]
            fields = " ".join(string_content(s) for each in listed for s in [each, *parts(each)])
            members = tuple(map(Symbol, fields.replace(",", " ").split()))
            self._assign(target, Symbol("", "class", members))
        else:
            self._assign(target, self._value(node, "right"))

    def _append(self, call: Node) -> None:
        """An empty list takes its kind from what is appended to it."""
        name, _, method = field_text(call, "function").rpartition(".")
        if method == "append" and self.known.get(name, UNKNOWN).type == "list":
            items = parts(call.child_by_field_name("arguments"))
            filled = list_of(infer(next(iter(items), None), self.known))
            self.known[name] = filled._replace(name=name, is_guess=True)

    def _value(self, node: Node, value_field: str) -> Symbol:
        declared = annotated(field_text(node, "type"), self.known)
        inferred = infer(node.child_by_field_name(value_field), self.known)
        is_vague = declared.type == "unknown" or (inferred.members and not declared.members)
        return inferred if is_vague else declared

    def _parameters(self, function: Node) -> tuple[Symbol, ...]:
        parameters = []
        for node in parts(function.child_by_field_name("parameters")):
            name = node
            while parts(name):
                name = parts(name)[0]
            if name.type == "identifier":
                parameters.append(self._value(node, "value")._replace(name=text_of(name)))
        return tuple(parameters)

    def _function(self, function: Node, is_method: bool = False) -> Symbol:
        result = annotated(field_text(function, "return_type"), self.known)
        decorators = {text_of(n) for n in parts(function.parent) if n.type == "decorator"}
        if any(decorator.endswith(("property", ".setter")) for decorator in decorators):
            return result
        parameters, written = self._parameters(function), field_text(function, "parameters")
        if is_method and "@staticmethod" not in decorators:
            parameters, written = parameters[1:], re.sub(r"^\(\s*\w+\s*,?", "(", written)
        # Any other decorator may change what the function takes.
        is_plain = decorators <= {"@staticmethod", "@classmethod"}
        return Symbol("", "function", parameters, result, written if is_plain else "")

    def _class(self, definition: Node) -> Symbol:
        bases = [text_of(base) for base in parts(definition.child_by_field_name("superclasses"))]
        inherited = [m for base in bases for m in self.known.get(base, UNKNOWN).members]
        members = tuple({m.name: m for m in (*inherited, *self._members(definition))}.values())
        type_ = "dict" if any(base.endswith("TypedDict") for base in bases) else "object"
        methods = parts(definition.child_by_field_name("body"))
        initialisers = (
            self._function(m, True) for m in methods if field_text(m, "name") == "__init__"
        )
        written = next(initialisers, UNKNOWN).parameter_list
        return Symbol("", "class", members, Symbol("", type_, members), written)

    def _members(self, definition: Node) -> tuple[Symbol, ...]:
        members: dict[str, Symbol] = {}
        for node in _bindings(definition.child_by_field_name("body") or definition):
            if node.type == "assignment":
                members[field_text(node, "left")] = self._value(node, "right")
            elif node.type == "function_definition":
                members = self._instance_attributes(node) | members
                members[field_text(node, "name")] = self._function(node, is_method=True)
        return tuple(
            member._replace(name=name)
            for name, member in members.items()
            if name.isidentifier() and not name.startswith("__")
        )

    def _instance_attributes(self, node: Node) -> dict[str, Symbol]:
        inside = _Collector()
        inside.known = self.known | {p.name: p for p in self._parameters(node)}
        return {
            field_text(binding, "left").removeprefix("self."): inside._value(binding, "right")
            for binding in _bindings(node.child_by_field_name("body") or node)
            if binding.type == "assignment" and field_text(binding, "left").startswith("self.")
        }

    def _import(self, statement: Node) -> None:
        module = field_text(statement, "module_name")
        for node in statement.children_by_field_name("name"):
            original = field_text(node, "name") or text_of(node)
            name = field_text(node, "alias") or original
            self.known.pop(name, None)
            self.imports[name] = Import(name, f"{module}.{original}" if module else original)
