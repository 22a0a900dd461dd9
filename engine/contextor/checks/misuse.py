"""Reject code that can't work on values of the types that the file shows.

users = [{"age": 3}]
sorted(users, key=lambda x: x.age)   →   rejected: a dict has no attribute `age`
"""

from tree_sitter import Node

from contextor.checks.attributes import CLASS_OF, is_listed
from contextor.checks.rejection import Rejected
from contextor.checks.signatures import check_arguments, library_parameters
from contextor.context.inference import (
    Known,
    infer,
    inside_comprehension,
    item_of,
    loop_variables,
    with_names,
)
from contextor.context.known_types import DATES, DICTS, LISTS, NUMBERS, TEXTS
from contextor.context.symbols import UNKNOWN, Symbol
from contextor.context.syntax import COMPREHENSIONS, field_text, parts, string_content, text_of

_SINGLE = (*NUMBERS, *DATES, "bool", "timedelta", "path", "function")
_CONTAINERS = (*LISTS, *DICTS, "set", "tuple")
_NOT_NUMBERS = ("strings", "records", "pairs", "nested", *TEXTS)
_NOT_TEXTS = ("numbers", "records", "pairs", "nested")
_ITERATING = "len list tuple set sorted reversed enumerate any all zip collections.Counter"
# By the called name, or a dot and the method: the types that its first argument can't have.
_REFUSES = {
    **dict.fromkeys(_ITERATING.split(), _SINGLE),
    **dict.fromkeys(("int", "float", "round", "abs", "range", "divmod"), (*_CONTAINERS, *DATES)),
    **dict.fromkeys(("math.sqrt", "math.floor", "math.ceil", "chr"), (*_CONTAINERS, *TEXTS)),
    **dict.fromkeys(("sum", "statistics.mean", "statistics.median"), (*_SINGLE, *_NOT_NUMBERS)),
    **dict.fromkeys(("set", "collections.Counter"), (*_SINGLE, "records", "nested")),
    **dict.fromkeys(("open", "Path", "json.loads"), (*_CONTAINERS, "handle")),
    **dict.fromkeys((".split", ".strip", ".replace"), (*NUMBERS, *LISTS, *DICTS)),
    "dict": (*_SINGLE, "numbers"),
    "json.load": (*TEXTS, "path", *_CONTAINERS),
    "random.choice": (*_SINGLE, "set"),
    ".join": (*_SINGLE, *_NOT_TEXTS),
}
_ORDERING = ("sorted", "min", "max")
_KINDS = {
    **dict.fromkeys(NUMBERS, "number"),
    **dict.fromkeys(TEXTS, "text"),
    **dict.fromkeys(LISTS, "list"),
    **dict.fromkeys(("dict", "counts"), "dict"),
    **dict.fromkeys(DATES, "date"),
    "set": "set",
}
# The operators that work between two kinds.
_OPERATORS = {
    ("number", "number"): "+ - * / // % ** & | ^ << >> < <= > >=",
    ("text", "text"): "+ % < <= > >=",
    ("list", "list"): "+ < <= > >=",
    ("set", "set"): "- & | ^ < <= > >=",
    ("date", "date"): "- < <= > >=",
    ("dict", "dict"): "|",
    **dict.fromkeys((("number", "text"), ("number", "list"), ("list", "number")), "*"),
    **{("text", kind): "%" for kind in ("list", "dict", "set", "date")},
    ("text", "number"): "* %",
}
_TAKES_A_METHOD = ("call", "argument_list", "keyword_argument")
_ALWAYS = ("==", "!=", "in", "not in", "is", "is not")


def check_use(node: Node, known: Known) -> int:
    """Raises Rejected. Returns how many uses of a member are doubtful, such as a key never seen."""
    known = _known_inside(node, known)
    strangers = 0
    match node.type:
        case "attribute":
            strangers = _check_attribute(node, known)
        case "subscript":
            strangers = _check_subscript(node, known)
        case "call":
            _check_call(node, known)
        case "for_statement" | "for_in_clause":
            _check_loop(node, known)
        case "binary_operator" | "comparison_operator" if len(node.children) == 3:
            _check_operator(node, known)
    return strangers + sum(check_use(child, known) for child in parts(node))


def _known_inside(node: Node, known: Known) -> Known:
    new: dict[str, Symbol] = {}
    if node.type in COMPREHENSIONS:
        return inside_comprehension(node, known)
    if node.type == "block" and node.parent and node.parent.type == "for_statement":
        new = loop_variables(node.parent, known)
    elif node.type == "lambda":
        names = [text_of(name) for name in parts(node.child_by_field_name("parameters"))]
        new = dict.fromkeys(names, _key_argument(node, known) if len(names) == 1 else UNKNOWN)
    elif node.type in ("function_definition", "class_definition"):
        return {}
    return with_names(known, new) if new else known


def _key_argument(function: Node, known: Known) -> Symbol:
    keyword = function.parent
    call = keyword.parent.parent if keyword and keyword.parent else None
    if not keyword or not call or field_text(keyword, "name") != "key":
        return UNKNOWN
    callee, arguments = parts(call)[0], parts(parts(call)[-1])
    if field_text(callee, "attribute") == "sort":
        return item_of(infer(parts(callee)[0], known))
    is_plain = text_of(callee) in _ORDERING and [a.type for a in arguments[1:2]] == [
        "keyword_argument"
    ]
    return item_of(infer(arguments[0], known)) if is_plain else UNKNOWN


def _sure_type(node: Node | None, known: Known) -> str:
    value = infer(node, known)
    return "unknown" if value.is_guess else value.type


def _check_attribute(node: Node, known: Known) -> int:
    owner, name = infer(parts(node)[0], known), field_text(node, "attribute")
    class_name = CLASS_OF.get(owner.type)
    if class_name and not is_listed(class_name, name):
        if not owner.is_guess:
            raise Rejected(f"{class_name} has no attribute {name}")
        return 1
    if owner.type == "function":
        return int(not name.startswith("_"))
    if owner.type != "object":
        return 0
    # A method that is neither called nor passed on was meant to be called.
    is_used_whole = bool(node.parent and node.parent.type in _TAKES_A_METHOD)
    is_uncalled = owner.member(name).type == "function" and not is_used_whole
    return int(is_uncalled or _is_stranger(node, owner, name))


def _check_subscript(node: Node, known: Known) -> int:
    owner, index = infer(parts(node)[0], known), parts(node)[-1]
    is_by_text = _sure_type(index, known) in TEXTS
    if (
        owner.type in (*_SINGLE, "set")
        or (is_by_text and owner.type in (*LISTS, *TEXTS, "tuple"))
        or (index.type == "slice" and owner.type in DICTS)
    ):
        if not owner.is_guess:
            raise Rejected(f"{owner.type} can't be indexed so")
        return 1
    if owner.type == "object":
        return 1
    if owner.type in (*DICTS, "dataframe") and index.type in ("string", "integer"):
        return _is_stranger(node, owner, string_content(index))
    return 0


def _is_stranger(use: Node, owner: Symbol, name: str) -> bool:
    is_stored = bool(use.parent and use.parent.type == "assignment" and not use.prev_sibling)
    is_special = name.startswith("_")
    return bool(owner.members) and not (is_stored or is_special) and owner.member(name) is UNKNOWN


def _check_call(call: Node, known: Known) -> None:
    function, listed = parts(call)[0], parts(call)[-1]
    if _sure_type(function, known) in (*_KINDS, "bool", "tuple", "dataframe"):
        raise Rejected(f"{text_of(function)} can't be called")
    arguments = parts(listed) if listed.type == "argument_list" else [listed]
    name = text_of(function)
    owner_type = _sure_type(function.child_by_field_name("object"), known)
    if class_name := CLASS_OF.get(owner_type):
        method = field_text(function, "attribute")
        check_arguments(library_parameters(f"{class_name}.{method}"), arguments)
        name = f".{method}" if class_name == "str" else ""
    elif name.partition(".")[0] in known:
        # Called on its class, a method may also be given the instance.
        if owner_type != "class":
            check_arguments(infer(function, known).parameter_list, arguments)
        return
    else:
        check_arguments(library_parameters(name), arguments)
    first = _sure_type(next(iter(arguments), None), known)
    keys = [parts(argument)[-1] for argument in arguments if field_text(argument, "name") == "key"]
    if name in _ORDERING and any(_sure_type(key, known) in _KINDS for key in keys):
        raise Rejected("a key has to be a function")
    is_unordered = name in _ORDERING and first == "records" and not keys
    is_lone_value = name in _ORDERING and first in _SINGLE and len(arguments) == 1
    has_start = name == "sum" and len(arguments) > 1
    if is_unordered or is_lone_value or (first in _REFUSES.get(name, ()) and not has_start):
        raise Rejected(f"{name} doesn't take {first}")


def _check_loop(loop: Node, known: Known) -> None:
    target, iterable = loop.child_by_field_name("left"), loop.child_by_field_name("right")
    # `x for x in x` is read with the inner `x` known, which says nothing of the outer one.
    type_ = _sure_type(iterable, known) if text_of(target) != text_of(iterable) else "unknown"
    unpacks = bool(target and target.type != "identifier")
    if type_ in _SINGLE or (unpacks and type_ in ("numbers", *TEXTS)):
        raise Rejected(f"{type_} can't be looped over so")


def _check_operator(node: Node, known: Known) -> None:
    left, operator, right = node.children
    kinds = _KINDS.get(_sure_type(left, known), ""), _KINDS.get(_sure_type(right, known), "")
    allowed = (*_ALWAYS, *_OPERATORS.get(kinds, "").split())
    if all(kinds) and operator.type not in allowed:
        raise Rejected(f"{kinds[0]} {operator.type} {kinds[1]} doesn't work")
