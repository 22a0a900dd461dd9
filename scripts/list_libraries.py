"""Write the table of what common modules and types offer: `python scripts/list_attributes.py`.

Run it on the oldest supported Python, with the dev extra installed.
"""

import collections
import json
import pkgutil

from contextor.checks.attributes import TABLE

OWNERS = """
    argparse base64 bisect calendar collections collections.Counter contextlib copy csv dataclasses
    datetime datetime.date datetime.datetime datetime.timedelta datetime.timezone decimal difflib
    fnmatch functools getpass glob gzip hashlib heapq html io itertools itertools.chain json logging
    math operator os os.environ os.path pathlib pathlib.Path pickle platform pprint random re
    secrets shlex shutil socket sqlite3 statistics string struct subprocess sys tempfile textwrap
    threading time traceback unicodedata urllib urllib.parse urllib.request uuid warnings zipfile
    numpy numpy.ndarray numpy.linalg numpy.random pandas matplotlib.pyplot requests
"""
# The reader doesn't tell these types from their relatives.
TYPES: dict[str, list[object]] = {
    "str": [str],
    "list": [list],
    "set": [set],
    "dict": [dict, collections.Counter, collections.OrderedDict, collections.defaultdict],
    "number": [int, float, pkgutil.resolve_name("decimal.Decimal")],
}


def main() -> None:
    for submodule in ("logging.handlers", "logging.config", "html.parser", "urllib.request"):
        pkgutil.resolve_name(submodule)
    owners = {name: [pkgutil.resolve_name(name)] for name in OWNERS.split()} | TYPES
    table = {
        name: " ".join(sorted({a for item in objects for a in dir(item) if not a.startswith("_")}))
        for name, objects in owners.items()
    }
    TABLE.write_text(json.dumps(table, indent=0) + "\n", "utf-8")


if __name__ == "__main__":
    main()
