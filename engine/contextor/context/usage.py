"""Learn keys, columns, attributes and likely types from how the file uses a name.

for order in orders:             →   `orders` holds dicts with the key `total`
    print(order["total"])
"""

import re
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cache, partial
from itertools import islice

from tree_sitter import Node, Query, QueryCursor

from contextor.context.inference import list_of
from contextor.context.known_types import DICTS, by_name
from contextor.context.symbols import Symbol
from contextor.context.syntax import (
    COMPREHENSIONS,
    PYTHON,
    ancestors,
    field_text,
    parts,
    string_content,
    text_of,
)

_USES = """(subscript value: [(identifier) (attribute)] subscript: [(string) (list)]) @use
(attribute object: [(identifier) (attribute)]) @use"""
_query = cache(partial(Query, PYTHON))  # Compiling one would delay the answer to `initialize`.
_NEARBY_BYTES = 20_000  # On each side of the comment, so that a long file costs no more.
_DEEPEST_LOOP = 12
_TYPE_BY_ATTRIBUTE = by_name(
    {
        "list": "append extend insert",
        "dict": "items keys setdefault",
        "str": "split splitlines strip lstrip rstrip lower upper startswith endswith",
        "set": "discard union intersection issubset",
        "dataframe": "groupby iloc loc dropna fillna sort_values to_csv iterrows drop_duplicates",
        "path": "read_text write_text is_file is_dir iterdir mkdir with_suffix",
        "datetime": "strftime isoformat",
        "response": "raise_for_status status_code",
    }
)
_FRAME_NAME = re.compile(r"(.*[_.])?df(\d|_.*)?")


@dataclass
class _Uses:
    keys: dict[str, None] = field(default_factory=dict)
    attributes: dict[str, None] = field(default_factory=dict)
    methods: dict[str, None] = field(default_factory=dict)


class Usage:
    def __init__(self, root: Node, statement: Node) -> None:
        self._of_name: dict[str, _Uses] = defaultdict(_Uses)
        self._of_items: dict[str, _Uses] = defaultdict(_Uses)
        cursor, here = QueryCursor(_query(_USES)), statement.start_byte
        cursor.set_byte_range(max(here - _NEARBY_BYTES, 0), here + _NEARBY_BYTES)
        for use in sorted(cursor.captures(root).get("use", []), key=lambda use: use.start_byte):
            name = text_of(parts(use)[0])
            _record(use, self._of_name[name])
            if collection := _collection_of(name, use):
                _record(use, self._of_items[collection])

    def refined(self, symbol: Symbol) -> Symbol:
        uses, items = self._of_name.get(symbol.name), self._of_items.get(symbol.name)
        if items and symbol.type in ("unknown", "list"):
            item = _guess("", items)
            symbol = list_of(item)._replace(name=symbol.name, class_name=symbol.class_name)
        elif uses and symbol.type == "unknown":
            symbol = _guess(symbol.name, uses)._replace(class_name=symbol.class_name)
        if uses and symbol.type in (*DICTS, "dataframe"):
            return _with_members(symbol, uses.keys)
        if uses and symbol.type == "object":
            return _with_members(symbol, uses.attributes)
        if items and symbol.type in ("records", "objects"):
            return _with_members(
                symbol, items.keys if symbol.type == "records" else items.attributes
            )
        return symbol


def _record(use: Node, uses: _Uses) -> None:
    call = use.parent if use.parent and use.parent.type == "call" else None
    if use.type == "subscript":
        index = parts(use)[-1]
        keys = parts(index) if index.type == "list" else [index]
    else:
        name = field_text(use, "attribute")
        (uses.methods if call else uses.attributes)[name] = None
        has_key = call and name in ("get", "groupby", "sort_values")
        keys = parts(call.child_by_field_name("arguments"))[:1] if call and has_key else []
    uses.keys |= dict.fromkeys(key for key in map(string_content, keys) if key and "{" not in key)


def _collection_of(name: str, use: Node) -> str:
    """The name of what `name` runs over where it is used, in a loop or as a sort key."""
    for node in islice(ancestors(use), _DEEPEST_LOOP):
        for loop in _loops(node):
            if field_text(loop, "left") == name:
                return field_text(loop, "right")
        if node.type == "lambda" and field_text(node, "parameters") == name:
            keyword = node.parent
            is_key = keyword and field_text(keyword, "name") == "key"
            return text_of(parts(keyword.parent)[0]) if keyword and is_key else ""
    return ""


def _loops(node: Node) -> Iterator[Node]:
    if node.type == "for_statement":
        yield node
    elif node.type in COMPREHENSIONS:
        yield from (clause for clause in parts(node) if clause.type == "for_in_clause")


def _guess(name: str, uses: _Uses) -> Symbol:
    hints = [_TYPE_BY_ATTRIBUTE.get(used) for used in uses.methods | uses.attributes]
    type_ = next(filter(None, hints), "dict" if uses.keys else "object")
    if _FRAME_NAME.fullmatch(name) or "dataframe" in hints:
        type_ = "dataframe"
    elif name == "self" or (type_ == "object" and not uses.attributes):
        type_ = "unknown"
    return Symbol(name, type_, is_guess=True)


def _with_members(symbol: Symbol, names: dict[str, None]) -> Symbol:
    had = {member.name for member in symbol.members}
    return symbol._replace(members=(*symbol.members, *(Symbol(n) for n in names if n not in had)))
