"""Fit the ranker and the confidence: `python benchmarks/fit_ranker.py DATA [checkpoint]`.

Writes the lexicon and both sets of weights into the package. The figures that it prints are
cross-validated: each case is scored by weights that were fitted without it.
"""

import json
import sys
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np

from cases import Case, cases_in_workspaces, package_comments
from choice_model import Choice, cross_validated, fitted
from collect import Option, Outcome, Setup, collect
from contextor.ranking import confidence, ranker
from contextor.ranking.evidence import LEXICON
from contextor.ranking.lexicon import learn_lexicon
from contextor.recipes.corpus import read_corpus

_PACKAGE_COMMENTS = 400
_LIBRARY = "seaborn"  # One of the dev packages, as the rest of the user's workspace.
_FROM_SCE = ("similarity", "behind")  # The ends of the names of its evidence.
_WANTED = ("as_is", "other_code")


class Ranked(NamedTuple):
    case: Case
    outcome: Outcome
    best_first: list[tuple[float, Option]]


def rank(cases: list[Case], outcomes: list[Outcome], without: tuple[str, ...] = ()) -> list[Ranked]:
    choices = [_choice(case, o, without) for case, o in zip(cases, outcomes, strict=True)]
    return [
        Ranked(case, o, sorted(zip(chances, o.options, strict=True), key=lambda pair: -pair[0]))
        for case, o, chances in zip(cases, outcomes, cross_validated(choices), strict=True)
    ]


def _choice(case: Case, outcome: Outcome, without: tuple[str, ...] = ()) -> Choice:
    """The ranker takes it that code is wanted, so only requests teach it."""
    evidence = [
        {name: value for name, value in option.evidence.items() if not name.endswith(without)}
        for option in outcome.options
    ]
    return Choice(evidence, [o.is_right for o in outcome.options], case["number"], "check" in case)


def accuracy(ranked: Sequence[Ranked], without_sce: Sequence[Ranked]) -> dict[str, object]:
    def tops(rows: Sequence[Ranked], count: int | None) -> list[bool]:
        return [any(option.is_right for _, option in row.best_first[:count]) for row in rows]

    generated = ([o for o in row.outcome.options if "generated" in o.evidence] for row in ranked)
    own_order, top1 = [bool(own) and own[0].is_right for own in generated], tops(ranked, 1)
    return {
        "top1": _percent(top1),
        "top3": _percent(tops(ranked, 3)),
        "any": _percent(tops(ranked, None)),
        "own_order": _percent(own_order),
        "gain_over_own_order": _paired_gain(top1, own_order),
        "gain_from_sce_evidence": _paired_gain(top1, tops(without_sce, 1)),
    }


def ghost_choices(ranked: Sequence[Ranked]) -> tuple[list[Choice], list[str]]:
    """Whether to show the best, for each ending of each case. With the group that each is in."""
    choices, groups = [], []
    for case, outcome, best_first in ranked:
        for ending in ("as_is",) if not outcome.settings else outcome.settings:
            signs, marks, setting = [], [], outcome.settings.get(ending)
            for chance, best in best_first[:1]:
                assert setting
                if confidence.may_be_shown(best.finished) and not setting.is_unwanted(
                    best.finished
                ):
                    signs.append(setting.signs(chance, best.evidence))
                    marks.append(best.is_right and ending in _WANTED)
            choices.append(Choice(signs, marks, case["number"], True))
            groups.append(f"{case['set']}, {ending}")
    return choices, groups


def ghost_figures(choices: list[Choice], groups: list[str]) -> dict[str, dict[str, float]]:
    shown, right = defaultdict[str, list[bool]](list), defaultdict[str, list[bool]](list)
    for choice, group, chances in zip(choices, groups, cross_validated(choices), strict=True):
        shown[group].append(max(chances, default=0) >= confidence.CONFIDENT)
        right[group] += choice.marks * shown[group][-1]
    return {g: {"shown": _percent(shown[g]), "right": _percent(right[g])} for g in sorted(shown)}


def _percent(marks: Sequence[bool]) -> float:
    return round(100 * sum(marks) / max(len(marks), 1), 1)


def _paired_gain(marks: list[bool], others: list[bool]) -> list[float]:
    """In points, and then the ends of its 95% bootstrap interval."""
    gains = 100 * (np.array(marks, float) - np.array(others))
    means = np.random.default_rng(0).choice(gains, (2000, len(gains))).mean(1)
    return [round(float(x), 1) for x in (gains.mean(), *np.percentile(means, [2.5, 97.5]))]


def _write(path: Path, weights: Mapping[str, float]) -> None:
    path.write_text(json.dumps(weights, indent=2) + "\n", "utf-8")


def _in_set(rows: Iterable[Ranked], name: str) -> list[Ranked]:
    return [row for row in rows if row.case["set"] == name]


def fit_and_report(cases: list[Case], outcomes: list[Outcome]) -> None:
    ranked, without_sce = rank(cases, outcomes), rank(cases, outcomes, _FROM_SCE)
    for name in ("everyday_dev", "crowded", "in_file", "in_workspace"):
        print(name, json.dumps(accuracy(_in_set(ranked, name), _in_set(without_sce, name))))
    choices, groups = ghost_choices(ranked)
    for group, figures in ghost_figures(choices, groups).items():
        print(f"ghost text for {group}", json.dumps(figures))
    _write(ranker.WEIGHTS, fitted(list(map(_choice, cases, outcomes))))
    _write(confidence.WEIGHTS, fitted(choices))


def main() -> None:
    data, lexicon = Path(sys.argv[1]).resolve(), learn_lexicon(read_corpus())
    LEXICON.write_text(json.dumps(lexicon, separators=(",", ":")), "utf-8")
    cases = cases_in_workspaces() + package_comments(data, "dev", _PACKAGE_COMMENTS)
    setup = Setup("".join(sys.argv[2:3]), library=data / "packages" / _LIBRARY)
    fit_and_report(cases, collect(cases, setup))


if __name__ == "__main__":
    main()
