"""Fit the weights that order a project's statements: `python benchmarks/fit_related.py DATA`.

A statement is wanted if it is much like the author's answer, or defines what that calls, and the
model doesn't see it anyway. The figures are how often one of the first four is, cross-validated.
"""

import json
import random
import re
import sys
from collections.abc import Iterator, Sequence
from pathlib import Path

from choice_model import Choice, cross_validated, fitted
from contextor.document.needs import needed_names
from contextor.evaluation.packages import read_packages
from contextor.index.related import WEIGHTS, Found, shortlist
from contextor.ranking.context_evidence import likeness, pieces_of
from contextor.sources.context.prompt import Sizes, query_of
from contextor.training.context.projects import REQUESTS, Task, project_tasks
from figures import write_weights

_PACKAGES, _FILES, _FROM_EACH = 70, 250, 100
_LIKE = 0.5


def shortlists(data: Path) -> Iterator[tuple[int, Task, list[Found]]]:
    rng, sizes = random.Random(0), Sizes()
    packages = rng.sample(read_packages(data, "train", with_tests=True), _PACKAGES)
    for number, package in enumerate(packages):
        for task in project_tasks(package.files[:_FILES], {REQUESTS: _FROM_EACH}, rng):
            page, gap, holders = task.site[:3]
            above, first = page.above(gap.start, holders, sizes.above)
            below, end = page.below(gap.stop, sizes.below)
            query = query_of(task.site, above + below, needed_names(page.module, holders, gap))
            own = [each for each in task.project.own if not first <= each.line < end]
            yield number, task, shortlist(query, own, task.project.shelves)


def marks_of(answer: str, found: Sequence[Found]) -> list[bool]:
    likenesses = [_likeness(answer, each) / (1 + each.signs["is_shown"]) for each in found]
    return [each >= max(_LIKE, 0.85 * max(likenesses)) for each in likenesses]


def _likeness(answer: str, found: Found) -> float:
    if defined := re.match(r"(?:async )?(?:def|class) (\w+)", found.statement.code):
        return _LIKE * bool(re.search(rf"\b{defined[1]}\(", answer))
    return likeness(pieces_of(answer), pieces_of(found.statement.code))


def _in_the_first_four(choices: Sequence[Choice], scores: Sequence[Sequence[float]]) -> float:
    ranked = (
        sorted(zip(own, choice.marks, strict=True), key=lambda pair: -pair[0])
        for choice, own in zip(choices, scores, strict=True)
    )
    return round(100 * sum(any(mark for _, mark in each[:4]) for each in ranked) / len(choices), 1)


def main() -> None:
    choices = []
    for number, task, found in shortlists(Path(sys.argv[1])):
        marks = marks_of(task.code, found)
        choices.append(Choice([{"bias": 1, **f.signs} for f in found], marks, number, any(marks)))
    by_words = [[o["asked"] + 0.15 * o["near_in_code"] for o in c.options] for c in choices]
    figures = {
        "cases": len(choices),
        "by_words": _in_the_first_four(choices, by_words),
        "fitted": _in_the_first_four(choices, cross_validated(choices)),
        "in_the_shortlist": round(100 * sum(c.teaches for c in choices) / len(choices), 1),
    }
    print(json.dumps(figures))
    weights = {name: weight for name, weight in fitted(choices).items() if name != "bias"}
    write_weights(WEIGHTS, weights)


if __name__ == "__main__":
    main()
