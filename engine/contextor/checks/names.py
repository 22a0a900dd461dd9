"""Which names a piece of code binds, and which it expects to find."""

import ast
import builtins
from collections.abc import Iterator

BUILTINS = frozenset(dir(builtins)) - {"_"} | {"__file__", "exit", "quit"}
_COMPREHENSIONS = (ast.ListComp, ast.SetComp, ast.DictComp, ast.GeneratorExp)
_FUNCTIONS = (ast.FunctionDef, ast.AsyncFunctionDef, ast.Lambda)
_ASSIGNMENTS = (ast.Assign, ast.AnnAssign, ast.NamedExpr)


def bound_names(node: ast.AST) -> Iterator[str]:
    """The names that `node` binds in the scope where it stands."""
    match node:
        case ast.Name(ctx=ast.Store()):
            yield node.id
        case ast.FunctionDef() | ast.AsyncFunctionDef() | ast.ClassDef():
            yield node.name
            return
        case ast.alias():
            yield node.asname or node.name.partition(".")[0]
        case ast.ExceptHandler() | ast.MatchAs() | ast.MatchStar() if node.name:
            yield node.name
        case ast.Lambda() | ast.comprehension():
            return
    for child in _children(node):
        yield from bound_names(child)


def free_names(node: ast.AST, bound: frozenset[str] = frozenset()) -> Iterator[ast.Name]:
    """Each read of a name that the code hasn't bound by then, builtins included."""
    match node:
        case ast.Name():
            if not isinstance(node.ctx, ast.Store) and node.id not in bound:
                yield node
            return
        case ast.AugAssign(target=ast.Name() as target) if target.id not in bound:
            yield target
        case _ if isinstance(node, _COMPREHENSIONS):
            bound |= {n.target.id for n in ast.walk(node) if isinstance(n, ast.NamedExpr)}
            for clause in node.generators:
                yield from free_names(clause.iter, bound)
                bound |= set(bound_names(clause.target))
                for condition in clause.ifs:
                    yield from free_names(condition, bound)
            for child in ast.iter_child_nodes(node):
                if not isinstance(child, ast.comprehension):
                    yield from free_names(child, bound)
            return
        case ast.For() | ast.AsyncFor():
            yield from free_names(node.iter, bound)
            bound |= set(bound_names(node.target))
            yield from free_names(ast.Module([*node.body, *node.orelse], []), bound)
            return
        case _ if isinstance(node, _FUNCTIONS):
            bound |= {a.arg for a in ast.walk(node.args) if isinstance(a, ast.arg)}
            bound |= set(bound_names(node))
        case ast.ExceptHandler(name=str(name)):
            bound |= {name}
    is_assignment = isinstance(node, _ASSIGNMENTS)
    children = _children(node)
    for child in children:
        yield from free_names(child, bound)
        # An assignment's value is read before its targets are bound.
        if not is_assignment and child is not children[-1]:
            bound = bound.union(bound_names(child))


def _children(node: ast.AST) -> list[ast.AST]:
    """Half of all nodes only say whether a name is read or written."""
    if isinstance(node, ast.Name | ast.Constant):
        return []
    return [c for c in ast.iter_child_nodes(node) if not isinstance(c, ast.expr_context)]


def rename(module: ast.Module, old: str, new: str) -> None:
    for node in ast.walk(module):
        for field in ("id", "name", *(["arg"] if isinstance(node, ast.arg) else [])):
            if getattr(node, field, None) == old:
                setattr(node, field, new)
