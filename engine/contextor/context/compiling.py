"""Ask the compiler, which rejects much that `ast.parse` and tree-sitter accept."""

import ast
import warnings


def parse_quietly(code: str, target: tuple[int, int] | None = None) -> ast.Module:
    """Without the warnings, such as of a bad escape, that are the user's own tools' to give."""
    with warnings.catch_warnings(action="ignore"):
        return ast.parse(code, feature_version=target)


def compiled_tree(text: str) -> ast.Module:
    """Compiles and never runs. Raises SyntaxError for whatever doesn't compile."""
    try:
        with warnings.catch_warnings(action="ignore"):
            module = ast.parse(text)
            compile(module, "<file>", "exec", dont_inherit=True)
    except (ValueError, RecursionError, MemoryError) as error:
        raise SyntaxError(str(error)) from error
    return module


def compiles(text: str) -> bool:
    try:
        with warnings.catch_warnings(action="ignore"):
            compile(text, "<file>", "exec", dont_inherit=True)
    except (SyntaxError, ValueError, RecursionError, MemoryError):
        return False
    return True
