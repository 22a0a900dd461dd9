"""The SCE paper's precision, recall and F-score of generated words.

As in its section 3.2, identifiers are split, words are in lower case, and punctuation is left out.
"""

import re
from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

from contextor.evaluation.bleu import bleu_tokens


class WordOverlap(NamedTuple):
    precision: float
    recall: float
    f_score: float


def overlap_counts(reference: str, answer: str) -> list[float]:
    wanted, given = _words(reference), _words(answer)
    return [(wanted & given).total(), given.total(), wanted.total()]


def word_overlap(counts: Sequence[float]) -> WordOverlap:
    """In per cent, of all rows' words together."""
    matched, given, wanted = counts
    sizes = given, wanted, (given + wanted) / 2
    return WordOverlap(*(100 * matched / size if matched else 0.0 for size in sizes))


def _words(code: str) -> Counter[str]:
    return Counter(re.findall(r"[^\W_]+", " ".join(bleu_tokens(code)).lower()))
