"""When the quick sources' answer stands without the context model.

benchmarks/fit_ranker.py measures what that costs.
"""

from collections.abc import Mapping

from contextor.context.lines import is_code
from contextor.context.request import Request
from contextor.ranking.ranker import Ranked

SURE = 0.95
_MOST_WORDS, _MOST_LINES = 8, 12


def is_self_contained(request: Request) -> bool:
    """A short comment, in a file that has little to learn from."""
    is_short = len(request.mentions.words) <= _MOST_WORDS
    return is_short and sum(map(is_code, request.place.lines)) <= _MOST_LINES


def is_settled(request: Request, ranked: Ranked) -> bool:
    if not ranked or not is_self_contained(request):
        return False
    probability, best = max(ranked, key=lambda pair: pair[0])
    return is_sure(probability, best.evidence, best.finished.code)


def is_sure(probability: float, evidence: Mapping[str, float], code: str) -> bool:
    """The rules name a call to the user's own code badly, and can be sure of half a block."""
    return probability >= SURE and "called" not in evidence and "\n" not in code
