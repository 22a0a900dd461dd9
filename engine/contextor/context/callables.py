"""Cut a function, method or class down to what it is recognised by, and how it is called."""

import re
from typing import NamedTuple

from tree_sitter import Node

from contextor.context.syntax import (
    DEFINITIONS,
    ancestors,
    decorators_of,
    docstring_of,
    field_text,
    is_property,
    parts,
    statements_of,
    string_content,
    without_first_parameter,
)

_CODE_BYTES = 1200
_SUMMARY_CHARACTERS = 200
_SUMMARY_END = re.compile(r"\n\s*\n|(?<=[\w)`]{3}[.?!])\s|\n\s*(?:[:@]\w|>>>|[A-Z]\w+:?\s*\n)")
_TESTS = ("comparison_operator", "not_operator", "true", "false")
_NO_PARAMETER = re.compile(r"ClassVar|KW_ONLY|\binit=False")
_REQUIRED_FIELD = re.compile(
    r"(?s)(\w+\.)?[fF]ield\(\s*(?!.*\b(default|default_factory|factory)=)(\.\.\..*|\w+=.*)?\)"
)
_PREDICATE_NAME = re.compile(r"(is|has|can|should|needs|was|are)_")


class Excerpt(NamedTuple):
    code: str  # Its beginning, without the docstring.
    summary: str = ""  # The docstring's first sentence.


class Definition(NamedTuple):
    name: str
    owner: str  # A method's class.
    parameters: str  # As written, less a method's `self`.
    result: str  # "nothing", "truth", "value" or "instance"
    needs_instance: bool
    is_async: bool  # Its result has to be awaited.
    is_property: bool
    excerpt: Excerpt


def definition_of(node: Node) -> Definition:
    outer = next((outer for outer in ancestors(node) if outer.type in DEFINITIONS), None)
    owner = field_text(outer, "name") if outer and outer.type == "class_definition" else ""
    name, excerpt = field_text(node, "name"), _excerpt(node)
    if node.type == "class_definition":
        return Definition(name, owner, _constructor(node), "instance", False, False, False, excerpt)
    parameters, decorators = field_text(node, "parameters"), decorators_of(node)
    is_bound = bool(owner) and "@staticmethod" not in decorators
    result, is_read = _result(node), is_property(node)
    return Definition(
        name,
        owner,
        "()" if is_read else without_first_parameter(parameters) if is_bound else parameters,
        "value" if is_read and result == "nothing" else result,
        is_bound and "@classmethod" not in decorators,
        node.children[0].type == "async" and all(n.type != "yield" for n in statements_of(node)),
        is_read,
        excerpt,
    )


def _excerpt(node: Node) -> Excerpt:
    text, summary = node.text or b"", ""
    if docstring := docstring_of(node):
        start, end = (at - node.start_byte for at in docstring.byte_range)
        text = text[:start] + b"..." + text[end : end + 2 * _CODE_BYTES]
        opening = string_content(parts(docstring)[0]).strip()[:_SUMMARY_CHARACTERS]
        summary = " ".join(_SUMMARY_END.split(opening, maxsplit=1)[0].split())
    return Excerpt(text[:_CODE_BYTES].decode(errors="ignore"), summary)


def _constructor(node: Node) -> str:
    """Those of `__init__`, or a dataclass's fields. Empty if they are a base class's."""
    fields = []
    for member in statements_of(node):
        if member.type == "function_definition" and field_text(member, "name") == "__init__":
            return without_first_parameter(field_text(member, "parameters"))
        annotation = field_text(member, "type") if member.type == "assignment" else ""
        value = field_text(member, "right")
        if annotation.endswith("KW_ONLY") or "kw_only=True" in value:
            fields += ["*"] * ("*" not in fields)
        if annotation and not _NO_PARAMETER.search(f"{annotation} {value}"):
            default = "" if not value or _REQUIRED_FIELD.fullmatch(value) else f"={value}"
            fields.append(f"{field_text(member, 'left')}: {annotation}{default}")
    bases, decorators = field_text(node, "superclasses"), " ".join(decorators_of(node))
    is_model = bool(fields and re.fullmatch(r"\((\w+\.)?(BaseModel|TypedDict)\)", bases))
    if fields and (is_model or "kw_only=True" in decorators):
        fields = ["*", *(field for field in fields if field != "*")]
    if is_model or bases.strip("()") in ("", "object", "NamedTuple", "typing.NamedTuple"):
        return f"({', '.join(fields)})" if is_model or decorators or "Tuple" in bases else "()"
    return ""


def _result(function: Node) -> str:
    annotation = field_text(function, "return_type")
    if annotation:
        return {"None": "nothing", "NoReturn": "nothing", "bool": "truth"}.get(annotation, "value")
    exits = (n for n in statements_of(function) if n.type in ("return_statement", "yield"))
    kinds = {value.type for exit_ in exits for value in parts(exit_)} - {"none"}
    if _PREDICATE_NAME.match(field_text(function, "name")) or (kinds and kinds.issubset(_TESTS)):
        return "truth"
    return "value" if kinds else "nothing"
