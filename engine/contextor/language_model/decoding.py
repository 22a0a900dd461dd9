"""Greedy decoding in which the grammar masks every token. There is no other kind."""

import ast
import re
import time
from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple

import torch
from torch import Tensor

from contextor.context.comment import is_in_a_string
from contextor.context.compiling import parse_quietly
from contextor.language_model.network import Network
from contextor.language_model.prompt import INDENT
from contextor.language_model.tokens import Healed, Tokens

_GUESSED = 3  # On a CPU, reading so few more tokens costs about as much as reading one.
_MATCHED = 2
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


class Draft(NamedTuple):
    text: str  # Whole statements or a whole value, as they follow the prompt.
    is_cut_off: bool = False


def decode(network: Network, tokens: Tokens, healed: Healed, rules: Rules) -> Draft:
    matcher, written, output = tokens.matcher(healed.text, rules.level), [*healed.tokens], b""
    if matcher.validate_tokens(list(rules.opening)) == len(rules.opening):
        matcher.consume_tokens(list(rules.opening))
        written += rules.opening
        output = b"".join(map(tokens.bytes_of, rules.opening))
    text, whole = output.decode(errors="ignore")[len(healed.text) :], ""
    for logits in _logits(network, written, len(healed.tokens) + rules.most_tokens):
        scores = logits.masked_fill(~tokens.allowed(matcher), -torch.inf)
        doubted = set()
        while True:
            token = int(scores.argmax())
            if scores[token] == -torch.inf:
                return Draft(whole, is_cut_off=True)
            if token in tokens.ends:
                return Draft(text)
            longer = (output + tokens.bytes_of(token)).decode(errors="ignore")[len(healed.text) :]
            if rules.level is None:
                if "\n" in longer and parsed(value := longer.rpartition("\n")[0], None):
                    return Draft(value)
                break
            line = _NEW_LINE.search(longer)
            if not line or line.start(2) < len(text) or _ends_in_a_string(longer[: line.start()]):
                break
            above, depth, word = longer[: line.start()], len(line[1]) // len(INDENT), line[2]
            is_outermost = depth <= rules.level and word not in _CONTINUING
            statements = parsed(above, rules.level) if is_outermost else []
            if statements:
                whole, has_gap = above, not above.rpartition("\n")[2].strip()
                if depth < rules.level or rules.is_met(statements, has_gap, word):
                    return Draft(whole)
            # Comments and docstrings take time, and printing the tree would drop or damage them.
            is_idle = word in ("#", '"""', "'''")
            is_between = statements or not above.strip()
            if is_idle or (is_between and not rules.may_begin(word)):
                scores[token] = -torch.inf
            elif is_between or token in doubted:
                break
            else:
                scores[token] -= rules.doubt(word, above)
                doubted.add(token)
        if not matcher.consume_token(token) or time.monotonic() > rules.deadline:
            break
        written.append(token)
        output, text = output + tokens.bytes_of(token), longer
    return Draft(whole, is_cut_off=True)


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


def _ends_in_a_string(text: str) -> bool:
    return is_in_a_string([text], 1)


def _logits(network: Network, written: list[int], limit: int) -> Iterator[Tensor]:
    """For each next token, which the caller then appends to `written`.

    Code repeats itself, so what followed the last tokens before is read ahead in the same pass.
    That changes no choice.
    """
    while len(written) < limit:
        guess = _guess(written) if network.reads_ahead else []
        rows = network.logits([*written, *guess], len(guess) + 1)
        for row, guessed in zip(rows, [*guess, None], strict=True):
            yield row
            if written[-1] != guessed:
                break


def _guess(written: list[int]) -> list[int]:
    end = written[-_MATCHED:]
    for start in range(len(written) - 1, _MATCHED - 1, -1):
        if written[start - _MATCHED : start] == end:
            return written[start : start + _GUESSED]
    return []
