r"""Keep a mark that the comment quotes from acting as an operator in a regular expression.

# split on "." or "|"
re.split(".||", text)   →   re.split(r"\.|\|", text)
"""

import ast
import re
import warnings
from collections.abc import Sequence
from itertools import product

from contextor.checks.rejection import Rejected
from contextor.context.words import Word

_TAKES_A_PATTERN = re.compile(r"re\.(compile|search|match|fullmatch|find(all|iter)|split|subn?)")
_FRAMES = ("{0}", "({0})", "(?={0})", "{0}|{1}", "{0}(.*?){1}", r"{0}\s*(\d+)")
_MARK = re.compile(r"[^\w\s\\]")
_MOST_MARKS = 6


def fit_patterns(module: ast.Module, words: Sequence[Word]) -> None:
    """Changes `module`. Raises Rejected if a pattern doesn't compile."""
    for node in ast.walk(module):
        match node:
            case ast.Call(func=ast.Attribute(), args=[ast.Constant(str(pattern)) as first, *_]):
                if _TAKES_A_PATTERN.fullmatch(ast.unparse(node.func)):
                    first.value = _with_marks_escaped(pattern, words)
                    _check_compiles(first.value)


def _with_marks_escaped(pattern: str, words: Sequence[Word]) -> str:
    if any(word.text.lower() in ("pattern", "regex", "regexp", "expression") for word in words):
        return pattern
    quoted = [word.text for word in words if word.kind == "string"][:_MOST_MARKS]
    for frame, first, second in product(_FRAMES, quoted, quoted):
        if frame.format(first, second) == pattern:
            return frame.format(
                *(re.escape(s) if _MARK.fullmatch(s) else s for s in (first, second))
            )
    return pattern


def _check_compiles(pattern: str) -> None:
    try:
        with warnings.catch_warnings(action="ignore"):
            re.compile(pattern)
    except (re.error, OverflowError) as error:
        raise Rejected(f"its pattern is not valid: {error}") from error
