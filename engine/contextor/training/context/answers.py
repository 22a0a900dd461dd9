"""The code that stands under a comment, as the model is to write it."""

import ast
import re
from collections.abc import Iterator, Sequence
from textwrap import dedent

from contextor.context.lines import is_code
from contextor.document.page import statements_in

_IMPORT = re.compile(r"(?m)^(?:from \w[\w.]* import \w+(?:, \w+)*|import [\w.]+(?: as \w+)?)\n")


def blocks_of(module: ast.Module) -> Iterator[tuple[ast.AST, list[ast.stmt]]]:
    """Each with the node that holds it."""
    for statement in (module, *statements_in(module)):
        for owner in (statement, *getattr(statement, "handlers", ())):
            for name in ("body", "orelse", "finalbody"):
                if block := getattr(owner, name, None):
                    yield owner, block


def first_line(statement: ast.stmt) -> int:
    """Counted from 0."""
    return min(node.lineno for node in (statement, *getattr(statement, "decorator_list", ()))) - 1


def end_of(statements: Sequence[ast.stmt]) -> int:
    return statements[-1].end_lineno or 0


def paragraph(block: Sequence[ast.stmt], lines: Sequence[str]) -> Sequence[ast.stmt]:
    """From the block's start to a blank line or a comment."""
    length = 1
    while length < len(block) and is_code(lines[end_of(block[:length])]):
        length += 1
    return block[:length]


def code_of(statements: Sequence[ast.stmt], lines: Sequence[str]) -> str:
    """As written, without comments. A statement that is wrapped over lines is put on one."""
    source = lines[first_line(statements[0]) : end_of(statements)]
    written = dedent("\n".join(line.rstrip() for line in source if is_code(line)))
    plain = "\n".join(line for s in statements for line in ast.unparse(s).split("\n") if line)
    return written if written.count("\n") == plain.count("\n") and " #" not in written else plain


def without_imports(above: str, code: str) -> tuple[str, str]:
    """Takes out those that only the answer needs. It then begins with the ones that have `from`."""
    rest = re.sub(r"(?m)^(from|import) .*\n", "", above)
    for line in _IMPORT.findall(above):
        head, _, listed = line.strip().partition("import ")
        names = [name.split()[-1].partition(".")[0] for name in listed.split(", ")]
        needed = [name for name in names if _has(code, name) and not _has(rest, name)]
        if needed:
            others = ", ".join(name for name in names if name not in needed)
            above = above.replace(line, f"{head}import {others}\n" * bool(head and others), 1)
            code = f"{head}import {', '.join(needed)}\n" * bool(head) + code
    return above, code


def _has(text: str, name: str) -> bool:
    return bool(re.search(rf"(?<![\w.]){name}\b", text))
