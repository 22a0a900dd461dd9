"""What a language model reads: the lines above the comment, and what it needs from further off.

Indentation becomes four spaces and line ends LF, so a file's style doesn't change the answer. The
text ends at the comment's last character: white space there makes small models much worse.
"""

import ast
import re
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from typing import NamedTuple

from contextor.context.callables import Definition
from contextor.context.lines import is_code
from contextor.context.place import FUNCTIONS
from contextor.context.request import Request
from contextor.document.page import INDENT, level_of, respaced
from contextor.language_model.distractions import distracting_lines

_LONGEST_LINE, _LONGEST_DOCSTRING = 240, 1200
_STRIDE = 8  # The window's start moves by this many lines, so that the cache often still fits.
_LINES_AFTER = 20
_FAR_SHARE = 0.4
_CLOSERS = {"(": ")", "[": "]", "{": "}"}


class Prompt(NamedTuple):
    before: str
    after: str
    level: int | None  # Of the statements to write. None for a begun line's value.
    request: str  # For a model that is tuned to follow instructions.


def build_prompt(
    request: Request,
    matches: Sequence[Definition],
    budget: int,
    count: Callable[[str], int],
    hidden: Collection[str] = (),
    related: Sequence[str] = (),
) -> Prompt:
    """`budget` is in what `count` counts, and the comment comes on top of it.

    The assignments to the `hidden` variables are left out. The `related` statements of the project
    come on top of the budget too.
    """
    place, comment = request.place, request.comment

    def line(number: int) -> str:
        return respaced(place.lines[number][:_LONGEST_LINE], request.style.indent_unit)

    level = level_of(place.indent, request.style.indent_unit)
    end, asking = _asking_lines(request, level)
    statements = [node for node in ast.walk(place.module) if isinstance(node, ast.stmt)]
    far = {n: _abridged(line(n)) for n in _needed_lines(request, statements) if n < end}
    stubs = _within(list(map(_stub, matches)), int(budget * _FAR_SHARE / 2), count)
    far = dict(zip(far, _within(list(far.values()), int(budget * _FAR_SHARE), count), strict=False))
    room = budget - sum(map(count, [*stubs, *far.values()]))
    start = end - len(_within(map(line, range(end - 1, -1, -1)), room, count))
    if start:
        starts = (node.lineno - 1 for node in statements)
        start = min([end, *(n for n in starts if n >= start + -start % _STRIDE)])
    near = sorted(set(range(start, end)).difference(distracting_lines(request, hidden)))
    lines = [
        *_as_comments(related),
        *stubs,
        *(far[n] for n in sorted(far) if n < start),
        *map(line, near),
    ]
    lines += asking
    first_after = comment.last_line + 1 + bool(request.lead)
    below = map(line, range(first_after, min(first_after + _LINES_AFTER, len(place.lines))))
    return Prompt(
        "\n".join(lines).strip("\n").rstrip(),
        "\n" + "\n".join(below),
        None if request.lead else level,
        f"Write Python code: {comment.text[:_LONGEST_DOCSTRING]}",
    )


def _asking_lines(request: Request, level: int) -> tuple[int, list[str]]:
    """The comment and any begun line, or a header and its docstring. With where those start."""
    comment, owner, margin = request.comment, request.place.owner, INDENT * level
    if not (request.is_for_a_body and isinstance(owner, FUNCTIONS)):
        begun = [margin + request.lead.strip()] * bool(request.lead)
        return comment.first_line, [f"{margin}# {comment.text}", *begun]
    first, written = owner.lineno - 1, request.place.lines
    lines = [
        respaced(text, request.style.indent_unit) for text in written[first : comment.first_line]
    ]
    if sum(map(len, lines)) > _LONGEST_DOCSTRING:
        words = comment.text[:_LONGEST_DOCSTRING].replace('"', "'").replace("\\", "")
        lines[owner.body[0].lineno - 1 - first :] = [f'{margin}"""{words}"""']
    return first, lines


def _needed_lines(request: Request, statements: Sequence[ast.stmt]) -> Iterator[int]:
    """The enclosing headers, where the mentioned names are defined, and the imports."""
    number, mentions = request.comment.first_line, request.mentions
    above = sorted((s for s in statements if s.lineno <= number), key=lambda s: -s.lineno)
    yield from (s.lineno - 1 for s in above if (s.end_lineno or 0) > number)
    meant = [mention.symbol for mention in mentions.of_symbols.values()]
    meant += [mention.owner for mention in mentions.of_members.values() if mention.owner]
    for symbol in dict.fromkeys(meant):
        if symbol.definition:
            yield symbol.definition.start_point[0]
            continue
        assigning = re.compile(rf"\s*{re.escape(symbol.name)}\s*(:.*)?=")
        lines = (s.lineno - 1 for s in above if isinstance(s, ast.Assign | ast.AnnAssign))
        yield next((n for n in lines if assigning.match(request.place.lines[n])), number)
    imports = (s for s in request.place.module.body if isinstance(s, ast.Import | ast.ImportFrom))
    yield from (statement.lineno - 1 for statement in imports)


def _within(texts: Iterable[str], room: int, count: Callable[[str], int]) -> list[str]:
    kept = []
    for text in texts:
        if (room := room - count(text) - 1) < 0:
            break
        kept.append(text)
    return kept


def _abridged(line: str) -> str:
    """The first line of a statement, as if it were all of it."""
    is_header = is_code(line) and re.match(r"\s*(async|def|class)\b", line)
    return (
        f"{line}...{_CLOSERS[line[-1]]}{':' * bool(is_header)}" if line[-1:] in _CLOSERS else line
    )


def _as_comments(related: Sequence[str]) -> list[str]:
    lines = [f"# {line}" for text in related for line in text.split("\n")]
    return ["# Elsewhere in this project:", *lines, ""] if lines else []


def _stub(definition: Definition) -> str:
    keyword = "async def" if definition.is_async else "def"
    summary = definition.excerpt.summary and f"  # {definition.excerpt.summary}"
    return f"{keyword} {definition.name}{definition.parameters}: ...{summary}"
