"""CoNaLa's official metric: corpus BLEU-4 without smoothing, over its own tokens."""

import math
import re
from collections import Counter
from collections.abc import Sequence

from contextor.evaluation.bootstrap import total

_ORDERS = (1, 2, 3, 4)


def bleu_tokens(code: str) -> list[str]:
    spaced = re.sub(r"[^A-Za-z0-9_]", r" \g<0> ", code)
    spaced = re.sub(r"(?<=[a-z])(?=[A-Z])", " ", spaced)
    return re.sub("['\"]", "`", spaced).split()


def bleu_counts(reference: str, answer: str) -> list[float]:
    """A corpus's counts are the sums of its rows'. A missing answer is an empty string."""
    wanted, given = bleu_tokens(reference), bleu_tokens(answer)
    matched = [(_grams(wanted, order) & _grams(given, order)).total() for order in _ORDERS]
    return [len(wanted), *matched, *(_grams(given, order).total() for order in _ORDERS)]


def bleu(counts: Sequence[float]) -> float:
    """From 0 to 100."""
    wanted_length, matched, given = counts[0], counts[1:5], counts[5:]
    if not all(matched):
        return 0.0
    log_precision = sum(math.log(m / g) for m, g in zip(matched, given, strict=True))
    log_brevity = min(1 - wanted_length / given[0], 0)
    return 100 * math.exp(log_brevity + log_precision / len(_ORDERS))


def corpus_bleu(references: Sequence[str], answers: Sequence[str]) -> float:
    return bleu(total([bleu_counts(*pair) for pair in zip(references, answers, strict=True)]))


def _grams(tokens: list[str], order: int) -> Counter[tuple[str, ...]]:
    return Counter(tuple(tokens[i : i + order]) for i in range(len(tokens) - order + 1))
