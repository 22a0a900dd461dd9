"""Turn a tree of our grammar into the running interpreter's `ast`."""

import ast
from typing import Any

from contextor.grammar.asdl import Tree
from contextor.grammar.from_ast import Shape
from contextor.grammar.tokens import Token

_CONTEXTS = {
    "target": ast.Store,
    "target_element": ast.Store,
    "single_target": ast.Store,
    "LOCAL": ast.Store,
    "del_target": ast.Del,
}
_BARE_TEXT = ("IDENTIFIER", "MODULE", "PIECE")
# Lists that some production leaves out. Before Python 3.13, ast has no default for them.
_OMITTED_LISTS = ("handlers", "orelse", "type_ignores")


def to_ast(tree: Tree) -> ast.Module:
    """Raises ValueError where a bytes literal holds a character that is no byte."""
    module: ast.Module = _build(tree, "module")
    return ast.fix_missing_locations(module)


def _build(item: Tree | Token, type_: str) -> Any:
    node = _leaf(item, type_) if isinstance(item, Token) else _branch(item)
    if isinstance(node, ast.AST) and "ctx" in node._fields and type_ in _CONTEXTS:
        setattr(node, "ctx", _CONTEXTS[type_]())  # noqa: B010
    return node


def _leaf(token: Token, type_: str) -> str | ast.expr:
    if type_ in _BARE_TEXT:
        return token.text
    if token.kind == "string":
        return ast.Constant(token.text, None)
    if token.kind == "code":
        return ast.parse(token.text, mode="eval").body
    first, *attributes = token.text.split(".")
    node: ast.expr = ast.Name(first, ast.Load())
    for attribute in attributes:
        node = ast.Attribute(node, attribute, ast.Load())
    return node


def _branch(tree: Tree) -> ast.AST | Shape:
    kind = tree.production.kind
    fields: dict[str, Any] = dict(tree.production.fixed)
    for field, items in zip(tree.production.fields, tree.children, strict=True):
        nodes = [_build(item, field.type) for item in items]
        fields[field.name] = nodes if field.is_list else next(iter(nodes), None)
    match kind:
        case "Text" | "Unicode":
            return ast.Constant("".join(fields["pieces"]), "u" if kind == "Unicode" else None)
        case "Bytes":
            return ast.Constant("".join(fields["pieces"]).encode("latin-1"), None)
        case "Call" | "ClassDef":
            arguments = fields["arguments"]
            fields["keywords"] = [a for a in arguments if isinstance(a, ast.keyword)]
            fields["args"] = fields["bases"] = [a for a in arguments if isinstance(a, ast.expr)]
        case "FunctionDef" | "AsyncFunctionDef" | "Lambda":
            fields["args"] = _arguments(fields["parameters"])
        case "Dict":
            fields["keys"], fields["values"] = _unzip(fields["entries"])
        case "MatchMapping":
            fields["keys"], fields["patterns"] = _unzip(fields["entries"])
        case "MatchClass":
            fields["kwd_attrs"], fields["kwd_patterns"] = _unzip(fields["entries"])
        case "Compare":
            fields["ops"] = [getattr(ast, c.fields["op"])() for c in fields["comparisons"]]
            fields["comparators"] = [c.fields["right"] for c in fields["comparisons"]]
        case "Import" | "ImportFrom":
            fields["is_lazy"] = int(fields.get("is_lazy") is not None)
            fields["level"] = len(fields.get("level", ()))
            if fields.get("star"):
                fields["names"] = [ast.alias("*", None)]
        case "Interpolation":
            fields["str"] = ast.unparse(ast.fix_missing_locations(fields["value"]))
    node_class = getattr(ast, kind, None)
    if node_class is None:
        return Shape(kind, fields)  # A part that its parent takes apart.
    fields["ctx"] = ast.Load()
    node: ast.AST = node_class(
        **{n: fields.get(n, [] if n in _OMITTED_LISTS else None) for n in node_class._fields}
    )
    return node


def _unzip(entries: list[Shape]) -> tuple[list[Any], list[Any]]:
    return [e.fields.get("key") for e in entries], [e.fields["value"] for e in entries]


def _arguments(parameters: list[Shape]) -> ast.arguments:
    arguments = ast.arguments([], [], None, [], [], None, [])
    for kind, fields in parameters:
        arg = ast.arg(fields["arg"], fields.get("annotation"), None)
        if kind == "VarArgs":
            arguments.vararg = arg
        elif kind == "VarKeywords":
            arguments.kwarg = arg
        elif kind == "KeywordOnly":
            arguments.kwonlyargs.append(arg)
            arguments.kw_defaults.append(fields["default"])
        else:
            (arguments.args if kind.endswith("Parameter") else arguments.posonlyargs).append(arg)
            if "default" in fields:
                arguments.defaults.append(fields["default"])
    return arguments
