"""A small model works any variable that it sees into its code, asked for or not.

footnote = "..."
# greet each guest
for guest in guests:
    print(f"Hello, {guest}! {footnote}")      so it writes again, without seeing `footnote`
"""

import ast
import re
from collections.abc import Collection, Iterator

from contextor.context.request import Request
from contextor.context.words import name_words
from contextor.language_model.asking import asked_by


def stray_variables(request: Request) -> set[str]:
    """Those that nothing in the comment points to."""
    mentions, meant = request.mentions, request.mentions.meant
    if request.is_for_a_body or not (meant or asked_by(request).definition):
        return set()  # The code has to read something.
    return {symbol.name for symbol in mentions.symbols if not symbol.definition} - meant


def distracting_lines(request: Request, hidden: Collection[str]) -> Iterator[int]:
    """Those that set a hidden variable or, for a new definition, a constant that isn't named."""
    place, is_for_a_definition = request.place, asked_by(request).definition
    words = set(name_words(request.comment.text))
    for statement in ast.walk(place.module):
        match statement:
            case ast.Assign([ast.Name(name)], value) | ast.AnnAssign(ast.Name(name), value=value):
                is_constant = isinstance(value, ast.Constant) and not statement.col_offset
                is_unnamed = is_constant and not words.issuperset(name_words(name))
                is_alone = re.fullmatch(rf"\W*{name}\b[^;]*", place.lines[statement.lineno - 1])
                if is_alone and (name in hidden or (is_for_a_definition and is_unnamed)):
                    yield from range(statement.lineno - 1, statement.end_lineno or 0)
