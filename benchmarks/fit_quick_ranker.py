"""Fit the quick sources' ranker: `python benchmarks/fit_quick_ranker.py DATA [checkpoint]`.

Writes the lexicon and its weights into the package. The figures that it prints are
cross-validated: each case is scored by weights that were fitted without it.
"""

import json
import sys
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import NamedTuple

from cases import Case, cases_in_workspaces
from choice_model import Choice, cross_validated, fitted
from collect import Option, Outcome, Setup, collect
from contextor.ranking.evidence import LEXICON
from contextor.ranking.lexicon import learn_lexicon
from contextor.ranking.ranker import QUICK_WEIGHTS
from contextor.recipes.corpus import read_corpus
from figures import paired_gain, percent, write_weights

_LIBRARY = "seaborn"  # One of the dev packages, as the rest of the user's workspace.
_FROM_SCE = ("similarity", "behind")  # The ends of the names of its evidence.
_SETS = ("everyday_dev", "crowded", "in_file", "in_workspace")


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
        "top1": percent(top1),
        "top3": percent(tops(ranked, 3)),
        "any": percent(tops(ranked, None)),
        "own_order": percent(own_order),
        "gain_over_own_order": paired_gain(top1, own_order),
        "gain_from_sce_evidence": paired_gain(top1, tops(without_sce, 1)),
    }


def _in_set(rows: Iterable[Ranked], name: str) -> list[Ranked]:
    return [row for row in rows if row.case["set"] == name]


def fit_and_report(cases: list[Case], outcomes: list[Outcome]) -> None:
    ranked, without_sce = rank(cases, outcomes), rank(cases, outcomes, _FROM_SCE)
    for name in _SETS:
        print(name, json.dumps(accuracy(_in_set(ranked, name), _in_set(without_sce, name))))
    write_weights(QUICK_WEIGHTS, fitted(list(map(_choice, cases, outcomes))))


def main() -> None:
    data, lexicon = Path(sys.argv[1]).resolve(), learn_lexicon(read_corpus())
    LEXICON.write_text(json.dumps(lexicon, separators=(",", ":")), "utf-8")
    cases = [case for case in cases_in_workspaces() if case["set"] in _SETS]
    setup = Setup("".join(sys.argv[2:3]), library=data / "packages" / _LIBRARY, is_quick=True)
    fit_and_report(cases, collect(cases, setup))


if __name__ == "__main__":
    main()
