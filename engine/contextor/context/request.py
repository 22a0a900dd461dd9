"""Read what a comment asks for, and where: the one entry to this package."""

import re
from dataclasses import dataclass

from tree_sitter import Node

from contextor.context.scope import scope_at
from contextor.context.symbols import Scope
from contextor.context.syntax import parse, text_of
from contextor.errors import ContextorError

_MARKER = "contextor_marker"


@dataclass(frozen=True)
class Request:
    comment: str
    scope: Scope


def read(text: str, line: int) -> Request | None:
    lines = text.split("\n")
    indent, _, comment = lines[line].partition("#")
    lines[line] = indent + _MARKER
    root = parse("\n".join(lines))
    node = root.descendant_for_point_range((line, len(indent)), (line, len(indent) + 1))
    return Request(comment.strip(), scope_at(node))
