"""The one way from a request to suggestions: propose, check, rank. Every front end calls it."""

import logging
from collections.abc import Iterator, Sequence
from itertools import islice
from pathlib import Path

from contextor.candidate import Candidate, CandidateSource, Suggestion
from contextor.checks.finishing import Finished, finish
from contextor.checks.gate import pass_gate
from contextor.checks.rejection import Rejected
from contextor.checks.surroundings import Surroundings
from contextor.context.request import Request
from contextor.devices import Notify, choose_device
from contextor.grammar.permissions import Version
from contextor.ranking.score import is_confident, rank_score
from contextor.seq2tree.checkpoint import SHIPPED
from contextor.seq2tree.proposer import Seq2Tree

_log = logging.getLogger(__name__)


class Pipeline:
    def __init__(self, sources: Sequence[CandidateSource]) -> None:
        self._sources = sources

    def suggest(
        self, request: Request, count: int, target: Version | None = None
    ) -> list[Suggestion]:
        """Best first. `target` is the oldest Python that the code has to compile on."""
        candidates = [c for source in self._sources for c in source.propose(request, target)]
        return list(islice(_through_the_gate(_ranked(candidates, request), request), count))


def load_pipeline(model: str, device: str, notify: Notify) -> Pipeline:
    """An empty `model` is the shipped one."""
    chosen = choose_device(device, notify)
    return Pipeline([Seq2Tree(Path(model or SHIPPED).expanduser(), chosen, notify)])


def _ranked(
    candidates: Sequence[Candidate], request: Request
) -> list[tuple[float, Candidate, Finished]]:
    around, ranked = Surroundings(request), []
    for candidate in candidates:
        try:
            finished = finish(candidate.module, request, around)
        except Rejected as reason:
            _log.debug("a check dropped a candidate: %s", reason)
        else:
            ranked.append((rank_score(candidate, finished, around), candidate, finished))
    return sorted(ranked, key=lambda entry: -entry[0])


def _through_the_gate(
    ranked: list[tuple[float, Candidate, Finished]], request: Request
) -> Iterator[Suggestion]:
    seen = set()
    for score, candidate, finished in ranked:
        if finished.code in seen:
            continue
        seen.add(finished.code)
        try:
            insertions = pass_gate(request, finished.code, finished.imports)
        except Rejected as reason:
            _log.debug("the gate dropped a candidate: %s", reason)
            continue
        scores = {"rank": score, "probability": candidate.probability, **candidate.details}
        confident = is_confident(candidate, finished)
        yield Suggestion(
            finished.code, finished.imports, *insertions, candidate.source, scores, confident
        )
