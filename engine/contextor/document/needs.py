"""The names that the code under a comment reads, and that nothing gives a value.

# add up the prices
print(f"{subtotal:.2f}")      needs `subtotal`
"""

import ast
import re
from bisect import bisect_left
from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from contextor.checks.libraries import LIBRARIES
from contextor.checks.names import BUILTINS, bound_names
from contextor.document.page import DEFINITIONS, span_of, statements_in, while_it_lives

_REACH, _MOST = 40, 3  # Lines, and names.
# A notebook or a framework gives these their values.
_PROVIDED = re.compile(r"_|__.*|self|cls|In|Out|display|get_ipython|spark|sc|dbutils|snakemake")


class _Read(NamedTuple):
    line: int
    column: int
    name: str
    is_later: bool  # In a function, which may run after the names below it are set.


class _Uses(NamedTuple):
    reads: list[_Read]  # In order.
    bindings: dict[str, list[int]]


def needed_names(module: ast.Module, holders: Sequence[ast.stmt], gap: range) -> list[str]:
    """The nearest first. `holders` are the statements around the gap."""
    *outer, owner = module, *(s for s in holders if isinstance(s, DEFINITIONS))
    reads, bindings = _uses(owner)
    known = [_own_names(scope) for scope in outer]
    if "*" in _own_names(module):
        return []
    found: list[str] = []
    for line, _, name, is_later in reads[bisect_left(reads, (gap.stop,)) :]:
        if line >= gap.stop + _REACH or len(found) == _MOST:
            break
        lines = [number for number in bindings.get(name, ()) if number not in gap]
        is_bound = any(number < line or is_later for number in lines)
        is_outer = any(name in names for names in (BUILTINS, LIBRARIES, found, *known))
        if not (is_bound or is_outer or _PROVIDED.fullmatch(name)):
            found.append(name)
    return found


def vacant_names(module: ast.Module, holders: Sequence[ast.stmt], line: int) -> set[str]:
    """Those that are set above the line, but have no value there that anything could miss.

    They are only None, or only set in another branch, or left over from a loop or a `with`.
    """
    *_, owner = module, *(s for s in holders if isinstance(s, DEFINITIONS))
    reads, bindings = _uses(owner)
    read_later = {read.name for read in reads if read.line > line or read.is_later}
    harmless = {number for holder in holders for number in _other_branches(holder, line)}
    spent = set[int]()
    for statement in statements_in(owner, enters_definitions=False):
        match statement:
            case ast.Assign(value=ast.Constant(None)) | ast.AnnAssign(value=ast.Constant(None)):
                harmless.add(statement.lineno - 1)
            case ast.For() | ast.With() if span_of(statement).stop <= line:
                spent.add(statement.lineno - 1)
    return {
        name
        for name, numbers in bindings.items()
        if (above := {number for number in numbers if number < line})
        and above - harmless <= (set() if name in read_later else spent)
    }


def _other_branches(holder: ast.stmt, line: int) -> Iterator[int]:
    branches = []
    if isinstance(holder, ast.If):
        branches = [holder.body]
    elif isinstance(holder, ast.Try) and any(line in span_of(h) for h in holder.handlers):
        branches = [holder.body, *(handler.body for handler in holder.handlers)]
    for branch in branches:
        if span_of(branch[-1]).stop <= line:
            yield from range(branch[0].lineno - 1, span_of(branch[-1]).stop)


@while_it_lives
def _own_names(scope: ast.AST) -> set[str]:
    """With those that its functions declare global."""
    names = {a.arg for a in ast.walk(getattr(scope, "args", ast.Pass())) if isinstance(a, ast.arg)}
    names |= {n for statement in getattr(scope, "body", ()) for n in bound_names(statement)}
    names |= {parameter.name for parameter in getattr(scope, "type_params", ())}
    return names | {n for s in statements_in(scope) if isinstance(s, ast.Global) for n in s.names}


@while_it_lives
def _uses(owner: ast.AST) -> _Uses:
    reads, bindings = [], defaultdict[str, list[int]](list)
    for node, line, is_later in _nodes(owner):
        if isinstance(node, ast.AugAssign) and isinstance(node.target, ast.Name):
            reads.append(_Read(line, node.col_offset, node.target.id, is_later))
        elif isinstance(node, ast.Name) and not isinstance(node.ctx, ast.Store):
            reads.append(_Read(line, node.col_offset, node.id, is_later))
        elif isinstance(node, ast.comprehension | ast.NamedExpr):  # Read on their own line.
            for name in bound_names(node.target):
                bindings[name].append(line - 1)
        elif isinstance(node, ast.arg):
            bindings[node.arg].append(-1)
        elif isinstance(node, ast.alias):
            bindings[node.asname or node.name.partition(".")[0]].append(line)
        elif isinstance(bound := getattr(node, "id", getattr(node, "name", None)), str):
            bindings[bound].append(line)
    return _Uses(sorted(reads), bindings)


def _nodes(owner: ast.AST) -> Iterator[tuple[ast.AST, int, bool]]:
    """Each with its statement's first line, and whether it is in a further definition."""
    pending = [(child, 0, False) for child in ast.iter_child_nodes(owner)]
    while pending:
        node, line, is_later = pending.pop()
        line = node.lineno - 1 if isinstance(node, ast.stmt | ast.ExceptHandler) else line
        yield node, line, is_later
        if not isinstance(node, ast.Name):
            is_later = is_later or isinstance(node, DEFINITIONS)
            pending += ((child, line, is_later) for child in ast.iter_child_nodes(node))
