"""The models' judgements are costly, so they go only to candidates whose place they may change."""

import math
from collections.abc import Mapping, Sequence

from contextor.candidate import Checked
from contextor.ranking.ranker import Ranked, Ranker

# Gaps in score.
_HOPELESS = 3.0  # The generator's judgement raises about one recipe in a hundred.
_OUT_OF_REACH = 4.0  # Such a candidate has less than 2% of the best one's probability.
# For the context model.
_SCORED, _REVIEWED = 3, 6
_UNLIKELY = 9.0  # Behind the best, in log-probability.
_QUICK_HOPE = 1.5  # What the quick sources' log-odds are worth in that.
_LEAST_CHANCE = 0.01


def without_hopeless_recipes(entries: list[Checked], ranker: Ranker, fewest: int) -> list[Checked]:
    scores = [ranker.score(entry.evidence) for entry in entries]
    is_open = [entry.is_only_a_recipe for entry in entries]
    best = max((s for s, o in zip(scores, is_open, strict=True) if not o), default=-math.inf)
    behind = [n for n, score in enumerate(scores) if is_open[n] and score < best - _HOPELESS]
    dropped = sorted(behind, key=scores.__getitem__)[: max(len(entries) - fewest, 0)]
    return [entry for number, entry in enumerate(entries) if number not in dropped]


def worth_scoring(entries: list[Checked]) -> list[Checked]:
    """By the context model. Of those that only the quick sources have, the best few."""
    alone = [e for e in entries if e.evidence.keys().isdisjoint(("drafted", "repeated"))]
    dropped = sorted(alone, key=lambda entry: -entry.evidence["quick_log_odds"])[_SCORED:]
    return [entry for entry in entries if not any(entry is other for other in dropped)]


def worth_reviewing(evidence: Sequence[Mapping[str, float]]) -> list[int]:
    """The places of those that the context model or the quick sources have some hope for."""
    best = max((each["value_likelihood"] for each in evidence), default=0)
    hopes = [
        max(each["value_likelihood"] - best, each.get("quick_log_odds", -math.inf) * _QUICK_HOPE)
        for each in evidence
    ]
    calls = [number for number, each in enumerate(evidence) if each.get("elsewhere")]
    if any(evidence[number]["quick_log_odds"] > 0 for number in calls):  # With its rivals.
        hopes = [0 if number in calls else hope for number, hope in enumerate(hopes)]
    hopeful = (number for number, hope in enumerate(hopes) if hope > -_UNLIKELY)
    return sorted(hopeful, key=lambda number: -hopes[number])[:_REVIEWED]


def with_a_chance(ranked: Ranked) -> Ranked:
    """The rest are mostly the best one turned round. They hold a tenth of a point of accuracy.

    If the best calls into another file, its rivals stay: the user may mean one of those functions.
    """
    most, best = max(ranked, key=lambda pair: pair[0])
    least = min(_LEAST_CHANCE, most)
    return [(p, entry) for p, entry in ranked if p >= least or (best.origin and entry.origin)]


def count_in_reach(best_first: list[Checked], ranker: Ranker) -> int:
    scores = [ranker.score(entry.evidence) for entry in best_first]
    return sum(score > scores[0] - _OUT_OF_REACH for score in scores)
