"""What Python allows at a place in a file, and how that changes on the way down a tree."""

from enum import IntFlag, auto
from functools import cache

from contextor.grammar.asdl import Field, Production

Version = tuple[int, int]


class Allow(IntFlag):
    RETURN = auto()
    YIELD = auto()
    YIELD_FROM = auto()
    AWAIT = auto()
    BREAK = auto()
    NONLOCAL = auto()
    STAR_IMPORT = auto()
    LAZY_IMPORT = auto()
    WALRUS = auto()
    WALRUS_IN_COMPREHENSION = auto()
    ANY_STRING = auto()  # Before Python 3.12, the braces of an f-string take only plain strings.
    FORMAT_SPEC = auto()
    CAPTURE = auto()


_NOTHING = Allow(0)
_YIELDS = Allow.YIELD | Allow.YIELD_FROM
CLASS_BODY = Allow.WALRUS | Allow.ANY_STRING | Allow.FORMAT_SPEC | Allow.CAPTURE
MODULE_BODY = CLASS_BODY | Allow.WALRUS_IN_COMPREHENSION | Allow.STAR_IMPORT | Allow.LAZY_IMPORT
FUNCTION_BODY = CLASS_BODY | Allow.WALRUS_IN_COMPREHENSION | Allow.RETURN | _YIELDS
ASYNC_FUNCTION_BODY = FUNCTION_BODY & ~Allow.YIELD_FROM | Allow.AWAIT

_NEEDS = {
    name: flag
    for flag, names in {
        Allow.RETURN: "Return",
        Allow.YIELD: "Yield",
        Allow.YIELD_FROM: "YieldFrom",
        Allow.AWAIT: "Await AsyncFor AsyncWith comprehension.async",
        Allow.BREAK: "Break Continue",
        Allow.NONLOCAL: "Nonlocal",
        Allow.STAR_IMPORT: "ImportFrom.star ImportFrom.package_star",
        Allow.LAZY_IMPORT: "Lazy",
        Allow.WALRUS: "NamedExpr",
        Allow.ANY_STRING: "JoinedStr TemplateStr",
        Allow.FORMAT_SPEC: "JoinedStr.spec",
        Allow.CAPTURE: "MatchAs MatchAs.capture MatchAs.irrefutable MatchStar MatchMapping.rest",
    }.items()
    for name in names.split()
}
_SINCE = {
    name: version
    for version, names in {
        (3, 10): "Match",
        (3, 11): "TryStar",
        (3, 12): "TypeAlias TypeVar ParamSpec TypeVarTuple",
        (3, 13): "TypeVar.default ParamSpec.default TypeVarTuple.default",
        (3, 14): "TemplateStr",
        (3, 15): "Lazy ListComp.unpack SetComp.unpack GeneratorExp.unpack DictComp.unpack",
    }.items()
    for name in names.split()
}
# Valid only under conditions that no mask here follows, so they are read but never written.
_NEVER_WRITTEN = ("MatchOr.irrefutable", "BinOp.complex")
_BODIES = {
    "FunctionDef": FUNCTION_BODY,
    "AsyncFunctionDef": ASYNC_FUNCTION_BODY,
    "ClassDef": CLASS_BODY,
}


def is_allowed(production: Production, allow: Allow, version: Version) -> bool:
    name = production.name
    return (
        _NEEDS.get(name, _NOTHING) in allow
        and _SINCE.get(name, version) <= version
        and name not in _NEVER_WRITTEN
    )


@cache
def allowed_inside(production: Production, field: Field, allow: Allow) -> Allow:
    """What is allowed in `field` of a node that stands where `allow` holds."""
    match production.kind, field.name:
        case kind, "body" if kind in _BODIES:
            return _BODIES[kind]
        case "Lambda", "body":
            return allow & ~Allow.AWAIT | _YIELDS
        case "For" | "AsyncFor" | "While", "body":
            return allow | Allow.BREAK
        case "TryStar", "handlers":
            return allow & ~(Allow.BREAK | Allow.RETURN | Allow.LAZY_IMPORT)
        case "Try" | "TryStar", _:
            return allow & ~Allow.LAZY_IMPORT
        case "ListComp" | "SetComp" | "DictComp" | "GeneratorExp", _:
            lost = _NOTHING if Allow.WALRUS_IN_COMPREHENSION in allow else Allow.WALRUS
            return allow & ~(_YIELDS | lost)
        case "comprehension", "iter" | "target":
            return allow & ~Allow.WALRUS
        case (_, "annotation" | "returns" | "type_params") | ("TypeAlias" | "ClassDef", _):
            return allow & ~(_YIELDS | Allow.AWAIT | Allow.WALRUS)
        case "FormattedValue" | "Interpolation", _:
            return allow & ~Allow.ANY_STRING
        case "JoinedStr", _ if production.name == "JoinedStr.spec":
            return allow & ~Allow.FORMAT_SPEC
        case "MatchOr", _:
            return allow & ~Allow.CAPTURE  # Its alternatives would have to bind the same names.
    return allow
