"""A file in one style, from which to cut what a model reads.

Indentation is four spaces, and docstrings and long lines are cut short, so a file's style doesn't
change the answer. Training cuts many prompts from one page, so a page is never edited: a `gap` of
its lines is treated as missing.
"""

import ast
import copy
from collections.abc import Callable, Iterator, Sequence
from functools import cached_property
from typing import TypeVar
from weakref import WeakKeyDictionary

from contextor.context.lines import indent_of

Result = TypeVar("Result")
INDENT = "    "
DEFINITIONS = (ast.FunctionDef, ast.AsyncFunctionDef, ast.ClassDef)
_HEADED = (*DEFINITIONS, ast.For, ast.AsyncFor, ast.With, ast.AsyncWith)
_BLOCKS = ("body", "handlers", "cases", "orelse", "finalbody")
_LONGEST_LINE, _LONGEST_SUMMARY, _LONGEST_HEADER = 240, 120, 300


class Page:
    def __init__(self, lines: Sequence[str], module: ast.Module, unit: str = INDENT) -> None:
        self.module = module
        # Each with its line end, or empty if it is left out.
        self.lines = [respaced(line[:_LONGEST_LINE], unit) + "\n" for line in lines]
        self.statements = list(statements_in(module))
        for owner in (module, *(s for s in self.statements if isinstance(s, DEFINITIONS))):
            if (text := ast.get_docstring(owner)) and len(span := span_of(owner.body[0])) > 1:
                self._set_docstring(span, text.partition("\n\n")[0], _LONGEST_SUMMARY)

    def with_docstring(self, function: ast.stmt, text: str, characters: int) -> "Page":
        page = copy.copy(self)
        page.lines = list(self.lines)
        page._set_docstring(span_of(next(_children(function))), text, characters)
        return page

    def _set_docstring(self, span: range, text: str, characters: int) -> None:
        first = self.lines[span.start]
        if first.lstrip().lstrip("rRuU")[:1] in "'\"":  # Not one on its header's line.
            words = " ".join(text.split())[:characters].replace('"', "'").replace("\\", "")
            docstring = f'{indent_of(first)}"""{words}"""\n'
            self.lines[span.start : span.stop] = [docstring, *[""] * (len(span) - 1)]

    @cached_property
    def imports(self) -> list[tuple[int, str]]:
        """The module's own, each on one line."""
        found = (s for s in self.module.body if isinstance(s, ast.Import | ast.ImportFrom))
        return [(s.lineno - 1, f"{ast.unparse(s)}\n") for s in found]

    def above(self, line: int, holders: Sequence[ast.stmt], characters: int) -> tuple[str, int]:
        """The nearest lines, under the imports and headers that they cut off; and their first."""
        start = line - _fitting(self.lines[max(line - characters, 0) : line][::-1], characters)
        imports = [text for number, text in self.imports if number < start]
        headers = (s for s in holders if isinstance(s, _HEADED) and s.lineno <= start)
        head = [*imports[: _fitting(imports, characters // 4)]]
        head += (indent_of(self.lines[s.lineno - 1]) + self.header(s) + "\n" for s in headers)
        return "".join([*head, *self.lines[start:line]]), start

    def below(self, line: int, characters: int) -> tuple[str, int]:
        """And the line after the last."""
        while line < len(self.lines) and not self.lines[line].strip():
            line += 1
        end = line + _fitting(self.lines[line : line + characters], characters)
        return "".join(self.lines[line:end]).rstrip(" \n") + "\n" * (end > line), end

    def header(self, statement: ast.stmt) -> str:
        """On one line."""
        first, body = statement.lineno - 1, getattr(statement, "body", [statement])
        lines = (line.strip() for line in self.lines[first : max(body[0].lineno - 1, first + 1)])
        text = " ".join(line for line in lines if line and line[0] not in "#@")
        return text.replace("( ", "(").replace(", )", ")").replace(" )", ")")[:_LONGEST_HEADER]

    def text(self, statement: ast.stmt) -> str:
        """On one line."""
        span = span_of(statement)
        return " ".join(line.strip() for line in self.lines[span.start : span.stop][:20])


def while_it_lives(read: Callable[[ast.AST], Result]) -> Callable[[ast.AST], Result]:
    """Remembers what is read from a node. An ordinary cache would keep whole files' trees alive."""
    results: WeakKeyDictionary[ast.AST, Result] = WeakKeyDictionary()

    def remembered(node: ast.AST) -> Result:
        if node not in results:
            results[node] = read(node)
        return results[node]

    return remembered


def span_of(statement: ast.stmt | ast.ExceptHandler) -> range:
    """Its lines, counted from 0."""
    return range(statement.lineno - 1, statement.end_lineno or statement.lineno)


def holders_of(module: ast.Module, line: int) -> list[ast.stmt]:
    """The statements that begin above a line and hold it, the outermost first."""
    found, block = list[ast.stmt](), module.body
    while holder := next((s for s in block if line in span_of(s)[1:]), None):
        found.append(holder)
        block = list(_children(holder))
    return found


def statements_in(owner: ast.AST, enters_definitions: bool = True) -> Iterator[ast.stmt]:
    """In order. Much quicker than `ast.walk`, which visits every expression too."""
    pending = list(_children(owner))[::-1]
    while pending:
        yield (statement := pending.pop())
        if enters_definitions or not isinstance(statement, DEFINITIONS):
            pending += list(_children(statement))[::-1]


def respaced(line: str, unit: str) -> str:
    indent = indent_of(line)
    return (indent.replace(unit, INDENT).expandtabs(len(INDENT)) + line[len(indent) :]).rstrip()


def level_of(indent: str, unit: str) -> int:
    """In steps of four spaces, rounded up."""
    return -(-len(respaced(indent + "#", unit)[:-1]) // len(INDENT))


def _children(node: ast.AST) -> Iterator[ast.stmt]:
    for name in _BLOCKS:
        for child in getattr(node, name, ()):
            yield from [child] if isinstance(child, ast.stmt) else child.body


def _fitting(lines: Sequence[str], characters: int) -> int:
    for count, line in enumerate(lines):
        if (characters := characters - len(line)) < 0:
            return count
    return len(lines)
