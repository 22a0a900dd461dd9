"""A file's short statements and its signatures, each with what leads up to it."""

import re
from collections.abc import Iterator, Sequence
from functools import lru_cache
from typing import NamedTuple

from tree_sitter import Node

from contextor.context.lines import indent_of, is_code
from contextor.context.syntax import DEFINITIONS, docstring_of, field_text, string_content
from contextor.document.page import INDENT
from contextor.retrieval.terms import text_terms

_MOST_LINES, _SHORTEST, _LONGEST = 6, 9, 240
_LINES_BEFORE, _LONGEST_BEFORE = 2, 160
_IDLE = ("comment", "import_statement", "import_from_statement", "pass_statement", "decorator")
_CLAUSES = ("elif_clause", "else_clause", "except_clause", "finally_clause", "case_clause")
_SIMPLE = re.compile(r"(expression|return|raise|assert|delete)_statement")
_BREAK = re.compile(r"(?<=[(\[{])\s*\n\s*|,?\s*\n\s*(?=[)\]}])")


class Statement(NamedTuple):
    line: int
    code: str
    comment: str  # The one over it, or a definition's summary.
    before: str  # The last lines of code above it.
    function: str  # The name of the one that it is in.
    is_signature: bool

    @property
    def text(self) -> str:
        if self.is_signature:
            return self.code + (self.comment and f' """{self.comment}"""')
        return (self.comment and f"# {self.comment}\n") + self.code


class Terms(NamedTuple):
    code: frozenset[str]
    comment: frozenset[str]
    before: frozenset[str]


@lru_cache(maxsize=4096)
def terms_of(code: str, comment: str, before: str) -> Terms:
    return Terms(text_terms(code), text_terms(comment), text_terms(before))


def statements_of(root: Node, lines: Sequence[str], among: range | None = None) -> list[Statement]:
    """All, or those that begin on one of these lines."""
    found = []
    for node, function in _nodes(root, among or range(len(lines))):
        line, comment = node.start_point.row, ""
        if is_signature := node.type in DEFINITIONS:
            code, comment = _signature(node)
        else:
            code = _code(node, lines)
            if line and (above := lines[line - 1].strip()).startswith("#"):
                comment = above.lstrip("# ")[:80]
        if _SHORTEST <= len(code) <= _LONGEST:
            before = code_before(lines, line)
            found.append(Statement(line, code, comment, before, function, is_signature))
    return found


def code_before(lines: Sequence[str], line: int) -> str:
    code = [text.strip() for text in lines[max(line - 8, 0) : line] if is_code(text)]
    return "\n".join(code[-_LINES_BEFORE:])[-_LONGEST_BEFORE:]


def _nodes(root: Node, among: range) -> Iterator[tuple[Node, str]]:
    pending = [(root, "")]
    while pending:
        node, function = pending.pop()
        kind = node.type
        if kind in _IDLE or node.end_point.row < among.start or node.start_point.row >= among.stop:
            continue
        if kind.endswith("_statement") or kind in DEFINITIONS:
            if node.start_point.row in among:
                yield node, function
            if _SIMPLE.fullmatch(kind):
                continue
        elif node is not root and kind not in ("block", "decorated_definition", "ERROR", *_CLAUSES):
            continue
        function = field_text(node, "name") if kind == "function_definition" else function
        pending += ((child, function) for child in reversed(node.named_children))


def _signature(node: Node) -> tuple[str, str]:
    body, docstring = node.child_by_field_name("body"), docstring_of(node)
    length = body.start_byte - node.start_byte if body else 0
    header = re.sub(r"#.*", "", (node.text or b"")[:length].decode(errors="replace"))
    summary = string_content(docstring and docstring.named_children[0]).strip().partition("\n")[0]
    return _on_one_line(header)[:150], summary[:70]


def _code(node: Node, lines: Sequence[str]) -> str:
    """Empty for a long statement, and for a docstring."""
    first, last = node.start_point.row, node.end_point.row
    if last - first >= _MOST_LINES or node.end_byte - node.start_byte > 3 * _LONGEST:
        return ""
    if _SIMPLE.fullmatch(node.type):
        text = (node.text or b"").decode()
        is_text = node.named_child_count == 1 and node.children[0].type == "string"
        return "" if is_text or ("#" in text and last > first) else _on_one_line(text)
    own = [line for line in lines[first : last + 1] if is_code(line)]
    depths = sorted({len(indent_of(line)) for line in own})
    return "\n".join(INDENT * depths.index(len(indent_of(line))) + line.strip() for line in own)


def _on_one_line(text: str) -> str:
    return re.sub(r"\s*\\?\n\s*", " ", _BREAK.sub("", text)).strip()
