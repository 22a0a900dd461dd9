"""Measure how well finished code fits its comment and file."""

import ast
import json
import math
import re
from collections.abc import Iterable, Sequence

from contextor.candidate import Checked
from contextor.checks.finishing import Finished
from contextor.checks.names import free_names
from contextor.context.mentions import Mentions
from contextor.context.request import Request
from contextor.context.words import name_words
from contextor.ranking.lexicon import Lexicon
from contextor.ranking.ranker import WEIGHTS
from contextor.retrieval.terms import stem, word_terms

LEXICON = WEIGHTS.with_name("lexicon.json")
_LITERALS = ("string", "name", "number")
_NEAR = 6
_MEASURE_OF = re.compile(r"(?i)(?:\w+ ){0,2}?(length|size|count|number|total|sum) of ")
_ONLY_A_MEASURE = re.compile(r"(?i)(get )?(the )?(length|size|number) of (the )?\S+")
_SEVERAL = re.compile(r"(?i)\b(each|every|all|per|by|(list|dict) of)\b")


class FitJudge:
    stage = "fit"

    def __init__(self) -> None:
        self._lexicon = Lexicon(*json.loads(LEXICON.read_bytes()))

    def judge(self, request: Request, checked: Sequence[Checked]) -> list[dict[str, float] | None]:
        wants_one = _asks_for_one_value(request.comment.text)
        is_certain = wants_one and _ONLY_A_MEASURE.fullmatch(request.comment.text)
        return [
            None
            if is_certain and _gives_many(entry.finished.proposed)
            else _fit(entry.finished, request.mentions, self._lexicon)
            | {"distant_names": _distance(entry.finished.proposed, request.mentions)}
            | {"many_for_one": int(wants_one and _gives_many(entry.finished.proposed))}
            for entry in checked
        ]


def _distance(module: ast.Module, mentions: Mentions) -> float:
    """A name that the comment doesn't spell out is likelier if it was defined a moment ago."""
    read = {name.id for name in free_names(module)}
    read -= {mention.symbol.name for mention in mentions.of_symbols.values() if mention.is_exact}
    ranks = (rank for rank, symbol in enumerate(mentions.symbols) if symbol.name in read)
    return sum(math.log(max(rank / _NEAR, 1)) for rank in ranks)


def _asks_for_one_value(comment: str) -> bool:
    """By a singular, as in "length of the rows". Stems can't tell it from "lengths"."""
    return bool(_MEASURE_OF.match(comment) and not _SEVERAL.search(comment))


def _gives_many(module: ast.Module) -> bool:
    return isinstance(getattr(module.body[-1], "value", None), ast.ListComp | ast.DictComp)


def _fit(finished: Finished, mentions: Mentions, lexicon: Lexicon) -> dict[str, float]:
    nodes, words = list(ast.walk(finished.proposed)), mentions.words
    constants = [str(node.value) for node in nodes if isinstance(node, ast.Constant)]
    names = {
        str(getattr(node, field, "")) for node in nodes for field in ("id", "attr", "arg", "name")
    }

    def is_used(text: str) -> bool:
        return text.rpartition(".")[2] in names or any(text in constant for constant in constants)

    used = {
        position
        for links in (mentions.of_symbols, mentions.of_members)
        for position, mention in links.items()
        if is_used(mention.symbol.name)
    }
    exact, loose = (
        {
            m.symbol.name
            for p, m in mentions.of_symbols.items()
            if m.is_exact == kind and p not in used
        }
        for kind in (True, False)
    )
    members = {m.symbol.name for position, m in mentions.of_members.items() if position not in used}
    literals = {w.text for p, w in enumerate(words) if w.kind in _LITERALS and p not in used}
    read = {name.id for name in free_names(finished.proposed)}
    terms = {t for position, w in enumerate(words) if position not in used for t in word_terms(w)}
    written = {stem(word) for text in (*names, *constants) for word in name_words(text)}
    marked = {word.text.partition(".")[0] for word in words if word.kind == "name"}
    samples = [
        symbol.sample for symbol in mentions.symbols if symbol.name in read and symbol.sample
    ]
    texts = [n.value for n in nodes if isinstance(n, ast.Constant) and isinstance(n.value, str)]
    # As it is written in the file, escapes included.
    is_found = any(repr(t)[1:-1] in sample for t in texts if t.strip(" ") for sample in samples)
    return {
        "literal_in_value": int(is_found),
        "word_support": lexicon.support(sorted(terms), finished.proposed),
        "words_in_code": len(terms & written),
        "words_elsewhere": len(terms - written),
        "ignored_names": len(exact),
        "ignored_loose_names": len(loose),
        "ignored_members": len(members),
        "ignored_literals": sum(not is_used(text) for text in literals),
        "unmentioned_names": len(
            (read & {s.name for s in mentions.symbols if not s.definition}) - mentions.meant
        ),
        # A name that the user marked as one is meant, whether or not the file has it yet.
        "undefined_names": len(finished.undefined - marked),
        "strange_members": finished.strangers,
        "repeated_operands": sum(_has_repeats(_operands(node)) for node in nodes),
    }


def _operands(node: ast.AST) -> list[ast.expr]:
    match node:
        case ast.Call():
            return [*node.args, *filter(None, [getattr(node.func, "value", None)])]
        case ast.BinOp(op=operator) if not isinstance(operator, ast.Mult):
            return [node.left, node.right]
        case ast.Compare():
            return [node.left, *node.comparators]
        case ast.BoolOp():
            return node.values
    return []


def _has_repeats(operands: Iterable[ast.expr]) -> bool:
    dumps = [ast.dump(operand) for operand in operands if not isinstance(operand, ast.Constant)]
    return len(set(dumps)) < len(dumps)
