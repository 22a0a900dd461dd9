"""CoNaLa's official metric: corpus BLEU-4 without smoothing, over its own tokens."""

import math
import re
from collections import Counter
from collections.abc import Sequence

_ORDERS = (1, 2, 3, 4)


def bleu_tokens(code: str) -> list[str]:
    spaced = re.sub(r"[^A-Za-z0-9_]", r" \g<0> ", code)
    spaced = re.sub(r"(?<=[a-z])(?=[A-Z])", " ", spaced)
    return re.sub("['\"]", "`", spaced).split()


def corpus_bleu(references: Sequence[str], answers: Sequence[str]) -> float:
    """From 0 to 100. A missing answer is an empty string."""
    pairs = [(bleu_tokens(r), bleu_tokens(a)) for r, a in zip(references, answers, strict=True)]
    log_precision = 0.0
    for order in _ORDERS:
        grams = [(_grams(reference, order), _grams(answer, order)) for reference, answer in pairs]
        matched = sum((wanted & given).total() for wanted, given in grams)
        if not matched:
            return 0.0
        log_precision += math.log(matched / sum(given.total() for _, given in grams))
    wanted_length, given_length = (sum(len(pair[side]) for pair in pairs) for side in (0, 1))
    log_brevity = min(1 - wanted_length / given_length, 0)
    return 100 * math.exp(log_brevity + log_precision / len(_ORDERS))


def _grams(tokens: list[str], order: int) -> Counter[tuple[str, ...]]:
    return Counter(tuple(tokens[i : i + order]) for i in range(len(tokens) - order + 1))
