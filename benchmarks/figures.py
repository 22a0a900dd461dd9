"""How the fitting scripts give their figures, and write their weights."""

import json
from collections.abc import Mapping, Sequence
from pathlib import Path

import numpy as np


def percent(marks: Sequence[bool]) -> float:
    return round(100 * sum(marks) / max(len(marks), 1), 1)


def paired_gain(marks: Sequence[bool], others: Sequence[bool]) -> list[float]:
    """In points, and then the ends of its 95% bootstrap interval."""
    gains = 100 * (np.array(marks, float) - np.array(others))
    means = np.random.default_rng(0).choice(gains, (2000, len(gains))).mean(1)
    return [round(float(x), 1) for x in (gains.mean(), *np.percentile(means, [2.5, 97.5]))]


def write_weights(path: Path, weights: Mapping[str, object]) -> None:
    """One kind of evidence a line."""
    lines = (f"  {json.dumps(name)}: {json.dumps(value)}" for name, value in weights.items())
    path.write_text("{\n" + ",\n".join(lines) + "\n}\n", "utf-8")
