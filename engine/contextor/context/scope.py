"""Collect the names that are visible at one statement."""

from collections.abc import Iterable

from tree_sitter import Node

from contextor.context.definitions import (
    class_symbol,
    declared_value,
    function_symbol,
    parameter_symbols,
)
from contextor.context.inference import infer, list_of, loop_variables, unpacked
from contextor.context.symbols import UNKNOWN, Import, Scope, Symbol
from contextor.context.syntax import (
    DEFINITIONS,
    ancestors,
    field_text,
    imports_in,
    is_skipped_on_import,
    parts,
    statements_of,
    text_of,
)
from contextor.context.usage import Usage


def scope_at(statement: Node) -> Scope:
    *definitions, module = (
        n for n in ancestors(statement) if n.type in DEFINITIONS or not n.parent
    )
    collector = _Collector(statement)
    levels = [module, *reversed(definitions)]
    is_in_function = any(level.type == "function_definition" for level in definitions)
    for level, inner in zip(levels, [*levels[1:], None], strict=True):
        if level.type == "class_definition" and inner:
            continue  # A method doesn't see the names in its class's body.
        nodes = list(statements_of(level))
        above = [n for n in nodes if n.start_byte < statement.start_byte and n != inner]
        below = [n for n in nodes if n.start_byte > statement.start_byte]
        if level.type == "function_definition":
            collector.enter_function(level, below)
        # A function runs later, so it also sees what is defined below it. That is less relevant.
        # The function being written is left out: its name is often the comment's, and seldom meant.
        if is_in_function and inner:
            above = [inner] * (inner.type == "class_definition") + below + above
        for node in above:
            collector.bind(node)
    symbols = map(Usage(module, statement).refined, reversed(collector.known.values()))
    return Scope(tuple(symbols), tuple(collector.imports.values()))


class _Collector:
    def __init__(self, statement: Node) -> None:
        self._statement = statement
        self.known: dict[str, Symbol] = {}
        self.imports: dict[str, Import] = {}

    def bind(self, node: Node) -> None:
        field = node.child_by_field_name
        match node.type:
            case "assignment" if (right := field("right")) and right.type == "expression_list":
                self._assign(field("left"), *(infer(part, self.known) for part in parts(right)))
            case "assignment":
                self._assign(field("left"), declared_value(node, "right", self.known))
            case "augmented_assignment" if symbol := self.known.get(field_text(node, "left")):
                if infer(field("right"), self.known).type != symbol.type:
                    self.known[symbol.name] = symbol._replace(is_guess=True)
            case "named_expression":
                self._assign(field("name"), infer(field("value"), self.known))
            case "for_statement":
                self._define(loop_variables(node, self.known).items())
            case "as_pattern" if node.parent and node.parent.type == "except_clause":
                if self._is_inside(node.parent):  # Python unbinds the name after the block.
                    self._define([(field_text(node, "alias"), UNKNOWN)])
            case "as_pattern":
                for target in parts(field("alias")):
                    self._assign(target, infer(parts(node)[0], self.known))
            case "call":
                self._append(node)
            case "function_definition":
                self._define([(field_text(node, "name"), function_symbol(node, self.known))])
            case "class_definition":
                self._define([(field_text(node, "name"), class_symbol(node, self.known))])
            case "import_statement" | "import_from_statement" if self._always_runs(node):
                self._import(node)

    def enter_function(self, function: Node, below: Iterable[Node]) -> None:
        parameters = parameter_symbols(function, self.known)
        owner = next((n for n in ancestors(function) if n.type in DEFINITIONS), None)
        if owner and owner.type == "class_definition" and parameters[:1] == (Symbol("self"),):
            self._define((f"self.{m.name}", m) for m in class_symbol(owner, self.known).members)
        # An assignment further down makes its name local to the whole function.
        later = _Collector(self._statement)
        for node in below:
            later.bind(node)
        declarations = ("global_statement", "nonlocal_statement")
        outer = {
            text_of(n) for s in statements_of(function) if s.type in declarations for n in parts(s)
        }
        for name in later.known.keys() - outer:
            if "." not in name:
                self.known.pop(name, None)
        self._define((parameter.name, parameter) for parameter in parameters)

    def _is_inside(self, node: Node) -> bool:
        return node.start_byte <= self._statement.start_byte < node.end_byte

    def _always_runs(self, node: Node) -> bool:
        return not is_skipped_on_import(n for n in ancestors(node) if not self._is_inside(n))

    def _define(self, values: Iterable[tuple[str, Symbol]]) -> None:
        for name, value in values:
            # Which of two assignments ran may depend on a branch.
            has_changed = self.known.pop(name, value).type != value.type
            self.imports.pop(name, None)
            self.known[name] = value._replace(name=name, is_guess=value.is_guess or has_changed)

    def _assign(self, target: Node | None, *values: Symbol) -> None:
        self._define(unpacked(target, values))

    def _append(self, call: Node) -> None:
        """An empty list takes its kind from what is appended to it."""
        name, _, method = field_text(call, "function").rpartition(".")
        if method == "append" and self.known.get(name, UNKNOWN).type == "list":
            items = parts(call.child_by_field_name("arguments"))
            filled = list_of(infer(next(iter(items), None), self.known))
            self.known[name] = filled._replace(name=name, is_guess=True)

    def _import(self, statement: Node) -> None:
        for name, target in imports_in(statement):
            self.known.pop(name, None)
            self.imports[name] = Import(name, target)
