"""What a comment's words say about the shape of the code that it wants."""

import ast
import re
from typing import NamedTuple

from contextor.checks.names import BUILTINS
from contextor.context.request import Request
from contextor.context.symbols import Scope
from contextor.context.words import clause_count
from contextor.grammar.permissions import Allow
from contextor.grammar.tokens import is_identifier

_KINDS = (
    r"(?:func|function|method|helper|(?:data|sub)?class|enum|decorator|generator|context manager)"
)
_MAY_DEFINE = re.compile(
    rf"(?i)\b({_KINDS}|property|recursive|takes|returns|returning)\b|^\w+_\w+\b"
    r"|^(define|write) \w+ (taking|that|which)\b"
)
_NO_NAME = rf"(?i){_KINDS}|that|which|it|and"
_USING = (
    "the|this|its|each|every|per|an?|and|or|of|to|by|in|on|with|from|for"
    "|call|use|using|run|apply|get|map|print|random"
)
# "A helper that ...", "Stack class with ...", but not "call the helper" or "class of the node".
_DEFINES = re.compile(
    r"(?i)(?:def|implement)\s|"
    r"(?!is |check |test |if |whether )(?:\w+ ){0,2}(?-i:[A-Z])\w+,? subclass of |"
    r"(?:(?:write|define|make|create|add|need) )?(?:an? )?"
    rf"(?:(?!(?:{_USING})\b)\w+ ){{0,2}}"
    rf"{_KINDS}\b(?! (?:names?|of|call|results?|expression|values?|members?)\b)"
)
# "clamp(x, low)", "to_roman converts ...", but not "max_size is ...".
_SIGNATURE = re.compile(
    rf"(?:\w+ |{_KINDS} )?(\w+)(?:\([\w, =*]*\)|,? (?:takes|returns) )"
    r"|(?:def|define|implement|write) (\w+) taking (?!(?:care|into|only|the|from) )"
    r"|(?:def|define|implement|write) (\w+_\w+) (?:that|which) (?!(?:i|ha|wa)s )\w+s\b(?!.*\.\w)"
    r"|(\w+_\w+) (?:should (?!be|hold|have|equal|contain)"
    r"|(?!(?:i|ha|a|hold|equal|get|contain)s )\w+s )"
)
_NOT_PLAIN = re.compile(r"async|class|context manager|decorated|cache\b|memoi|@")
_REPEATING = re.compile(
    r"(?i)\b(loop\w*|iterat\w+|go (through|over)|walk|for (each|every)|while|until|keep \w+ing"
    r"|retry\w*|repeat\w*|try|catch|except|otherwise|else|then|line by line|one by one)\b"
)
_PRINTING = re.compile(
    r"(?i)\b((print|show|display|report|warn|greet|echo)\w*|(output|log|tell|say)s?|std(out|err))\b"
)
_SAVING = re.compile(r"(?i)\b(in.place|(over|re)?write|save(?! (\w+ )?(as|in) ))\b")


class Asked(NamedTuple):
    definition: bool  # Surely.
    perhaps_a_definition: bool
    function_name: str  # Where the comment gives that of a new, plain function.
    clauses: int
    things: frozenset[str]  # The file's names and the strings that it spells out.
    block: bool  # Perhaps, or perhaps a definition.
    printing: bool
    saving: bool  # To a file, perhaps.
    returning: bool
    may_return: bool  # At its place in the file.


def asked_by(request: Request) -> Asked:
    text = request.comment.text.replace("`", "")
    is_whole = not (request.lead or request.is_for_a_body)
    name = _new_signature(text, request.scope) * is_whole
    definition = is_whole and bool(name or (_DEFINES.match(text) and not _is_a_key(request)))
    may_define = definition or request.is_for_a_body
    if is_whole and (_MAY_DEFINE.search(text) or isinstance(request.place.owner, ast.ClassDef)):
        may_define = True
    mentions = request.mentions
    names = {mention.symbol.name for mention in mentions.of_symbols.values() if mention.is_exact}
    return Asked(
        definition,
        may_define,
        name * (name.islower() and not _NOT_PLAIN.search(text)),
        clause_count(text),
        frozenset(names | {w.text.strip("*") for w in mentions.words if w.kind == "string"}),
        may_define or bool(is_whole and _REPEATING.search(text)),
        bool(_PRINTING.search(text)),
        bool(_SAVING.search(text)),
        request.is_for_a_body or bool(re.search(r"(?i)\breturn", text)),
        Allow.RETURN in request.place.allow,
    )


def _is_a_key(request: Request) -> bool:
    """As "class" is in "add a class column", where the file has such a column or key."""
    members = (mention.symbol.name for mention in request.mentions.of_members.values())
    return any(re.fullmatch(_KINDS, name.lower()) for name in members)


def _new_signature(text: str, scope: Scope) -> str:
    if not (signature := _SIGNATURE.match(text)) or text.startswith(("call ", "run ")):
        return ""
    name = signature[signature.lastindex or 0]
    known = {s.name for s in scope.symbols} | {i.name for i in scope.imports} | BUILTINS
    return name * (is_identifier(name) and name not in known and not re.fullmatch(_NO_NAME, name))
