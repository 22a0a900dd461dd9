"""One score for candidates from every source, and the probability that each is right.

The score is a weighted sum of the evidence. A softmax over the scores and a zero, which stands for
"none of these", gives the probabilities. benchmarks/fit_ranker.py writes the weights.
"""

import json
import math
from collections.abc import Mapping, Sequence
from pathlib import Path

from contextor.candidate import Checked

WEIGHTS = Path(__file__).parent.parent / "weights" / "ranker.json"
Ranked = list[tuple[float, Checked]]


class Ranker:
    def __init__(self, weights: Path = WEIGHTS) -> None:
        self._weights: dict[str, float] = json.loads(weights.read_bytes())

    def ranked(self, entries: Sequence[Checked], is_sorted: bool = True) -> Ranked:
        probabilities = self.probabilities([entry.evidence for entry in entries])
        ranked = list(zip(probabilities, entries, strict=True))
        return sorted(ranked, key=lambda pair: -pair[0]) if is_sorted else ranked

    def score(self, evidence: Mapping[str, float]) -> float:
        return sum(w * evidence.get(name, name == "bias") for name, w in self._weights.items())

    def probabilities(self, candidates: Sequence[Mapping[str, float]]) -> list[float]:
        scores = list(map(self.score, candidates))
        top = max([0, *scores])
        total = math.exp(-top) + sum(math.exp(score - top) for score in scores)
        return [math.exp(score - top) / total for score in scores]
