"""Write the tables of what common modules and types offer: `python scripts/list_libraries.py`.

Run it on the oldest supported Python, with the dev extra installed.
"""

import builtins
import collections
import inspect
import json
import pkgutil
import warnings
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import Any

from contextor.checks import attributes, signatures

OWNERS = """
    argparse base64 bisect calendar collections collections.Counter collections.deque contextlib
    copy csv dataclasses datetime datetime.date datetime.datetime datetime.timedelta
    datetime.timezone decimal difflib fnmatch functools getpass glob gzip hashlib heapq html io
    itertools itertools.chain json logging math operator os os.environ os.path pathlib pathlib.Path
    pickle platform pprint random re secrets shlex shutil socket sqlite3 statistics string struct
    subprocess sys tempfile textwrap threading time traceback unicodedata urllib urllib.parse
    urllib.request uuid warnings zipfile numpy numpy.ndarray numpy.linalg numpy.random pandas
    matplotlib.pyplot requests types
"""
SIGNED = """
    base64 bisect calendar copy fnmatch functools glob heapq itertools json math os os.path random
    re secrets shlex shutil statistics textwrap urllib.parse numpy.linalg
"""
# The reader doesn't tell these types from their relatives.
TYPES: dict[str, list[Any]] = {
    **{kind.__name__: [kind] for kind in (str, bytes, list, set, tuple)},
    "dict": [dict, collections.Counter, collections.OrderedDict, collections.defaultdict],
    "number": [int, float, pkgutil.resolve_name("decimal.Decimal")],
}
# These have no signature that `inspect` can read.
UNREADABLE = {
    **dict.fromkeys(("min", "max"), "(a, /, *b, key=0, default=0)"),
    **dict.fromkeys(("range", "slice"), "(a, b=0, c=0, /)"),
    **dict.fromkeys(("filter", "hasattr"), "(a, b, /)"),
    **dict.fromkeys(("set", "frozenset", "bool"), "(a=0, /)"),
    **dict.fromkeys(("next", "iter", "math.log"), "(a, b=0, /)"),
    **{
        f"str.{m}": "(a, b=0, c=0, /)" for m in ("count", "find", "index", "startswith", "endswith")
    },
    "map": "(a, b, /, *c, strict=0)",
    "zip": "(*a, strict=0)",
    "int": "(a=0, /, base=0)",
    "getattr": "(a, b, c=0, /)",
    "dict.pop": "(a, b=0, /)",
    "dict.popitem": "(last=0)",  # As an OrderedDict has it.
    **{f"dict.{method}": "()" for method in ("keys", "values", "items")},
}


def public(owner: object) -> list[str]:
    return [name for name in dir(owner) if not name.startswith("_")]


def parameter_lists(prefix: str, owner: object) -> Iterator[tuple[str, str]]:
    for name in public(owner):
        with suppress(TypeError, ValueError), warnings.catch_warnings(action="ignore"):
            parameters = [
                p.replace(annotation=p.empty, default=p.empty if p.default is p.empty else 0)
                for p in inspect.signature(getattr(owner, name)).parameters.values()
            ]
            yield prefix + name, str(inspect.Signature(parameters))


def main() -> None:
    for submodule in ("logging.handlers", "logging.config", "html.parser", "urllib.request"):
        pkgutil.resolve_name(submodule)
    owners = {name: [pkgutil.resolve_name(name)] for name in OWNERS.split()} | TYPES
    names = {
        name: " ".join(sorted({attribute for item in items for attribute in public(item)}))
        for name, items in owners.items()
    }
    signed = {f"{name}.": pkgutil.resolve_name(name) for name in SIGNED.split()}
    signed |= {"": builtins, "str.": "", "list.": [], "dict.": {}, "pathlib.Path.": Path()}
    lists = dict(pair for item in signed.items() for pair in parameter_lists(*item)) | UNREADABLE
    for path, table in ((attributes.TABLE, names), (signatures.TABLE, lists)):
        path.write_text(json.dumps(table, indent=0) + "\n", "utf-8")


if __name__ == "__main__":
    main()
