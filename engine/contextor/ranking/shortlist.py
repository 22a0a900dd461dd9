"""The models' judgements are costly, so they go only to candidates whose place they may change."""

import math

from contextor.candidate import Checked
from contextor.ranking.ranker import Ranker

# Gaps in score.
_HOPELESS = 3.0  # The generator's judgement raises about one recipe in a hundred.
_OUT_OF_REACH = 4.0  # Such a candidate has less than 2% of the best one's probability.


def without_hopeless_recipes(entries: list[Checked], ranker: Ranker, fewest: int) -> list[Checked]:
    scores = [ranker.score(entry.evidence) for entry in entries]
    is_open = [entry.is_only_a_recipe for entry in entries]
    best = max((s for s, o in zip(scores, is_open, strict=True) if not o), default=-math.inf)
    behind = [n for n, score in enumerate(scores) if is_open[n] and score < best - _HOPELESS]
    dropped = sorted(behind, key=scores.__getitem__)[: max(len(entries) - fewest, 0)]
    return [entry for number, entry in enumerate(entries) if number not in dropped]


def count_in_reach(best_first: list[Checked], ranker: Ranker) -> int:
    scores = [ranker.score(entry.evidence) for entry in best_first]
    return sum(score > scores[0] - _OUT_OF_REACH for score in scores)
