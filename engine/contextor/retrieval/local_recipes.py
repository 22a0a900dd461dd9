"""Treat the functions, classes and methods in scope as recipes, phrased by their own names."""

from collections.abc import Container, Iterator

from contextor.checks.signatures import parse_signature
from contextor.context.mentions import Mentions
from contextor.context.symbols import Symbol
from contextor.context.words import name_words
from contextor.recipes.corpus import SLOT, Recipe, Slot
from contextor.recipes.slot_types import SLOT_TYPES
from contextor.retrieval.terms import phrasing_terms

_MOST_ARGUMENTS = 4
_SWITCH_WORDS = {"True": "on", "False": "no"}


def local_recipes(mentions: Mentions, query: Container[str]) -> Iterator[Recipe]:
    for symbol in mentions.symbols:
        methods = symbol.members if symbol.type == "object" else ()
        for path, callee in [
            (symbol.name, symbol),
            *((f"{symbol.name}.{m.name}", m) for m in methods),
        ]:
            is_callable = callee.type in ("function", "class") and not SLOT.search(path)
            if is_callable and any(term in query for term in phrasing_terms(callee.name)):
                yield from _calls(path, callee)


def _calls(path: str, callee: Symbol) -> Iterator[Recipe]:
    """With the required arguments, and with each optional one in turn."""
    signature = parse_signature(callee.parameter_list)
    if signature:
        required = signature.positional[: signature.required]
        optional = [*signature.positional[signature.required :], *signature.keyword_only]
    else:  # A dataclass's fields, or the parameters of a decorated function.
        is_class = callee.type == "class"
        required = [m.name for m in callee.members if not is_class or m.type != "function"]
        optional = []
    for keyword in ["", *filter(None, optional[:_MOST_ARGUMENTS])]:
        names = [*required, *filter(None, [keyword])]
        if len(names) > _MOST_ARGUMENTS or SLOT.search(keyword):
            continue
        switches = ["True", "False"] if callee.member(keyword).type == "bool" else []
        if switches:
            names.pop()
        slots = {f"V{n}": _slot(name, callee.member(name)) for n, name in enumerate(names)}
        for value in switches or [f"V{len(required)}"]:
            arguments = [*slots][: len(required)] + [f"{keyword}={value}"] * bool(keyword)
            short = " ".join([*name_words(path), keyword, *slots])
            phrasings = short, " ".join([short, *names]), f"{short} {_SWITCH_WORDS.get(value, '')}"
            yield Recipe(f"{path}({', '.join(arguments)})", slots, phrasings)


def _slot(name: str, parameter: Symbol) -> Slot:
    type_ = parameter.type if parameter.type in SLOT_TYPES and not parameter.is_guess else "any"
    return Slot(type_, choices=tuple(name_words(name)))
