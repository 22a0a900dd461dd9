"""Turn the interpreter's `ast` into a tree of our grammar."""

import ast
from collections.abc import Iterator
from typing import Any, NamedTuple

from contextor.grammar.asdl import Field, Grammar, Production, Tree
from contextor.grammar.tokens import Token


class Shape(NamedTuple):
    """A node with its fields arranged as the grammar has them."""

    kind: str
    fields: dict[str, Any]


class Spelling:
    """How leaves become tokens. Training overrides this to use what the comment offers."""

    def shortcut(self, node: ast.expr) -> Token | None:
        """One token that stands for the whole of `node`."""
        return None

    def pieces(self, text: str) -> list[str]:
        return [text]


def from_ast(module: ast.Module, grammar: Grammar, spelling: Spelling | None = None) -> Tree:
    """Raises ValueError for a tree that the grammar doesn't have, such as an empty module."""
    tree = _Converter(grammar, spelling or Spelling()).convert(module, "module")
    if not isinstance(tree, Tree):
        raise ValueError("the code is outside the grammar")
    return tree


class _Converter:
    def __init__(self, grammar: Grammar, spelling: Spelling) -> None:
        self._grammar = grammar
        self._spelling = spelling

    def convert(self, node: Any, type_: str) -> Tree | Token | None:
        if token := self._token(node, self._grammar.terminals_of[type_]):
            return token
        shape = node if isinstance(node, Shape) else self._shape(node)
        for production in self._grammar.productions_of[type_]:
            if production.kind == shape.kind and (tree := self._fit(shape, production)):
                return tree
        return None

    def _token(self, node: Any, terminals: tuple[str, ...]) -> Token | None:
        if isinstance(node, str):
            return Token("string" if "PIECE" in terminals else "name", node)
        if isinstance(node, ast.Name) and ("VARIABLE" in terminals or "LOCAL" in terminals):
            return Token("name", node.id)
        if isinstance(node, ast.Constant):
            if type(node.value) in (int, float, complex) and "NUMBER" in terminals:
                return Token("code", ast.unparse(node))
            is_string = isinstance(node.value, str) and not node.kind and "STRING" in terminals
            if is_string and len(self._spelling.pieces(str(node.value))) == 1:
                return Token("string", str(node.value))
        elif isinstance(node, ast.expr) and (token := self._spelling.shortcut(node)):
            return token if ("CODE" if token.kind == "code" else "VARIABLE") in terminals else None
        return None

    def _fit(self, shape: Shape, production: Production) -> Tree | None:
        values = dict(shape.fields)
        for name, fixed in production.fixed.items():
            value = values.pop(name, None)
            if type(value) is not type(fixed) or value != fixed:
                return None
        items = [_as_list(values.pop(field.name, None)) for field in production.fields]
        if any(value not in (None, []) for value in values.values()):
            return None
        pairs = list(zip(production.fields, items, strict=True))
        if any(len(nodes) < field.minimum for field, nodes in pairs):
            return None
        children = []
        for field, nodes in pairs:
            if (converted := self._items(field, nodes)) is None:
                return None
            children.append(converted)
        return Tree(production, tuple(children))

    def _items(self, field: Field, nodes: list[Any]) -> tuple[Tree | Token, ...] | None:
        converted = [item for node in nodes if (item := self.convert(node, field.type))]
        return tuple(converted) if len(converted) == len(nodes) else None

    def _shape(self, node: ast.AST) -> Shape:
        fields = {name: value for name, value in ast.iter_fields(node) if name != "ctx"}
        match node:
            case ast.Constant(value=str(text)):
                kind = "Unicode" if node.kind else "Text"
                return Shape(kind, {"pieces": self._spelling.pieces(text)})
            case ast.Constant(value=bytes(data)):
                return Shape("Bytes", {"pieces": self._spelling.pieces(data.decode("latin-1"))})
            case ast.Call():
                fields["arguments"] = fields.pop("args") + fields.pop("keywords")
            case ast.ClassDef():
                fields["arguments"] = fields.pop("bases") + fields.pop("keywords")
            case ast.FunctionDef() | ast.AsyncFunctionDef() | ast.Lambda():
                fields["parameters"] = list(_parameters(fields.pop("args")))
            case ast.Dict():
                fields["entries"] = _entries(fields.pop("keys"), fields.pop("values"))
            case ast.MatchMapping():
                fields["entries"] = _entries(fields.pop("keys"), fields.pop("patterns"))
            case ast.MatchClass():
                fields["entries"] = _entries(fields.pop("kwd_attrs"), fields.pop("kwd_patterns"))
            case ast.Compare():
                fields["comparisons"] = [
                    Shape("Comparison", {"op": type(op).__name__, "right": right})
                    for op, right in zip(fields.pop("ops"), fields.pop("comparators"), strict=True)
                ]
            case ast.Import() | ast.ImportFrom():
                fields["is_lazy"] = Shape("Lazy", {}) if fields.get("is_lazy") else None
                fields["level"] = [Shape("Dot", {})] * (fields.get("level") or 0)
                if node.names[0].name == "*":
                    fields |= {"names": [], "star": True}
            case _ if type(node).__name__ == "Interpolation":
                del fields["str"]  # The expression's source text, which `to_ast` writes anew.
        return Shape(type(node).__name__, fields)


def _as_list(value: Any) -> list[Any]:
    if isinstance(value, list):
        return value
    return [] if value is None else [value]


def _entries(keys: list[Any], values: list[Any]) -> list[Shape]:
    return [Shape("Entry", {"key": k, "value": v}) for k, v in zip(keys, values, strict=True)]


def _parameters(arguments: ast.arguments) -> Iterator[Shape]:
    def shape(kind: str, arg: ast.arg, default: ast.expr | None = None) -> Shape:
        return Shape(kind, {"arg": arg.arg, "annotation": arg.annotation, "default": default})

    positional = arguments.posonlyargs + arguments.args
    defaults = [None] * (len(positional) - len(arguments.defaults)) + arguments.defaults
    for index, (arg, default) in enumerate(zip(positional, defaults, strict=True)):
        kind = "PositionalOnly" if index < len(arguments.posonlyargs) else "Parameter"
        yield shape(f"Default{kind}" if default else kind, arg, default)
    if arguments.vararg:
        yield shape("VarArgs", arguments.vararg)
    for arg, default in zip(arguments.kwonlyargs, arguments.kw_defaults, strict=True):
        yield shape("KeywordOnly", arg, default)
    if arguments.kwarg:
        yield shape("VarKeywords", arguments.kwarg)
