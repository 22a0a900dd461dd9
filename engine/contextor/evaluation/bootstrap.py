"""95% intervals for figures that are worked out from summed counts."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np

from contextor.evaluation.rows import Row

Counts = Sequence[Sequence[float]]  # [rows, counts]
Figure = Callable[[Sequence[float]], float]
_SAMPLES = 1000


class Estimate(NamedTuple):
    value: float
    low: float
    high: float


def total(counts: Counts) -> list[float]:
    return [sum(column) for column in zip(*counts, strict=True)]


class Bootstrap:
    """Draws whole questions, since the rows of one are near copies of each other."""

    def __init__(self, rows: Sequence[Row]) -> None:
        numbers: dict[object, int] = {}
        questions = [numbers.setdefault(row.question, len(numbers)) for row in rows]
        chances = np.full(len(numbers), 1 / len(numbers))
        draws = np.random.default_rng(0).multinomial(len(numbers), chances, _SAMPLES)
        self._weights = draws[:, questions]  # [samples, rows]

    def estimate(self, figure: Figure, counts: Counts, less: Counts | None = None) -> Estimate:
        """With `less`, of the difference from those counts on the same rows."""
        values = self._values(figure, counts) - (self._values(figure, less) if less else 0)
        return Estimate(float(values[0]), *np.percentile(values[1:], [2.5, 97.5]).tolist())

    def _values(self, figure: Figure, counts: Counts) -> np.ndarray:
        """On the rows as they are, and then on each sample."""
        sums = [total(counts), *(self._weights @ np.array(counts)).tolist()]
        return np.array(list(map(figure, sums)))
