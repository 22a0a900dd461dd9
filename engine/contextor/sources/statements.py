"""Propose the project's own statements again, with this place's names put in.

customer = find(key)                 supplier = find(key)
audit.record(customer, "seen")       # audit it    →    audit.record(supplier, "seen")
"""

import ast
import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from difflib import SequenceMatcher

from contextor.checks.libraries import LIBRARIES
from contextor.checks.names import BUILTINS, free_names
from contextor.context.compiling import parse_quietly
from contextor.context.request import Request
from contextor.index.related import Found
from contextor.index.statements import code_before
from contextor.retrieval.terms import text_terms

_EXAMINED, _MOST = 8, 2
_TOKEN = re.compile(r"\w+|\S")


def repeated(request: Request, found: Sequence[Found]) -> list[tuple[ast.Module, dict[str, float]]]:
    """Each with its evidence."""
    statements = [each for each in found[:_EXAMINED] if not each.statement.is_signature]
    return list(_fitted(request, statements))[:_MOST]


def _fitted(
    request: Request, statements: Sequence[Found]
) -> Iterator[tuple[ast.Module, dict[str, float]]]:
    scope = request.scope
    variables = [s.name for s in scope.symbols if "." not in s.name and not s.definition]
    known = scope.names | BUILTINS | LIBRARIES.keys()
    before = code_before(request.place.lines, request.comment.first_line)
    for found in statements:
        with suppress(SyntaxError, ValueError, RecursionError):
            module = parse_quietly(found.statement.code)
            strangers = [node for node in free_names(module) if node.id not in known]
            swapped = _swapped(found.statement.before, before)
            names = {n.id: swapped.get(n.id) or _likest(n.id, variables) for n in strangers}
            if set(names.values()) <= known:
                for node in strangers:
                    node.id = names[node.id]
                yield (
                    module,
                    {"repeated": 1, "repeated_fit": found.score, "names_put_in": len(names)},
                )


def _swapped(theirs: str, ours: str) -> dict[str, str]:
    """Where the lines above differ in single words, what stands here for what stood there."""
    old, new = _TOKEN.findall(theirs), _TOKEN.findall(ours)
    changes = SequenceMatcher(None, old, new, autojunk=False).get_opcodes()
    return {
        old[a]: new[c] for kind, a, b, c, d in changes if kind == "replace" and b - a == d - c == 1
    }


def _likest(name: str, variables: Sequence[str]) -> str:
    """The nearest of those that share the most words with it. Empty if none shares one."""
    shared = {variable: len(text_terms(name) & text_terms(variable)) for variable in variables}
    return max((v for v in variables if shared[v]), key=shared.__getitem__, default="")
