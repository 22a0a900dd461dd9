"""Read what a comment asks for, and where. Editors, the shell and training all start here."""

import ast
import re
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from contextor.context.comment import Comment, comment_at
from contextor.context.lines import indent_of, plain_lines
from contextor.context.mentions import Mentions, find_mentions
from contextor.context.place import Place, find_place
from contextor.context.scope import scope_at
from contextor.context.style import Style, read_style
from contextor.context.symbols import Scope
from contextor.context.syntax import parse
from contextor.document.needs import needed_names
from contextor.document.page import holders_of, span_of
from contextor.errors import ContextorError

LONGEST_COMMENT = 2000
LONGEST_FILE = 10_000_000
MOST_LINES = 120_000
_LONGEST_LEAD = 400
# A line that waits for a value: `total = `, `self.n: int += `, `return `.
_BEGUN = re.compile(r"\s*(?:return |[^\W\d][\w.\[\]'\", :|]*?[-+*/]?= ?)")


@dataclass(frozen=True)
class Request:
    text: str
    comment: Comment
    lead: str  # The begun line under the comment, which an expression is to finish; or empty.
    place: Place
    scope: Scope
    style: Style
    path: Path | None = None  # None for a file that was never saved.
    first_line: int = 0  # Of the text that may be edited. A notebook's earlier cells stand above.
    is_for_a_body: bool = False  # The comment is a copy of the docstring above it.

    @cached_property
    def mentions(self) -> Mentions:
        return find_mentions(self.comment.text, self.scope)

    @cached_property
    def holders(self) -> list[ast.stmt]:
        return holders_of(self.place.module, self.comment.last_line)

    @property
    def gap(self) -> range:
        """The comment with any begun line, or all of a body that is only a placeholder."""
        _, first, last = self.comment
        if self.is_for_a_body:
            return range(first, span_of(self.holders[-1]).stop)
        return range(first, last + 1 + bool(self.lead))

    @cached_property
    def needed(self) -> list[str]:
        """The names that the code below reads, and that nothing sets."""
        return [] if self.lead else needed_names(self.place.module, self.holders, self.gap)


def is_begun(line: str) -> bool:
    return bool(_BEGUN.fullmatch(line[:_LONGEST_LEAD]))


def read(text: str, line: int, path: Path | None = None, first_line: int = 0) -> Request | None:
    """None unless `line`, counted from 0, is a comment that code may follow."""
    lines = plain_lines(text)
    comment = comment_at(lines, line)
    if comment is None:
        return None
    if excess := _excess(text, lines, comment):
        raise ContextorError(excess)
    style, last = read_style(text, lines), comment.last_line
    lead = next(filter(is_begun, lines[last + 1 : last + 2]), "")
    if lead:
        lines[last + 1] = ""
    place = find_place(lines, last, style.indent_unit, indent_of(lead) if lead else None)
    if place is None:
        return None
    lines[last] = place.lines[last]
    root = parse("\n".join(lines))
    if root.has_error:  # Recovery from an error may lose the blocks around the comment.
        root = parse("\n".join(place.lines))
    column = len(place.indent)
    marker = root.descendant_for_point_range((last, column), (last, column + 1))
    return Request(text, comment, lead, place, scope_at(marker or root), style, path, first_line)


def is_within_limits(text: str, lines: Sequence[str], comment: Comment) -> bool:
    return not _excess(text, lines, comment)


def _excess(text: str, lines: Sequence[str], comment: Comment) -> str:
    sizes = (
        ("comment", len(comment.text), LONGEST_COMMENT, "characters"),
        ("file", len(lines), MOST_LINES, "lines"),
        ("file", len(text), LONGEST_FILE, "characters"),
    )
    for what, size, limit, unit in sizes:
        if size > limit:
            return f"the {what} is longer than the limit of {limit:,} {unit}"
    return ""
