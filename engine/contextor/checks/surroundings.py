"""What the checks need to know about the names in the user's file."""

import ast
import re
from collections.abc import Iterator

from contextor.checks.libraries import LIBRARIES
from contextor.checks.names import BUILTINS, bound_names
from contextor.context.lines import is_code, plain_lines
from contextor.context.place import FUNCTIONS
from contextor.context.request import Request
from contextor.context.words import split_words
from contextor.document.needs import vacant_names

_GIVEN_NAME = re.compile(
    r"(?i)\b(?:called|named|(?:call|name) (?:it|them)) `?([^\W\d]\w*)`?(?:\W?$|,| and )"
)


class Surroundings:
    def __init__(self, request: Request) -> None:
        place, scope = request.place, request.scope
        nodes = list(ast.walk(place.module))
        self.words = split_words(request.comment.text)
        self.mentioned = {part for word in self.words for part in word.text.split(".")}
        self.marked = {word.text for word in self.words if word.kind == "name"}
        linked = request.mentions.of_symbols.values()
        self.spelled_out = {mention.symbol.name for mention in linked if mention.is_exact}
        self.symbols = {symbol.name: symbol for symbol in scope.symbols}
        self.imports = scope.imports
        self.own = set(_own_names(place.owner))
        self.visible = {*self.symbols, *(i.name.partition(".")[0] for i in scope.imports)}
        # Under a begun line only the value is used, so no assigned name counts.
        self.chosen_names = set() if request.lead else self.mentioned | self.visible
        # What is called may be a function that is yet to be written or imported.
        self.needed = [n for n in request.needed if not re.search(rf"\b{n}\(", request.text)]
        self.given_name = "".join(_GIVEN_NAME.findall(request.comment.text)[:1])
        # The name that a begun line assigns to.
        self.target = "".join(re.findall(r"^\s*(\w+)\s*(?::.*)?=", request.lead))
        # A library that is imported only under some condition can be imported again.
        taken = {*_own_names(place.module), *self.own} - set(_usual_imports(nodes))
        self._bound = {*taken, *self.visible, *BUILTINS, self.target}
        self.in_use = self._bound | {node.id for node in nodes if isinstance(node, ast.Name)}
        if request.is_for_a_body:  # Its new names are local, and no other code reads them.
            self.in_use = self._bound
        elif place.is_repaired:  # The tree lacks the names on the broken lines.
            code = filter(is_code, plain_lines(request.text))
            self.in_use |= set(re.findall(r"\w+", " ".join(code)))
        self.is_in_function = isinstance(place.owner, FUNCTIONS)
        # Code may bind any other name, such as another function's variable.
        self.taken = self.in_use
        if not place.is_repaired and "*" not in self._bound:
            vacant = vacant_names(place.module, request.holders, request.comment.last_line)
            self.taken = self._bound - (self.own - self.visible) - vacant
        self.taken = self.taken - set(self.needed)
        self.read_here = {n.id for n in ast.walk(place.owner) if isinstance(n, ast.Name)}
        functions = [node for node in nodes if isinstance(node, FUNCTIONS)]
        self.procedures = {f.name for f in functions if not _gives_a_value(f)}
        self.functions = {f.name for f in functions} - self.procedures

    def is_a_definition(self, name: str) -> bool:
        """Of a function, a class, an import or a builtin, which other code goes on needing."""
        if symbol := self.symbols.get(name):
            return symbol.type in ("function", "class")
        return name in self.visible or name in BUILTINS

    def can_import(self, name: str) -> bool:
        """Whether an import at the top would neither hide another `name` nor be hidden by one."""
        return name not in (self.in_use if "*" in self._bound else self._bound)


def _own_names(owner: ast.AST) -> Iterator[str]:
    """The names that an assignment directly inside `owner` would not newly hide."""
    if isinstance(owner, FUNCTIONS):
        yield from (arg.arg for arg in ast.walk(owner.args) if isinstance(arg, ast.arg))
        declarations = (n for n in owner.body if isinstance(n, ast.Global | ast.Nonlocal))
        yield from (name for declaration in declarations for name in declaration.names)
    for statement in getattr(owner, "body", ()):
        yield from bound_names(statement)


def _usual_imports(nodes: list[ast.AST]) -> Iterator[str]:
    """The names that are imported for the library that they usually stand for."""
    for node in nodes:
        if isinstance(node, ast.Import | ast.ImportFrom):
            for alias in node.names:
                target = ".".join(filter(None, [getattr(node, "module", ""), alias.name]))
                if LIBRARIES.get(name := alias.asname or alias.name) == target:
                    yield name


def _gives_a_value(function: ast.FunctionDef | ast.AsyncFunctionDef) -> bool:
    if function.returns:
        return ast.unparse(function.returns) != "None"
    gives = ast.Return | ast.Yield | ast.YieldFrom
    return any(isinstance(node, gives) and node.value for node in ast.walk(function))
