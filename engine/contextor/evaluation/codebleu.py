"""CodeBLEU for Python (Ren et al. 2020), following the `codebleu` package, version 0.7.0.

That package needs an older tree-sitter than ours, so it can't be a dependency. We depart from it
only where it goes wrong:

- Its total counts a data-flow score of 0 as 100.
- It orders a value's sources by hash, so its data flow varies from run to run.
- In removing docstrings it also removes the string from `' '.join(words)`, and it breaks code
  that is indented with tabs.
- Its data flow skips the body of a `for` with an `else`, takes `not in` and `is not` for values,
  misreads names after a non-ASCII character, and is empty for code that holds `a.b = 'text'`.

benchmarks/codebleu_agreement.py measures what that adds up to.
"""

import keyword
import math
from collections import Counter
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from tree_sitter import Node

from contextor.context.syntax import parse, parts
from contextor.evaluation.dataflow import flows_in

_ORDERS = (1, 2, 3, 4)
_KEYWORDS = frozenset((*keyword.kwlist, "match", "case", "type"))
_PLAIN_WEIGHT = 0.2  # Of a token that is no keyword; a keyword weighs 1.
_SMOOTHING = 0.1  # Stands in for the matches of an order that has none.
# The package takes every reference to be this long in the weighted part's brevity penalty.
# That part is a recall, so short answers lose there anyway.
_NOMINAL_LENGTH = 2


class CodeBleu(NamedTuple):
    """Each from 0 to 100. The total is the mean of the other four."""

    total: float
    ngrams: float
    weighted_ngrams: float
    syntax: float
    dataflow: float


def codebleu_counts(reference: str, answer: str) -> list[float]:
    """One row's statistics; a corpus's are the column sums. The answer may be any text.

    They are twelve fractions, each a numerator and then a denominator: five for the n-grams,
    five for the weighted n-grams, one for syntax and one for data flow.
    """
    wanted, given = reference.split(), answer.split()
    wanted_tree, given_tree = _tree(reference), _tree(answer)
    wanted_shapes, given_shapes = _shapes(wanted_tree), set(_shapes(given_tree))
    wanted_flows, given_flows = Counter(flows_in(wanted_tree)), Counter(flows_in(given_tree))
    fractions = [
        (len(wanted), len(given)),
        *(_found(given, wanted, order) for order in _ORDERS),
        (_NOMINAL_LENGTH, len(given)),
        *(_found(wanted, given, order, _PLAIN_WEIGHT if order == 1 else 1) for order in _ORDERS),
        (sum(shape in given_shapes for shape in wanted_shapes), len(wanted_shapes)),
        ((wanted_flows & given_flows).total(), wanted_flows.total()),
    ]
    return [float(count) for fraction in fractions for count in fraction]


def codebleu(counts: Sequence[float]) -> CodeBleu:
    """From summed counts. Data flow scores 0 if no reference has any."""
    fractions = list(zip(counts[::2], counts[1::2], strict=True))
    shares = [matched / size if size else 0.0 for matched, size in fractions[10:]]
    scores = [100 * share for share in (_bleu(fractions[:5]), _bleu(fractions[5:10]), *shares)]
    return CodeBleu(sum(scores) / len(scores), *scores)


def _bleu(fractions: Sequence[tuple[float, float]]) -> float:
    (wanted_length, given_length), *orders = fractions
    if not orders[0][0]:
        return 0.0
    log_shares = [math.log((matched or _SMOOTHING) / size) for matched, size in orders]
    log_brevity = min(1 - wanted_length / given_length, 0)
    return math.exp(log_brevity + sum(log_shares) / len(orders))


def _found(
    tokens: list[str], among: list[str], order: int, plain_weight: float = 1
) -> tuple[float, float]:
    """The weight of the n-grams found, and of all. The latter is at least 1, however few."""
    sought, present = (
        Counter(tuple(side[i : i + order]) for i in range(len(side) - order + 1))
        for side in (tokens, among)
    )
    matched, size = (
        sum(1 if gram[0] in _KEYWORDS else plain_weight for gram in grams.elements())
        for grams in (sought & present, sought)
    )
    return matched, max(size, 1)


def _tree(code: str) -> Node:
    """Without comments and docstrings."""
    code = code.strip()
    kept = bytearray(code, "utf-8", "replace")
    for node in filter(_is_prose, _nodes(parse(code))):
        kept[node.start_byte : node.end_byte] = b" " * (node.end_byte - node.start_byte)
    return parse("\n".join(line for line in kept.decode().split("\n") if line.strip()))


def _is_prose(node: Node) -> bool:
    is_text = [part.type for part in parts(node)] == ["string"]
    return node.type == "comment" or (node.type == "expression_statement" and is_text)


def _shapes(root: Node) -> list[str]:
    """Every subtree but the leaves, as node types without names or values."""
    return [str(node) for node in _nodes(root) if node.child_count or node == root]


def _nodes(root: Node) -> Iterator[Node]:
    pending = [root]
    while pending:
        node = pending.pop()
        yield node
        pending += node.children
