"""Steer a language model's search, statement by statement. It doesn't know when to stop."""

import ast
import math
import re
from collections.abc import Callable, Sequence
from functools import partial
from typing import NamedTuple

from contextor.context.comment import is_in_a_string
from contextor.context.compiling import parse_quietly
from contextor.document.page import INDENT
from contextor.language_model.tokens import Healed, Tokens
from contextor.models.causal import grammar
from contextor.models.causal.reader import Reader
from contextor.models.causal.search import Draft, Plan, Verdict, search

_NEW_LINE = re.compile(r"\n( *)(\w+|\"\"\"|'''|\S)\S*$")
_CONTINUING = ("else", "elif", "except", "finally")


class Rules(NamedTuple):
    level: int | None  # As in `Prompt`.
    most_tokens: int
    deadline: float
    is_met: Callable[[Sequence[ast.stmt], bool, str], bool]
    may_begin: Callable[[str], bool]  # An outermost statement, by its first word.
    doubt: Callable[[str, str], float]  # Of an inner one, by that and the text above it.
    opening: Sequence[int] = ()  # Tokens to begin with.


def decode(reader: Reader, tokens: Tokens, healed: Healed, rules: Rules) -> Draft:
    """Whole statements or a whole value, as they follow the prompt."""
    skipped, steer = len(healed.text), partial(_verdict, rules)
    plan = Plan(
        rules.most_tokens,
        deadline=rules.deadline,
        opening=rules.opening,
        steer=lambda text, longer: _after(healed.text, steer(text[skipped:], longer[skipped:])),
    )
    [draft] = search(reader, tokens, healed.tokens, grammar_for(healed, rules.level), plan)
    return draft._replace(text=draft.text[skipped:])


def grammar_for(healed: Healed, level: int | None) -> str:
    """For statements at `level`, or with None for an expression."""
    if level is None:
        return grammar.expression(healed.text)
    return grammar.statements(healed.text, level)


def _after(start: str, verdict: Verdict) -> Verdict:
    return verdict if verdict.whole is None else verdict._replace(whole=start + verdict.whole)


def _verdict(rules: Rules, text: str, longer: str) -> Verdict:
    if rules.level is None:
        is_whole = "\n" in longer and parsed(value := longer.rpartition("\n")[0], None)
        return Verdict(whole=value, stops=True) if is_whole else Verdict()
    line = _NEW_LINE.search(longer)
    if not line or line.start(2) < len(text) or is_in_a_string([longer[: line.start()]], 1):
        return Verdict()
    above, depth, word = longer[: line.start()], len(line[1]) // len(INDENT), line[2]
    is_outermost = depth <= rules.level and word not in _CONTINUING
    statements = parsed(above, rules.level) if is_outermost else []
    has_gap = not above.rpartition("\n")[2].strip()
    if statements and (depth < rules.level or rules.is_met(statements, has_gap, word)):
        return Verdict(whole=above, stops=True)
    # Comments and docstrings take time, and printing the tree would drop or damage them.
    is_idle = word in ("#", '"""', "'''")
    is_between = statements or not above.strip()
    if is_idle or (is_between and not rules.may_begin(word)):
        return Verdict(math.inf)
    return Verdict(0 if is_between else rules.doubt(word, above), above if statements else None)


def parsed(text: str, level: int | None) -> list[ast.stmt]:
    """A draft's statements, or none if it isn't whole. A value is one statement."""
    try:
        if level is None:
            [assignment] = parse_quietly(f"_ ={text}").body
            return [ast.Expr(assignment.value)] if isinstance(assignment, ast.Assign) else []
        if not level:
            return parse_quietly(text).body
        [block] = parse_quietly(f"if 1:{text}").body
    except (SyntaxError, ValueError, RecursionError):
        return []
    return block.body if isinstance(block, ast.If) else []
