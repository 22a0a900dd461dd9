"""The leaves of a tree: a name, a string, or a piece of code such as a number."""

import keyword
import re
import unicodedata
from enum import IntEnum
from functools import lru_cache
from typing import Literal, NamedTuple

Kind = Literal["name", "string", "code"]
KINDS: tuple[Kind, ...] = ("name", "string", "code")

_NUMBER = re.compile(r"0|[1-9]\d*|(\d+\.\d*|\.\d+|\d+(?=[ej]))(e[+-]?\d+)?j?", re.ASCII)


class Token(NamedTuple):
    kind: Kind
    text: str


class Form(IntEnum):
    """What the masks need to know about a token."""

    INVALID = 0
    IDENTIFIER = 1
    DOTTED = 2
    PLAIN_STRING = 3  # Safe inside the braces of an f-string on every Python.
    STRING = 4
    NUMBER = 5
    CODE = 6


TERMINALS = {
    "VARIABLE": (Form.IDENTIFIER, Form.DOTTED),
    "LOCAL": (Form.IDENTIFIER,),
    "IDENTIFIER": (Form.IDENTIFIER,),
    "MODULE": (Form.IDENTIFIER, Form.DOTTED),
    "STRING": (Form.PLAIN_STRING, Form.STRING),
    "PIECE": (Form.PLAIN_STRING, Form.STRING),
    "NUMBER": (Form.NUMBER,),
    "CODE": (Form.CODE,),
}


def is_identifier(text: str) -> bool:
    # Python normalises identifiers, so a look-alike can turn into a keyword.
    return text.isidentifier() and not keyword.iskeyword(unicodedata.normalize("NFKC", text))


@lru_cache(maxsize=1 << 16)
def form_of(token: Token) -> Form:
    text = token.text
    if token.kind == "name":
        if not all(map(is_identifier, text.split("."))):
            return Form.INVALID
        return Form.DOTTED if "." in text else Form.IDENTIFIER
    if token.kind == "string":
        is_plain = text.isprintable() and not any(mark in text for mark in "\\'\"{}")
        return Form.PLAIN_STRING if is_plain else Form.STRING
    return Form.NUMBER if _NUMBER.fullmatch(text) else Form.CODE
