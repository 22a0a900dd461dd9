"""Fit the second round's weights: `python benchmarks/fit_second_round.py MODEL[:STRIDE] ...`.

Each model answers every STRIDE-th development case, and three times that share of the blocks. One
set of weights is fitted for them all. The figures are cross-validated.
It needs a model's memory once for each core.
"""

import json
import sys
from collections.abc import Sequence

from cases import Case, file_of, read_cases
from choice_model import Choice, cross_validated, fitted
from collect import Outcome, Setup, collect
from contextor.language_model.files import folder_of
from contextor.ranking.ranker import Ranker
from contextor.ranking.second_round import SECOND_WEIGHTS
from figures import write_weights

# Few, because each case costs seconds. The first round's probability stands for the rest.
_EVIDENCE = (
    *("bias", "first_log_odds", "is_finalist", "is_agreed", "written", "is_shortened"),
    *("written_block", "written_definition", "unasked_steps", "similarity", "word_support"),
    *("model_behind", "model_surprise", "model_per_token", "model_worst_token"),
    *("ignored_names", "ignored_literals", "undefined_names", "strange_members"),
    *("unmentioned_names", "is_redrafted"),
)
_SETS = ("everyday_dev", "blocks_dev", "own_code_dev")
Run = tuple[str, list[Case], list[Outcome]]


def development_cases(offset: int, stride: int) -> list[Case]:
    lines, blocks, own = map(read_cases, _SETS)
    own = [case | {"setup": f"{case['definitions']}\n{case['setup']}"} for case in own[::4]]
    chosen = [*lines, *own][offset::stride] + blocks[offset :: max(stride // 3, 1)]
    return [case | file_of(case) for case in chosen]


def fit_and_report(runs: Sequence[Run]) -> None:
    rows = [(name, c, o) for name, cases, found in runs for c, o in zip(cases, found, strict=True)]
    choices = [_choice(case, outcome) for _, case, outcome in rows]
    first, counts = Ranker(), dict[tuple[str, str], list[list[bool]]]()
    for (name, case, outcome), chances in zip(rows, cross_validated(choices), strict=True):
        options = outcome.options
        if not outcome.is_second_round:
            chances = first.probabilities([option.evidence for option in options])
        before = [o.evidence.get("first_round", -1) for o in options]
        marks = [o.is_right for o in options]
        counts.setdefault((name, case["set"]), []).append(
            [
                _is_best_right(chances, marks),
                _is_best_right(before if outcome.is_second_round else chances, marks),
                any(marks),
                outcome.is_second_round,
            ]
        )
    for (name, kind), marks_by_case in counts.items():
        shares = (round(100 * sum(m) / len(m), 1) for m in zip(*marks_by_case, strict=True))
        figures = dict(zip(("top1", "embedded", "any", "second_round"), shares, strict=True))
        print(name, kind, json.dumps({"cases": len(marks_by_case), **figures}))
    write_weights(SECOND_WEIGHTS, fitted(choices))


def _choice(case: Case, outcome: Outcome) -> Choice:
    evidence = [{n: o.evidence.get(n, 0) for n in _EVIDENCE} for o in outcome.options]
    marks = [option.is_right for option in outcome.options]
    return Choice(evidence, marks, case["number"] // 7, outcome.is_second_round)


def _is_best_right(chances: Sequence[float], marks: Sequence[bool]) -> bool:
    chance, mark = max(zip(chances, marks, strict=True), key=lambda p: p[0], default=(-1, False))
    return chance >= 0 and mark


def main() -> None:
    runs = []
    for number, argument in enumerate(sys.argv[1:]):
        name, _, stride = argument.partition(":")
        cases = development_cases(number, int(stride or 1))
        runs.append((name, cases, collect(cases, Setup(language_model=str(folder_of(name))))))
    fit_and_report(runs)


if __name__ == "__main__":
    main()
