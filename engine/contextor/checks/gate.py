"""The last check: turn code into insertions, and pass them only if the edited file compiles."""

import ast
from collections.abc import Sequence

from contextor.checks.imports import import_insertion
from contextor.checks.printing import indented
from contextor.checks.rejection import Rejected
from contextor.context.compiling import compiles, parse_quietly
from contextor.context.lines import BOM, Insertion, lines_with_endings, with_insertions
from contextor.context.place import FUNCTIONS
from contextor.context.request import Request
from contextor.grammar.permissions import Version


def check_syntax(code: str, target: Version | None) -> None:
    try:
        parse_quietly(code, target)
    except SyntaxError as error:
        raise Rejected(f"the target Python lacks its syntax: {error}") from error


class Gate:
    def __init__(self, request: Request) -> None:
        self._request, place = request, request.place
        self._own_lines = lines_with_endings(request.text)
        lines = [f"{line}\n" for line in place.lines] if place.is_repaired else self._own_lines
        self._lines = _without_other_definitions(lines, place.module, request.comment.last_line)

    def insertions(self, code: str, imports: Sequence[str]) -> tuple[Insertion, Insertion | None]:
        """Of the code and of its imports. Raises Rejected."""
        request = self._request
        place, lead, newline = request.place, request.lead, request.style.newline
        line = request.comment.last_line
        if lead:
            new = code if lead.endswith(" ") else f" {code}"
            code_insertion, statement = Insertion(line + 1, len(lead), new), lead + new
        else:
            # At the comment's end, which is there even if the file has no final line end.
            end = len(self._own_lines[line].rstrip("\r\n"))
            statement = indented(code, place.indent, newline)
            code_insertion = Insertion(line, end, newline + statement)
        imports_insertion = import_insertion(request, imports)
        if place.is_repaired:
            edited = "".join([*self._lines[:line], f"{statement}\n", *self._lines[line + 1 :]])
        else:
            insertions = [code_insertion, *filter(None, [imports_insertion])]
            edited = with_insertions("".join(self._lines), insertions).removeprefix(BOM)
        if not compiles(edited):
            raise Rejected("the file would not compile")
        if request.is_for_a_body:  # The real file lacks the comment's line.
            end = len(self._own_lines[line - 1].rstrip("\r\n"))
            code_insertion = code_insertion._replace(line=line - 1, column=end)
        return code_insertion, imports_insertion


def _without_other_definitions(lines: Sequence[str], module: ast.Module, line: int) -> list[str]:
    """They have compiled already, in scopes of their own, and are most of a long file."""
    lines = list(lines)
    for node in module.body:
        if isinstance(node, (*FUNCTIONS, ast.ClassDef)):
            first, end = node.lineno - 1, node.end_lineno or 0
            if first and not first <= line < end:  # The first line may hold a BOM.
                # Python takes quadratic time over many functions of one name.
                stand_in = f"def _{first}(): 0\n" if node.decorator_list else "pass\n"
                lines[first:end] = [stand_in, *["#\n"] * (end - first - 1)]
    return lines
