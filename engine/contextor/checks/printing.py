"""Print a tree as a person would write it in this file.

`ast.unparse` always prefers single quotes, doubles the backslashes of a pattern, puts a second
pair of brackets around a lone generator, and from Python 3.12 nests the same quotes in an
f-string, which older versions reject.
"""

import ast
import re

from tree_sitter import Node

from contextor.checks.rejection import Rejected
from contextor.context.compiling import parse_quietly
from contextor.context.style import Style
from contextor.context.syntax import parse, parts, text_of

_OTHER_QUOTE = {'"': "'", "'": '"'}


def print_code(module: ast.Module, style: Style) -> str:
    """With the file's indentation unit and LF line ends."""
    plain = unparsed(module)
    try:
        code = _restyled(parse(plain), style.quote)
        code = code.replace(":\n\n ", ":\n ")  # It puts a blank line above every definition.
        code = re.sub(r"(?m)^(?:    )+", lambda m: style.indent_unit * (len(m[0]) // 4), code)
        if code == plain and "\n" not in code:
            return code
        # Indented, as it may be in the file, which would change a string that spans lines.
        [block] = parse_quietly("if 1:\n" + indented(code, style.indent_unit, "\n")).body
        wanted = parse_quietly(plain).body
    except (SyntaxError, ValueError) as error:
        raise Rejected(f"it can't be printed: {error}") from error
    if list(map(ast.dump, getattr(block, "body", ()))) != list(map(ast.dump, wanted)):
        raise Rejected("printing would change its meaning")
    return code


def unparsed(module: ast.Module) -> str:
    try:
        return ast.unparse(module)
    except ValueError as error:
        raise Rejected(f"it can't be printed: {error}") from error


def indented(code: str, indent: str, newline: str) -> str:
    return newline.join(indent + line if line else "" for line in code.split("\n"))


def _restyled(node: Node, quote: str) -> str:
    if node.type == "string":
        return _string(node, quote)
    if node.type == "argument_list" and [p.type for p in parts(node)] == ["generator_expression"]:
        return _restyled(parts(node)[0], quote)
    return _with_children(node, quote)


def _with_children(node: Node, quote: str) -> str:
    text, pieces, done = node.text or b"", [], 0
    for child in node.children:
        pieces += [
            text[done : child.start_byte - node.start_byte].decode(),
            _restyled(child, quote),
        ]
        done = child.end_byte - node.start_byte
    return "".join(pieces) + text[done:].decode()


def _string(node: Node, preferred: str) -> str:
    start, *inside, _ = node.children
    prefix = text_of(start).rstrip("'\"")
    literal = "".join(text_of(part) for part in inside if part.type != "interpolation")
    nests = any(re.search("['\"]", text_of(p)) for p in inside if p.type == "interpolation")
    free = [quote for quote in (preferred, _OTHER_QUOTE[preferred]) if quote not in literal]
    if not free and nests:
        raise Rejected("its f-string has no quotes left for older Pythons")
    if not free or "\n" in literal:
        return text_of(node)
    body = "".join(_with_children(part, _OTHER_QUOTE[free[0]]) for part in inside)
    is_pattern = "\\\\" in body and "\\" not in body.replace("\\\\", "") and body[-1] != "\\"
    if is_pattern and not prefix:
        prefix, body = "r", body.replace("\\\\", "\\")
    return f"{prefix}{free[0]}{body}{free[0]}"
