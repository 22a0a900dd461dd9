"""The attributes that common modules and types have.

`attributes.json` is written by scripts/list_libraries.py, so that nothing is imported here.
"""

import json
from collections.abc import Iterable
from functools import cache
from pathlib import Path

from contextor.context.known_types import DICTS, LISTS, NUMBERS, TEXTS

TABLE = Path(__file__).with_name("attributes.json")
CLASS_OF = {
    **dict.fromkeys(TEXTS, "str"),
    **dict.fromkeys(LISTS, "list"),
    **dict.fromkeys(DICTS, "dict"),
    **dict.fromkeys(NUMBERS, "number"),
    **dict.fromkeys(("array", "matrix"), "numpy.ndarray"),
    **{name: name for name in ("set", "tuple", "bytes")},
    "deque": "collections.deque",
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
