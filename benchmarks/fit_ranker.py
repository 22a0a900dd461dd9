"""Fit the ranker on the development cases: `python benchmarks/fit_ranker.py [checkpoint]`.

Writes the lexicon and the ranker's weights into the package. The figures that it prints are
cross-validated: each case is ranked by weights that were fitted without it.
"""

import json
import multiprocessing
import sys
from concurrent.futures import ProcessPoolExecutor
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np
from numpy.typing import NDArray
from run_case import passes

from contextor.context.request import read
from contextor.ranking.lexicon import learn_lexicon
from contextor.ranking.ranker import CONFIDENT, LEXICON, WEIGHTS, is_confident
from contextor.recipes.corpus import read_corpus

if TYPE_CHECKING:
    from contextor.pipeline import Pipeline

Case = dict[str, Any]
Vector = NDArray[np.float64]
_FOLDS = 5
_SHRINKAGE = 0.3


class Option(NamedTuple):
    imports: tuple[str, ...]
    code: str
    evidence: dict[str, float]
    may_show: bool  # As ghost text, if it is likely enough.
    is_right: bool = False


@cache
def pipeline(model: str) -> "Pipeline":
    import torch

    from contextor.pipeline import load_pipeline

    torch.set_num_threads(1)
    return load_pipeline(model, "cpu", print)


def options_for(case: Case, model: str) -> list[Option]:
    text = f"{case['setup'].rstrip()}\n\n# {case['comment']}"
    if "parameters" in case:  # The setup gives their values, and the model doesn't see it.
        text = f"def f({', '.join(case['parameters'])}):\n    # {case['comment']}"
    request = read(text, text.count("\n"))
    return [
        Option(f.imports, f.code, evidence | {"bias": 1}, is_confident(1, f))
        for f, _, evidence in (pipeline(model).checked(request, None) if request else [])
    ]


def judged(case: Case, options: list[Option]) -> list[Option]:
    if "check" not in case:  # A remark, for which no code is right.
        return options
    if "pd." in case["setup"]:
        __import__("pandas")  # Once, and not in every child.
    return [o._replace(is_right=passes(case, o.imports, o.code)) for o in options]


def collect(cases: list[Case], model: str) -> list[list[Option]]:
    # Two pools, because a process that holds torch is slow to fork.
    context = multiprocessing.get_context("spawn")
    with ProcessPoolExecutor(mp_context=context) as pool:
        found = list(pool.map(options_for, cases, [model] * len(cases), chunksize=10))
    with ProcessPoolExecutor(mp_context=context) as pool:
        return list(pool.map(judged, cases, found, chunksize=10))


def as_arrays(lists: list[list[Option]], names: list[str]) -> tuple[Vector, Vector, Vector]:
    """[case, option, evidence], and which options exist and are right. Option 0 is "none"."""
    shape = len(lists), max(map(len, lists)) + 1
    evidence, exists, right = np.zeros((*shape, len(names))), np.zeros(shape), np.zeros(shape)
    for row, options in enumerate(lists):
        exists[row, : len(options) + 1] = 1
        right[row, 0] = not any(option.is_right for option in options)
        for column, option in enumerate(options, 1):
            evidence[row, column] = [option.evidence.get(name, 0) for name in names]
            right[row, column] = option.is_right
    return evidence, exists, right


def softmax(scores: Vector, among: Vector) -> Vector:
    scores = np.where(among, scores, -np.inf)
    raised = np.exp(scores - scores.max(1, keepdims=True))
    return np.asarray(raised / raised.sum(1, keepdims=True))


def fit(evidence: Vector, exists: Vector, right: Vector) -> Vector:
    """Raises the total probability of the right options, by damped Newton steps."""
    weights = np.zeros(evidence.shape[2])
    for _ in range(40):
        every, wanted = (softmax(evidence @ weights, among) for among in (exists, right))
        gradient = np.einsum("co,coe->e", every - wanted, evidence) + _SHRINKAGE * weights
        centred = evidence - np.einsum("co,coe->ce", every, evidence)[:, None]
        flat = (centred * np.sqrt(every)[..., None]).reshape(-1, len(weights))
        weights -= np.linalg.solve(flat.T @ flat + _SHRINKAGE * np.eye(len(weights)), gradient) / 2
    return weights


def report(cases: list[Case], lists: list[list[Option]], names: list[str]) -> dict[str, float]:
    evidence, exists, right = as_arrays(lists, names)
    folds, chances = np.arange(len(cases)) % _FOLDS, np.zeros(exists.shape)
    for fold in range(_FOLDS):
        weights = fit(*(array[folds != fold] for array in (evidence, exists, right)))
        chances[folds == fold] = softmax(evidence @ weights, exists)[folds == fold]
    marks: dict[str, list[bool]] = {}
    for case, options, row in zip(cases, lists, chances, strict=True):
        ranked = [options[n] for n in np.argsort(-row[1 : len(options) + 1], kind="stable")]
        is_shown = bool(ranked) and ranked[0].may_show and row[1:].max() >= CONFIDENT
        new = {"ghost_on_remarks": is_shown}
        if "check" in case:
            own_order = [option for option in options if "generated" in option.evidence]
            tops = {
                "top1": ranked[:1],
                "top3": ranked[:3],
                "any": ranked,
                "unranked": own_order[:1],
            }
            new = {name: any(option.is_right for option in top) for name, top in tops.items()}
            new |= {"ghost_shown": is_shown} | ({"ghost_right": new["top1"]} if is_shown else {})
        for name, mark in new.items():
            marks.setdefault(name, []).append(mark)
    return {name: round(100 * float(np.mean(values)), 1) for name, values in marks.items()}


def read_cases() -> list[Case]:
    paths = (Path(__file__).with_name(name) for name in ("everyday_dev.jsonl", "remarks.jsonl"))
    return [json.loads(line) for path in paths for line in path.read_bytes().splitlines()]


def main() -> None:
    LEXICON.write_text(json.dumps(learn_lexicon(read_corpus()), separators=(",", ":")), "utf-8")
    cases = read_cases()
    lists = collect(cases, "".join(sys.argv[1:2]))
    names = sorted({name for options in lists for option in options for name in option.evidence})
    print(json.dumps(report(cases, lists, names)))
    weights = dict(zip(names, fit(*as_arrays(lists, names)).round(3).tolist(), strict=True))
    WEIGHTS.write_text(json.dumps(weights, indent=2) + "\n", "utf-8")


if __name__ == "__main__":
    main()
