"""Grammars for `llguidance.LLMatcher` that let a language model write only Python.

A prompt's last token is taken off and the model writes its text, `healed`, again. It can then
choose a token that runs on past the end of the prompt, as it would have in training.

Context rules, such as `return` outside a function, are left to the gate.
Checked by tests/test_token_grammar.py.
"""

import re
from functools import cache
from importlib.resources import files

_INDENT = 4
# Each depth has rules and a lexeme of its own, which a new matcher takes time to compile.
_DEPTHS = 10


def statements(healed: str, level: int) -> str:
    """`healed`, a newline, then statements indented by `level` steps of four spaces.

    After a whole statement, a line that is indented less leaves the block. From its first
    character on anything is accepted, and the caller cuts it off.
    """
    if level < 0:
        raise ValueError(f"An indentation level cannot be negative, got {level}.")
    margin = level * _INDENT
    endings = ["LINE_TAIL", "LINE_END MARGIN? PADDING", "LINE_END MARGIN PADDING COMMENT"]
    if margin:
        endings.append(rf"LINE_END / {{0,{margin - 1}}}\S(?s:.*)/")
    return _grammar(
        margin,
        "start: OPENING statement_0 block_0? ENDING?",
        rf'OPENING: {_literal(healed)} "\n" IDLE_LINES MARGIN',
        f"ENDING: ({' | '.join(endings)}) & /(?s:.+)/",
        *_newlines(margin),
    )


def answer() -> str:
    """Statements that are not indented, with nothing before or after them."""
    return _grammar(0, "start: statement_0 block_0?", *_newlines(0))


def expression(healed: str) -> str:
    """`healed`, a space, then what may stand on the right of `=`.

    After the newline that ends it anything is accepted, and the caller cuts it off.
    """
    return _grammar(
        0,
        "start: OPENING value ENDING?",
        f'OPENING: {_literal(healed)} " "',
        r"ENDING: (LINE_TAIL /\n(?s:.*)/?) & /(?s:.+)/",
    )


def _newlines(margin: int) -> list[str]:
    return [f"NEWLINE_{n}: LINE_END / {{{margin + n * _INDENT}}}/" for n in range(_DEPTHS)]


def _grammar(margin: int, *rules: str) -> str:
    return "\n".join([_python(), f"MARGIN: / {{{margin}}}/", *rules, ""])


def _literal(text: str) -> str:
    # Code points, so that no character can mean anything to Lark or to the regular expression.
    return "/(" + "".join(rf"\x{{{ord(character):x}}}" for character in text) + ")/"


@cache
def _python() -> str:
    """python.lark with its `_x` and `_n` rules written out, as its opening comment describes."""
    text = files(__package__).joinpath("python.lark").read_text(encoding="utf-8")
    # One rule a line, and no comments, since llguidance quotes the grammar in its errors.
    lines = re.sub(r"\n +\|", " |", text).splitlines()
    rules = [line for line in lines if line and not line.startswith("//")]
    return "\n".join(variant for rule in rules for variant in _variants(rule))


def _variants(rule: str) -> list[str]:
    name = rule.partition(":")[0]
    if name.endswith("_x"):
        return [re.sub(r"_x\b", side, rule) for side in ("_in", "_out")]
    if name.endswith("_n"):
        return [_at_depth(rule, depth) for depth in range(_DEPTHS)]
    return [rule]


def _at_depth(rule: str, depth: int) -> str:
    if depth == _DEPTHS - 1:
        rule = re.sub(r" \|[^|]*_deeper$", "", rule)
    return re.sub(r"_n\b", f"_{depth}", rule).replace("_deeper", f"_{depth + 1}")
