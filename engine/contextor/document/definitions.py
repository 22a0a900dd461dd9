"""The definitions of what a comment mentions, from wherever they are in its file.

# total weight of the crates    →    class Crate: label: str; weight_kg: float
                                     crates: list[Crate] = []
"""

import ast
import re
from collections.abc import Container, Iterator, Sequence
from typing import NamedTuple

from contextor.document.page import DEFINITIONS, Page, statements_in, while_it_lives
from contextor.retrieval.terms import text_terms

_LEAST_SHARE = 0.5  # Of a name's words, that the comment has.
_LONGEST, _LONGEST_CLASS = 160, 320


class _Named(NamedTuple):
    name: str
    terms: frozenset[str]
    statement: ast.stmt


def definitions_for(
    terms: frozenset[str],
    page: Page,
    holders: Sequence[ast.stmt],
    left_out: Container[int],
    line: int,
    characters: int,
) -> list[str]:
    """The likeliest last. A variable brings its class along."""
    scopes = [page.module, *(s for s in holders if isinstance(s, DEFINITIONS))]
    visible = {
        each.name: each
        for scope in scopes
        for each in _named_in(scope)
        if each.statement.lineno <= line or scope is not scopes[-1]
    }
    shared = ((len(each.terms & terms), each) for each in visible.values())
    mentioned = sorted(
        ((n * n / len(e.terms), e) for n, e in shared if n and n >= _LEAST_SHARE * len(e.terms)),
        key=lambda pair: (-pair[0], -pair[1].statement.lineno),
    )
    texts: dict[str, None] = {}
    for _, each in mentioned[:6]:
        for found in (each, *_classes_of(each, visible, page)):
            if found.statement.lineno - 1 not in left_out and found.statement not in holders:
                text = _described(found, page)
                if text not in texts and len(text) <= characters:
                    texts[text], characters = None, characters - len(text)
    return list(texts)[::-1]


def _classes_of(named: _Named, visible: dict[str, _Named], page: Page) -> Iterator[_Named]:
    if isinstance(named.statement, ast.Assign | ast.AnnAssign):
        for word in dict.fromkeys(re.findall(r"\w+", page.text(named.statement)[:_LONGEST])):
            if word in visible and isinstance(visible[word].statement, ast.ClassDef):
                yield visible[word]


def _described(named: _Named, page: Page) -> str:
    match statement := named.statement:
        case ast.ClassDef():
            members = (_member(s, page) for s in statement.body)
            return f"{page.header(statement)} {'; '.join(filter(None, members))}"[:_LONGEST_CLASS]
        case ast.FunctionDef() | ast.AsyncFunctionDef():
            summary = (ast.get_docstring(statement) or "").partition("\n")[0][:70]
            return page.header(statement)[:_LONGEST] + (summary and f' """{summary}"""')
        case ast.ImportFrom():
            aliases = [a for a in statement.names if (a.asname or a.name) == named.name]
            return ast.unparse(ast.ImportFrom(statement.module, aliases, statement.level))
    return page.text(statement)[:_LONGEST]


def _member(statement: ast.stmt, page: Page) -> str:
    if isinstance(statement, ast.Assign | ast.AnnAssign):
        return page.text(statement)[:50]
    is_public = isinstance(statement, DEFINITIONS) and not re.match("_(?!_init)", statement.name)
    return page.header(statement).removesuffix(":") if is_public else ""


@while_it_lives
def _named_in(scope: ast.AST) -> list[_Named]:
    """A class also has what its methods assign to `self`, where they first do."""
    found: list[tuple[str, ast.stmt]] = []
    if isinstance(scope, ast.ClassDef):
        assigned = [pair for s in statements_in(scope) for pair in _assigned(s, ast.Attribute)]
        found += (pair for pair in reversed(assigned) if pair[0].startswith("self."))
    for statement in statements_in(scope, enters_definitions=False):
        if isinstance(statement, DEFINITIONS):
            found.append((statement.name, statement))
        elif isinstance(statement, ast.ImportFrom):
            found += ((alias.asname or alias.name, statement) for alias in statement.names)
        found += _assigned(statement, ast.Name)
    return [_Named(name, text_terms(name), statement) for name, statement in found]


def _assigned(statement: ast.stmt, kind: type[ast.expr]) -> Iterator[tuple[str, ast.stmt]]:
    if isinstance(statement, ast.Assign | ast.AnnAssign):
        targets = statement.targets if isinstance(statement, ast.Assign) else [statement.target]
        for target in (part for t in targets for part in getattr(t, "elts", [t])):
            if isinstance(target, kind):
                yield ast.unparse(target), statement
