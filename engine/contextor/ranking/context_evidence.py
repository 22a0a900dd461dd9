"""Evidence that needs the context model's prompt, or all the finalists at once."""

import ast
import math
import re
from collections.abc import Iterator, Mapping, Sequence
from itertools import pairwise

from contextor.candidate import Checked
from contextor.checks.names import bound_names
from contextor.context.place import FUNCTIONS
from contextor.context.request import Request
from contextor.context.words import clause_count
from contextor.ranking.silence import next_statement, repeats
from contextor.retrieval.terms import text_terms

_COMPARED = ("likelihood", "value_likelihood", "unasked_likelihood", "review", "similarity")
_TOKEN = re.compile(r"\w+|\S")


def file_evidence(request: Request, shown: str, related: str, entry: Checked) -> dict[str, float]:
    """`shown` is what the model saw of the file, and `related` what it saw of the project."""
    module, code = entry.finished.proposed, entry.finished.code
    nodes, last = list(ast.walk(module)), module.body[-1]
    seen = set(re.findall(r"\w+", f"{request.text} {related}"))
    own = {n.attr for n in nodes if isinstance(n, ast.Attribute) and ast.unparse(n.value) == "self"}
    texts = [n.value for n in nodes if isinstance(n, ast.Constant) and isinstance(n.value, str)]
    asked, pieces = text_terms(request.comment.text), pieces_of(code)
    above = request.place.lines[max(request.gap.start - 8, 0) : request.gap.start]
    is_set = set(re.findall(r"(?m)^\s*(\w+)\b.*=", code)) | set(bound_names(module))
    return {
        "unseen_attributes": len({n.attr for n in nodes if isinstance(n, ast.Attribute)} - seen),
        "unseen_own_attributes": len(own - seen),
        "unseen_texts": sum(not seen.issuperset(re.findall(r"\w+", text)) for text in texts),
        "comment_in_code": len(asked & text_terms(code)) / max(len(asked), 1),
        "like_related": max(
            (likeness(pieces, pieces_of(s)) for s in related.split("\n")), default=0
        ),
        "like_shown": max(likeness(pieces, pieces_of(line)) for line in shown.split("\n")),
        "just_done": any(line.strip().endswith(code.partition(" = ")[2] or code) for line in above),
        "done_next": repeats(entry.finished, next_statement(request)),
        "sets_what_is_needed": len(is_set.intersection(request.needed)),
        "leaves_what_is_needed": bool(request.needed) and is_set.isdisjoint(request.needed),
        "more_statements": len(module.body) - 1,
        "log_nodes": math.log(len(nodes)),
        "is_block": hasattr(last, "body"),
        "is_definition": isinstance(last, (*FUNCTIONS, ast.ClassDef)),
        "is_return": isinstance(last, ast.Return),
        "prints": "print(" in code,
        "new_imports": len(entry.finished.imports),
        "clauses": clause_count(request.comment.text),
        "log_words": math.log1p(len(request.mentions.words)),
        "log_lines": math.log(min(len(request.place.lines), 200)),
        "in_function": isinstance(request.place.owner, FUNCTIONS),
    }


def compared(entries: Sequence[Checked]) -> Iterator[dict[str, float]]:
    """How far each is behind the best, and how much the others are like it."""
    evidence = [entry.evidence for entry in entries]
    best = {
        name: max((each.get(name, -math.inf) for each in evidence), default=0) for name in _COMPARED
    }
    pieces = [pieces_of(ast.unparse(entry.finished.proposed)) for entry in entries]
    shares = [
        math.exp((_of(each, "likelihood") - _of(best, "likelihood")) / 2) for each in evidence
    ]
    for own, each in zip(pieces, evidence, strict=True):
        behind = {f"{n}_behind": math.log1p(best[n] - each[n]) for n in _COMPARED if n in each}
        others = [
            (likeness(own, p), s) for p, s in zip(pieces, shares, strict=True) if p is not own
        ]
        yield behind | {
            "context_surprise": math.log1p(-_of(each, "value_likelihood")),
            "agreement": sum(like * share for like, share in others) / sum(shares),
            "most_like_another": max((like for like, _ in others), default=0),
        }


def likeness(first: set[object], second: set[object]) -> float:
    return 2 * len(first & second) / max(len(first) + len(second), 1)


def pieces_of(code: str) -> set[object]:
    tokens = _TOKEN.findall(code.replace('"', "'"))
    return {*filter(str.isidentifier, tokens), *pairwise(tokens)}


def _of(evidence: Mapping[str, float], name: str) -> float:
    return max(evidence.get(name, -math.inf), -100)
