"""Fit a softmax over some options and a "none of these". With one option, that is a logistic."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

Array = NDArray[np.float64]
FOLDS = 5
_SHRINKAGE = 0.3
_STEPS = 30


class Choice(NamedTuple):
    options: Sequence[Mapping[str, float]]
    marks: list[bool]  # Which are right.
    number: int  # Those with the same one are in the same fold.
    teaches: bool


def fitted(choices: Sequence[Choice]) -> dict[str, float]:
    names, arrays = as_arrays([choice for choice in choices if choice.teaches])
    return dict(zip(names, _fit(*arrays).round(3).tolist(), strict=True))


def cross_validated(choices: Sequence[Choice]) -> list[list[float]]:
    """Each option's probability."""
    _, arrays = as_arrays(choices)
    evidence, exists, _ = arrays
    folds = np.array([choice.number % FOLDS for choice in choices])
    teaches, chances = np.array([choice.teaches for choice in choices]), np.zeros(exists.shape)
    for fold in range(FOLDS):
        weights = _fit(*(array[teaches & (folds != fold)] for array in arrays))
        chances[folds == fold] = _softmax(evidence @ weights, exists)[folds == fold]
    return [row[1 : len(c.options) + 1].tolist() for row, c in zip(chances, choices, strict=True)]


def as_arrays(choices: Sequence[Choice]) -> tuple[list[str], tuple[Array, Array, Array]]:
    """[choice, option, evidence], and which options exist and are right. Option 0 is "none"."""
    names = sorted({name for choice in choices for option in choice.options for name in option})
    shape = len(choices), max(len(choice.options) for choice in choices) + 1
    evidence, exists, right = np.zeros((*shape, len(names))), np.zeros(shape), np.zeros(shape)
    for row, (options, marks, *_) in enumerate(choices):
        exists[row, : len(options) + 1] = 1
        right[row, : len(options) + 1] = [not any(marks), *marks]
        for column, option in enumerate(options, 1):
            evidence[row, column] = [option.get(name, 0) for name in names]
    return names, (evidence, exists, right)


def _softmax(scores: Array, among: Array) -> Array:
    scores = np.where(among, scores, -np.inf)
    raised = np.exp(scores - scores.max(1, keepdims=True))
    return np.asarray(raised / raised.sum(1, keepdims=True))


def _fit(evidence: Array, exists: Array, right: Array) -> Array:
    """Raises the total probability of the right options, by damped Newton steps."""
    weights, is_real = np.zeros(evidence.shape[2]), exists > 0
    rows, (owners, _) = evidence[is_real], is_real.nonzero()
    for _ in range(_STEPS):
        scores = evidence @ weights
        every, wanted = (_softmax(scores, among) for among in (exists, right))
        gradient = (every - wanted)[is_real] @ rows + _SHRINKAGE * weights
        centred = rows - (every[:, None] @ evidence)[owners, 0]
        curvature = (centred.T * every[is_real]) @ centred + _SHRINKAGE * np.eye(len(weights))
        weights -= np.linalg.solve(curvature, gradient) / 2
    return weights
