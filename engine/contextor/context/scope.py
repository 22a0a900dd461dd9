"""Collect the names that are visible at one statement."""

from collections.abc import Iterator

from tree_sitter import Node

from contextor.context.inference import UNKNOWN, annotated, infer, item_of
from contextor.context.symbols import Import, Scope, Symbol
from contextor.context.syntax import ancestors, field_text, parts, text_of

_DEFINITIONS = ("function_definition", "class_definition")
_HOLDS_BINDINGS = (
    *("block", "ERROR", "decorated_definition", "expression_statement", "assignment"),
    *("if_statement", "elif_clause", "else_clause", "for_statement", "while_statement"),
    *("try_statement", "except_clause", "finally_clause", "with_statement", "with_clause"),
    *("with_item", "match_statement", "case_clause", "parenthesized_expression"),
    "comparison_operator",
)
_PATTERNS = (
    *("pattern_list", "tuple_pattern", "list_pattern", "tuple", "list", "as_pattern_target"),
    *("list_splat_pattern", "dictionary_splat_pattern"),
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
    return Scope(tuple(reversed(collector.known.values())), tuple(collector.imports.values()))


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
                self._assign(field("left"), self._value(node, "right"))
            case "named_expression":
                self._assign(field("name"), infer(field("value"), self.known))
            case "for_statement":
                self._assign(field("left"), item_of(infer(field("right"), self.known)))
            case "as_pattern":
                self._assign(field("alias"), infer(parts(node)[0], self.known))
            case "function_definition":
                self._define(field_text(node, "name"), self._function(node))
            case "class_definition":
                self._define(field_text(node, "name"), Symbol("", "class", self._members(node)))
            case "import_statement" | "import_from_statement":
                self._import(node)

    def enter_function(self, function: Node) -> None:
        parameters = self._function(function).members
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

    def _assign(self, target: Node | None, value: Symbol) -> None:
        name = text_of(target)
        if target is None:
            return
        if target.type in _PATTERNS:
            for part in parts(target):
                self._assign(part, value if target.type == "as_pattern_target" else UNKNOWN)
        elif name.removeprefix("self.").isidentifier():
            self._define(name, value)

    def _value(self, node: Node, value_field: str) -> Symbol:
        declared = annotated(field_text(node, "type"), self.known)
        inferred = infer(node.child_by_field_name(value_field), self.known)
        is_vague = declared.type == "unknown" or (inferred.members and not declared.members)
        return inferred if is_vague else declared

    def _function(self, function: Node) -> Symbol:
        parameters = []
        for node in parts(function.child_by_field_name("parameters")):
            name = node
            while parts(name):
                name = parts(name)[0]
            if name.type == "identifier":
                parameters.append(self._value(node, "value")._replace(name=text_of(name)))
        return Symbol("", "function", tuple(parameters))

    def _members(self, definition: Node) -> tuple[Symbol, ...]:
        members: dict[str, Symbol] = {}
        for node in _bindings(definition.child_by_field_name("body") or definition):
            if node.type == "assignment":
                members[field_text(node, "left")] = self._value(node, "right")
            elif node.type == "function_definition":
                method = self._function(node)
                members = self._instance_attributes(node, method) | members
                members[field_text(node, "name")] = method._replace(members=method.members[1:])
        return tuple(
            member._replace(name=name)
            for name, member in members.items()
            if name.isidentifier() and not name.startswith("__")
        )

    def _instance_attributes(self, node: Node, method: Symbol) -> dict[str, Symbol]:
        inside = _Collector()
        inside.known = self.known | {parameter.name: parameter for parameter in method.members}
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
