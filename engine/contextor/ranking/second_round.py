"""When the language model is asked, and what is then weighed.

Its own candidates and the best of the first round are ranked again, by a second set of weights.
benchmarks/fit_second_round.py writes those.
"""

import re
from collections.abc import Mapping

from contextor.candidate import Checked
from contextor.context.request import Request
from contextor.language_model.asking import Asked, asked_by
from contextor.ranking.ranker import WEIGHTS, Ranked, log_odds

SECOND_WEIGHTS = WEIGHTS.with_name("second_round.json")
SURE = 0.8
_FINALISTS = 4


def needs_a_second_round(request: Request, ranked: Ranked) -> bool:
    if not ranked:
        return True
    (probability, best), asked = max(ranked, key=lambda pair: pair[0]), asked_by(request)
    # The embedded model can be sure of a block that leaves out a clause.
    has_steps = asked.clauses > 1 and "\n" in best.finished.code
    return probability < SURE or asked.block or has_steps


def finalists(request: Request, ranked: Ranked) -> list[Checked]:
    if (asked := asked_by(request)).definition:
        ranked = [pair for pair in ranked if _has_what_is_named(pair[1], request, asked)]
    return [
        entry._replace(evidence={**entry.evidence, "first_round": probability})
        for probability, entry in ranked[:_FINALISTS]
    ]


def _has_what_is_named(entry: Checked, request: Request, asked: Asked) -> bool:
    """It defines that, or calls another file's function of that name."""
    if entry.origin and asked.function_name:
        return bool(re.search(rf"\b{asked.function_name}\(", entry.finished.code))
    name = getattr(entry.finished.proposed.body[-1], "name", None)
    return any(word.text == name for word in request.mentions.words) or (
        f"{name}(" in request.comment.text
    )


def second_evidence(asked: Asked, entry: Checked, verdict: Mapping[str, float]) -> Checked:
    evidence, body = {**entry.evidence, **verdict}, entry.finished.proposed.body
    is_written = "written" in evidence
    if (probability := evidence.get("first_round")) is not None:
        evidence |= {
            "is_finalist": 1,
            "first_log_odds": log_odds(probability, 1e-3),
            "is_agreed": is_written,
        }
    evidence |= {
        "written_block": is_written and asked.block,
        "written_definition": is_written and asked.definition,
        "unasked_steps": (len(body) - 1) * (not asked.block),
    }
    return entry._replace(evidence={name: float(value) for name, value in evidence.items()})
