"""Bring what the context model wrote into the form that candidates have: no imports in the code."""

import ast
from collections.abc import Callable, Iterator, Mapping

from contextor.candidate import Candidate
from contextor.checks.attributes import library_has
from contextor.checks.effects import computes_a_value
from contextor.checks.foreign import PLACEHOLDER
from contextor.checks.libraries import LIBRARIES
from contextor.checks.names import BUILTINS, free_names
from contextor.checks.rejection import Rejected
from contextor.context.compiling import parse_quietly
from contextor.context.request import Request
from contextor.context.symbols import Import
from contextor.workspace.search import Hit

_IMPORTS = (ast.Import, ast.ImportFrom)
_PLACEHOLDERS = ("pass", "...", "raise NotImplementedError", "raise NotImplementedError()")


class _Spelled(int):
    """`ast.unparse` would print 0o755 as 493."""

    text = ""

    def __repr__(self) -> str:
        return self.text


def parsed(code: str) -> ast.Module:
    """Its whole numbers keep their base."""
    module = parse_quietly(code)
    for node in ast.walk(module):
        if isinstance(node, ast.Constant) and type(node.value) is int:
            text = ast.get_source_segment(code, node) or ""
            if not text.isdecimal():
                node.value = _Spelled(node.value)
                node.value.text = text
    return module


def candidate_of(
    module: ast.Module,
    evidence: Mapping[str, float],
    request: Request,
    definition_named: Callable[[str], Hit | None],
) -> Candidate:
    """Raises Rejected."""
    imported = list(_imports_in(module))
    module.body = [statement for statement in module.body if not isinstance(statement, _IMPORTS)]
    if not module.body or ast.unparse(module) in _PLACEHOLDERS:
        raise Rejected("it does nothing")
    scope = request.scope
    visible = scope.names
    unknown = [node for node in free_names(module) if node.id not in visible]
    names = {node.id for node in unknown}
    # A model invents packages, and somebody may have published one under such a name.
    packages = {
        t.partition(".")[0] for t in (*LIBRARIES.values(), *(i.target for i in scope.imports))
    }
    libraries = [i for i in imported if i.target.partition(".")[0] in packages - {""}]
    if any(isinstance(node, _IMPORTS) for node in ast.walk(module)):
        raise Rejected("it imports within a block")
    others = names - BUILTINS - LIBRARIES.keys()
    hit = next(filter(None, map(definition_named, sorted(others))), None)
    own = hit.definition.name if hit else ""
    members = tuple(each for each in libraries if each.name in names - {own})
    for member in members:
        if not library_has(member.target, ()):
            raise Rejected(f"{member.target} doesn't exist")
    for node in unknown:
        node.id = PLACEHOLDER if node.id == own else node.id
    has_value = False if request.is_for_a_body else _has_value(module.body[-1], request)
    foreign, origin = (hit.foreign, hit.origin) if hit else (None, None)
    return Candidate(module, evidence, foreign, origin, has_value, members=members)


def _imports_in(module: ast.Module) -> Iterator[Import]:
    for statement in module.body:
        if isinstance(statement, _IMPORTS):
            source = "." * getattr(statement, "level", 0) + (getattr(statement, "module", "") or "")
            for alias in statement.names:
                yield Import(
                    alias.asname or alias.name,
                    f"{source}.{alias.name}".removeprefix("." * (not source)),
                )


def _has_value(last: ast.stmt, request: Request) -> bool | None:
    """The model assigns what a project's own code returns, so a bare call to that is an action."""
    value = last.value if isinstance(last, ast.Expr) else None
    value = value.value if isinstance(value, ast.Await) else value
    if request.lead:
        return True
    if not isinstance(value, ast.Call):
        return None
    root = ast.unparse(value.func).partition(".")[0]
    types = {symbol.name: symbol.type for symbol in request.scope.symbols}
    targets = {each.name: each.target for each in request.scope.imports}
    package = targets.get(root, root).partition(".")[0]
    is_known = package in BUILTINS or package in LIBRARIES or not root.isidentifier()
    is_known = types[root] not in ("unknown", "object", "class") if root in types else is_known
    return None if is_known and computes_a_value(value) else False
