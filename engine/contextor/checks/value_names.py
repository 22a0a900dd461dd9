"""Ideas for what to call a value, from how it is computed."""

import ast
from collections.abc import Iterator

from contextor.checks.libraries import LIBRARIES
from contextor.checks.names import BUILTINS, free_names
from contextor.context.linking import singular
from contextor.context.words import name_words

# `*` is what the call works on, and `1` is its singular.
_TEMPLATES = {
    "1_count": "len count size nunique",
    "total_*": "sum fsum",
    "mean_*": "mean fmean average",
    "max_1": "max",
    "min_1": "min",
    "median_*": "median",
    "sorted_*": "sorted sort sort_values",
    "reversed_*": "reversed",
    "rounded_*": "round",
    "unique_*": "set unique fromkeys drop_duplicates",
    "*_lower": "lower",
    "*_upper": "upper",
    "clean_*": "strip lstrip rstrip dropna fillna",
    "new_*": "replace sub rename drop copy deepcopy",
    "*_text": "str join dumps decode format strftime isoformat read_text read",
    "*_number": "int float",
    "*_bytes": "encode read_bytes",
    "1_counts": "Counter value_counts",
    "1_index": "index find argmax argmin",
    "random_1": "choice",
    "top_*": "nlargest most_common head",
    "parts": "split rsplit",
    "lines": "splitlines readlines",
    "matches": "findall finditer",
    "match": "search match fullmatch",
    "data": "load loads",
    "df": "read_csv read_excel read_json DataFrame merge concat",
    "moment": "strptime fromisoformat fromtimestamp",
    "number": "randint randrange uniform random",
    "entries": "listdir iterdir glob rglob",
    "cwd": "getcwd",
    "size": "getsize",
    "found": "any",
    "all_match": "all",
    "pairs": "zip items enumerate",
    "item": "pop popleft next",
    "result": "apply map filter list dict tuple bool run",
}
_BY_CALL = {call: template for template, calls in _TEMPLATES.items() for call in calls.split()}
_WRAPPERS = ("list", "tuple", "dict", "bool")
_VERBS = ("get", "compute", "calc", "calculate", "make", "build", "create", "load", "fetch", "to")


def names_for(value: ast.expr) -> Iterator[str]:
    """Best first. Some may be no identifiers; the last always is."""
    subject = _subject(value)
    for template in _templates(value):
        if subject or not {"*", "1"} & set(template):
            yield (
                template.replace("1_", f"{singular(subject)}_", 1)
                .replace("_1", f"_{singular(subject)}", 1)
                .replace("*", subject)
            )
    yield "result"


def _templates(value: ast.expr) -> Iterator[str]:
    match value:
        case ast.Call(func=ast.Name(id=name), args=[ast.Call() as inner]) if name in _WRAPPERS:
            yield from _templates(inner)
        case ast.Call(func=ast.Attribute(attr="get" | "getenv"), args=[key, *_]) if _key(key):
            yield _key(key)
        case ast.Call(func=ast.Name(id=name) | ast.Attribute(attr=name)):
            callee, words = ast.unparse(value.func), name_words(name)
            if callee.startswith("requests."):
                yield "response"
            elif callee == "os.path.join" or name == "Path":
                yield from ("path", "full_path")
            elif name in _BY_CALL:
                yield _BY_CALL[name]
            else:
                noun = "_".join(words[1:] if words[0] in _VERBS and words[1:] else words)
                yield from (noun, f"1_{noun}")
        case ast.Attribute(attr=name):
            yield from (name, f"1_{name}")
        case ast.Subscript(slice=key) if _key(key):
            yield _key(key)
        case ast.Subscript(slice=ast.Slice(step=None)) | ast.Subscript(slice=ast.Compare()):
            yield "selected_*"
        case ast.Subscript(slice=key):
            yield {"0": "first_1", "-1": "last_1", "::-1": "reversed_*"}.get(
                ast.unparse(key), "item"
            )
        case ast.ListComp(generators=[clause]) | ast.SetComp(generators=[clause]):
            is_filter = ast.unparse(value.elt) == ast.unparse(clause.target)
            yield "selected_*" if is_filter else f"{_field(value.elt)}_values".lstrip("_")
        case ast.DictComp():
            yield "mapping"
        case ast.Compare() | ast.UnaryOp(op=ast.Not()):
            yield "is_match"
        case ast.JoinedStr():
            yield "text"
        case ast.Await(value=inner):
            yield from _templates(inner)


def _subject(value: ast.expr) -> str:
    """The key that is aggregated, or else the first of the user's variables."""
    match value:
        case ast.Call(args=[ast.GeneratorExp(elt=item)]) if _field(item):
            return _field(item)
        case ast.Call(func=ast.Attribute(value=ast.Subscript() as column)) if _field(column):
            return _field(column)
    called = {node.func for node in ast.walk(value) if isinstance(node, ast.Call)}
    names = (name.id for name in free_names(value) if name not in called)
    first = next((name for name in names if name not in BUILTINS and name not in LIBRARIES), "")
    if first == "self":
        members = (n for n in ast.walk(value) if isinstance(n, ast.Attribute) and n not in called)
        first = next((member.attr for member in members), "")
    return "_".join(name_words(first)) if first else ""


def _field(node: ast.expr) -> str:
    if isinstance(node, ast.Attribute):
        return node.attr
    return _key(node.slice) if isinstance(node, ast.Subscript) else ""


def _key(node: ast.expr) -> str:
    is_text = isinstance(node, ast.Constant) and isinstance(node.value, str)
    return "_".join(name_words(ast.literal_eval(node))) if is_text else ""
