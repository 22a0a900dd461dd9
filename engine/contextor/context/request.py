"""Read what a comment asks for, and where. Editors, the shell and training all start here."""

import re
from dataclasses import dataclass
from functools import cached_property

from contextor.context.comment import Comment, comment_at
from contextor.context.lines import indent_of, plain_lines
from contextor.context.mentions import Mentions, find_mentions
from contextor.context.place import Place, find_place
from contextor.context.scope import scope_at
from contextor.context.style import Style, read_style
from contextor.context.symbols import Scope
from contextor.context.syntax import parse
from contextor.errors import ContextorError

LONGEST_COMMENT = 400
LONGEST_FILE = 1_000_000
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

    @cached_property
    def mentions(self) -> Mentions:
        return find_mentions(self.comment.text, self.scope)


def is_begun(line: str) -> bool:
    return bool(_BEGUN.fullmatch(line[:LONGEST_COMMENT]))


def read(text: str, line: int) -> Request | None:
    """None unless `line`, counted from 0, is a comment that code may follow."""
    lines = plain_lines(text)
    comment = comment_at(lines, line)
    if comment is None:
        return None
    if len(text) > LONGEST_FILE:
        raise ContextorError(f"the file is longer than the limit of {LONGEST_FILE:,} characters")
    if len(comment.text) > LONGEST_COMMENT:
        raise ContextorError(
            f"the comment is longer than the limit of {LONGEST_COMMENT} characters"
        )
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
    return Request(text, comment, lead, place, scope_at(marker or root), style)
