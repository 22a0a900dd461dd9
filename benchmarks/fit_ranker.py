"""Fit the ranker and the confidence: `python benchmarks/fit_ranker.py DATA`.

Writes both sets of weights into the package. The figures that it prints are cross-validated: each
case is scored by weights that were fitted without it, and without its project or module.
"""

import json
import math
import sys
from collections import defaultdict
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import NamedTuple

from cases import Case, cases_in_workspaces
from choice_model import FOLDS, Choice, cross_validated, fitted
from collect import Option, Outcome, Setup, collect
from contextor.ranking import confidence, quick_path, ranker
from figures import paired_gain, percent, write_weights
from hidden_units import fitted_network
from in_place import answered_comments, in_place_cases

_WANTED = ("as_is", "other_code")
BestFirst = list[tuple[float, Option]]


class Ranked(NamedTuple):
    case: Case
    outcome: Outcome
    best_first: BestFirst

    @property
    def quick(self) -> BestFirst:
        """By the quick sources alone."""
        own = (o for o in self.outcome.options if "quick_log_odds" in o.evidence)
        pairs = ((1 / (1 + math.exp(-o.evidence["quick_log_odds"])), o) for o in own)
        return sorted(pairs, key=lambda pair: -pair[0])

    @property
    def is_settled(self) -> bool:
        sure = (quick_path.is_sure(p, o.evidence, o.finished.code) for p, o in self.quick[:1])
        return self.outcome.is_self_contained and any(sure)

    @property
    def served(self) -> BestFirst:
        return self.quick if self.is_settled else self.best_first


def all_cases(data: Path) -> list[Case]:
    real = sorted(in_place_cases(data) + answered_comments(data), key=lambda c: c["project"])
    return real + cases_in_workspaces()


def rank(cases: list[Case], outcomes: list[Outcome]) -> list[Ranked]:
    choices = list(map(_choice, cases, outcomes))
    rankers = [
        ranker.Ranker(fitted_network([c for c in choices if c.number % FOLDS != fold]))
        for fold in range(FOLDS)
    ]
    ranked = []
    for case, outcome, choice in zip(cases, outcomes, choices, strict=True):
        chances = rankers[choice.number % FOLDS].probabilities(choice.options)
        pairs = sorted(zip(chances, outcome.options, strict=True), key=lambda pair: -pair[0])
        ranked.append(Ranked(case, outcome, pairs))
    return ranked


def _choice(case: Case, outcome: Outcome) -> Choice:
    """The ranker takes it that code is wanted, so only requests teach it."""
    evidence, marks = [o.evidence for o in outcome.options], [o.is_right for o in outcome.options]
    return Choice(evidence, marks, case["number"], "reference" in case)


def accuracy(rows: Sequence[Ranked]) -> dict[str, object]:
    def right(order: Callable[[Ranked], BestFirst], count: int | None = 1) -> list[bool]:
        return [any(option.is_right for _, option in order(row)[:count]) for row in rows]

    def drafted(row: Ranked) -> BestFirst:
        own = [
            (o.evidence["drafted_rank"], o) for _, o in row.best_first if "drafted" in o.evidence
        ]
        return sorted(own, key=lambda pair: pair[0])

    top1 = right(lambda row: row.served)
    return {
        "cases": len(rows),
        "top1": percent(top1),
        "top3": percent(right(lambda row: row.served, 3)),
        "any": percent(right(lambda row: row.best_first, None)),
        "quick": percent(right(lambda row: row.quick)),
        "context": percent(right(drafted)),
        "settled": percent([row.is_settled for row in rows]),
        "gain_from_settling": paired_gain(top1, right(lambda row: row.best_first)),
    }


def ghost_choices(ranked: Sequence[Ranked]) -> tuple[list[Choice], list[str]]:
    """Whether to show the best, for each ending of each case. With the group that each is in."""
    choices, groups = [], []
    for row in ranked:
        for ending, setting in row.outcome.settings.items():
            signs, marks = [], []
            for chance, (finished, evidence, is_right) in row.served[:1]:
                if confidence.may_be_shown(finished) and not setting.is_unwanted(finished):
                    signs.append(setting.signs(chance, evidence))
                    marks.append(is_right and ending in _WANTED)
            choices.append(Choice(signs, marks, row.case["number"], True))
            groups.append(f"{row.case['set']}, {ending}")
    return choices, groups


def ghost_figures(choices: list[Choice], groups: list[str]) -> dict[str, dict[str, float]]:
    shown, right = defaultdict[str, list[bool]](list), defaultdict[str, list[bool]](list)
    for choice, group, chances in zip(choices, groups, cross_validated(choices), strict=True):
        shown[group].append(max(chances, default=0) >= confidence.CONFIDENT)
        right[group] += choice.marks * shown[group][-1]
    return {g: {"shown": percent(shown[g]), "right": percent(right[g])} for g in sorted(shown)}


def fit_and_report(cases: list[Case], outcomes: list[Outcome]) -> None:
    ranked = rank(cases, outcomes)
    for name in dict.fromkeys(case["set"] for case in cases if "reference" in case):
        print(name, json.dumps(accuracy([row for row in ranked if row.case["set"] == name])))
    choices, groups = ghost_choices(ranked)
    for group, figures in ghost_figures(choices, groups).items():
        print(f"ghost text for {group}", json.dumps(figures))
    write_weights(ranker.WEIGHTS, fitted_network(list(map(_choice, cases, outcomes))))
    write_weights(confidence.WEIGHTS, fitted(choices))


def main() -> None:
    cases = all_cases(Path(sys.argv[1]).resolve())
    fit_and_report(cases, collect(cases, Setup()))


if __name__ == "__main__":
    main()
