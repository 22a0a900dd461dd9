"""Reject attributes that a known module or type doesn't have.

`attributes.json` is written by scripts/list_attributes.py, so that nothing is imported here.
"""

import ast
import json
from collections.abc import Iterable
from functools import cache
from pathlib import Path

from contextor.checks.names import free_names
from contextor.checks.rejection import Rejected
from contextor.checks.surroundings import Surroundings

TABLE = Path(__file__).with_name("attributes.json")
# Only the types that the reader is seldom wrong about. A guessed `list` may be any sequence.
_CLASSES = {
    **dict.fromkeys(("str", "file", "url"), "str"),
    **dict.fromkeys(("numbers", "strings", "records", "objects", "pairs", "nested"), "list"),
    **dict.fromkeys(("dict", "counts", "counter"), "dict"),
    **dict.fromkeys(("int", "float"), "number"),
    **dict.fromkeys(("array", "matrix"), "numpy.ndarray"),
    "set": "set",
    "path": "pathlib.Path",
    "date": "datetime.date",
    "datetime": "datetime.datetime",
    "timedelta": "datetime.timedelta",
}


@cache
def _table() -> dict[str, frozenset[str]]:
    return {
        owner: frozenset(names.split()) for owner, names in json.loads(TABLE.read_bytes()).items()
    }


def is_listed(owner: str, attribute: str) -> bool:
    return attribute.startswith("__") or attribute in _table().get(owner, ())


def library_has(path: str, mentioned: Iterable[str]) -> bool:
    """True where the table can't say no. The user may know of an attribute that it lacks."""
    owner, *attributes = path.split(".")
    for attribute in attributes:
        if owner in _table() and not is_listed(owner, attribute):
            return any(text.endswith(f".{attribute}") for text in mentioned)
        owner = f"{owner}.{attribute}"
    return True


def check_attributes(module: ast.Module, around: Surroundings) -> None:
    free = set(free_names(module))
    for node in ast.walk(module):
        if isinstance(node, ast.Attribute) and isinstance(node.value, ast.Name):
            symbol = around.symbols.get(node.value.id) if node.value in free else None
            owner = _CLASSES.get(symbol.type) if symbol else None
            if owner and not is_listed(owner, node.attr):
                raise Rejected(f"{owner} has no attribute {node.attr}")
