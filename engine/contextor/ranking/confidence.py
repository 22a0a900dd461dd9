"""The probability that a comment asks for code, and that a suggestion is that code.

A logistic model over the ranker's probability, the look of the comment, and the line below it.
benchmarks/fit_ranker.py writes its weights.
"""

import json
import math
from collections.abc import Mapping
from pathlib import Path
from typing import TYPE_CHECKING

from contextor.checks.finishing import Finished
from contextor.context.request import Request
from contextor.ranking.ranker import log_odds
from contextor.ranking.silence import is_no_request, next_statement, repeats
from contextor.retrieval.terms import phrasing_terms

if TYPE_CHECKING:
    from contextor.sce.service import Sce

WEIGHTS = Path(__file__).parent.parent / "weights" / "confidence.json"
CONFIDENT = 0.75
_NEXT_LINES, _LONGEST_NEXT = 5, 300
_SUREST_ASKING = 4.0
_EXPLAINING = -1.0  # Log-odds. About 1% of the development requests are below it.


def asks_for_nothing(request: Request, sce: "Sce") -> bool:
    return is_no_request(request) or sce.comment(request.comment.text).asks < _EXPLAINING


class Setting:
    """What one request's suggestions have in common."""

    def __init__(self, request: Request, sce: "Sce") -> None:
        vector, self._asks = sce.comment(request.comment.text)
        self._asks_for_nothing = asks_for_nothing(request, sce)
        self._next = next_statement(request)
        self._words = len(request.mentions.words)
        self._terms = phrasing_terms(request.comment.text)
        below = self._next
        lines = request.place.lines[below.lineno - 1 : below.end_lineno] if below else []
        self._below = "\n".join(lines[:_NEXT_LINES]).strip()[:_LONGEST_NEXT]
        self._below_similarity = float(sce.codes([self._below])[0] @ vector) if self._below else 0

    def is_unwanted(self, finished: Finished) -> bool:
        return self._asks_for_nothing or repeats(finished, self._next)

    def signs(self, probability: float, evidence: Mapping[str, float]) -> dict[str, float]:
        asks, similarity = self._asks, evidence.get("similarity", 0)
        signs = {
            "bias": 1,
            "log_odds": log_odds(probability, 1e-4),
            "asks": max(min(asks, _SUREST_ASKING), -_SUREST_ASKING),
            "explains": max(-asks, 0),
            "similarity": similarity,
            "log_words": math.log(1 + self._words),
            "is_terse": int(self._words <= 2),
        }
        if self._below:
            shared = self._terms & phrasing_terms(self._below)
            signs |= {
                "is_followed": 1,
                "next_similarity": self._below_similarity,
                "next_is_as_near": max(self._below_similarity - similarity + 0.2, 0),
                "next_shares_words": len(shared) / max(len(self._terms), 1),
            }
        return signs


class Calibration:
    def __init__(self) -> None:
        self._weights: dict[str, float] = json.loads(WEIGHTS.read_bytes())

    def confidence(self, signs: Mapping[str, float]) -> float:
        score = sum(self._weights.get(name, 0) * value for name, value in signs.items())
        return (1 + math.tanh(score / 2)) / 2


def may_be_shown(finished: Finished) -> bool:
    """Never unasked if it needs a value that the file lacks, or a key that it doesn't show."""
    return not (finished.undefined or finished.strangers)
