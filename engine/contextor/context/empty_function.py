"""A function that has a docstring and no code asks for its body.

def area(radius):$0               def area(radius):
    '''Of a circle.'''       →        '''Of a circle.'''
                                      return math.pi * radius**2
"""

import ast
import re
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from itertools import chain, islice
from pathlib import Path
from types import EllipsisType
from typing import NamedTuple

from contextor.context.comment import comment_at
from contextor.context.compiling import parse_quietly
from contextor.context.lines import (
    Insertion,
    indent_of,
    is_code,
    lines_with_endings,
    newline_of,
    plain_lines,
    with_insertions,
)
from contextor.context.place import FUNCTIONS
from contextor.context.request import LONGEST_COMMENT, Request, read

_HEADER = re.compile(r"\s*(async\s+)?def\s")
_MOST_LINES = 100
_MOST_TRIES = 4


class EmptyFunction(NamedTuple):
    name: str
    docstring: str
    last_line: int  # Of the docstring.
    indent: str


def empty_function_at(lines: Sequence[str], line: int) -> EmptyFunction | None:
    """Quickly: it parses that function alone. A `pass` or `...` may follow the docstring."""
    above = range(min(line, len(lines) - 1), max(line - _MOST_LINES, -1), -1)
    first = next((n for n in above if _HEADER.match(lines[n])), None)
    if first is None or not (function := _function_from(lines, first)):
        return None
    match function.body:
        case [text] | [text, ast.Pass() | ast.Expr(ast.Constant(value=EllipsisType()))]:
            docstring = ast.get_docstring(function) or ""
        case _:
            return None
    top = first - function.lineno  # What turns its line numbers into the file's.
    last, placeholder = text.end_lineno or 0, function.body[-1]
    stands_alone = not lines[top + text.lineno][: text.col_offset].strip() and (
        placeholder is text or placeholder.lineno > last
    )
    if not (re.search(r"\w", docstring) and stands_alone) or line > top + (
        function.end_lineno or 0
    ):
        return None
    return EmptyFunction(function.name, docstring, top + last, indent_of(lines[top + text.lineno]))


def read_empty_function(
    text: str, line: int, path: Path | None = None, first_line: int = 0
) -> Request | None:
    """As if the docstring were repeated in a comment under it. The gate allows for that."""
    lines = plain_lines(text)
    if comment_at(lines, line) or not (function := empty_function_at(lines, line)):
        return None
    end = len(lines_with_endings(text)[function.last_line].rstrip("\r\n"))
    newline = newline_of(text)  # A blank line keeps it apart from any comment below.
    marker = Insertion(function.last_line, end, f"{newline}{function.indent}# body{newline}")
    request = read(with_insertions(text, [marker]), function.last_line + 1, path, first_line)
    if not request:
        return None
    words = " ".join(function.docstring.split())[:LONGEST_COMMENT]
    return replace(request, comment=request.comment._replace(text=words), is_for_a_body=True)


def _function_from(
    lines: Sequence[str], first: int
) -> ast.FunctionDef | ast.AsyncFunctionDef | None:
    depth, last = len(indent_of(lines[first])), min(first + _MOST_LINES, len(lines))
    # A line that is not indented may also be in the header's brackets, or in the docstring.
    ends = (
        n for n in range(first + 1, last) if is_code(lines[n]) and len(indent_of(lines[n])) <= depth
    )
    for end in islice(chain(ends, [last]), _MOST_TRIES):
        with suppress(SyntaxError, ValueError, RecursionError, MemoryError):
            module = parse_quietly("\n".join(["if 1:" if depth else "", *lines[first:end]]))
            return next((node for node in ast.walk(module) if isinstance(node, FUNCTIONS)), None)
    return None
