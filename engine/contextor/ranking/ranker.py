"""One score for candidates from every source, and the probability that each is right.

The score is a weighted sum of the evidence, and of any hidden units that read it. A softmax over
the scores and a zero, which stands for "none of these", gives the probabilities.
benchmarks/fit_ranker.py writes the weights.
"""

import json
import math
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import numpy as np

from contextor.candidate import Checked

WEIGHTS = Path(__file__).parent.parent / "weights" / "ranker.json"
# For the quick sources' candidates, before the context model has read them.
QUICK_WEIGHTS = WEIGHTS.with_name("quick_ranker.json")
Ranked = list[tuple[float, Checked]]


class Ranker:
    def __init__(self, weights: Path | Mapping[str, Any] = WEIGHTS) -> None:
        """For each kind of evidence, its own weight and then its weight in each hidden unit."""
        table = json.loads(weights.read_bytes()) if isinstance(weights, Path) else dict(weights)
        self._outputs = np.array(table.pop("outputs", []))
        self._names = list(table)
        self._inputs = np.array(list(table.values())).reshape(len(table), -1)

    def ranked(self, entries: Sequence[Checked], is_sorted: bool = True) -> Ranked:
        probabilities = self.probabilities([entry.evidence for entry in entries])
        ranked = list(zip(probabilities, entries, strict=True))
        return sorted(ranked, key=lambda pair: -pair[0]) if is_sorted else ranked

    def score(self, evidence: Mapping[str, float]) -> float:
        sums = np.array([evidence.get(name, name == "bias") for name in self._names]) @ self._inputs
        return float(sums[0] + np.tanh(sums[1:]) @ self._outputs)

    def probabilities(self, candidates: Sequence[Mapping[str, float]]) -> list[float]:
        scores = list(map(self.score, candidates))
        top = max([0, *scores])
        total = math.exp(-top) + sum(math.exp(score - top) for score in scores)
        return [math.exp(score - top) / total for score in scores]


def log_odds(probability: float, least: float) -> float:
    """`least` bounds it, and its opposite."""
    probability = min(max(probability, least), 1 - least)
    return math.log(probability / (1 - probability))
