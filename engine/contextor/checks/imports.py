"""Fit a candidate's library names to the file's own imports, and add the ones that are missing.

from datetime import datetime        from datetime import datetime
datetime.datetime.now()        →     from datetime import timedelta
datetime.timedelta(days=1)           datetime.now(); timedelta(days=1)
"""

import ast
import re
from collections.abc import Iterable, Sequence

from contextor.checks.attributes import is_listed, library_has
from contextor.checks.libraries import LIBRARIES, SUBMODULES, import_statement
from contextor.checks.names import free_names
from contextor.checks.rejection import Rejected
from contextor.checks.surroundings import Surroundings
from contextor.context.comment import is_directive
from contextor.context.lines import BOM, Insertion, plain_lines
from contextor.context.place import FUNCTIONS
from contextor.context.request import Request

_PATH_CHANGE = re.compile(r"\bsys\.path(\.(insert|append|extend)\(|\S* \+?= )")


def fit_imports(
    module: ast.Module, around: Surroundings, imported: Iterable[str]
) -> dict[str, str]:
    """Changes `module`. Returns the import statements to add, with the name that each binds."""
    fitter = _Fitter(module, around, frozenset(imported))
    fitter.visit(module)
    return dict(sorted(fitter.missing.items()))


class _Fitter(ast.NodeTransformer):
    def __init__(self, module: ast.Module, around: Surroundings, imported: frozenset[str]) -> None:
        self._around = around
        self._free = set(free_names(module, imported))
        self.missing: dict[str, str] = {}

    def visit(self, node: ast.AST) -> ast.AST:
        root, attributes = node, list[str]()
        while isinstance(root, ast.Attribute):
            attributes.insert(0, root.attr)
            root = root.value
        if not isinstance(root, ast.Name):
            return self.generic_visit(node)
        if root not in self._free or not self._means_library(root.id, attributes):
            return node
        fitted = ast.parse(self._spelling(root.id, attributes), mode="eval").body
        if isinstance(fitted, ast.Attribute) and isinstance(node, ast.Attribute):
            fitted.ctx = node.ctx
        return fitted

    def _means_library(self, name: str, attributes: list[str]) -> bool:
        """Variables are also called `time` or `string`."""
        if name not in LIBRARIES:
            return False
        target = LIBRARIES[name]
        if name in self._around.symbols:
            return bool(attributes) and is_listed(target, attributes[0])
        # `from datetime import datetime` gives the name a second meaning, which may be meant.
        own = next((i.target for i in self._around.imports if i.name == name), target)
        is_modules_own = _is_within(own, target) and attributes and is_listed(target, attributes[0])
        if own != target and not is_modules_own:
            return False
        return bool(attributes) or "." in target

    def _spelling(self, name: str, attributes: list[str]) -> str:
        around, target = self._around, LIBRARIES[name]
        path, written = ".".join([target, *attributes]), ".".join([name, *attributes])
        if not library_has(path, (word.text for word in around.words)):
            raise Rejected(f"{path} doesn't exist")
        submodule = next((s for s in SUBMODULES if _is_within(path, s)), "")
        for known in sorted(around.imports, key=lambda known: -len(known.target)):
            if _is_within(path, known.target) and len(known.target) >= len(submodule):
                return known.name + path.removeprefix(known.target)
        # `import os.path` also binds `os`.
        has_package = any(i.name == i.target and _is_within(i.name, name) for i in around.imports)
        if has_package or around.can_import(name):
            if submodule and name == target:
                self.missing[f"import {submodule}"] = name
            elif not has_package:
                self.missing[import_statement(name, target)] = name
            return written
        if submodule or not attributes or not around.can_import(attributes[0]):
            raise Rejected(f"the file uses the name {name} for something else")
        self.missing[f"from {target} import {attributes[0]}"] = attributes[0]
        return ".".join(attributes)


def _is_within(path: str, package: str) -> bool:
    return f"{path}.".startswith(f"{package}.")


def import_insertion(request: Request, statements: Sequence[str]) -> Insertion | None:
    """Under the imports at the top, or else under the docstring, shebang and licence."""
    if not statements:
        return None
    top, lines = request.first_line, plain_lines(request.text)
    body = [statement for statement in request.place.module.body if statement.lineno > top]
    newline = request.style.newline
    text = "".join(statement + newline for statement in statements)
    count = int(not top and ast.get_docstring(request.place.module) is not None)
    count = max(count, _past_path_changes(body, request))
    while isinstance(body[count], ast.Import | ast.ImportFrom):
        count += 1
    while count and body[count].lineno == body[count - 1].end_lineno:
        count += 1  # Past what follows a semicolon.
    if count and isinstance(body[count - 1], ast.Import | ast.ImportFrom):
        return Insertion(body[count - 1].end_lineno or 0, 0, text)
    first = body[count]
    line = min(node.lineno for node in [first, *getattr(first, "decorator_list", ())]) - 1
    is_definition = isinstance(first, (*FUNCTIONS, ast.ClassDef))
    if count:
        line = body[count - 1].end_lineno or 0
        return Insertion(line, 0, newline + text + newline * bool(lines[line].strip()))
    # Comments that touch the first statement belong to it.
    while line > top and lines[line - 1].startswith("#") and not _is_header(lines[line - 1]):
        line -= 1
    column = int(line == 0 and request.text.startswith(BOM))
    return Insertion(line, column, text + newline * (1 + is_definition))


def _past_path_changes(body: Sequence[ast.stmt], request: Request) -> int:
    """The user's own modules may be found only once the file has added to `sys.path`."""
    count = 0
    for number, statement in enumerate(body, 1):
        end = statement.end_lineno or 0
        if end > request.comment.last_line or isinstance(statement, (*FUNCTIONS, ast.ClassDef)):
            break
        if any(
            _PATH_CHANGE.search(line) for line in request.place.lines[statement.lineno - 1 : end]
        ):
            count = number
    return count


def _is_header(comment: str) -> bool:
    return is_directive(comment) or bool(re.search(r"(?i)copyright|licen[cs]e|coding[:=]", comment))
