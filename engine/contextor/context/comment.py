"""Find the comment at a line. Several comment lines in a row are one request."""

import re
from collections.abc import Sequence
from typing import NamedTuple

from contextor.context.compiling import compiles
from contextor.context.lines import indent_of

_DIRECTIVE = re.compile(
    r"#!|#region\b|#\s*(?:%%|///|-\*-|noqa\b|nosec\b|endregion\b|region\b(?! [a-z]+ \w)|SPDX-"
    r"|(?:.*uses the following )?(?:file)?(?:en)?coding\s*[:=]"
    r"|(?:type|fmt|pragma|pylint|mypy|pyright|ruff|flake8|isort|yapf|vim)\s*:)"
)
_STATEMENT = re.compile(r"[\w.]+\(|[^=]*[^=<>!]=(?!=)")
_LABEL = re.compile(r"^(?:TODO|FIXME)(?:\(\w+\))?:?\s+|^\d+[.)]\s+")


class Comment(NamedTuple):
    text: str
    first_line: int
    last_line: int


def is_directive(line: str) -> bool:
    return bool(_DIRECTIVE.match(line.lstrip()[:200]))


def comment_at(lines: Sequence[str], line: int) -> Comment | None:
    """By the look of the lines alone: `place` finds out whether they are inside a string."""
    if not 0 <= line < len(lines) or not _words(lines[line]):
        return None

    def continues(other: int) -> bool:
        if not 0 <= other < len(lines) or indent_of(lines[other]) != indent_of(lines[line]):
            return False
        words = _words(lines[other])
        is_disabled_code = _STATEMENT.match(words) and compiles(words)
        return bool(words) and not is_disabled_code

    first = last = line
    while continues(first - 1):
        first -= 1
    while continues(last + 1):
        last += 1
    return Comment(" ".join(map(_words, lines[first : last + 1])), first, last)


def _words(line: str) -> str:
    stripped = line.strip()
    if not stripped.startswith("#") or is_directive(line) or not re.search(r"\w", stripped):
        return ""
    return _LABEL.sub("", stripped.lstrip("#").strip())
