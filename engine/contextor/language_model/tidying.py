"""Bring a model's statements into the form that candidates have.

from enum import auto; print(auto())   →   enum.auto()
"""

import ast
import re
from collections.abc import Iterator, Sequence

from contextor.checks.libraries import LIBRARIES
from contextor.checks.names import free_names
from contextor.checks.rejection import Rejected
from contextor.context.compiling import parse_quietly
from contextor.context.request import Request
from contextor.language_model.asking import Asked
from contextor.language_model.declared import add_what_is_declared
from contextor.language_model.made_up import without_made_up_data

# Models take it that these have been imported.
_USUAL_MEMBERS = {
    "typing": "Any Callable Dict Iterable Iterator List Optional Sequence Set Tuple Union",
    "enum": "Enum IntEnum auto",
    "dataclasses": "field asdict",
    "functools": "wraps lru_cache",
    "contextlib": "contextmanager suppress",
    "urllib.parse": "urlparse urlencode parse_qs",
}
_USUAL = {n: f"{module}.{n}" for module, names in _USUAL_MEMBERS.items() for n in names.split()}
_OF_DATETIMES = ("now", "today", "strptime", "fromtimestamp", "fromisoformat", "combine")
_SHORT_NAMES = {target: name for name, target in LIBRARIES.items()}


def tidied(statements: Sequence[ast.stmt], request: Request, asked: Asked) -> ast.Module:
    """Raises Rejected if nothing is left, or it imports what may not exist."""
    variables = {symbol.name for symbol in request.scope.symbols}
    visible = variables | {imported.name.partition(".")[0] for imported in request.scope.imports}
    module = parse_quietly("\n".join(map(ast.unparse, statements)))
    paths = {name: path for name, path in _USUAL.items() if name not in visible}
    paths.update(_imported_paths(module, request))
    if all(map(_is_import, module.body)):
        raise Rejected("it only imports")
    module.body = [statement for statement in module.body if not _is_import(statement)]
    if request.is_for_a_body:
        if re.fullmatch(r"pass|\.\.\.|raise NotImplementedError.*", ast.unparse(module)):
            raise Rejected("it only stands in for a body")
    else:
        module.body = _undemonstrated(without_made_up_data(module.body, request), asked)
    for node in ast.walk(module):
        if isinstance(node, ast.For) and _shrinks_what_it_reads(node):
            node.iter = ast.Call(ast.Name("list", ast.Load()), [node.iter], [])
    if isinstance(last := module.body[-1], ast.ClassDef):
        add_what_is_declared(last, request.comment.text, visible)
    if "datetime" not in {*visible, *paths} and _calls_the_class(module):
        paths["datetime"] = "datetime.datetime"
    for node in list(free_names(module)):
        if node.id in paths:
            node.id = _SHORT_NAMES.get(paths[node.id], paths[node.id])
    return parse_quietly(ast.unparse(module))  # A dotted name becomes an attribute.


def _is_import(statement: ast.AST) -> bool:
    return isinstance(statement, ast.Import | ast.ImportFrom)


def _imported_paths(module: ast.Module, request: Request) -> Iterator[tuple[str, str]]:
    """Each name that the code imports, with what it stands for. The checks import those again."""
    for node in filter(_is_import, ast.walk(module)):
        source = "." * getattr(node, "level", 0) + (getattr(node, "module", "") or "")
        for alias in getattr(node, "names", ()):
            path = f"{source}.{alias.name}" if source else alias.name
            name = alias.asname or alias.name
            if (name, path) in request.scope.imports:
                continue
            # A model invents packages, and somebody may have published one under such a name.
            if path.partition(".")[0] not in LIBRARIES or name == "*":
                raise Rejected(f"it imports {path}, which is not a known library")
            if node in module.body:
                yield name, path


def _undemonstrated(statements: list[ast.stmt], asked: Asked) -> list[ast.stmt]:
    *first, last = *statements[:-1], _undelivered(statements[-1], asked)
    only_hands_on = isinstance(last, ast.Expr) and isinstance(last.value, ast.Name)
    return first if first and only_hands_on else [*first, last]


def _undelivered(statement: ast.stmt, asked: Asked) -> ast.stmt:
    """The value alone, for the checks to name, unless the comment says to print or return it."""
    match statement:
        case ast.Return(value=ast.expr() as value) if not asked.returning:
            return ast.Expr(value)
        case ast.Expr(ast.Call(ast.Name("print"), [value], [])) if not asked.printing:
            if not isinstance(value, ast.Constant | ast.Name):
                return ast.Expr(value)
    return statement


def _shrinks_what_it_reads(loop: ast.For) -> bool:
    """A dict or set would then raise an error, and a list would skip items."""
    read = re.sub(r"\.(items|keys|values)\(\)$", "", ast.unparse(loop.iter))
    name, body = rf"(?<![\w.]){re.escape(read)}", "\n".join(map(ast.unparse, loop.body))
    is_a_work_list = re.search(rf"{name}\.(append|extend)\(", body)
    return (
        bool(re.search(rf"del {name}\[|{name}\.(pop|remove|discard)\(", body))
        and not is_a_work_list
    )


def _calls_the_class(module: ast.Module) -> bool:
    """`datetime.now()` and `datetime(...)`, where the checks would take it for the module."""
    callees = (ast.unparse(node.func) for node in ast.walk(module) if isinstance(node, ast.Call))
    own = {"datetime", *(f"datetime.{name}" for name in _OF_DATETIMES)}
    return not own.isdisjoint(callees)
